"""A messy floor with play, cash, links, filings and sign-offs, whose mistakes reach over days."""

from datetime import timedelta

from tests.support.month import FIRST, MessyFloor
from tests.support.records import BANKER_WINS, PLAYER_WINS, TWO, WHY

PATRONS = "P1", "P2", "P3", "P4", "p4"
DAYS = [(FIRST + timedelta(n)).date().isoformat() for n in range(14)]


class LongFloor(MessyFloor):
    """The messy week, and a fortnight at two tables of marked commission, which overlaps it."""

    def __init__(self, ledger, seed):
        super().__init__(ledger, seed)
        random, self.late, self.rounds = self.random, [], {}
        for number, day in enumerate(DAYS):
            start = FIRST + timedelta(number)
            for table in ("M1", "M2"):
                if random.random() < 0.85:
                    self._opening(table, start + timedelta(hours=random.choice([10, 23])))
            self._cage(start)
            if random.random() < 0.7:
                self._maybe_late(self._make("close_day", start + timedelta(1), day=day, signed=TWO))
            random.shuffle(self.late)
            for _ in range(random.randint(0, len(self.late))):
                self._send(*self.late.pop())
            for _ in range(3):
                self._amend(["M1", "M2"])
            self._move_far()

    def _maybe_late(self, *records):
        if self.random.random() < 0.15:
            self.late.append(records)
        else:
            self._send(*records)

    def _opening(self, table, opens):
        random, rules = self.random, {"commission_due": "marked"}
        times = (opens + timedelta(minutes=10 * n) for n in range(60))

        def make(type, **fields):
            return self._make(type, next(times), table, **fields)

        opener = make("open_table", amount=1000, rules=rules)
        closer = self._make("close_table", opens + timedelta(hours=10), table, amount=900)
        if random.random() < 0.15:
            self.late.append([opener, closer])
        else:
            self._send(opener)
            self._send(make("staff", dealer=random.choice(["D1", "D2"])))
            if random.random() < 0.6:
                self._send(make("shuffle", shoe=opens.isoformat(), decks=8))
                self.rounds[table] = 0
            self._rounds(table, make)
            self._send(closer)
        for _ in range(3):
            who = random.choice(PATRONS)
            self._maybe_late(make("buy_in", amount=random.choice([50, 4800, 9500]), patron=who))
            self._maybe_late(make("collect_commission", amount=random.choice([5, 30]), patron=who))
        if random.random() < 0.85:
            self._maybe_late(make("count", day=opens.date().isoformat(), amount=9000))
        for record in self._marker(next(times), table, "M1"):
            self._maybe_late(record)

    def _rounds(self, table, make):
        random, rounds = self.random, self.rounds
        pair = random.sample(PATRONS, 2)
        for _ in range(random.randint(3, 7) * (table in rounds)):
            rounds[table] += 1
            for patron, on in zip(
                [*pair, random.choice(PATRONS)], ("banker", "player", "banker"), strict=True
            ):
                tender = random.choice(["chips"] * 5 + ["cash"])
                bet = {"on": on, "amount": random.choice([600] * 4 + [300]), "tender": tender}
                self._send(make("bet", round=rounds[table], patron=patron, **bet))
            player, banker = random.choice([BANKER_WINS, PLAYER_WINS])
            self._send(make("deal", round=rounds[table], player=player, banker=banker))

    def _cage(self, start):
        random, day = self.random, start.date().isoformat()
        for hours in random.sample(range(7, 30), 4):
            cash = {
                "kind": random.choice(["chip_redemption", "deposit", "exchange_in"]),
                "amount": random.choice([3500, 9500, 10_500]),
                "patron": random.choice([*PATRONS, None]),
            }
            self._maybe_late(self._make("cage", start + timedelta(hours=hours), **cash))
        one, other = random.sample(PATRONS, 2)
        filing = {"bsa_id": f"{next(self.numbers):014}", "position": self.ledger.position}
        type, fields = random.choice(
            [
                *[("file_ctr", {"day": day, "patron": one, **filing})] * 3,
                ("link_patron", {"patron": one, "same_as": other}),
                ("set_credit_limit", {"patron": one, "amount": 2000, "signed": TWO}),
                ("cage", {"kind": "deposit", "amount": 5, "patron": one}),
            ]
        )
        self._maybe_late(self._make(type, start + timedelta(1), **fields))

    def _move_far(self):
        random = self.random
        target = random.choice([one for one in self.held.values() if "amount" in one])
        at = FIRST + timedelta(hours=random.randint(0, 24 * len(DAYS)))
        self._send(self._make("correct", at, of=target["id"], to_time=at.isoformat(), **WHY))
        openers = [one for one in self.held.values() if one["type"] == "open_table"]
        if (opener := random.choice(openers))["table"] != "M1" and random.random() < 0.3:
            self._send(
                self._make("correct", at, of=opener["id"], to_day=random.choice(DAYS), **WHY)
            )
