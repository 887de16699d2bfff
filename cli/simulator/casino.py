"""A floor that looks real: whole shifts, patrons who come and go, and faults on several days."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import count
from random import Random
from typing import NamedTuple
from zoneinfo import ZoneInfo

from cli.simulator import deposits, vip
from cli.simulator.cheats import with_slug
from cli.simulator.guests import Guests, Visit
from cli.simulator.paper import SHIFTS, PaperTable, paper_floor
from cli.simulator.table import Hands, Placed, Record, Records, Table
from ledger.baccarat.odds import GOOD_FOR_PLAYER
from ledger.values.money import decimal_text

ZONE = "America/Los_Angeles"
_SHOES_A_SHIFT, _MOST_ROUNDS, _SEATS = 4, 92, 6
_SLACK = 12_000_00
_SEED, _SORTED_ROUNDS = 2, 70


class _Plan(NamedTuple):
    rules: Record
    shifts: tuple[str, ...]
    units: tuple[int, ...]
    """The usual stakes of its patrons, in dollars."""
    side_bets: tuple[str, ...] = ("tie", "player_pair", "banker_pair")


_LIMITS, _MASS = {"min": "25", "max": "5000"}, (25, 50, 50, 75, 100, 100, 150)
_TABLES = {
    "B1": _Plan(_LIMITS, ("day", "swing", "grave"), _MASS),
    "B2": _Plan(_LIMITS, ("day", "swing", "grave"), _MASS),
    "B3": _Plan(_LIMITS | {"variant": "no-commission"}, ("day", "swing"), _MASS, ("lucky6", "tie")),
    "B4": _Plan(_LIMITS | {"variant": "ez"}, ("swing", "grave"), _MASS, ("dragon7", "panda8")),
    "B5": _Plan(_LIMITS, ("day",), _MASS),
    "H1": _Plan(
        {"max": "25000", "commission_step": "0.25", "commission_due": "marked"},
        ("swing",),
        (100, 200, 200, 300),
    ),
}
PAPER_TABLES = (
    PaperTable("BJ1", "blackjack", "Main", ("day", "swing", "grave")),
    PaperTable("BJ2", "blackjack", "Main", ("day", "swing")),
    PaperTable("MB1", "mini-baccarat", "Main", ("swing",)),
)
# By how many days ago, and at which table's first shift.
_FAULTS = {
    (9, "B3"): {"skimmed-tray"},
    (7, "B1"): {"unsigned-slip"},
    (5, "B5"): {"short-box"},
    (4, "B2"): {"void-round"},
    (2, "B4"): {"mistyped-fill", "lost-slip"},
    (1, "B1"): {"false-shuffle"},
    (1, "B2"): {"sorter"},
    (1, "B5"): {"short-box"},
    (1, "B3"): {"uncounted"},
    (1, "H1"): {"mispay"},
    (1, vip.NAME): set(vip.FAULTS),
    (0, "B2"): {"mispay", "void-round"},
}


@dataclass
class _Seat:
    patron: str
    unit: int
    rounds: int
    """How many more they mean to stay for."""
    marker: str | None = None


def local(day: date, hours: float) -> datetime:
    """The instant at which the property's clock shows this many hours past a day's midnight."""
    return (datetime.combine(day, time(), ZoneInfo(ZONE)) + timedelta(hours=hours)).astimezone(UTC)


class Casino:
    """The log of the `days` before today, of today, and of tomorrow, in order of time."""

    def __init__(self, today: date, days: int) -> None:
        self.days = [today + timedelta(n) for n in range(-days, 2)]
        self.unsent_counts: list[Record] = []
        """Those that the count room has on paper, but has not sent."""
        self._today, self._guests = today, Guests(1, len(self.days), _SEED, self.days[0])

    def records(self) -> Records:
        slips = {"fill": count(20_301), "credit": count(8_101)}
        logs = [
            self._log(_Table(name, plan, number, slips), plan)
            for number, (name, plan) in enumerate(_TABLES.items(), 1)
        ]
        plans = zip(self._guests.plans, self.days, strict=True)
        cage = (record for plan, day in plans for record in deposits(plan, local(day, 6)))
        logs += self._papers(), self._vip_table()
        return heapq.merge(cage, *logs, key=lambda record: record["at"])

    def register(self) -> Records:
        """The chip set, and the `set_table` of each table, but for their times."""
        yield vip.DEFINITION
        yield PaperTable(vip.NAME, "baccarat", "VIP", ("swing",)).entry(self.days[0])
        for name, plan in _TABLES.items():
            pit = "High limit" if name.startswith("H") else "Baccarat"
            yield PaperTable(name, "baccarat", pit, plan.shifts).entry(self.days[0])
        yield from (table.entry(self.days[0]) for table in PAPER_TABLES)

    def _vip_table(self) -> Records:
        table = vip.VipTable(Random(f"{_SEED}/casino/vip"), timedelta(minutes=2))
        for number, day in enumerate(self.days):
            table.faults = set(_FAULTS.get(((self._today - day).days, vip.NAME), ()))
            yield from table.shift(day, local(day, SHIFTS["swing"]), 2, number, shift="swing")

    def _papers(self) -> Records:
        """One table stayed shut for a shift. Yesterday's papers of another never came."""
        yesterday, shut = self._today - timedelta(1), {(self._today - timedelta(3), "BJ2"): "day"}
        records = paper_floor(
            PAPER_TABLES, self.days, _SEED, local, shut | {(yesterday, "MB1"): "swing"}
        )
        return (record for record in records if not record["id"].startswith(f"MB1-{yesterday}"))

    def _log(self, table: "_Table", plan: _Plan) -> Records:
        for guests, day in zip(self._guests.plans, self.days, strict=True):
            table.faults = set(_FAULTS.get(((self._today - day).days, table.name), ()))
            for shift in plan.shifts:
                visits = guests.visits.get(0, ()) if table.name == "H1" else ()
                for record in table.shift(day, shift, visits):
                    while table.later and table.later[0]["at"] <= record["at"]:
                        yield table.later.pop(0)
                    yield record
                self.unsent_counts += table.unsent
                table.unsent.clear()
        yield from table.later


