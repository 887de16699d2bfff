from itertools import product

import pytest
from pybaccarat.baccarat import Hand
from pybaccarat.playingcards import Card

from ledger import Refusal
from ledger.aggregates.rounds import lawful_cards
from ledger.baccarat.cards import read_card, total
from ledger.baccarat.drawing import due
from tests.support import rules

VALUES = "KA23456789"


def refusal_code(player, banker):
    try:
        list(lawful_cards(player, banker))
    except Refusal as refusal:
        return refusal.code
    return None


def first_fault(player, banker):
    """From the rules: Player's third card comes before Banker's."""
    p, b = rules.points(*player[:2]), rules.points(*banker[:2])
    natural = p >= 8 or b >= 8
    third = rules.points(player[2]) if len(player) == 3 else None
    for hand, draws in ((player, p <= 5), (banker, rules.banker_draws(b, third))):
        if (len(hand) == 3) != (draws and not natural):
            return "card-not-due" if len(hand) == 3 else "card-missing"
    return None


def test_every_deal_is_judged_by_the_rules_the_unlawful_ones_too():
    thirds = [(), *((card,) for card in VALUES)]
    starts = [(first, second) for first in "K7" for second in VALUES]
    for player, banker, more_p, more_b in product(starts, starts, thirds, thirds):
        hands = player + more_p, banker + more_b
        assert refusal_code(*hands) == first_fault(*hands), hands


def test_every_drawing_decision_agrees_with_pybaccarat():
    def theirs(cards):
        hand = Hand()
        for card in cards:
            hand.add(Card(rules.RANKS.index(card) + 1, "s"))
        return hand

    for p1, p2, b1, b2 in product(VALUES, repeat=4):
        player, banker = theirs(p1 + p2), theirs(b1 + b2)
        assert total(p1 + p2) == player.value()
        if player.is_natural() or banker.is_natural():
            assert due(p1 + p2, b1 + b2) is None
        elif not player.need_hit(None):
            assert due(p1 + p2, b1 + b2) == ("banker" if banker.need_hit(player) else None)
        else:
            assert due(p1 + p2, b1 + b2) == "player"
            for third in VALUES:
                draws = banker.need_hit(theirs(p1 + p2 + third))
                assert due(p1 + p2 + third, b1 + b2) == ("banker" if draws else None)


def test_the_shoe_takes_only_the_card_that_is_due_in_every_position(send):
    send("open_table", amount="0")
    for p, b in product(VALUES, VALUES):
        send("shuffle", shoe=p + b, decks=12)
        for number, third in enumerate(VALUES, 1):
            player, banker = rules.play(iter(["Q", "J", p, b, third, "T"]))
            order = (
                ["player", "banker"] * 2
                + ["player"] * len(player[2:])
                + ["banker"] * len(banker[2:])
            )
            cards = {"player": iter(player), "banker": iter(banker)}
            for place, hand in enumerate([*order, None]):
                for wrong in {"player", "banker"} - {hand} if place >= 4 else ():
                    with pytest.raises(Refusal, match="card-not-due"):
                        send("card", round=number, hand=wrong, card="5")
                if hand:
                    send("card", round=number, hand=hand, card=next(cards[hand]))


@pytest.mark.parametrize(
    ("player", "banker", "code"),
    [
        ("", "", "card-missing"),
        ("9", "KK", "card-missing"),
        ("9K", "K", "card-missing"),
        ("KKKK", "KKK", "card-not-due"),
        ("KKK", "KKKK", "card-not-due"),
    ],
)
def test_a_hand_has_two_cards_and_at_most_one_more(player, banker, code):
    assert refusal_code(player, banker) == code


@pytest.mark.parametrize(
    ("spelling", "card"),
    [("Kh", "KH"), ("HK", "KH"), ("10♦", "TD"), ("S.13", "KS"), ("King of Hearts", "KH"),
     ("k", "K"), ("9.0", "9"), ("0", "0"), ("14", None), ("KK", None), ("", None)],
)  # fmt: skip
def test_cards_are_read_in_the_contracts_spellings(spelling, card):
    assert read_card(spelling) == card
