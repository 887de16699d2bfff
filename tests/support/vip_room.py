"""A random VIP room that moves chips of each set between the cage, the trays and the patrons.

It goes by `rules.py`, and imports nothing of the product.
"""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import count
from math import floor
from random import Random

from tests.support.records import SLIP, TWO, WHY, Script
from tests.support.rules import RANKS, dollars, play, settle

SETS = {"NN": "rolling", "Junket B": "rolling", "Free": "promotional"}
ROLLING = [name for name in SETS if SETS[name] == "rolling"]
DAYS = [f"2026-01-{day}" for day in (29, 30, 31)] + ["2026-02-01", "2026-02-02"]
RULES = [{}, {"variant": "no-commission"}, {"commission_step": "0.25"}, {"variant": "ez"}]
WAGERS = ["banker"] * 4 + ["player"] * 3 + ["tie", "player_pair", "player_bonus"]


class Program:
    def __init__(self, name, random):
        self.name, self.chip_set = name, random.choice(ROLLING)
        self.players = [f"{name}-{n}" for n in range(random.randint(1, 2))]
        self.basis = random.choice(["turnover", "turnover", "loss"])
        self.rate = random.choice(["0.011", "0.00875"] if self.basis == "turnover" else ["0.125"])
        self.least = random.choice([0, 0, 400_000])
        self.in_hand = Counter()
        """Its players' chips, by set."""
        self.lost = self.win = self.on_deposit = 0
        """`lost` counts the rolling chips that went into a tray, which is its turnover."""

    @property
    def rebate(self):
        base = self.lost if self.basis == "turnover" else max(self.win, 0)
        exact = Fraction(self.rate) * base if self.lost >= self.least else 0
        return floor(exact + Fraction(1, 2))