class _Table(Table):
    def __init__(
        self, name: str, plan: _Plan, number: int, slips: Mapping[str, Iterator[int]]
    ) -> None:
        super().__init__(name, plan.rules, Random(f"{_SEED}/casino/{name}"), slips)
        self.plan, self.number, self.par = plan, number, self.tray
        self.seats: list[_Seat] = []
        self.markers = count(number * 10_000 + 1)
        self.later: list[Record] = []
        """What the count room and the cage will send, in order of time."""
        self.unsent: list[Record] = []
        self.shuffled, self.pace = self.clock, timedelta()
        self.order: list[str] = []
        self.left: list[str] = []

    def shift(self, day: date, name: str, visits: Sequence[Visit]) -> Records:
        opens, closes = (local(day, SHIFTS[name] + hours) for hours in (0, 8))
        slot, place = (closes - opens) * 0.98 / _SHOES_A_SHIFT, list(SHIFTS).index(name)
        self.clock, self.box, self.pace = opens, 0, slot / _MOST_ROUNDS
        self.supervisor = f"S{place + 1}{(self.number + 1) // 2}"
        yield self._send("open_table", amount=self.tray, shift=name, rules=self.stated_rules)
        for shoe in range(_SHOES_A_SHIFT):
            self.clock = self.shuffled = max(self.clock, opens + slot * shoe)
            self.dealer = f"D{place + 1}{self.number}{shoe % 2 + 1}"
            yield self._send("staff", dealer=self.dealer, supervisor=self.supervisor)
            yield from self._top_up()
            yield from self._shoe(str(place * _SHOES_A_SHIFT + shoe + 1), () if shoe else visits)
        if name == self.plan.shifts[-1] and self.number > 2:
            for seat in self.seats[:]:
                yield from self._leave(seat)
        self.clock = max(self.clock, closes - timedelta(seconds=30))
        if self._plant("skimmed-tray"):
            self.tray -= 1_000_00
        yield self._send("close_table", amount=self.tray)
        if self._plant("short-box"):
            self.box -= 500_00
        counted = self._send("count", day=day.isoformat(), shift=name, amount=self.box)
        self._queue(counted, closes + timedelta(minutes=20 + 3 * self.number))

    def _queue(self, record: Record, at: datetime) -> None:
        is_kept_back = record["type"] == "count" and self._plant("uncounted")
        queue = self.unsent if is_kept_back else self.later
        queue.append(record | {"at": at.isoformat()[:19] + "Z"})
        queue.sort(key=lambda queued: queued["at"])

    def _top_up(self) -> Records:
        if self.faults & {"unsigned-slip", "lost-slip", "mistyped-fill"}:
            request, slip = self._slip("fill")
            if self._plant("mistyped-fill"):
                slip["amount"] = "1000.00"
            yield from (request, slip)
        while abs(self.tray - self.par) > _SLACK:
            yield from self._slip("fill" if self.tray < self.par else "credit")

    def _shuffled(self) -> list[str]:
        last, self.order = self.order, super()._shuffled()
        if self._plant("false-shuffle"):
            self.order = with_slug(self.order, last[200:230], 120, Random(_SEED))
        return self.order

    def _round(self, number: int, left: list[str], visits: Sequence[Visit]) -> Records:
        self.clock, self.left = max(self.clock, self.shuffled + self.pace * number), left
        if number == 9 and self._plant("void-round"):
            signed = {"dealer": self.dealer, "supervisor": self.supervisor}
            yield self._send("void_round", round=number, reason="the shoe jammed", signed=signed)
        else:
            yield from super()._round(number, left, visits)

    def _deal(self, round: int, left: list[str], hands: Hands) -> Records:
        return self._deal_at_once(round, left, hands)

    def _regulars(self, round: int, bets: list[Placed]) -> Records:
        random = self.random
        if random.random() < 0.009 * (_SEATS - len(self.seats)) or not self.seats:
            yield from self._arrive()
        if "sorter" in self.faults and round <= _SORTED_ROUNDS:
            yield from self._sort(round, bets)
        for seat in self.seats[:]:
            seat.rounds -= 1
            if seat.rounds > 0 and self._free(seat) < seat.unit and random.random() < 0.5:
                yield self._buy_in(seat.patron, self._bankroll(seat.unit))
            if seat.rounds <= 0 or self._free(seat) < seat.unit:
                yield from self._leave(seat)
            elif random.random() < 0.9:
                stake = seat.unit * min(random.choice((1, 1, 1, 2)), self._free(seat) // seat.unit)
                hand = "banker" if random.random() < 0.55 else "player"
                yield self._bet(round, seat.patron, hand, stake, bets)
                if random.random() < 0.3 and self._free(seat) >= stake + seat.unit // 5:
                    side = random.choice(self.plan.side_bets)
                    yield self._bet(round, seat.patron, side, seat.unit // 5, bets)

    def _sort(self, round: int, bets: list[Placed]) -> Records:
        """A patron who can tell the first card by its back, and errs in every twelfth round."""
        patron, stake = f"P{self.number}777", 50_00
        is_for_player = self.left[-1][0] in GOOD_FOR_PLAYER
        if round % 12 == 0:
            is_for_player = not is_for_player
        yield from self._afford(patron, stake)
        yield self._bet(round, patron, "player" if is_for_player else "banker", stake, bets)
        if round == _SORTED_ROUNDS:
            self._plant("sorter")

    def _free(self, seat: _Seat) -> int:
        return self.chips[seat.patron] - self.owed[seat.patron]

    def _bankroll(self, unit: int) -> int:
        return unit * self.random.choice((8, 8, 12, 16))

    def _arrive(self) -> Records:
        random, seated = self.random, {seat.patron for seat in self.seats}
        patrons = (f"P{self.number}{n:03}" for n in range(1, 120))
        patron = random.choice([id for id in patrons if id not in seated])
        seat = _Seat(patron, random.choice(self.plan.units) * 100, random.randint(60, 220))
        self.seats.append(seat)
        if seat.unit >= 150_00 and random.random() < 0.3:
            seat.marker, credit = f"M{next(self.markers)}", seat.unit * 20
            self._pay(patron, credit)
            yield self._send("issue_marker", marker=seat.marker, patron=patron, amount=credit)
        else:
            yield self._buy_in(patron, self._bankroll(seat.unit))

    def _leave(self, seat: _Seat) -> Records:
        self.seats.remove(seat)
        yield from self._collect(seat.patron)
        if seat.marker:
            owed = seat.unit * 20 - self.chips[seat.patron] // 100_00 * 100_00
            yield from self._settle_marker(seat.marker, seat.patron, seat.unit * 20)
            if owed > 0:
                paid = {"kind": "marker_payment", "marker": seat.marker, "tender": "check"}
                check = {"id": f"cage-{seat.marker}", "type": "cage", "patron": seat.patron}
                when = self.clock + timedelta(days=self.random.randint(2, 9))
                self._queue(check | paid | {"amount": decimal_text(owed, 2)}, when)
        yield from self._redeem(seat.patron)
