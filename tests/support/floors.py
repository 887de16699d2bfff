"""Every kind of seeded, disordered floor, by name."""

import json
from collections.abc import Callable
from contextlib import contextmanager, suppress
from datetime import date, datetime, timedelta
from itertools import count
from random import Random
from typing import NamedTuple

from cli.simulator import simulate
from cli.simulator.mishaps import CHANCES, Mishaps
from ledger import Ledger, Refusal
from ledger.importing.importer import Importer
from ledger.importing.line import Line
from ledger.values.days import simulated_time
from tests.support.disorder import disorder
from tests.support.long_floor import LongFloor
from tests.support.month import MessyFloor
from tests.support.posting import LiveTable, post_each
from tests.support.records import BANKER_WINS, PLAYER_WINS, SLIP, TIE, TWO, WHY

LATER = "2026-06-01T12:00:00.000000Z"


class UnrulyFloor:
    """Two tables post four days in little order, while the offices answer and mend.

    So records are held, openings are superseded, and play is placed late. Times are whole hours,
    so that money often has the very time of an opener or a closer.
    """

    TABLES, PATRONS, FIRST, HOURS = ("B1", "B2"), ("P1", "P2", "P3"), datetime(2026, 1, 30), 96

    def __init__(self, ledger, seed, tries=220):
        self.ledger, self.random, self.post = ledger, Random(seed), LiveTable(ledger)
        self.pick, self.numbers = self.random.choice, count(1)
        self.taken = {kind: [] for kind in ("money", "opener", "closer", "bet", "request", "other")}
        self.markers, self.holds, self.rounds = [], [], dict.fromkeys(self.TABLES, 0)
        acts = [
            *[self._money, self._play, self._mend] * 4,
            *[self._marker, self._answer_hold] * 3,
            *[self._opener, self._closer, self._move_tray, self._office] * 2,
            self._cage,
            self._sign,
            lambda: self.random.random() < 0.3 and self._bad_line(),
        ]
        for step in range(tries):
            hour = step * self.HOURS // tries + self.pick([0] * 8 + [-1, -2, -9, -26, 20])
            self.table, self.hour = self.pick(self.TABLES), hour
            with suppress(Refusal):
                self.pick(acts if step > 2 else [self._opener])()

    def _time(self, shift=0):
        return (self.FIRST + timedelta(hours=(self.hour + shift) % self.HOURS)).isoformat()

    def _day(self):
        return self._time(self.pick([0, -6, -24]))[:10]

    def _amount(self):
        return self.pick([self.random.randint(1, 999), 4800, 9500, 10_500])

    def _send(self, kept_as, type, /, **fields):
        id = self.post(type, **{"at": self._time(), "table": self.table} | fields)
        (self.holds if id in self.post.held else self.taken[kept_as]).append(id)
        return id

    def _enter(self, type, /, **fields):
        """As an office does: at no table, and refused rather than held."""
        record = self.post.make(type, **{"at": self._time(), "table": None} | fields)
        self.ledger.submit(record)
        return record["id"]

    def _amend(self, kind, type="correct", **fields):
        if self.taken[kind]:
            self._enter(type, of=self.pick(self.taken[kind][-12:]), **fields, **WHY)

    def _opener(self):
        rules, shift = self.pick([{"commission_due": "marked"}, {}]), self.pick([None, "a", "b"])
        day = self.pick([None, None, None, self._day()])
        self._send("opener", "open_table", amount=self._amount(), rules=rules, shift=shift, day=day)
        if self.random.random() < 0.7:
            self._send("other", "shuffle", shoe=next(self.numbers), decks=8)

    def _closer(self):
        self._send("closer", "close_table", amount=self.pick([0, self._amount(), self._amount()]))
        if self.random.random() < 0.3:
            self._money()
        if self.random.random() < 0.6:
            self._opener()

    def _money(self):
        slip = {"slip": self.pick([1, *[next(self.numbers)] * 5]), "signed": SLIP}
        request = self.pick([None, *self.taken["request"][-1:]])
        kept_as, type, fields = self.pick(
            [
                *[("money", "buy_in", {"patron": self.pick([None, *self.PATRONS])})] * 2,
                ("money", self.pick(["fill", "credit"]), slip | {"request": request}),
                ("money", "count", {"day": self._day(), "shift": self.pick([None, None, "a"])}),
                ("request", "request", {"kind": self.pick(["fill", "credit"])}),
            ]
        )
        self._send(kept_as, type, amount=self._amount(), **fields)

    def _play(self):
        self.rounds[self.table] += 1
        round = self.rounds[self.table]

        def bet():
            stake = {"amount": self._amount(), "tender": self.pick(["cash", "cash", "chips"])}
            patron = self.pick(["P1", *self.PATRONS])
            return self._send("bet", "bet", round=round, on="banker", patron=patron, **stake)

        first = bet()
        if self.random.random() < 0.15:
            self._send("other", "cancel_bet", bet=first)
        player, banker = self.pick([BANKER_WINS, BANKER_WINS, PLAYER_WINS, TIE])
        if self.random.random() < 0.9:
            self._send("other", "deal", round=round, player=player, banker=banker)
        if self.random.random() < 0.25:
            bet()
        if self.random.random() < 0.3:
            type = self.pick(["collect_commission", "waive_commission"])
            self._send("money", type, patron="P1", amount=1)

    def _marker(self):
        """Some steps of a marker's life. Its issue may be among the later ones, or never come."""
        if len(self.markers) < 2 or self.random.random() < 0.3:
            self.markers.append(next(self.numbers))
        issue = {"patron": self.pick(self.PATRONS), "amount": 9000}
        steps = [
            ("issue_marker", issue | {"kind": self.pick(["credit"] * 3 + ["front_money"])}),
            ("repay_marker", {"tender": self.pick(["cash", "chips"])}),
            ("transfer_marker", {"amount": None}),
            ("cage", {"kind": "marker_payment", "table": self.pick([None, None, self.table])}),
            ("write_off", {"table": None, **WHY}),
        ]
        marker = self.pick([*self.markers[-2:], self.markers[-1]])
        for type, fields in steps:
            if self.random.random() < 0.4:
                paid = {"marker": marker, "amount": self.pick([500, 1000, 3000])}
                self._send("money", type, **paid | fields)

    def _cage(self):
        kind = self.pick(["deposit", "chip_redemption", "marker_payment"])
        who = {"patron": self.pick([None, *self.PATRONS]), "table": self.pick([None, self.table])}
        self._send("money", "cage", kind=kind, amount=self._amount(), **who)

    def _mend(self):
        earlier = self._time(-self.random.randrange(30))
        kind, fields = self.pick(
            [
                (self.pick(["money", "opener", "closer"]), {"amount": self._amount()}),
                *[(self.pick(["money", "bet"]), {"to_time": earlier})] * 2,
                ("money", {"to_table": self.pick([*self.TABLES, "B3"])}),
                ("money", {"to_day": self._day()}),
                *[(self.pick(["money", "money", "request"]), {"type": "void"})] * 2,
                (self.pick(["money", "bet"]), {"tender": self.pick(["cash", "chips"])}),
                (self.pick(["money", "bet"]), {"patron": self.pick(self.PATRONS)}),
            ]
        )
        self._amend(kind, **fields)

    def _move_tray(self):
        """Most are refused, since openings may not overlap."""
        kind = self.pick(["opener", "opener", "closer"])
        if not self.taken[kind]:
            return
        id = self.pick(self.taken[kind][-5:])
        was = datetime.fromisoformat(next(r["at"] for r in self.post.sent if r["id"] == id))
        to = was + timedelta(hours=self.pick([-7, -2, -1, 1, 2, 7, 50]))
        both = {"to_time": to.isoformat(), "closer_time": (to + timedelta(hours=3)).isoformat()}
        ways = [{"to_time": to.isoformat()}, both, {"to_day": self._day()}]
        self._enter("correct", of=id, **self.pick(ways if kind == "opener" else ways[:1]), **WHY)

    def _answer_hold(self):
        if self.holds:
            type = self.pick(["release", "release", "dismiss", "correct"])
            whose = {"patron": self.pick(self.PATRONS)} if type == "correct" else {}
            self._enter(type, of=self.pick(self.holds[-6:]), **whose, **WHY)

    def _office(self):
        one, other = self.random.sample(self.PATRONS, 2)
        filing = {"bsa_id": f"{next(self.numbers):014}", "position": self.ledger.position}
        request = {"request": self.pick(self.taken["request"] or ["none"])}
        limit = {"patron": one, "amount": 5000, "day": self.pick([None, self._day()])}
        type, fields = self.pick(
            [
                ("set_credit_limit", limit | {"signed": TWO}),
                ("link_patron", {"patron": one, "same_as": other}),
                ("file_ctr", {"day": self._day(), "patron": one, **filing}),
                ("acknowledge_request", request),
                ("decline_request", request | {"reason": "over par"}),
                ("gap", {"table": self.table, "reason": "a reason"}),
                ("staff", {"table": self.table, "dealer": self.pick(["D1", "D2"])}),
            ]
        )
        self.taken["money"] += [self._enter(type, **fields)] * (self.random.random() < 0.5)

    def _sign(self):
        self._enter("close_day", day=self._day(), signed=TWO)

    def _bad_line(self):
        record = self.post.make("buy_in", at=self._time(), table=self.table, amount="plenty")
        with Importer(self.ledger, quarantine=True) as importer:
            importer.run("bad.jsonl", [Line(1, json.dumps(record).encode())])


