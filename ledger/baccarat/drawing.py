"""The drawing rules: whose card is next, why, and how a finished round came out."""

from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from ledger.baccarat.cards import VALUE, is_pair, total

Hand = Literal["player", "banker"]
Winner = Literal["player", "banker", "tie"]


def span(low: int, high: int) -> frozenset[int]:
    return frozenset(range(low, high + 1))


ANY = span(0, 9)
NONE = frozenset[int]()

# Banker's two-card total -> the values of Player's third card that make Banker draw.
_DRAWS_AGAINST = {
    0: ANY,
    1: ANY,
    2: ANY,
    3: ANY - {8},
    4: span(2, 7),
    5: span(4, 7),
    6: span(6, 7),
    7: NONE,
}


def due(player: Sequence[str], banker: Sequence[str]) -> Hand | None:
    """The hand that takes the next card, or None when the round is over."""
    if len(banker) < 2:
        return "player" if len(player) == len(banker) else "banker"
    if len(banker) == 3:
        return None
    bankers = (VALUE[banker[0]] + VALUE[banker[1]]) % 10
    if len(player) == 3:
        return "banker" if VALUE[player[2]] in _DRAWS_AGAINST[bankers] else None
    players = (VALUE[player[0]] + VALUE[player[1]]) % 10
    if players >= 8 or bankers >= 8:
        return None
    if players <= 5:
        return "player"
    return "banker" if bankers <= 5 else None


def ruling(player: Sequence[str], banker: Sequence[str], hand: Hand) -> str:
    """In words, why `hand` does or does not take a card after these."""
    name, coming = hand.title(), due(player, banker)
    if len(banker) < 2:
        ordinal = "second" if banker else "first"
        return f"{str(coming).title()}'s {ordinal} card is due"
    if len(player if hand == "player" else banker) == 3:
        return f"{name} has three cards, and no hand takes more"
    players, bankers = total(player[:2]), total(banker[:2])
    if players >= 8 or bankers >= 8:
        holder = "Player" if players >= bankers else "Banker"
        return f"{holder} has a natural {max(players, bankers)}, so both stand"
    if hand == "player" or coming == "player":
        return f"Player has {players}, so Player {'draws' if players <= 5 else 'stands'}"
    seen = f"Player's third card is worth {VALUE[player[2]]}" if player[2:] else "Player stood"
    return f"Banker has {bankers} and {seen}, so Banker {'draws' if coming else 'stands'}"


def dealing_order(player: list[str], banker: list[str]) -> list[str]:
    return player[:1] + banker[:1] + player[1:2] + banker[1:2] + player[2:] + banker[2:]


class RoundOutcome(NamedTuple):
    winner: Winner
    player_total: int
    banker_total: int
    facts: frozenset[str]
    """Everything true of the round that a pay table can name."""


def outcome(player: Sequence[str], banker: Sequence[str]) -> RoundOutcome:
    return _outcome(
        total(player),
        total(banker),
        len(player),
        len(banker),
        is_pair(player[0], player[1]),
        is_pair(banker[0], banker[1]),
    )


@cache
def _outcome(
    players: int,
    bankers: int,
    player_cards: int,
    banker_cards: int,
    player_pair: bool | None,
    banker_pair: bool | None,
) -> RoundOutcome:
    winner: Winner = "tie" if players == bankers else "player" if players > bankers else "banker"
    best = max(players, bankers)
    cards = player_cards if winner == "player" else banker_cards
    facts = {
        winner: True,
        f"{winner} on {best}": True,
        f"{winner} on {best} with {cards} cards": True,
        f"{winner} by {abs(players - bankers)}": True,
        f"{winner} natural": best >= 8 and player_cards == banker_cards == 2,
        "player pair": player_pair,
        "banker pair": banker_pair,
    }
    return RoundOutcome(winner, players, bankers, frozenset(fact for fact in facts if facts[fact]))
