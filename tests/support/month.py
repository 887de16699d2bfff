"""A worked day, and random floors around a month's end whose paperwork is a mess."""

from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import count
from random import Random

from ledger import Refusal
from tests.support.records import DAY, SLIP, WHY, Script
from tests.support.rules import dollars

TABLES = "B1", "b1", 'mini "7"; date:x', "百家乐"
FIRST = datetime(2026, 1, 28)


def worked_day(send, counted=True):
    """Drop is 42,000 + 35,000 - 10,000, and win 60,000 + 5,000 + 67,000 - 100,000 - 20,000."""
    send("open_table", amount=100_000)
    send("fill", id="fill", slip=1, amount=20_000, signed=SLIP)
    send("credit", slip=1, amount=5000, signed=SLIP)
    send("buy_in", amount=40_000)
    send("issue_marker", id="M1", marker="1001", patron="P1", amount=30_000)
    send("issue_marker", marker="1002", patron="P2", amount=5000, kind="front_money")
    send("repay_marker", marker="1001", amount=8000, tender="chips")
    send("repay_marker", marker="1001", amount=2000, tender="cash")
    send("transfer_marker", id="transfer", marker="1001")
    send("transfer_marker", marker="1002")
    send("close_table", id="closer", amount=60_000)
    if counted:
        send("count", day=DAY, amount=42_000)
    return send


class MessyFloor:
    """Sends seven days of records, a fifth of them late, and then voids and corrects some.

    What the ledger refuses is dropped. `held` has the rest, as they stand after their amendments.
    """

    def __init__(self, ledger, seed):
        self.ledger, self.random, self.script = ledger, Random(seed), Script(None)
        self.held, self.positions, self.numbers = {}, [], count(1)
        trays = {table: self._cents() for table in self.random.sample(TABLES, 3)}
        late = []
        for day in range(7):
            for table in trays:
                batches = list(self._day(table, day, trays)) if self.random.random() < 0.85 else []
                for batch in batches:
                    if self.random.random() < 0.2:
                        late.append(batch)
                    else:
                        self._send(*batch)
            self.random.shuffle(late)
            for _ in range(self.random.randint(0, len(late))):
                self._send(*late.pop())
            for _ in range(4 * bool(self.held)):
                self._amend(list(trays))

    def _cents(self):
        return self.random.randint(1, 900_000)

    def _make(self, type, at, table=None, /, **fields):
        return self.script.make(type, at=at.isoformat(), table=table, **fields)

    def _day(self, table, number, trays):
        """Lists of records that are sent together. The night shift runs past the day's end."""
        random, day = self.random, FIRST + timedelta(number)
        for shift, start, hours in (("day", 10, 8), ("night", 23, 9))[: random.randint(1, 2)]:
            opens = day + timedelta(hours=start)
            opener = trays[table] + random.choice([0, 0, 0, 100, -1])
            trays[table] = self._cents()
            yield [
                self._make("open_table", opens, table, amount=dollars(opener), shift=shift),
                self._make(
                    "close_table",
                    opens + timedelta(hours=hours),
                    table,
                    amount=dollars(trays[table]),
                ),
            ]
            for _ in range(random.randint(0, 3)):
                at = opens + timedelta(minutes=random.randint(1, hours * 60 + 20))
                slip = {"slip": next(self.numbers), "amount": dollars(self._cents())}
                yield [self._make(random.choice(["fill", "credit"]), at, table, **slip)]
                yield from ([one] for one in self._marker(at, table, random.choice(list(trays))))
            if random.random() < 0.95:
                box = {
                    "day": day.date().isoformat(),
                    "shift": shift,
                    "amount": dollars(self._cents()),
                }
                yield [self._make("count", opens + timedelta(hours=12), table, **box)]

    def _marker(self, at, table, other):
        random, marker, cents = self.random, {"marker": next(self.numbers)}, self._cents() + 9
        who = {"patron": random.choice(["P1", "P2", "P3"])}
        kind = random.choice(["credit"] * 4 + ["front_money"])
        yield self._make(
            "issue_marker", at, table, kind=kind, amount=dollars(cents), **marker, **who
        )
        steps = [
            (
                "repay_marker",
                random.choice([table, other]),
                {"tender": random.choice(["cash", "chips"])},
            ),
            ("transfer_marker", table, {"amount": None}),
            ("cage", None, {"kind": "marker_payment", "tender": random.choice(["cash", "wire"])}),
            ("write_off", None, {"kind": random.choice(["bad_debt", "settlement"]), **WHY}),
            (
                "cage",
                None,
                {"kind": "marker_payment", **random.choice([{}] * 9 + [{"marker": None}])},
            ),
        ]
        for type, place, fields in steps:
            at += timedelta(minutes=random.choice([5, 5, 90, 1500]))
            if random.random() < 0.7:
                amount = {"amount": dollars(random.randint(1, cents // 2))}
                yield self._make(type, at, place, **marker | amount | fields)

    def _send(self, *records):
        with suppress(Refusal):
            self.positions.append(self.ledger.submit(records).position)
            self.held |= {record["id"]: dict(record) for record in records if "of" not in record}
            return True

    def _amend(self, tables):
        random = self.random
        target = self.held[random.choice(list(self.held))]
        at = datetime.fromisoformat(target["at"]) + timedelta(hours=random.randint(-30, 30))
        change = random.choice(
            [
                *[{}, {"amount": dollars(self._cents())}] * 2,
                {"to_table": random.choice(tables)},
                {"to_time": at.isoformat()},
                {"to_day": at.date().isoformat()},
                {"patron": "P3"},
            ]
        )
        amendment = self._make(
            "correct" if change else "void", at, of=target["id"], **WHY, **change
        )
        if self._send(amendment):
            target |= change
            if not change:
                del self.held[target["id"]]

    def owed(self):
        """By patron, in cents: each marker of credit, less what was paid and written off."""
        cents, patrons = Counter(), {}
        for record in self.held.values():
            if "marker" in record and "amount" in record:
                is_issue = record["type"] == "issue_marker"
                cents[record["marker"]] += int(record["amount"].replace(".", "")) * (
                    2 * is_issue - 1
                )
                if is_issue and record["kind"] == "credit":
                    patrons[record["marker"]] = record["patron"]
        owed = Counter()
        for marker, patron in patrons.items():
            owed[patron] += max(cents[marker], 0)
        return +owed
