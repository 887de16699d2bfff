"""Replay finds rounds by a run of cards, and by a range of times."""

import json

import pytest

import projections
from ledger import Refusal
from ledger.aggregates.imported_shoe import MOST_ROUNDS
from ledger.importing.importer import Importer
from ledger.importing.line import Line
from tests.support.records import BANKER_WINS, DAY, PLAYER_WINS, TIE, rows


@pytest.fixture
def night(send, ledger):
    """Shoe 1 gives 5D, three hidden, 9H 2C KD 3S, one hidden, 2D 8S 3H QC, a gap, 7H 3C JD 4S."""
    send.at(f"{DAY}T23:00").open()("burn", cards=["5D"], hidden=3)
    send.at(f"{DAY}T23:55").deal(1, PLAYER_WINS)
    send("burn", hidden=1)
    send.at("2026-01-06T00:05")("bet", round=2, on="tie", amount=5)
    send.at("2026-01-06T00:06").deal(2, BANKER_WINS)
    send("gap", reason="a dead reader")
    send.at("2026-01-06T05:55").deal(3, TIE)
    send("shuffle", shoe="2", decks=8)
    send.at("2026-01-06T06:05").deal(1, (["9", "0"], ["2", "3"]))
    return ledger


def found(ledger, **options):
    return " ".join(f"{s}.{r}" for s, r in rows(ledger, "replay", "shoe round", **options))


@pytest.mark.parametrize(
    ("cards", "rounds"),
    [
        ("2D 8S 3H QC", "1.2"),
        ("9H 2C KD 3S", "1.1 2.1"),
        ("9s,2c, 10h", "2.1"),
        ("King of Diamonds, 3 ♠, 2", "1.1 1.2"),
        ("5D 9H", "1.1"),
        (["7H", "3C"], "1.3"),
        ("9H KD", ""),
        ("2D 8H", ""),
        ("QC 7H", ""),
        ("4S 9", ""),
    ],
)
def test_a_run_is_found_in_dealing_order_and_not_across_a_gap_or_a_shuffle(night, cards, rounds):
    assert found(night, cards=cards) == rounds


def test_a_run_says_where_it_starts_and_ends_and_other_options_narrow_it(night):
    assert rows(night, "replay", "run", cards="KD 3S 2D 8S") == [
        ("The run starts here, at card 3 (KD) and goes on",),
        ("The run comes from round 1 and ends at card 2 (8S)",),
    ]
    assert found(night, cards="9 2", since="2026-01-06T01:00") == "2.1"
    assert found(night, cards="9 2", shoe="2") == "2.1"


def test_a_run_crosses_from_one_stream_of_a_long_history_into_the_next(ledger):
    hands = [TIE] * (MOST_ROUNDS - 1) + [PLAYER_WINS, BANKER_WINS]
    texts = (
        json.dumps({"id": n, "round": n, "table": "H", "player": player, "banker": banker})
        for n, (player, banker) in enumerate(hands, 1)
    )
    Importer(ledger).run("H", [Line(n, text.encode(), True) for n, text in enumerate(texts, 1)])
    assert rows(ledger, "replay", "round", cards="3S 2D") == [(MOST_ROUNDS,), (MOST_ROUNDS + 1,)]


@pytest.mark.parametrize(
    ("options", "rounds"),
    [
        ({"since": f"{DAY}T23:50", "until": "2026-01-06T00:05"}, "1.1 1.2"),
        ({"since": "2026-01-06 00:05:20", "until": "2026-01-06 00:05:40"}, "1.2"),
        ({"since": "2026-01-06T05:50", "until": "6:10"}, "1.3 2.1"),
        ({"since": "2026-01-06T14:00Z"}, "2.1"),
        ({"since": "2026-01-06T06:00", "until": DAY}, "2.1"),
        ({"since": DAY, "until": f"{DAY}T23:59"}, "1.1"),
        ({"day": DAY, "since": "23:56", "until": "6:00"}, "1.2 1.3"),
        ({"day": DAY, "until": "00:00"}, "1.1"),
        ({"since": DAY, "until": DAY}, "1.1 1.2 1.3 2.1"),
        ({"since": "2026-01-06"}, ""),
    ],
)
def test_a_range_gives_each_round_that_was_in_play_during_it(night, options, rounds):
    assert found(night, **options) == rounds


def test_the_trail_takes_the_same_times(night):
    times = {"day": DAY, "since": "23:56", "until": "6:00", "type": "round.decided"}
    assert [data["round"] for (data,) in rows(night, "trail", "data", **times)] == [2, 3]


def test_an_empty_answer_says_what_was_looked_for(night):
    answer = projections.replay(night, cards="9H KD", since=f"{DAY}T23:00")
    assert f"cards '9H KD' and the time from {DAY}T23:00 to the end" in answer.notes[0]
    assert "in the order dealt" in answer.notes[1]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"cards": "8S QX"}, "`cards` has 'QX', which is not a card"),
        ({"cards": " , "}, "not a card"),
        ({"since": "02:00"}, "`from` 02:00 needs a date or a `day`"),
        ({"day": DAY, "since": "25:00"}, "is not a time"),
        ({"day": DAY, "until": "7:"}, "is not a time"),
    ],
)
def test_a_mistake_is_refused_and_not_answered_with_nothing(night, options, words):
    with pytest.raises(Refusal, match=words):
        found(night, **options)


@pytest.mark.parametrize("name", ["trail", "replay"])
@pytest.mark.parametrize(
    ("since", "until"),
    [
        (f"{DAY}T12:00", f"{DAY}T11:00"),
        (f"{DAY}T12:00", f"{DAY}T19:00Z"),
        ("2026-01-07", f"{DAY}T11:00"),
        ("2026-01-06T12:00", DAY),
        ("2026-01-06", DAY),
    ],
)
def test_a_range_that_ends_before_it_starts_is_refused(night, name, since, until):
    with pytest.raises(Refusal, match=f"`from` {since} is after `to` {until}; swap them"):
        rows(night, name, since=since, until=until)
