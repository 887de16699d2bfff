"""A simulated VIP table. Its guests come for a few days, and bet rolling chips for a rebate."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from itertools import count
from random import Random
from typing import NamedTuple

from cli.simulator.guests import Visit
from cli.simulator.table import DOLLARS, Hands, Placed, Record, Records, Table
from ledger.baccarat.drawing import outcome
from ledger.baccarat.wagers import half_up, settle

NAME, CHIP_SET = "V1", "Rolling"
DEFINITION = {"id": "chips-rolling", "type": "define_chip_set", "name": CHIP_SET, "kind": "rolling"}
FAULTS = "both-hands", "padded-turnover"
TRIP_DAYS = 3
_PAR, _SLIP, _BUY = 500_000_00, 50_000_00, 20_000_00
_STAKES = (1_000_00, 1_000_00, 2_000_00, 3_000_00, 5_000_00)
_OFFSET_ROUNDS = 30
_CASHIERS = {"cashier": "C1", "supervisor": "C9"}


class _Program(NamedTuple):
    name: str
    players: tuple[str, ...]
    """The first is its patron."""
    basis: str
    per_mille: int


class VipTable(Table):
    def __init__(self, random: Random, pace: timedelta = timedelta(seconds=20)) -> None:
        """`pace` is the time between two rounds."""
        super().__init__(NAME, {}, random, {"fill": count(1), "credit": count(1)})
        self.tray, self.rolling_tray, self.pace = _PAR, 0, pace
        self.programs: list[_Program] = []
        self._trips = count(1)
        self.rolling: Counter[str] = Counter()
        """The rolling chips in hand. It, `chips` and the three below are by programme."""
        self.on_deposit: Counter[str] = Counter()
        self.turnover: Counter[str] = Counter()
        self.lost: Counter[str] = Counter()

    def shift(self, day: date, opens: datetime, shoes: int, number: int, **opener: str) -> Records:
        """`number` counts the days. A trip ends on its last, or where a fault is to be found."""
        self.clock, self.today = opens, day.isoformat()
        yield self._send(
            "open_table", amount=self.tray, sets=self._sets(), day=self.today, **opener
        )
        if not self.programs:
            yield from self._arrive(next(self._trips))
        for shoe in range(1, shoes + 1):
            self.dealer = f"D-{self.name}-{shoe % 2 + 1}"
            yield self._send("staff", dealer=self.dealer, supervisor=self.supervisor)
            yield from self._shoe(str(shoe), ())
            yield from self._restore_tray()
        yield self._send("close_table", amount=self.tray, sets=self._sets())
        if "padded-turnover" in self.faults or (number + 1) % TRIP_DAYS == 0:
            yield from self._leave()
        yield self._send("count", 600, day=self.today, amount=0, **opener)

    def _sets(self) -> dict[str, str]:
        return {CHIP_SET: DOLLARS.text(self.rolling_tray)}

    def _arrive(self, trip: int) -> Records:
        self.programs = [
            _Program(f"T{trip}", (f"V{trip}01", f"V{trip}02"), "turnover", 11),
            _Program(f"L{trip}", (f"V{trip}03",), "loss", 100),
        ]
        for name, (patron, *others), basis, per_mille in self.programs:
            terms = {"basis": basis, "rate": f"0.{per_mille:03}"}
            party = {"agent": "A7", "players": others} if others else {}
            yield self._at_cage("open_program", program=name, patron=patron, **terms, **party)

    def _round(self, number: int, left: list[str], visits: Sequence[Visit]) -> Records:
        self.clock += self.pace
        bets: list[Placed] = []
        for program in self.programs:
            wagers = self._wagers(program, number)
            yield from self._buy(program, sum(stake for *_, stake in wagers))
            for patron, on, stake in wagers:
                yield self._bet(number, patron, on, stake, bets) | {"chip_set": CHIP_SET}
        hands: Hands = {"player": [], "banker": []}
        yield from self._deal_at_once(number, left, hands)
        facts = outcome(hands["player"], hands["banker"]).facts
        for _, patron, on, stake in bets:
            [name] = [program.name for program in self.programs if patron in program.players]
            _, _, net = settle(self.rules, on, stake, facts)
            self.lost[name] -= net
            if net < 0:
                self.rolling[name] += net
                self.rolling_tray -= net
            else:
                self._pay(name, net)

    def _wagers(self, program: _Program, round: int) -> list[tuple[str, str, int]]:
        random, players = self.random, program.players
        if players[1:] and "both-hands" in self.faults:
            hands = random.sample(("player", "banker"), 2)
            pairs = zip(players, hands, strict=True) if round <= _OFFSET_ROUNDS else ()
            return [(patron, on, _STAKES[-1]) for patron, on in pairs]
        on = "banker" if random.random() < 0.6 else "player"
        return [(player, on, random.choice(_STAKES)) for player in players if random.random() < 0.7]

    def _buy(self, program: _Program, stakes: int) -> Records:
        """With the cash chips that were won, or else with front money, which is wired as needed."""
        name, tender = program.name, "chips"
        if self.rolling[name] >= stakes:
            return
        if self.chips[name] < _BUY and self.on_deposit[name] < _BUY:
            self.on_deposit[name] += 5 * _BUY
            yield self._front_money(program, "deposit", 5 * _BUY, "wire")
        if self.chips[name] < _BUY:
            tender = "front_money"
        (self.chips if tender == "chips" else self.on_deposit)[name] -= _BUY
        self.rolling[name] += _BUY
        self.turnover[name] += _BUY
        yield self._at_cage("buy_rolling", program=name, amount=_BUY, tender=tender)

    def _front_money(self, program: _Program, kind: str, amount: int, tender: str) -> Record:
        patron = program.players[0]
        return self._at_cage("cage", kind=kind, patron=patron, amount=amount, tender=tender)

    def _restore_tray(self) -> Records:
        """The rolling chips go back to the cage, and cash chips come from it."""
        moves = [("credit", self.rolling_tray // _SLIP * _SLIP, {"chip_set": CHIP_SET})]
        moves.append(("fill", (_PAR - self.tray) // _SLIP * _SLIP, {}))
        self.rolling_tray -= moves[0][1]
        self.tray += moves[1][1]
        signed = self._slip_signers()
        for kind, amount, of_set in (move for move in moves if move[1]):
            yield (request := self._send("request", kind=kind, amount=amount, **of_set))
            slip = {"series": "V", "slip": next(self.slips[kind]), "request": request["id"]}
            yield self._send(kind, 60, amount=amount, signed=signed, **slip, **of_set)

    def _leave(self) -> Records:
        for program in self.programs:
            name = program.name
            unused, won = self.rolling.pop(name, 0), self.chips.pop(name, 0)
            if self._plant("padded-turnover"):
                # The cashier writes a purchase, and keeps the rolling chips.
                self.turnover[name] += _BUY
                yield self._at_cage("buy_rolling", program=name, amount=_BUY, tender="chips")
            if unused:
                tender = "front_money"
                yield self._at_cage("return_rolling", program=name, amount=unused, tender=tender)
            if won:
                yield self._front_money(program, "deposit", won, "chips")
            yield self._at_cage("settle_program", program=name, signed=_CASHIERS)
            base = self.lost[name] if program.basis == "loss" else self.turnover[name] - unused
            rebate = half_up(max(base, 0) * program.per_mille, 1000)
            if due := self.on_deposit.pop(name, 0) + unused + won + rebate:
                yield self._front_money(program, "withdrawal", due, "wire")
        self.programs = []
