"""Well-formed records in no order at all: each is stored, and every answer can still be given."""

from datetime import datetime, timedelta
from decimal import Decimal
from random import Random

import pytest

import projections
from ledger import Refusal
from ledger.evidence.round_file.files import check_file, make_file
from ledger.signing.notes import Verifier
from projections.reports import REPORTS
from tests.support import outside_verifier, rules
from tests.support.posting import LiveTable
from tests.support.records import DAY, TWO, WHY, rows
from tests.support.tampering import lines_of

CARDS = [rank + suit for rank in rules.RANKS for suit in "SH"]


def babble(ledger, seed, records=150):
    random, table, round, bets = Random(seed), LiveTable(ledger), 1, ["none"]
    table.open(decks=2, rules={"commission_due": "marked"})
    for _ in range(records):
        if random.random() < 0.1:
            table.clock = datetime.fromisoformat(f"{DAY}T10:00") + timedelta(
                minutes=random.choice([-300, 0, 5, 60, 300, 1500])
            )
        round = max(1, round + random.choice([0] * 8 + [1] * 3 + [-1, 3, -round]))
        player, banker = rules.play(iter(random.sample(CARDS, 6)))
        hands = {"player": player, "banker": banker + ["5D"] * (random.random() < 0.2)}
        shoe = {"shoe": random.choice(["1", "2", "inferred-1"]), "day": DAY, "round": round}
        held = {"of": random.choice([*table.held][-4:] or ["none"])}
        bet = {"on": "banker", "amount": "20", "patron": "P", "tender": "cash"}
        type, fields = random.choice(
            [("bet", {"round": round} | bet)] * 8
            + [("deal", {"round": round} | hands)] * 6
            + [("card", {"round": round, "hand": h, "card": player[0]}) for h in hands] * 2
            + [
                ("payout", {"bet": random.choice(bets[-3:]), "net": "19", "commission": "1"}),
                ("cancel_bet", {"bet": random.choice(bets[-3:])}),
                ("collect_commission", {"patron": "P", "amount": "1"}),
                ("shuffle", {"shoe": random.randint(1, 6), "decks": 2}),
                random.choice([("end_shoe", {}), ("cut_card", {}), ("burn", {"cards": ["2C"]})]),
                (
                    "open_table",
                    {
                        "amount": random.randint(1, 2),
                        "rules": random.choice([{}, {"commission": "0.04"}, None]),
                    },
                ),
                ("close_table", {"amount": "1"}),
                random.choice([("gap", {"reason": "r"}), ("staff", {"dealer": "D"})]),
                ("irregularity", {"round": round, "reason": "r"}),
                ("void_round", random.choice([{"round": round}, shoe]) | WHY),
                ("correct_round", shoe | hands | WHY),
                ("correct", held | {"patron": "Q"} | WHY),
                ("release", held | WHY),
                ("release", held | WHY),
                ("dismiss", held | WHY),
                ("close_day", {"day": DAY, "signed": TWO}),
            ]
        )
        try:
            bets += [table(type, **fields)] * (type == "bet")
        except Refusal:
            assert type in ("release", "dismiss")
    return table


@pytest.mark.parametrize("seed", range(8))
def test_whatever_comes_is_stored_verified_and_reported(ledger, seed):
    table = babble(ledger, seed)
    assert table.held and projections.verify(ledger).problems == []
    outside_verifier.check_play(lines_of(ledger))
    for name in (*REPORTS.keys() - {"history"}, "trail"):
        rows(ledger, name)
    taken_back = [e for e in ledger.events() if e.type in ("hold.dismissed.1", "bet.cancelled.1")]
    bets = {record["id"] for record in table.sent if record["type"] == "bet"}
    cash = 20 * len(bets - {event.of.id for event in taken_back})
    assert sum(Decimal(row["cash_recorded"]) for row in rows(ledger, "drop")) == cash
    key = Verifier.parse(ledger.created.key)
    for row in rows(ledger, "replay"):
        page, _ = make_file(ledger.log, row["position"], with_other_rounds=True)
        story = check_file(page.decode(), [key]).story
        assert story.faults == []
        assert ("misdeal" in story.result) == (row["status"] == "misdeal")
