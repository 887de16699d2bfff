"""Reads both hands of a round from one cell, and tells whether a round is lawful."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import get_args

from cli.readers.formats.cells import Cell, plain
from cli.readers.options import CardOrder
from cli.readers.remarks import Answer, OpenQuestion
from cli.readers.spellings import section
from cli.readers.values import cards
from cli.readers.values.cards import Cards
from ledger.baccarat.cards import SOME_TEN, VALUE, total
from ledger.baccarat.drawing import due, outcome
from ledger.errors import BadRecord, Refusal
from ledger.messages import Message

Hands = tuple[Cards, Cards]
_MEANINGS = {
    "slots": "P1,B1,P2,B2,P3,B3, and the rounds really are wrong",
    "dealt": "in the order dealt, with no gap where Player stands",
    "hands": "Player's cards and then Banker's",
    "banker-first": "Banker's cards and then Player's",
}


@cache
def _label() -> re.Pattern[str]:
    sides = ("|".join(sorted(section("parts")[s], key=len)[::-1]) for s in ("player", "banker"))
    return re.compile("(?<![a-z])(?:({})|({}))(?![a-z]) ?[:=]?".format(*sides), re.IGNORECASE)


def labelled(cell: Cell) -> Hands | None:
    """The hands in a cell such as `P: 8S QH, B: 2C 5D`, if it names both."""
    parts = _label().split(plain(cell)[:400]) if isinstance(cell, str) else []
    if len(parts) != 7 or parts[0].strip(" {[(\"'") or bool(parts[1]) == bool(parts[4]):
        return None
    first, second = (cards.hand(text.strip(" \t,;:|/-\"'{}")) for text in (parts[3], parts[6]))
    return (first, second) if parts[1] else (second, first)


def both_hands(cell: Cell, order: CardOrder) -> Hands:
    """Player's and Banker's cards. `slots` is P1,B1,P2,B2,P3,B3."""
    if hands := labelled(cell):
        return hands
    slots = _slots(cell)
    if any(slots[6:]):
        raise BadRecord(
            "bad-value",
            "{cell:quoted} has over six slots",
            "write P1,B1,P2,B2,P3,B3",
            field="cards",
            cell=plain(cell),
        )
    dealt = tuple(filter(None, slots))
    if order == "dealt" and len(dealt) == 5 and due(dealt[0:4:2], dealt[1:4:2]) == "banker":
        slots = [*dealt[:4], None, dealt[4]]
    if order in ("slots", "dealt"):
        return cards.together(slots[0:6:2]), cards.together(slots[1:6:2])
    if len(slots) >= 6:
        first, second = cards.together(slots[:3]), cards.together(slots[3:6])
    else:
        first, second = _split(dealt, order)
    return (first, second) if order == "hands" else (second, first)


def without_holes(cells: Sequence[Cell], order: CardOrder) -> Hands:
    """The cards of hands that have empty places, from one cell or from a cell for each hand."""
    first, second = (_slots(cell) for cell in (cells[0], cells[-1]))
    if len(cells) == 1:
        by_turns = order in ("slots", "dealt")
        first, second = (first[0::2], first[1::2]) if by_turns else (first[:3], first[3:])
        first, second = (second, first) if order == "banker-first" else (first, second)
    return tuple(filter(None, first)), tuple(filter(None, second))


def _split(dealt: Cards, order: CardOrder) -> Hands:
    """Two hands, one after the other. Of five cards, the rules tell which hand has three."""
    cut = 2
    if len(dealt) == 5 and order == "hands":
        cut = 3 if total(dealt[:2]) <= 5 else 2
    elif len(dealt) == 5:
        cuts = [at for at in (2, 3) if is_lawful(dealt[at:], dealt[:at])]
        if cuts[1:]:
            raise BadRecord(
                "ambiguous",
                "either hand could have three of {cards}",
                "label them P: and B:",
                field="cards",
                cards=" ".join(dealt),
            )
        cut = cuts[0] if cuts else cut
    return dealt[:cut], dealt[cut:]


def _slots(cell: Cell) -> Sequence[str | None]:
    items = cell if isinstance(cell, list) else cards.listed(plain(cell))
    if items is None:
        text = plain(cell).strip("[]")
        joint = next((mark for mark in ",;|/" if mark in text), None if " " in text else "-")
        items = [i.strip(" '\"") for i in text.split(joint)]
        try:
            return [*map(cards.item_card, items)]
        except Refusal as refusal:
            # The hands may be set apart by another mark than their cards are.
            with suppress(Refusal):
                parts = re.split(r";|\||/| - | vs?\.? ", plain(cell), flags=re.IGNORECASE)
                return _padded(parts) if len(parts) == 2 else cards.hand(text)
            raise refusal from None
    if len(halves := [item for item in items if isinstance(item, list)]) == len(items) == 2:
        return _padded(halves)
    return [*map(cards.item_card, items)]


def _padded(halves: Sequence[Cell]) -> list[str | None]:
    """Three slots for each of two hands."""
    hands = [cards.hand(half) for half in halves]
    return [card for hand in hands for card in (*hand, *[None] * (3 - len(hand)))]


def is_lawful(player: Cards, banker: Cards, winner: str | None = None) -> bool:
    if not (2 <= len(player) <= 3 and 2 <= len(banker) <= 3 and VALUE.keys() >= {*player, *banker}):
        return False
    return (
        (due(player[:2], banker[:2]) == "player") == (len(player) == 3)
        and (due(player, banker[:2]) == "banker") == (len(banker) == 3)
        and winner in (None, outcome(player, banker).winner)
    )


def without_idle_zeros(player: Cards, banker: Cards) -> Hands:
    """Remove any third card of `0` that the drawing rules do not call for."""
    if len(player) < 2 or len(banker) < 2:
        return player, banker
    player_draws = due(player[:2], banker[:2]) == "player"
    player_size = 3 if player_draws else 2
    if player[2:] == (SOME_TEN,) and not player_draws:
        player = player[:2]
    if banker[2:] == (SOME_TEN,) and due(player[:player_size], banker[:2]) != "banker":
        banker = banker[:2]
    return player, banker


class CardOrders:
    """Judges the order of cards in a column by how many rounds each order makes unlawful."""

    def __init__(self) -> None:
        self._unlawful = Counter[str]()
        self._rounds = 0
        self._first: tuple[int, Cell] = 0, ""

    def see(self, line: int, cell: Cell, winner: str | None) -> None:
        fits = {order: self._fits(cell, order, winner) for order in get_args(CardOrder)}
        if any(fits.values()):
            self._rounds += 1
            self._unlawful.update(order for order in fits if not fits[order])
            if not (fits["slots"] or self._first[0]):
                self._first = line, cell

    def _fits(self, cell: Cell, order: CardOrder, winner: str | None) -> bool:
        try:
            return is_lawful(*without_idle_zeros(*both_hands(cell, order)), winner)
        except Refusal:
            return False

    def questions(self, column: str) -> Iterator[OpenQuestion]:
        """Ask if another order explains the file far better. A few misdraws do not."""
        wrong = self._unlawful["slots"]
        better = [order for order in _MEANINGS if 4 * self._unlawful[order] < wrong]
        if better and 20 * wrong >= self._rounds:
            line, cell = self._first
            text = Message(
                "column {column:quoted} does not fit the rules or its winners as "
                "P1,B1,P2,B2,P3,B3, and fits in another order",
                column=column,
            )
            answers = tuple(
                Answer("card_order", order, Message(_MEANINGS[order]))
                for order in (*sorted(better, key=self._unlawful.__getitem__), "slots")
            )
            yield OpenQuestion(line, "card-order", text, answers, (plain(cell),), column)