class RegisteredFloor(UnrulyFloor):
    """Its offices also keep a register and tolerances, close January, and void all of those."""

    has_open_months = False
    """If so no month closes, and each entry stays on its own day."""

    def __init__(self, ledger, seed):
        self.settings = []
        super().__init__(ledger, seed, tries=260)

    def _enter(self, type, /, **fields):
        if type == "close_month" and self.has_open_months:
            type, fields = "close_day", {"day": self._day(), "signed": TWO}
        return super()._enter(type, **fields)

    def _office(self):
        for _ in range(3):
            with suppress(Refusal):
                self._setting()

    def _setting(self):
        table = {"table": self.pick([*self.TABLES, "b1", "B3"]), "day": self._day()}
        entry = {"game": "baccarat", "shifts": self.pick([None, ["a"], ["A", "b"]])}
        entry |= {flag: self.random.random() < 0.8 for flag in ("in_use", "every_buy_in")}
        tolerance = {"code": self.pick(["cash-variance", "opener-mismatch"]), "day": self._day()}
        slip = {"table": self.table, "slip": self.pick([1, 2, 2, 3]), "amount": 5, "signed": SLIP}
        type, fields = self.pick(
            [
                *[("set_table", table | entry)] * 3,
                ("not_opened", table | {"shift": self.pick([None, "a", "b"])}),
                ("set_tolerance", tolerance | {"amount": self._amount(), "signed": TWO}),
                ("close_month", {"month": self.pick(["2025-12", "2026-01"]), "signed": TWO}),
                ("change_rules", {"table": self.table, "rules": {"max": self._amount()}}),
                ("fill", slip | {"series": self.pick("XY")}),
                *[("void", {"of": self.pick(self.settings[-5:] or ["none"]), **WHY})] * 2,
            ]
        )
        self.settings.append(self._enter(type, **fields))