class VipRoom:
    """`fault` is None, or (kind, cents): `theft` or `swap` at the last tray, or `padding`."""

    def __init__(self, seed, sends_bets=True, fault=None):
        self.random, self.send = Random(seed), Script(None, None, f"{DAYS[0]}T07:00:00")
        self.sends_bets, self.fault = sends_bets, dict([fault] if fault else [])
        self.slips, self.numbers = {"fill": count(1), "credit": count(1)}, count(1)
        self.rules = {f"V{n}": self.random.choice(RULES) for n in range(self.random.randint(1, 3))}
        self.trays = {table: Counter(cash=90_000_000) for table in self.rules}
        self.open, self.settled, self.closers, self.wins = [], [], {}, defaultdict(Counter)
        """`wins` has what each set's bets gave the house, by day and table."""
        for name, kind in SETS.items():
            self.send("define_chip_set", name=name, kind=kind)
        for self.day in DAYS:
            self._day()
        self.records = self.send.sent

    def _day(self):
        random = self.random
        self.send.at(f"{self.day}T12:00:00")
        while not self.open or random.random() < 0.3:
            self._open_program()
        for table, rules in self.rules.items():
            self.table = table
            self.tray, self.box, self.free_in_box = self.trays[self.table], 0, 0
            self._at_table("open_table", **self._inventory(), rules=rules)
            order = [rank + suit for rank in RANKS for suit in "SHDC"] * 8
            self.shoe, self.round = iter(random.sample(order, len(order))), 0
            if self.sends_bets:
                self._at_table("shuffle", shoe="1", decks=8)
            self._buy_in()
            for _ in range(random.randint(3, 14)):
                random.choice([self._round] * 4 + [self._slip, self._buy_in])()
            self._round()
            self._close()
        for program in self.open[:]:
            if self.day == DAYS[-1] or random.random() < 0.35:
                self._settle(program)

    def _at_table(self, type, **fields):
        return self.send(type, table=self.table, **fields)

    def _inventory(self):
        sets = {name: dollars(self.tray[name]) for name in SETS if name in self.tray}
        return {"amount": dollars(self.tray["cash"]), "sets": sets or None}

    def _close(self):
        if (self.day, self.table) == (DAYS[-1], max(self.rules)):
            self.tray["cash"] -= self.fault.get("theft", 0) + self.fault.get("swap", 0)
            self.tray["NN"] += self.fault.get("swap", 0)
        self._at_table("close_table", **self._inventory())
        free = {"promotional_chips": dollars(self.free_in_box)} if self.free_in_box else {}
        self._at_table("count", day=self.day, amount=dollars(self.box), **free)
        self.closers[self.day, self.table] = +self.tray

    def _open_program(self):
        self.open.append(program := Program(f"T{next(self.numbers)}", self.random))
        terms = {"basis": program.basis, "rate": program.rate, "players": program.players[1:]}
        least = dollars(program.least) if program.least else None
        self._at_cage("open_program", program, **terms, least_turnover=least)
        program.on_deposit = 50_000_000
        self._front_money(program, "deposit", program.on_deposit, "wire")

    def _at_cage(self, type, program, **fields):
        patron = {"patron": program.players[0]} if type == "open_program" else {}
        return self.send(type, program=program.name, **patron, **fields)

    def _front_money(self, program, kind, cents, tender):
        self.send(
            "cage", kind=kind, patron=program.players[0], amount=dollars(cents), tender=tender
        )

    def _buy(self, program, cents):
        tender = self.random.choice(["front_money", "cash", "wire"])
        if program.in_hand["cash"] >= cents:
            program.in_hand["cash"] -= cents
            tender = "chips"
        program.on_deposit -= cents * (tender == "front_money")
        program.in_hand[program.chip_set] += cents
        typed = cents + self.random.choice([0, 0, 0, 900])
        bought = self._at_cage("buy_rolling", program, amount=dollars(typed), tender=tender)
        if typed != cents:
            self.send("correct", of=bought, amount=dollars(cents), **WHY)

    def _round(self):
        random, bets, hands = self.random, [], play(self.shoe)
        self.round += 1
        for program in (program for program in self.open if random.random() < 0.8):
            cents = random.randint(1, 150_000)
            if program.in_hand[program.chip_set] < cents:
                self._buy(program, cents + random.randint(0, 200_000))
            bets.append((program, random.choice(program.players), program.chip_set, cents))
        for chip_set in random.choice([["cash"], ["cash", "Free"]]):
            bets.append((None, random.choice(["M1", None]), chip_set, random.randint(1, 9000)))
        for program, patron, chip_set, cents in bets:
            on = random.choice(WAGERS)
            if self.sends_bets:
                bet = {"on": on, "amount": dollars(cents), "patron": patron, "chip_set": chip_set}
                self._at_table("bet", round=self.round, **bet)
            self._pay(program, chip_set, settle(on, cents, *hands, self.rules[self.table])[1])
        if self.sends_bets:
            self.send.deal(self.round, hands, table=self.table)

    def _pay(self, program, chip_set, net):
        """A bet that wins stays, and is paid in cash chips. One that loses is taken."""
        moved = chip_set if net < 0 else "cash"
        if moved == "Free" and self.random.random() < 0.5:
            self.free_in_box -= net
        else:
            self.tray[moved] -= net
        if moved != "Free":
            self.wins[self.day, self.table][SETS.get(chip_set, "cash")] -= net
        if program:
            program.in_hand[moved] += net
            program.lost, program.win = program.lost - min(net, 0), program.win - net

    def _buy_in(self):
        cents = self.random.randint(1, 200_000)
        self._at_table("buy_in", amount=dollars(cents), patron="M1")
        self.box += cents
        self.tray["cash"] -= cents

    def _slip(self):
        chip_set, kind = self.random.choice(["cash", *SETS]), "fill"
        cents = self.random.randint(1, 100_000)
        if self.tray[chip_set] >= cents:
            kind = self.random.choice(["fill", "credit", "credit"])
        self.tray[chip_set] += cents if kind == "fill" else -cents
        typed = self.random.choice([chip_set] * 4 + ["cash", "NN"])
        paper = {"slip": next(self.slips[kind]), "amount": dollars(cents), "signed": SLIP}
        slip = self._at_table(kind, **paper, chip_set=typed)
        if typed != chip_set:
            self.send("correct", of=slip, chip_set=chip_set, **WHY)

    def _settle(self, program):
        self.open.remove(program)
        self.settled.append(program)
        if self.day == DAYS[-1] and (padding := self.fault.pop("padding", 0)):
            self._at_cage("buy_rolling", program, amount=dollars(padding), tender="chips")
        if unused := program.in_hand[program.chip_set]:
            self._at_cage("return_rolling", program, amount=dollars(unused), tender="front_money")
        if won := program.in_hand["cash"]:
            self._front_money(program, "deposit", won, "chips")
        # With no bets, the pit's own card of the trip gives the loss.
        is_stated = program.basis == "loss" and not self.sends_bets
        loss = dollars(program.win) if is_stated else None
        self._at_cage("settle_program", program, signed=TWO, loss=loss)
        left = program.on_deposit + unused + won + program.rebate
        self._front_money(program, "withdrawal", left, "wire")
