"""A random floor that moves real chips and cash by the rules of `rules.py`."""

from collections import Counter
from hashlib import sha256
from itertools import count
from random import Random

from tests.support.records import SLIP, WHY, Script
from tests.support.rules import RANKS, WAGERS, dollars, play, settle


class House:
    """`fault` is None, or (kind, cents): one theft, mispay or miscount at the last opening."""

    def __init__(self, seed, rule_sets, fault=None, days=2):
        self.random, self.send = Random(seed), Script(None)
        self.slips = {"fill": count(1), "credit": count(1)}
        for number, rules in enumerate(rule_sets, 1):
            self.send.table, self.rules = f"T{number}", rules
            self.tray, self.owed, self.shoe = 90_000_000, Counter(), None
            for day in range(1, days + 1):
                is_last = (number, day) == (len(rule_sets), days)
                self._day(f"2026-02-{day:02}", dict([fault] if fault and is_last else []))
        self.records = self.send.sent

    def _day(self, day, fault):
        send, random, self.box = self.send.at(f"{day}T20:00:00"), self.random, 0
        send("open_table", amount=dollars(self.tray), rules=self.rules)
        send("staff", dealer=f"D{random.randint(1, 3)}", supervisor="S1")
        for _ in range(random.randint(1, 12)):
            random.choice([self._round] * 4 + [self._cash, self._marker, self._collect])()
        self._round(fault.get("mispay"), decided=True)
        send("close_table", amount=dollars(self.tray - fault.get("theft", 0)))
        send("count", day=day, amount=dollars(self.box + fault.get("miscount", 0)))

    def _shuffle(self):
        if self.shoe:
            self.send("end_shoe", salt="s", order=self.order)
        self.order = [rank + suit for rank in RANKS for suit in "SHDC"] * 8
        self.random.shuffle(self.order)
        commitment = sha256(f"s:{' '.join(self.order)}".encode()).hexdigest()
        self.send("shuffle", shoe=str(len(self.send.sent)), decks=8, commitment=commitment)
        self.send("burn", cards=self.order[:1], hidden=3)
        self.shoe, self.round = iter(self.order[4:]), 0

    def _round(self, overpaid=None, decided=False):
        send, random = self.send, self.random
        if self.shoe is None or random.random() < 0.1:
            self._shuffle()
        self.round += 1
        bets = []
        for _ in range(random.randint(decided, 4)):
            on, cents = random.choice(WAGERS + ["banker"] * 5), random.randint(1, 50_000)
            who = random.choice([{"patron": "P1"}, {"patron": "P2"}, {"seat": "3"}, {}])
            tender = random.choice(["chips", "chips", "cash"])
            bet = send("bet", round=self.round, on=on, amount=dollars(cents), tender=tender, **who)
            if bets and random.random() < 0.2:
                send("cancel_bet", bet=bet)
                continue
            bets.append((bet, on, cents, tuple(who.items())))
            if tender == "cash":
                self.box, self.tray = self.box + cents, self.tray - cents
        hands = play(self.shoe)
        send.deal(self.round, hands)
        for bet, on, cents, who in bets:
            commission, net = settle(on, cents, *hands, self.rules)
            if overpaid:
                net, overpaid = net + overpaid, None
                send("payout", bet=bet, net=dollars(net))
            if self.rules.get("commission_due") == "marked":
                self.owed[who] += commission
                net += commission
            self.tray -= net

    def _cash(self):
        cents, kind = self.random.randint(1, 200_000), self.random.choice(["fill", "credit"])
        right = self.send("buy_in", amount=dollars(cents + 700), patron="P1")
        self.send("correct", of=right, amount=dollars(cents), **WHY)
        self.box, self.tray = self.box + cents, self.tray - cents
        request = self.send("request", kind=kind, amount="500")
        slip = self.send(
            kind, slip=next(self.slips[kind]), amount="500", signed=SLIP, request=request
        )
        if self.random.random() < 0.3:
            self.send("void", of=slip, **WHY)
        else:
            self.tray += 50_000 if kind == "fill" else -50_000

    def _marker(self):
        marker = f"M{len(self.send.sent)}"
        self.send("issue_marker", marker=marker, patron="P2", amount="900")
        self.send("repay_marker", marker=marker, amount="200", tender="chips")
        self.send("repay_marker", marker=marker, amount="300", tender="cash")
        self.send("transfer_marker", marker=marker)
        self.box, self.tray = self.box + 30_000, self.tray - 70_000

    def _collect(self):
        for who, owed in (+self.owed).items():
            cents, how = self.random.randint(1, owed), self.random.choice(["collect", "waive"])
            self.send(f"{how}_commission", amount=dollars(cents), **dict(who))
            self.owed[who] -= cents
            self.tray += cents * (how == "collect")
