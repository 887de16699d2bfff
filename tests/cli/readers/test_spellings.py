"""Cards, money and times, written every way and read back."""

import json
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cli.readers.values import amounts, cards, dates, rounds
from ledger.errors import Refusal

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)

RANKS = "A23456789TJQK"
RANK_NAMES = [
    "Ace",
    "Two",
    "Three",
    "Four",
    "Five",
    "Six",
    "Seven",
    "Eight",
    "Nine",
    "Ten",
    "Jack",
    "Queen",
    "King",
]
SUITS = {"S": ("Spades", "♠"), "H": ("Hearts", "♥️"), "D": ("Diamonds", "♦"), "C": ("Clubs", "♣")}
CARD_SPELLINGS = [
    lambda rank, suit: rank + suit,
    lambda rank, suit: (rank + suit).lower(),
    lambda rank, suit: suit + rank,
    lambda rank, suit: rank.replace("T", "10") + SUITS[suit][1],
    lambda rank, suit: f"{rank} {SUITS[suit][1]}",
    lambda rank, suit: f"{suit}.{RANKS.index(rank) + 1}",
    lambda rank, suit: f"{RANK_NAMES[RANKS.index(rank)]} of {SUITS[suit][0]}",
]
JOINS = [*(joint.join for joint in (",", ", ", " ", "-", " / ", ";", "|")), json.dumps, repr]
any_card = st.tuples(st.sampled_from(RANKS), st.sampled_from("SHDC"))
some_cards = st.lists(any_card, min_size=2, max_size=3)


@seeded
@given(some_cards, st.sampled_from(CARD_SPELLINGS), st.sampled_from(JOINS))
def test_a_hand_is_read_in_every_spelling(hand, spell, join):
    assert cards.hand(join([spell(*card) for card in hand])) == tuple(map("".join, hand))


@seeded
@given(st.lists(st.sampled_from(RANKS), min_size=2, max_size=3), st.sampled_from(JOINS))
def test_ranks_alone_are_read_as_letters_or_numbers(hand, join):
    for spell in (
        str.lower,
        lambda r: str(RANKS.index(r) + 1),
        lambda r: f"{RANKS.index(r) + 1}.0",
    ):
        assert cards.hand(join([*map(spell, hand)])) == tuple(hand)


@seeded
@given(some_cards, some_cards, st.sampled_from(CARD_SPELLINGS), st.sampled_from(["", "x", "-"]))
def test_six_slots_are_in_dealing_order(player, banker, spell, unused):
    slots = [spell(*h[n]) if n < len(h) else unused for n in range(3) for h in (player, banker)]
    right = tuple(tuple(map("".join, hand)) for hand in (player, banker))
    assert rounds.both_hands(",".join(slots), "slots") == rounds.both_hands(slots, "slots") == right


@pytest.mark.parametrize(
    ("cell", "right"),
    [
        ("K49", "K 4 9"),
        ("AS10h", "AS TH"),
        ("K,4,x", "K 4"),
        ("Ｋ，４", "K 4"),
        ("0,0,9", "0 0 9"),
        ("1-0", "A 0"),
        ([{"value": "K", "rank": "Clubs"}, {"rank": "Q", "suit": "h", "value": 0}], "KC QH"),
        ({"cards": ["K", Decimal(4)], "total": Decimal(4)}, "K 4"),
    ],
)
def test_other_ways_of_writing_a_hand(cell, right):
    assert cards.hand(cell) == tuple(right.split())


@pytest.mark.parametrize(
    "cell",
    ["K,,4", "K,x,4", "4.5", "1.2", "14,2", "-1", "K,4,-1", "KH,ZZ", [{"rank": 4, "value": 5}]],
)
def test_what_is_no_hand_is_refused(cell):
    with pytest.raises(Refusal):
        cards.hand(cell)


@pytest.mark.parametrize("cell", ["1 2", "1-3", "1 0", "-1"])
def test_two_numbers_are_never_run_together_into_one_card(cell):
    with pytest.raises(Refusal):
        cards.card(cell)


NEGATIVES = ["-{}", "−{}", "({})", "{}-"]
UNITS = ["{}", "${}", "$ {}", "{} USD", "US${}"]


@seeded
@given(
    st.integers(-(10**14), 10**14),
    st.sampled_from([".", ".,", ". ", ".'", ",", ",.", ",\u00a0", ",\u202f"]),
    st.sampled_from(UNITS),
    st.sampled_from(NEGATIVES),
)
def test_money_is_read_to_the_cent_in_every_spelling(cents, marks, unit, negative):
    whole = f"{abs(cents) // 100:,}".replace(",", marks[1:])
    cell = unit.format(f"{whole}{marks[0]}{abs(cents) % 100:02}")
    [(mark, amount)] = amounts.readings(negative.format(cell) if cents < 0 else cell).items()
    assert (mark, Decimal(amount) * 100) == ("point" if marks[0] == "." else "comma", cents)


@pytest.mark.parametrize("cell", ["1,25,0", "12 34", "--5", "(5", "NaN", "5k", "1.2.3", "5-3", "$"])
def test_what_is_no_amount_has_no_reading(cell):
    assert amounts.readings(cell) == {}


TIME_SPELLINGS = {
    "%Y-%m-%dT%H:%M:%S": "ymd",
    "%Y/%m/%d %H:%M:%S": "ymd",
    "%Y%m%d%H%M%S": "ymd",
    "%Y年%m月%d日 %H:%M:%S": "ymd",
    "%y-%m-%d %H:%M:%S": "ymd",
    "%d/%m/%Y %H:%M:%S": "dmy",
    "%d.%m.%y, %H:%M:%S": "dmy",
    "%m/%d/%Y %I:%M:%S %p": "mdy",
    "%d-%b-%y %H:%M:%S": "mdy",
    "%A, %B %d, %Y at %I:%M:%S %p": "dmy",
    "%a %b %d %H:%M:%S %Y": "dmy",
}
moments = st.datetimes(datetime(2002, 1, 1), datetime(2060, 1, 1)).map(
    lambda moment: moment.replace(microsecond=0)
)


@seeded
@given(moments)
def test_a_time_is_read_in_every_spelling(moment):
    right = (moment.date(), moment.time(), None)
    for spelling, order in TIME_SPELLINGS.items():
        assert dates.readings(moment.strftime(spelling))[order] == right, spelling
    serial = (moment - datetime(1899, 12, 30)) / timedelta(1)
    assert dates.readings(f"{serial:.8f}")["dmy"] == right


@seeded
@given(moments.filter(lambda moment: moment.year < 2033), st.sampled_from([1, 1000]))
def test_unix_time_is_utc(moment, unit):
    stamp = Decimal(int(moment.replace(tzinfo=UTC).timestamp()) * unit)
    assert dates.readings(stamp)["dmy"] == (moment.date(), moment.time(), UTC)


def test_noon_and_midnight_on_a_twelve_hour_clock():
    assert dates.readings("2026-03-08 12:05 AM")["ymd"][:2] == (date(2026, 3, 8), time(0, 5))
    assert dates.readings("2026/3/8 下午12:05")["ymd"][:2] == (date(2026, 3, 8), time(12, 5))
