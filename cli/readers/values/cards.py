"""Reads the cards in a cell: one card, or one hand."""

import json
import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from functools import lru_cache

from cli.readers.formats.cells import Cell, is_nothing, plain
from cli.readers.spellings import section
from cli.readers.values import dates
from ledger.baccarat.cards import SOME_TEN, read_card, read_suit
from ledger.errors import BadRecord, Refusal
from ledger.messages import Message
from ledger.records import base

Cards = tuple[str, ...]

_LONGEST = 20_000
_BETWEEN = re.compile(r"\s+OF\s+|[-\s,;|/+&–—、]+")
_HOLE = re.compile(r"(?:^|[,;|]) ?(?:- ?)?[,;|] ?\w")
_WRAPPING = str.maketrans("", "", "[](){}\"'\ufe0e\ufe0f")
_RANK, _SUIT = "(?:10|[A2-9TJQK])", "[SHDC♠♥♦♣♤♡♢♧]"
_SUITED = "(?:1[0-3]|[A0-9TJQK])"
_RUN_TOGETHER = [re.compile(card) for card in (_RANK, _SUITED + _SUIT, _SUIT + _SUITED)]
# With a suit, a zero is the ten, written in one character.
_TEN_AS_ZERO = re.compile(f"0(?={_SUIT}$)|(?<=^{_SUIT})0$", re.IGNORECASE)
_NO_CARD = frozenset(("_", ".", "*", "#n/a", *section("cells")["nothing"]))
_HIGHEST_RANK = 13


class DateForHand(BadRecord):
    def __init__(self, cell: Cell) -> None:
        super().__init__(
            "ambiguous",
            "{cell:quoted} looks like a hand such as 3-4 that a spreadsheet turned into a date",
            "save the column as text, or give <option date_hands>",
            field="date_hands",
            cell=str(cell),
        )


def card(cell: Cell) -> str | None:
    """The card in a cell, or None where the cell says that there is none."""
    if isinstance(cell, dict):
        return _card_of(cell) if cell else None
    return _card(cell if isinstance(cell, str) else plain(cell)) if cell != [] else None


@lru_cache(maxsize=1024)
def _card(cell: str) -> str | None:
    if _is_no_card(cell):
        return None
    text = _TEN_AS_ZERO.sub("T", text) if len(text := plain(cell)) == 2 else text
    # `K-H` is a card, but `-1` is some system's code and `1-0` is no ten.
    known = read_card(text.replace("-", " ")) if len(text) <= 32 else None
    return known if known and len(known) == 2 else base.card(text[:80])


def hand(cell: Cell, date_order: str | None = None) -> Cards:
    if isinstance(cell, list):
        return together([*map(item_card, cell)])
    if isinstance(cell, dict):
        lists = [value for value in cell.values() if isinstance(value, list)]
        return hand(lists[0]) if len(lists) == 1 else together([card(cell)])
    if _is_no_card(cell):
        return ()
    try:
        return _hand(plain(cell)[:_LONGEST])
    except Refusal as refusal:
        if not _is_date(cell):
            raise refusal.within(Message("in hand {cell:quoted}", cell=str(cell))) from None
    if date_order is None:
        raise DateForHand(cell)
    return _typed_as(cell, date_order)


def together(slots: Sequence[str | None]) -> Cards:
    """The cards in a hand's slots. An empty slot before a card is refused."""
    cards = tuple(filter(None, slots))
    if None in slots[: len(cards)]:
        raise Refusal("card-missing", "a place is empty before a later card", "fill it in")
    return cards


def is_like_hand(cell: Cell) -> bool:
    try:
        # Digits alone are more likely a total, or a patron's number.
        return len(hand(cell)) in (2, 3) and not plain(cell).isdigit()
    except DateForHand:
        return not plain(cell).isdigit()