class CageFloor(RegisteredFloor):
    """Its cage also sends copies, gives credit, returns checks, and brings balances forward."""

    def __init__(self, ledger, seed):
        self.payments, self.has_open_months = [], seed % 2
        super().__init__(ledger, seed)

    def _play(self):
        self._cage()

    def _cage(self):
        for _ in range(2):
            with suppress(Refusal):
                self.pick([self._copy, self._copy, self._account, self._account, self._box])()

    def _copy(self):
        papers = [r for r in self.post.sent if r["type"] in ("fill", "credit", "issue_marker")]
        if not papers:
            return
        paper = self.pick(papers[-6:])
        copy = {name: paper.get(name) for name in ("at", "table", "amount", "series")}
        copy |= {"kind": paper["type"].removeprefix("issue_")}
        copy |= {"number": paper.get("slip") or paper["marker"]}
        changes = (
            {"amount": 7},
            {"table": "B3"},
            {"number": next(self.numbers)},
            {"at": self._time()},
        )
        record = self.post.make("cage_copy", **copy | self.pick([{}] * 6 + [*changes]))
        self.ledger.submit(record, sender="cage")
        self.taken["money"].append(record["id"])

    def _account(self):
        who, marker = {"patron": self.pick(self.PATRONS)}, self.pick([None, *self.markers[-3:]])
        money, paid = {"amount": self.pick([500, 1000, 3000])}, self.pick(self.payments or ["none"])
        check, new = money | who | {"tender": "check"}, next(self.numbers)
        debt = {"kind": self.pick(["marker", "returned_check"]), "marker": new, "signed": TWO}
        type, fields = self.pick(
            [
                *[("cage", check | {"kind": "marker_payment", "marker": marker})] * 3,
                ("cage", check | {"kind": self.pick(["deposit", "withdrawal"])}),
                ("cage", who | {"kind": "credit_advance", "marker": new, "amount": 9000}),
                ("opening_balance", who | debt | {"amount": 9000, "issued": "2025-11-20"}),
                ("opening_balance", who | money | {"kind": "front_money", "signed": TWO}),
                *[("return_check", {"of": paid, "amount": self.pick([None, 200])})] * 2,
                *[("apply_payment", {"of": paid, "marker": marker or new})] * 2,
            ]
        )
        self.taken["money"].append(id := self._enter(type, **fields))
        if fields.get("marker") == new:
            self.markers.append(new)
        if "tender" in fields:
            self.payments = [*self.payments[-3:], id]

    def _box(self):
        parts = {name: self.pick([None, 100]) for name in ("foreign", "vouchers", "coupons")}
        type, fields = self.pick(
            [
                *[("count", parts | {"day": self._day(), "amount": 4800, "table": self.table})] * 2,
                ("pay_goodwill", {"amount": 50, "table": self.table, **WHY}),
                ("set_free_items", {"day": self._day(), "in_drop": self.pick([True, False])}),
            ]
        )
        kept = self.settings if type == "set_free_items" else self.taken["money"]
        kept.append(self._enter(type, **{"signed": TWO} | fields))


