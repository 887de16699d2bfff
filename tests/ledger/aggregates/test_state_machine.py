"""Lawful and unlawful records in any order, against a model of what the table must then hold."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

import projections
from ledger import Ledger, Refusal
from tests.support import rules
from tests.support.records import DAY, SLIP, WHY, Script, rows
from tests.support.strategies import RULE_SETS

CARDS = st.sampled_from(rules.RANKS)
SIX = st.lists(CARDS, min_size=6, max_size=6)
STEP = st.sampled_from([0, 0, 1, 1, 1, 1, 2, -1])
AMOUNTS = st.sampled_from(["0.01", "5", "30.30", "100", "0", "1.234"])
ANY_RECORD = st.integers(1, 25)
TIMELESS = ("drop", "commission", "play", "exceptions", "markers", "slips", "replay")
VIEWS = (*TIMELESS, "adjustments")


class Pit(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.ledger = Ledger.scratch("America/Los_Angeles")
        self.send = Script(self.ledger)
        self.stored, self.round, self.past = [], 0, None

    @initialize(table=RULE_SETS)
    def open(self, table):
        self.table = table
        self.attempt("open_table", amount="100", rules=table)
        self.attempt("shuffle", shoe="0", decks=1)

    def attempt(self, type, /, **fields):
        checkpoint = self.ledger.checkpoint()
        try:
            self.send(type, **fields)
        except Refusal:
            assert self.ledger.checkpoint() == checkpoint
            return False
        self.stored.append(self.send.sent[-1])
        self.round = 0 if type == "shuffle" else max(self.round, fields.get("round", 0))
        return True

    def earlier(self, back):
        return self.stored[-min(back, len(self.stored))]["id"]

    @rule(
        step=STEP, on=st.sampled_from(["banker", *rules.WAGERS]), amount=AMOUNTS, cash=st.booleans()
    )
    def bet(self, step, on, amount, cash):
        tender = "cash" if cash else "chips"
        self.attempt("bet", round=self.round + step, on=on, amount=amount, tender=tender)

    @rule(step=STEP, cards=SIX, amount=AMOUNTS)
    def lawful_round(self, step, cards, amount):
        player, banker = rules.play(iter(cards))
        number = self.round + step
        self.attempt("bet", round=number, on="banker", amount=amount)
        self.attempt("deal", round=number, player=player, banker=banker)

    @rule(player=st.lists(CARDS, max_size=4), banker=st.lists(CARDS, max_size=4))
    def any_deal(self, player, banker):
        self.attempt("deal", round=self.round + 1, player=player, banker=banker)

    @rule(step=STEP, hand=st.sampled_from(["player", "banker"]), card=CARDS)
    def card(self, step, hand, card):
        self.attempt("card", round=self.round + step, hand=hand, card=card)

    @rule(number=st.integers(1, 4), cards=SIX, shoe=st.sampled_from("01"))
    def correct_round(self, number, cards, shoe):
        player, banker = rules.play(iter(cards))
        self.attempt(
            "correct_round", shoe=shoe, day=DAY, round=number, player=player, banker=banker, **WHY
        )

    @rule(data=st.data(), back=ANY_RECORD, amount=AMOUNTS, number=st.integers(1, 3))
    def anything_else(self, data, back, amount, number):
        marker, money = {"marker": number}, {"amount": amount}
        choices = {
            "open_table": money | {"rules": self.table},
            "close_table": money,
            "shuffle": {"shoe": number, "decks": number},
            "end_shoe": {},
            "gap": {"reason": "r"},
            "staff": {"dealer": number},
            "void_round": {"round": self.round, **WHY},
            "cancel_bet": {"bet": self.earlier(back)},
            "payout": {"bet": self.earlier(back), "net": amount, "commission": number},
            "buy_in": money,
            "fill": money | {"slip": number, "signed": SLIP},
            "issue_marker": money | marker | {"patron": "P"},
            "repay_marker": money | marker | {"tender": "cash"},
            "transfer_marker": marker,
            "collect_commission": money,
            "count": money | {"day": DAY},
            "void": {"of": self.earlier(back), **WHY},
            "correct": money | {"of": self.earlier(back), **WHY},
            "close_day": {"day": DAY, "signed": SLIP},
        }
        for type in data.draw(st.lists(st.sampled_from(list(choices)), min_size=1, max_size=4)):
            self.attempt(type, **choices[type])

    @rule(back=ANY_RECORD)
    def retry(self, back):
        position = self.ledger.position
        assert self.ledger.submit(self.stored[-back:]) == (0, len(self.stored[-back:]), position)

    @rule()
    def read(self):
        self.past = self.ledger.position, self.views(self.ledger)

    def views(self, ledger, **options):
        return {name: rows(ledger, name, **options) for name in VIEWS}

    def teardown(self):
        live = self.views(self.ledger)
        assert projections.verify(self.ledger).problems == []
        projections.rebuild(self.ledger)
        assert self.views(self.ledger) == live
        if self.past:
            assert self.views(self.ledger, as_of=self.past[0]) == self.past[1]
        with Ledger.scratch("America/Los_Angeles") as unrefused:
            unrefused.submit(self.stored)
            assert [rows(unrefused, name) for name in TIMELESS] == [live[n] for n in TIMELESS]
        for round in live["replay"]:
            if round["winner"] in ("player", "banker", "tie"):
                self.check(round["player"], round["banker"], round["bets"])
        self.ledger.close()

    def check(self, player, banker, bets):
        cards = [player[0], banker[0], player[1], banker[1], *player[2:], *banker[2:], "K", "K"]
        assert rules.play(iter(cards)) == (player, banker)
        for bet in bets:
            cents = int(bet["amount"].replace(".", ""))
            net = rules.settle(bet["on"], cents, player, banker, self.table)[1]
            assert bet["net"] == rules.dollars(0 if bet["result"] == "cancelled" else net)


TestPit = Pit.TestCase
TestPit.settings = settings(max_examples=35, stateful_step_count=40)
