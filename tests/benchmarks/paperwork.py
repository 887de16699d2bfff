"""A seeded floor that keeps paperwork and reports no play, as a table log.

    python -m tests.benchmarks.paperwork --days 30 --tables 10 > floor.jsonl

Explanations and filings name positions. Each record becomes one event, so those are right only if
the log goes into a new ledger, in `TIMEZONE`, before any user is added.
"""

import json
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import count
from random import Random
from zoneinfo import ZoneInfo

import click

FIRST_DAY, TIMEZONE = date(2025, 1, 1), "America/Los_Angeles"
# Of a year at 100 tables. Another floor has them in proportion.
PATRONS, OPEN_MARKERS, MARKERS, TABLE_DAYS = 50_000, 5_000, 18_250, 36_500
# One who came twice, and has four rows of history; and the one who comes most often.
OCCASIONAL, REGULAR = "P000000", "P000001"
# Minutes from the start of a gaming day. The cage shuts within the shortest day, of 23 hours.
COUNT, AUDIT, SIGN_OFF, OPEN, CLOSE, SHUT = 60, 120, 180, 240, 1320, 1370
SIGNED_AFTER_DAYS, FILED_AFTER_DAYS = 3, 8
CTR_THRESHOLD, PAR = 10_000, 100_000
AUDITORS = {"auditor": "E901", "controller": "E902"}


@dataclass(frozen=True)
class Shape:
    days: int = 365
    tables: int = 100
    seed: int = 1

    def day(self, number):
        return FIRST_DAY + timedelta(number)

    def scaled(self, of_a_year):
        return max(1, round(of_a_year * self.days * self.tables / TABLE_DAYS))