def are_codes(cells: Sequence[Cell], least: int) -> bool:
    """Whether cells that should hold `least` cards or more hold a system's numbers for them."""
    texts = [text for text in map(plain, cells) if not re.search(r"[^\d\W]", text)]
    found = [numbers for text in texts if len(numbers := re.findall(r"\d+", text)) >= least]
    codes = [int(number[:9]) > _HIGHEST_RANK for numbers in found for number in numbers]
    return 2 * len(found) > len(cells) and 2 * sum(codes) > len(codes)


def _is_no_card(cell: Cell) -> bool:
    return is_nothing(cell) or (isinstance(cell, str) and cell.lower() in _NO_CARD)


def item_card(item: object) -> str | None:
    """The card in an item of a list."""
    return card(item if isinstance(item, dict) else "" if item is None else str(item).strip())


def _card_of(fields: dict[str, object]) -> str:
    """The card in a JSON object. Vendors differ on `rank` and `value`, so all keys are read."""
    texts = {
        name: str(value)
        for name, value in fields.items()
        if re.search("rank|value|face|suit|card|name|code|number|symbol", name, re.IGNORECASE)
        and isinstance(value, str | int | Decimal)
        and len(str(value)) <= 32
    }
    suits = {read_suit(value) for value in texts.values()} - {None}
    # A suit given as a number follows no standard, and is left out.
    cards = {read_card(texts[name]) for name in texts if "suit" not in name.lower()} - {None}
    best = max(
        map(str, cards), key=lambda card: (len(card), card in "JQK", card != "0"), default=""
    )
    # Beside a picture may stand its worth, as 0 or 10.
    alike = {best, best[:1], *(("0", "T") if best[:1] in "TJQK" else ())}
    if not best or len(suits) > 1 or not cards <= alike:
        return base.card(plain(fields)[:80])
    return best + str(suits.pop()) if suits and len(best) == 1 and best != SOME_TEN else best


def listed(text: str) -> list[object] | None:
    try:
        return list(json.loads(text, parse_float=str)) if text.startswith("[") else None
    except (ValueError, RecursionError):
        return None


@lru_cache(maxsize=4096)
def _hand(text: str) -> Cards:
    if (items := listed(text)) is not None:
        return hand(items)
    text = " ".join(text.upper().translate(_WRAPPING).split())
    if _HOLE.search(text):
        return together([None, text])
    if negative := re.search(r"(?:^|[,;|/\s])(-\d+)", text):
        return (base.card(negative[1]),)
    words = [word for word in _BETWEEN.split(text) if word]
    if any(map(read_suit, words)) and len(words) % 2 == 0:
        # `King of Hearts`, `10 ♦`: each card is two words.
        words = [" ".join(words[at : at + 2]) for at in range(0, len(words), 2)]
    elif len(words) == 1 and not read_card(text[:32]):
        for pattern in _RUN_TOGETHER:
            most = 3 if pattern is _RUN_TOGETHER[0] else 6
            if "".join(cards := pattern.findall(words[0])) == words[0] and len(cards) <= most:
                words = cards
                break
    return together([card(word) for word in words])


def _is_date(cell: Cell) -> bool:
    return isinstance(cell, date) or bool(dates.day_and_month(cell) or dates.readings(cell))


def _typed_as(cell: Cell, order: str) -> Cards:
    """Recover a hand that a spreadsheet turned into a date, such as `3-4` or `3-4-5`."""
    numbers = dict(zip("dm", dates.day_and_month(cell) or (), strict=False))
    if written := dates.readings(cell).get(order):
        numbers = {"d": written.day.day, "m": written.day.month}
        if written.day.year <= 2000 + _HIGHEST_RANK:
            numbers["y"] = written.day.year - 2000
    # The year 2000 is left by both `3-0` and `3-1-0`.
    if not numbers or not all(1 <= number <= _HIGHEST_RANK for number in numbers.values()):
        raise BadRecord(
            "bad-value",
            "the cards behind the date {cell:quoted} are lost",
            "type them as text",
            cell=str(cell),
        )
    return base.cards(numbers[part] for part in order if part in numbers)