class VipFloor(RegisteredFloor):
    """Its trays, slips and bets are also in other chip sets, and its patrons have programmes."""

    SETS = (("NN", "rolling"), ("Dead", "rolling"), ("Free", "promotional"))

    def __init__(self, ledger, seed):
        self.programs, self.has_open_months = ["T0"], seed % 2
        for name, kind in self.SETS:
            at = self.FIRST.isoformat()
            ledger.submit(
                {"id": name, "type": "define_chip_set", "name": name, "kind": kind, "at": at}
            )
        super().__init__(ledger, seed)

    def _set(self):
        return self.pick(["cash", "NN", "NN", "NN", "Dead", "Free"])

    def _sets(self):
        return {name: self._amount() for name, _ in self.SETS if self.random.random() < 0.6}

    def _send(self, kept_as, type, /, **fields):
        if type in ("open_table", "close_table"):
            fields["sets"] = self._sets()
        elif type in ("fill", "credit", "request"):
            fields["chip_set"] = self._set()
        elif type == "bet" and self.random.random() < 0.7:
            fields |= {"chip_set": self._set(), "tender": None}
        return super()._send(kept_as, type, **fields)

    def _marker(self):
        self.pick([super()._marker, self._cage, self._cage])()

    def _mend(self):
        of_sets = [("money", {"chip_set": self._set()}), ("bet", {"chip_set": self._set()})]
        of_sets += [(self.pick(["opener", "closer"]), {"sets": self._sets()})]
        if self.random.random() < 0.3:
            kind, fields = self.pick(of_sets)
            self._amend(kind, **fields)
        else:
            super()._mend()

    def _cage(self):
        for _ in range(2):
            with suppress(Refusal):
                self._program()

    def _program(self):
        patron, other = self.random.sample(self.PATRONS, 2)
        name, new = self.pick(self.programs[-2:]), f"T{next(self.numbers)}"
        terms = {"basis": self.pick(["turnover", "loss"]), "rate": self.pick(["0.011", "0.0333"])}
        terms |= {"players": self.pick([[], [other]]), "least_turnover": self.pick([None, 900])}
        moved = {"program": name, "tender": self.pick(["cash", "chips", "front_money"])}
        loss = {"loss": self.pick([None, None, 700])}
        cap = {"rate": "0.0125", "day": self._day(), "signed": TWO}
        kept, type, fields = self.pick(
            [
                *[(self.settings, "open_program", terms | {"program": new, "patron": patron})] * 2,
                *[(self.taken["money"], "buy_rolling", moved | {"amount": self._amount()})] * 5,
                (self.taken["money"], "return_rolling", moved | {"amount": 100}),
                (self.settings, "settle_program", {"program": name, "signed": TWO}),
                (self.taken["money"], "settle_program", loss | {"program": name, "signed": TWO}),
                (self.settings, "set_rebate_cap", cap),
            ]
        )
        kept.append(self._enter(type, **fields))
        self.programs += [new] * (type == "open_program")