class Floor:
    """Each day's records are planned, with what follows from them later, and then written."""

    def __init__(self, shape, explains=True):
        self.shape, self.explains, self.random = shape, explains, Random(shape.seed)
        self.tables = [f"T{number:03}" for number in range(1, shape.tables + 1)]
        self.trays = dict.fromkeys(self.tables, PAR)
        self.ids, self.slips = count(1), {"fill": count(100_001), "credit": count(500_001)}
        self.planned, self.positions, self.position = defaultdict(list), {}, 1
        # By day: each table's box, and each patron's cash in and out.
        self.boxes, self.cash = defaultdict(Counter), defaultdict(Counter)
        self.limits, self.owed, self.released = {}, Counter(), defaultdict(list)
        self.patrons, self.markers, self.today = 1, 0, 0
        # The newer a marker, the likelier that it is still open at the end.
        total = shape.scaled(MARKERS)
        odds = {n: self.random.random() ** (1 / (0.1 + (n / total) ** 3)) for n in range(total)}
        self.left_open = set(sorted(odds, key=odds.get)[-shape.scaled(OPEN_MARKERS) :])

    def lines(self):
        for day in range(self.shape.days):
            self.today = day
            self.plan_day()
            yield from self.written(day)
        # The last day's boxes are counted on the morning after.
        self.planned[self.shape.days] = [
            one for one in self.planned[self.shape.days] if one[1]["type"] == "count"
        ]
        yield from self.written(self.shape.days)

    def written(self, day):
        for _, record in sorted(self.planned.pop(day, ()), key=lambda one: one[0]):
            if record["type"] == "explain":
                record["position"] = self.positions[record["position"]]
            elif record["type"] == "file_ctr":
                # A day's CTRs are drawn in one batch.
                record["position"] = self.positions.setdefault(record["day"], self.position)
            self.position += 1
            self.positions[record["id"]] = self.position
            yield json.dumps(record) + "\n"

    def add(self, type, minute, *, after=0, late=0, **fields):
        """Plan a record that is dated `after` days from today, and arrives `late` days later."""
        day = self.today + after
        start = datetime.combine(self.shape.day(day), time(6), ZoneInfo(TIMEZONE))
        at = start.astimezone(UTC) + timedelta(minutes=minute)
        record = {"id": str(next(self.ids)), "type": type, "at": f"{at:%Y-%m-%dT%H:%M:%SZ}"}
        self.planned[day + late].append((AUDIT if late else minute, record | fields))
        return record["id"]

    def times(self, at_100_tables):
        """When something happens today, in order, given how often it does on an average day."""
        mean = at_100_tables * self.shape.tables / 100 * self.random.uniform(0.7, 1.3)
        return self.minutes(int(mean + self.random.random()))

    def minutes(self, many):
        return sorted(self.random.randrange(OPEN + 10, CLOSE - 200) for _ in range(many))

    def chance(self, odds):
        return self.random.random() < odds

    def staff(self, *roles):
        people = self.random.sample(range(1, 400), len(roles))
        return {role: f"E{person}" for role, person in zip(roles, people, strict=True)}

    def pit(self):
        return self.staff("dealer", "supervisor")

    def patron(self):
        """Newcomers arrive at an even rate, and the earliest are the regulars."""
        due = self.shape.scaled(PATRONS) * (self.today + 1) // self.shape.days - 1
        if self.patrons < due:
            self.patrons += 1
            return f"P{self.patrons:06}"
        return self.known(self.patrons)

    def known(self, among):
        return f"P{1 + int(among * self.random.random() ** 1.5):06}"

    def explain(self, code, id):
        if self.chance(0.98) and self.explains:
            fields = {"code": code, "position": id, "reason": "Reviewed with the shift manager"}
            self.add("explain", AUDIT, after=2, signed=AUDITORS, **fields)

    def plan_day(self):
        for patron, amount in self.released.pop(self.today, ()):
            self.owed[patron] -= amount
        self.plan_cash()
        self.plan_slips()
        due = self.shape.scaled(MARKERS) * (self.today + 1) // self.shape.days
        for minute in self.minutes(due - self.markers):
            self.plan_marker(minute)
        for table in self.tables:
            self.plan_table(table)
        self.plan_filings()
        self.sign(SIGNED_AFTER_DAYS)

    def sign(self, after):
        day = str(self.shape.day(self.today))
        self.add("close_day", SIGN_OFF, after=after, day=day, signed=AUDITORS)

    def buy_in(self, minute, patron, amount, stated=None, late=0):
        table = self.random.choice(self.tables)
        self.boxes[self.today][table] += amount
        self.cash[self.today][patron, "in"] += amount
        who = {"patron": patron} if patron else {}
        return self.add("buy_in", minute, late=late, table=table, amount=stated or amount, **who)

    def cage(self, minute, kind, patron, amount, tender="cash", after=0, **fields):
        if tender == "cash":
            way = "out" if kind in ("chip_redemption", "withdrawal", "check_cashing") else "in"
            self.cash[self.today + after][patron, way] += amount
        fields |= {"kind": kind, "patron": patron, "amount": amount, "tender": tender}
        self.add("cage", minute, after=after, **fields)

    def plan_cash(self):
        random = self.random
        for minute in self.times(250):
            patron = self.patron() if self.chance(0.9) else None
            self.buy_in(minute, patron, random.choice((1, 2, 2, 3, 5, 5, 10, 10, 20, 35)) * 100)
        for minute in self.times(60):
            kind = random.choice(["chip_redemption"] * 7 + ["chip_purchase", "check_cashing"])
            self.cage(minute, kind, self.patron(), random.randrange(2, 160) * 25)
        # Those who need a CTR, and those who stop just short of one.
        for minute in self.times(10):
            patron = self.known(self.patrons)
            for later in (0, 90):
                self.buy_in(minute + later, patron, random.randrange(51, 150) * 100)
        for minute in self.times(4):
            amount = random.randrange(101, 400) * 100
            self.cage(minute, "chip_redemption", self.known(self.patrons), amount)
        for minute in self.times(2):
            self.buy_in(minute, self.known(min(self.patrons, 60)), random.randrange(90, 100) * 100)
        if self.today in (self.shape.days // 4, self.shape.days * 3 // 4):
            self.buy_in(OPEN + 300, OCCASIONAL, 500)
            self.cage(OPEN + 500, "chip_redemption", OCCASIONAL, 350)
        self.plan_mistakes()

    def plan_mistakes(self):
        """Most are mended before the day is signed. After the others, it is signed again."""
        mended = {"reason": "Keyed wrongly", "signed": AUDITORS}
        for minute in self.times(2):
            after = 2 if self.chance(0.85) else SIGNED_AFTER_DAYS + self.random.randrange(1, 10)
            patron, mistake = self.known(self.patrons), self.random.randrange(3)
            if self.today + after >= self.shape.days:
                continue
            if mistake == 0:
                self.buy_in(minute, patron, 500, late=after)
            elif mistake == 1:
                id = self.buy_in(minute, patron, 300, stated=3000)
                self.add("correct", AUDIT, after=after, of=id, amount=300, **mended)
            else:
                id = self.buy_in(minute, patron, 0, stated=200)
                self.add("void", AUDIT, after=after, of=id, **mended)
            if after > SIGNED_AFTER_DAYS:
                self.sign(after)

    def plan_slips(self):
        for kind, often in (("fill", 70), ("credit", 12)):
            for minute in self.times(often):
                signed = self.staff("cashier", "security", "dealer", "supervisor")
                if is_unsigned := self.chance(0.008):
                    del signed["security"]
                # The emptier of two trays is filled, and the fuller one credited.
                pick, sign = (min, 1) if kind == "fill" else (max, -1)
                table = pick(self.random.choices(self.tables, k=2), key=self.trays.get)
                slip, amount = next(self.slips[kind]), self.random.randrange(2, 12) * 1000
                self.boxes[self.today][table, "slips"] += sign * amount
                id = self.add(kind, minute, table=table, slip=slip, amount=amount, signed=signed)
                if is_unsigned:
                    self.explain("missing-signature", id)

    def plan_marker(self, minute):
        random, stays_open = self.random, self.markers in self.left_open
        self.markers += 1
        marker, table = str(700_000 + self.markers), random.choice(self.tables)
        patron, amount = self.known(self.patrons), random.choice((1, 1, 2, 2, 4, 5, 10)) * 500
        is_front_money = not stays_open and self.chance(0.08)
        is_over = not is_front_money and self.lend(patron, amount)
        if is_front_money:
            self.cage(minute - 5, "deposit", patron, amount, random.choice(("wire", "cash")))
        own, kind = (
            {"table": table, "marker": marker},
            "front_money" if is_front_money else "credit",
        )
        fields = {"patron": patron, "amount": amount, "kind": kind, "signed": self.pit()}
        id = self.add("issue_marker", minute, **own, **fields)
        if is_over:
            self.explain("over-credit-limit", id)
        self.boxes[self.today][table, "markers"] += amount
        repaid = 0 if stays_open else random.choice((0, 0, amount // 2, amount, amount))
        if repaid:
            tender = "cash" if self.chance(0.15) else "chips"
            self.add("repay_marker", minute + 120, **own, amount=repaid, tender=tender)
            self.boxes[self.today][table, "markers"] -= repaid * (tender == "chips")
            if tender == "cash":
                self.boxes[self.today][table] += repaid
                self.cash[self.today][patron, "in"] += repaid
        after = 0
        if repaid < amount:
            self.add("transfer_marker", minute + 180, **own, signed=self.pit())
            if not (stays_open or is_front_money):
                after = self.collect(marker, patron, amount - repaid)
        if not (stays_open or is_front_money):
            self.released[self.today + after + 1].append((patron, amount))

    def lend(self, patron, amount):
        """Whether the marker is over the limit, which is nearly always raised in time."""
        is_first_today = self.limits.get(patron, (0, None))[1] != self.today
        self.owed[patron] += amount
        if self.owed[patron] <= self.limits.get(patron, (0,))[0]:
            return False
        if patron in self.limits and is_first_today and self.chance(0.1):
            return True
        limit = -(-self.owed[patron] // 10_000) * 10_000
        self.limits[patron] = limit, self.today
        self.add("set_credit_limit", OPEN, patron=patron, amount=limit, signed=AUDITORS)
        return False

    def collect(self, marker, patron, amount):
        """Plan the end of a debt at the cage, and say in how many days it comes."""
        random, is_bad = self.random, self.chance(0.04)
        wait = random.randrange(90, 180) if is_bad else int(random.expovariate(1 / 20))
        after = min(wait, random.randrange(self.shape.days - self.today))
        minute = random.randrange(OPEN, SHUT) if after else SHUT
        paid = random.choice((0, amount // 2)) if is_bad else amount
        if paid:
            tender = random.choice(("check", "check", "wire", "cash", "chips"))
            self.cage(minute, "marker_payment", patron, paid, tender, after, marker=marker)
        if is_bad:
            fields = {"kind": "settlement" if paid else "bad_debt", "reason": "Not collectable"}
            fields |= {"marker": marker, "amount": amount - paid, "signed": AUDITORS}
            self.add("write_off", minute, after=after, **fields)
        return after

    def plan_table(self, table):
        random, box, opener = self.random, self.boxes[self.today], self.trays[table]
        if is_off := self.today and self.chance(0.004):
            opener += random.choice((-500, -100, 100))
        id = self.add("open_table", OPEN, table=table, amount=opener, signed=self.pit())
        if is_off:
            self.explain("opener-mismatch", id)
        drop = box[table] + box[table, "markers"]
        win = round(drop * random.gauss(0.18, 0.5) / 5) * 5
        closer = self.trays[table] = max(5000, opener + box[table, "slips"] - drop + win)
        self.add("close_table", CLOSE, table=table, amount=closer, signed=self.pit())
        error = random.choice((-100, -20, 20, 100)) if box[table] and self.chance(0.02) else 0
        fields = {"day": str(self.shape.day(self.today)), "amount": box[table] + error}
        signed = self.staff("counter", "verifier")
        id = self.add("count", COUNT, after=1, table=table, signed=signed, **fields)
        if error:
            self.explain("cash-variance", id)

    def plan_filings(self):
        cash, day = self.cash.pop(self.today, {}), str(self.shape.day(self.today))
        over = {patron for (patron, _), sum in cash.items() if patron and sum > CTR_THRESHOLD}
        for patron in sorted(over):
            if self.chance(0.995):
                sent = str(self.shape.day(self.today + FILED_AFTER_DAYS))
                fields = {"day": day, "patron": patron, "bsa_id": f"31{next(self.ids):012}"}
                self.add("file_ctr", OPEN, after=FILED_AFTER_DAYS, sent=sent, **fields)


@click.command()
@click.option("--days", default=Shape.days)
@click.option("--tables", default=Shape.tables)
@click.option("--seed", default=Shape.seed)
def main(**shape):
    sys.stdout.writelines(Floor(Shape(**shape)).lines())


if __name__ == "__main__":
    main()
