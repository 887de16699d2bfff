"""Each bet of a vendor's history is booked once, to its patron and in its currency, or refused."""

import json

import pytest

from tests.support.records import rows

# Player wins with a natural 8, and neither hand is a pair.
ROUND = {"roundId": "R1", "playerCards": ["8S", "QH"], "bankerCards": ["2C", "5D"]}
BET = {"betType": "Player", "stake": 100}
WON = ("B1", "u1", "player", "100.00")


def nested(**members):
    return json.dumps({"tableId": "B1", "rounds": [ROUND | members]})


def flat(headers, *cells):
    lines = [f"B1,1,8S QH,2C 5D,u1,{own}\n" for own in cells]
    return "".join([f"Table,Round,Player cards,Banker cards,Player id,{headers}\n", *lines])


def bets(ledger):
    rounds = rows(ledger, "replay")
    return [(r["table"], b["patron"], b["on"], b["net"]) for r in rounds for b in r["bets"]]


STATUSES = "Bet id,Bet type,Stake,Status"
LAYOUTS = {
    "keyed by id": (nested(participants={"u1": {"bets": [BET]}}), [WON]),
    "side bets apart": (
        nested(players=[{"id": "u1", "bets": [BET], "sideBets": [BET | {"betType": "PP"}]}]),
        [WON, ("B1", "u1", "player_pair", "-100.00")],
    ),
    "tables": (
        json.dumps({"tables": [{"id": "B1", "rounds": [ROUND | BET | {"playerId": "u1"}]}]}),
        [WON],
    ),
    "bare side bets": (
        flat("Player bet,Banker bet,Tie,B Pair", "100,0,10,0"),
        [WON, ("B1", "u1", "tie", "-10.00")],
    ),
    "flags of a tie": (flat("Player bet,Banker bet,Player pair", "100,0,1"), [WON]),
    "a code": (flat("Bet code,Stake", "MAIN_PLAYER,100"), [WON]),
    "pending, settled": (flat(STATUSES, "b,Player,100,Pending", "b,Player,100,Settled"), [WON]),
    "settled, cancelled": (flat(STATUSES, "b,Player,100,Settled", "b,Player,100,Cancelled"), []),
    "placed again": (flat(STATUSES, "a,Player,100,Cancelled", "b,Player,100,Settled"), [WON]),
    "a stamp": (
        flat("Bet type,Stake,Cancelled at", "Player,100,0000-00-00", "Tie,5,2026-03-14 12:05"),
        [WON],
    ),
    "an unknown header": (flat("Bet type,Stake,Fate", "Player,100,OK", "Tie,5,Cancelled"), [WON]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_it_gives_the_bets_that_stand_once(imports, ledger, layout):
    file, expected = LAYOUTS[layout]
    for _ in range(2):
        outcome = imports(file)
        assert not outcome.failed and not outcome.codes & {"repeated-id"}
        assert bets(ledger) == expected


@pytest.mark.parametrize(
    ("file", "options", "words"),
    [
        (nested(bets=[BET | {"stake": {"amount": 100, "currency": "EUR"}}]), {}, "currency, USD"),
        (nested(users=[{"player": {"currency": "EUR"}, "bets": [BET]}]), {}, "currency, USD"),
        (flat("Bet type,金额(港币)", "Player,100"), {"amount": "金额(港币)"}, "currency, USD"),
        (flat("Bet type,stake_cents", "Player,100"), {"amount": "stake_cents"}, "in full"),
        (flat("Bet type,Stake", "Player,5", "Player Natural,5"), {}, "is not a wager"),
        (flat("Bet type,Stake,Kind", "Player,5,BET", "Player,10,WIN"), {}, "one row for each bet"),
    ],
    ids=lambda value: value[-14:] if isinstance(value, str) else "",
)
def test_what_would_be_booked_wrongly_is_refused(imports, file, options, words):
    outcome = imports(file, columns=options)
    assert outcome.failed and words in outcome.said


def test_a_cancelled_row_with_no_id_is_a_question_beside_its_twin(imports):
    file = flat("Bet type,Stake,Status", "Player,100,Settled", "Player,100,Cancelled")
    assert imports(file).asked == ["cancelled-twin"]
    assert imports(file, keep_row=["2"]).counts == (1, 0, 0)


def test_a_patron_that_comes_too_late_is_named(imports):
    file = flat("Bet type,Stake", "Player,100")
    imports(file, columns={"patron": ""})
    assert imports(file, columns={"patron": "Player id"}).asked == ["changed-answer"]
