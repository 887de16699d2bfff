"""One simulated table. It moves chips and cash, and reports what its tray and box then hold."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from hashlib import sha256
from random import Random
from typing import Any

import msgspec

from cli.simulator.guests import Visit
from ledger.baccarat.cards import DECK, VALUE
from ledger.baccarat.drawing import due, outcome
from ledger.baccarat.wagers import settle
from ledger.records.base import TableRules
from ledger.values.money import Currency

Record = dict[str, Any]
Records = Iterator[Record]
Hands = dict[str, list[str]]
Placed = tuple[str, str, str, int]
"""A bet's id, patron, wager and stake."""

DOLLARS = Currency.named("USD")
_PAR, _SLIP = 250_000_00, 10_000_00
_DECKS, _BEHIND_CUT_CARD = 8, 16
_STAKES = (25_00, 25_00, 40_00, 50_00, 75_00, 100_00, 100_00, 155_00, 200_00)
_SIDE_BETS = ("tie", "player_pair", "banker_pair", "dragon7", "panda8", "lucky6", "player_bonus")
_PATRONS_A_TABLE, _SEATS = 12, 5


class Table:
    def __init__(
        self, name: str, rules: Record, random: Random, slips: Mapping[str, Iterator[int]]
    ) -> None:
        self.name, self.random, self.slips = name, random, slips
        self.stated_rules = rules
        self.rules = msgspec.convert(rules, TableRules).filled_in(DOLLARS)
        self.faults: set[str] = set()
        self.tray, self.box, self.sent = _PAR, 0, 0
        self.chips: Counter[str] = Counter()
        self.owed: Counter[str] = Counter()
        self.seated: list[str] = []
        self.dealer, self.supervisor = "", f"S-{name}"
        self.clock, self.today = datetime.min, ""

    def day(self, opens: datetime, shoes: int, visits: Sequence[Visit] = ()) -> Records:
        self.clock, self.box, day = opens, 0, opens.date().isoformat()
        self.today = day
        self.seated = [
            f"P{self.name[1:]}-{n + 1}" for n in self.random.sample(range(_PATRONS_A_TABLE), _SEATS)
        ]
        yield self._send("open_table", amount=self.tray, day=day, rules=self.stated_rules)
        marker = f"M-{self.name}-{day}"
        for shoe in range(1, shoes + 1):
            self.dealer = f"D-{self.name}-{shoe % 2 + 1}"
            yield self._send("staff", dealer=self.dealer, supervisor=self.supervisor)
            if shoe == 1:
                yield from self._slip("fill")
                self._pay(self.seated[0], 5_000_00)
                yield self._send(
                    "issue_marker", marker=marker, patron=self.seated[0], amount=5_000_00
                )
            yield from self._shoe(str(shoe), visits if shoe == 1 else ())
        yield from self._settle_marker(marker, self.seated[0], 5_000_00)
        while not _PAR - _SLIP <= self.tray <= _PAR + _SLIP:
            yield from self._slip("fill" if self.tray < _PAR else "credit")
        if self._plant("skimmed-tray"):
            self.tray -= 1_000_00
        yield self._send("close_table", amount=self.tray)
        for patron in self.seated:
            yield from self._redeem(patron)
        if self._plant("short-box"):
            self.box -= 500_00
        yield self._send("count", 600, day=day, amount=self.box)

    def _shoe(self, name: str, visits: Sequence[Visit]) -> Records:
        salt, order = f"{self.random.getrandbits(128):032x}", self._shuffled()
        commitment = sha256(f"{salt}:{' '.join(order)}".encode()).hexdigest()
        yield self._send("shuffle", 60, shoe=name, decks=_DECKS, commitment=commitment)
        burned = VALUE[order[0]] or 10
        yield self._send("burn", cards=order[:1], hidden=burned)
        left, number = order[:burned:-1], 0
        while len(left) > _BEHIND_CUT_CARD:
            yield from self._round(number := number + 1, left, visits)
        yield self._send("cut_card")
        yield from self._round(number + 1, left, visits)
        for patron in list(self.owed):
            yield from self._collect(patron)
        yield self._send("end_shoe", salt=salt, order=order)

    def _shuffled(self) -> list[str]:
        order = list(DECK * _DECKS)
        self.random.shuffle(order)
        return order

    def _round(self, number: int, left: list[str], visits: Sequence[Visit]) -> Records:
        self.clock += timedelta(seconds=20)
        bets: list[Placed] = []
        for visit in visits:
            yield from self._come_or_go(visit, number)
            staked: Counter[str] = Counter()
            for patron, on, stake in visit.play() if number in visit.rounds else ():
                staked[patron] += stake
                # A guest who has run out of chips sits the round out.
                if staked[patron] + self.owed[patron] <= self.chips[patron]:
                    yield self._bet(number, patron, on, stake, bets)
        yield from self._regulars(number, bets)
        hands: Hands = {"player": [], "banker": []}
        yield from self._deal(number, left, hands)
        if self._voids(bets):
            signed = {"dealer": self.dealer, "supervisor": self.supervisor}
            yield self._send("void_round", round=number, reason="Card exposed", signed=signed)
            return
        facts = outcome(hands["player"], hands["banker"]).facts
        for record, patron, on, stake in bets:
            result, commission, net = settle(self.rules, on, stake, facts)
            if result == "lost" and self._overpays(patron):
                net = stake
                yield self._send("payout", bet=record, net=net)
            if commission and self.rules.commission_due == "marked":
                self.owed[patron] += commission
                net += commission
            self._pay(patron, net)

    def _voids(self, bets: list[Placed]) -> bool:
        return False

    def _overpays(self, patron: str) -> bool:
        return self._plant("mispay")

    def _deal(self, round: int, left: list[str], hands: Hands) -> Records:
        while hand := due(hands["player"], hands["banker"]):
            hands[hand].append(left.pop())
            yield self._send("card", 2, round=round, hand=hand, card=hands[hand][-1])

    def _deal_at_once(self, round: int, left: list[str], hands: Hands) -> Records:
        """A round's cards in one record."""
        *_, last = Table._deal(self, round, left, hands)
        yield {key: last[key] for key in ("id", "at", "table", "round")} | {"type": "deal"} | hands

    def _regulars(self, round: int, bets: list[Placed]) -> Records:
        random = self.random
        for patron in random.sample(self.seated, random.randint(1, _SEATS)):
            wagers = [(random.choice(("player", "banker")), random.choice(_STAKES))]
            # It is drawn even if it is not made, so that a seed gives the log that it always has.
            side_bet = random.choice(_SIDE_BETS)
            if random.random() < 0.15:
                wagers.append((side_bet, 10_00))
            yield from self._afford(patron, sum(stake for _, stake in wagers))
            for on, stake in wagers:
                yield self._bet(round, patron, on, stake, bets)

    def _bet(self, round: int, patron: str, on: str, stake: int, bets: list[Placed]) -> Record:
        bet = self._send("bet", round=round, on=on, amount=stake, patron=patron)
        bets.append((bet["id"], patron, on, stake))
        return bet

    def _come_or_go(self, visit: Visit, round: int) -> Records:
        for patron, cash in visit.buy_ins.items():
            if round == visit.rounds.start:
                yield self._buy_in(patron, cash)
            if round == visit.rounds.stop:
                yield from self._collect(patron)
                yield from self._redeem(patron, visit.keeps)

    def _collect(self, patron: str) -> Records:
        if owed := self.owed.pop(patron, 0):
            yield from self._afford(patron, owed)
            self._pay(patron, -owed)
            yield self._send("collect_commission", patron=patron, amount=owed)

    def _redeem(self, patron: str, keeps: int = 0) -> Records:
        if (chips := self.chips.pop(patron, 0) * (100 - keeps) // 100) > 0:
            yield self._at_cage("cage", 60, kind="chip_redemption", patron=patron, amount=chips)

    def _buy_in(self, patron: str, cash: int) -> Record:
        self.box += cash
        self._pay(patron, cash)
        return self._send("buy_in", patron=patron, amount=cash)

    def _afford(self, patron: str, amount: int) -> Records:
        if self.chips[patron] < amount:
            cash = -(-amount // 100_00) * 100_00 + self.random.choice((200_00, 500_00, 1_000_00))
            yield self._buy_in(patron, cash)

    def _settle_marker(self, marker: str, patron: str, amount: int) -> Records:
        repaid = min(amount, self.chips[patron] // 100_00 * 100_00)
        if repaid > 0:
            self._pay(patron, -repaid)
            yield self._send("repay_marker", marker=marker, amount=repaid, tender="chips")
        if repaid < amount:
            yield self._send("transfer_marker", marker=marker)

    def _slip(self, kind: str) -> Records:
        yield (request := self._send("request", kind=kind, amount=_SLIP))
        signed = self._slip_signers()
        if self._plant("unsigned-slip"):
            del signed["security"]
        if kind == "fill" and self._plant("lost-slip"):
            next(self.slips[kind])
        self.tray += _SLIP if kind == "fill" else -_SLIP
        number = next(self.slips[kind])
        yield self._send(kind, 60, slip=number, amount=_SLIP, signed=signed, request=request["id"])

    def _slip_signers(self) -> dict[str, str]:
        at_table = {"dealer": self.dealer, "supervisor": self.supervisor}
        return {"cashier": "C1", "security": "G1"} | at_table

    def _at_cage(self, type: str, seconds: int = 5, /, **fields: Any) -> Record:
        sent = self._send(type, seconds, **fields)
        return {name: value for name, value in sent.items() if name != "table"}

    def _pay(self, patron: str, amount: int) -> None:
        self.tray -= amount
        self.chips[patron] += amount

    def _plant(self, fault: str) -> bool:
        """Whether this fault is waiting to happen. Asking uses it up, so it happens once."""
        planted = fault in self.faults
        self.faults.discard(fault)
        return planted

    def _send(self, type: str, seconds: int = 1, /, **fields: Any) -> Record:
        self.sent += 1
        self.clock += timedelta(seconds=seconds)
        for key in {"amount", "net"} & fields.keys():
            fields[key] = DOLLARS.text(fields[key])
        at = self.clock.isoformat()[:19] + "Z"
        return {
            "id": f"{self.name}-{self.sent}",
            "type": type,
            "at": at,
            "table": self.name,
        } | fields
