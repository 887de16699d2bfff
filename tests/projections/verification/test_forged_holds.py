"""`verify` judges held and placed records again, even if the key's holder has resealed the log."""

import pytest

import projections
from tests.support.posting import LiveTable
from tests.support.records import PLAYER_WINS, WHY
from tests.support.tampering import lines_of, reseal


@pytest.fixture
def table(house):
    return LiveTable(house).open()


def fault(ledger, events):
    assert projections.verify(ledger).ok
    reseal(ledger, events)
    [first, *_] = projections.verify(ledger).problems
    assert first.kind == "rule"
    return first.message


def test_a_lawful_record_cannot_be_passed_off_as_held(house, table):
    table.deal(1, (["9H", "KD"], ["2C", "3S", "4D"]))
    events = lines_of(house)
    events[-2]["content"] = events[-2]["content"].replace(',"4D"', "")
    assert "the rules accept record r3" in fault(house, events)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"amount": 100}, "amount 100, where the rules give 1100000"),
        ({"patron": "P1"}, "patron P1, where the rules give P9"),
        ({"code": "no-shoe"}, "as betting-closed, and not as no-shoe"),
    ],
)
def test_a_hold_cannot_misstate_its_cash_or_its_cause(house, table, change, said):
    table.deal(1, PLAYER_WINS)
    table("bet", round=1, on="player", amount="11000", tender="cash", patron="P9")
    *events, held = lines_of(house)
    assert said in fault(house, [*events, held | change])


def test_a_round_with_a_card_too_many_cannot_keep_its_result(house, table):
    table.cards(1, "P:KS B:KH P:6D B:7C B:8S")
    *events, held, _ = lines_of(house)
    assert "also call for round.misdealt.1" in fault(house, [*events, held | {"events": 1}])


def test_unlawful_cards_are_not_play_for_being_placed(house, table):
    late = table.make("deal", round=1, player=PLAYER_WINS[0], banker=PLAYER_WINS[1])
    table("close_table", amount="1")
    table.post(late)
    events = lines_of(house)
    assert events[-5]["placed"] and events[-5]["card"] == "9H"
    events[-5]["card"] = "5H"
    assert "Player has 5, so Player draws" in fault(house, events)


@pytest.mark.parametrize("forgery", ["dismissed", "larger"])
def test_a_bet_after_the_cards_is_play_only_as_it_was_released(house, table, forgery):
    table.deal(1, PLAYER_WINS)
    table("release", of=table("bet", round=1, on="player", amount="5"), **WHY)
    *_, release, bet, settled = events = lines_of(house)
    if forgery == "dismissed":
        release["type"] = "hold.dismissed.1"
    else:
        bet["amount"] = settled["net"] = 900_000
    assert "no auditor has released" in fault(house, events)
