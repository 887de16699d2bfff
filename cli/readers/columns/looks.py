"""Tells what a column looks like, by its cells and by the words in its header."""

import re
from collections.abc import Sequence
from datetime import date, time

from cli.readers.formats.cells import Cell, key, plain
from cli.readers.spellings import meanings, section
from cli.readers.values import amounts, dates, words

_SPELLED_TIME = re.compile(r"\d:\d\d|\d{4}[-/年]|\d[-/.]\w+[-/.]\d\d|[a-zA-Z]{3}.* \d{4}$")


def hints(header: str) -> set[str]:
    """What the header hints at: `money`, `patron`, `time`, `status`, `game` or `table`."""
    name = key(header)
    return {hint for hint, parts in section("hints").items() if any(p in name for p in parts)}


def has_word(header: str, entry: str) -> bool:
    """Whether a header is, or has a word that is, in an entry of `[harmless]`."""
    return not header_words(header).isdisjoint(section("harmless")[entry])


def header_words(header: str) -> set[str]:
    """Its words, also written out and in the singular, and all of them run together."""
    parts, full = words.split(header), meanings("abbreviations")
    return {key(header), *parts, *(full.get(part, part.removesuffix("s")) for part in parts)}


def are_times(cells: Sequence[Cell]) -> bool:
    """Whether all are dates or times of day, and plainly so: a bare number is neither."""
    return bool(cells) and all(
        isinstance(cell, date | time)
        or (isinstance(cell, str) and _SPELLED_TIME.search(cell) and dates.is_like_time(cell))
        for cell in cells
    )


def are_numbers(cells: Sequence[Cell]) -> bool:
    """Whether most could be amounts. One with a zero in front, such as `007`, is an id."""
    numbers = [
        cell for cell in cells if amounts.readings(cell) and not re.match(r"0\d", plain(cell))
    ]
    return 2 * len(numbers) > len(cells)


def are_money(cells: Sequence[Cell]) -> bool:
    """Whether they are numbers, and some have a currency's sign, or cents."""
    return are_numbers(cells) and any(
        re.search("[^A-Z]", amounts.unit(cell)) or re.search(r"\d[.,](?!00)\d\d$", plain(cell))
        for cell in cells
    )


def are_round(cells: Sequence[Cell]) -> bool:
    """Whether they are multiples of five, or have marks between thousands, as ids seldom do."""
    texts = [plain(cell) for cell in cells]
    is_round = all(re.search(r"[05]\W*$|\d[.,]\d", text) for text in texts)
    return are_numbers(cells) and is_round and any(re.search(r"\d\d", text) for text in texts)