def unreliable_tables(ledger, seed):
    """A simulated table's two days, as they come through a bad network and a bad clock."""
    post_each(ledger, Mishaps(seed, CHANCES).upon(simulate(1, 2, seed, 1)))


class Floor(NamedTuple):
    fill: Callable[[Ledger, int], object]
    first_day: str
    length: int
    now: str = LATER
    """When its records are recorded."""

    @property
    def days(self):
        """Those on which most of it happens."""
        first = date.fromisoformat(self.first_day)
        return [(first + timedelta(n)).isoformat() for n in range(self.length)]


FLOORS = {
    "disorder": Floor(disorder, "2026-01-04", 4),
    "messy": Floor(MessyFloor, "2026-01-27", 10),
    "long": Floor(LongFloor, "2026-01-27", 16),
    "unruly": Floor(UnrulyFloor, "2026-01-29", 5),
    # Its last days are dated in the future.
    "ahead": Floor(UnrulyFloor, "2026-01-29", 5, "2026-01-31T20:00:00.000000Z"),
    "registered": Floor(RegisteredFloor, "2026-01-29", 5, "2026-02-04T20:00:00.000000Z"),
    "cage": Floor(CageFloor, "2026-01-29", 5, "2026-02-04T20:00:00.000000Z"),
    "vip": Floor(VipFloor, "2026-01-29", 5, "2026-02-04T20:00:00.000000Z"),
    "mishaps": Floor(unreliable_tables, "2026-01-04", 4),
}


@contextmanager
def floor_in(db, key, name, seed, prepare=lambda ledger: None):
    """A new ledger with a floor in it. `prepare` is given the ledger while it is empty."""
    floor = FLOORS[name]
    with simulated_time(floor.now):
        ledger = Ledger.create(db, key, timezone="America/Los_Angeles", name="Test House")
    with ledger:
        with simulated_time(floor.now):
            prepare(ledger)
            floor.fill(ledger, seed)
        yield ledger


def cases(sqlite, postgres):
    """Parameters for `stored_floor`, from the floors for each database, such as `long-0`."""
    return [f"sqlite-{one}" for one in sqlite.split()] + [f"postgres-{o}" for o in postgres.split()]


def stored_floor(request, prepare=lambda ledger: None):
    """For a fixture of any scope, whose parameter is one of `cases`."""
    kind, name, seed = request.param.split("-")
    folder = request.getfixturevalue("tmp_path_factory").mktemp("floor")
    is_file = kind == "sqlite"
    db = folder / "ledger.db" if is_file else request.getfixturevalue("postgres").new_database()
    return floor_in(db, folder / "signing.key", name, int(seed), prepare)
