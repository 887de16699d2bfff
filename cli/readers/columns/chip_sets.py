"""Tells which chip set a cell or a header names."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from cli.readers.formats.cells import key
from cli.readers.spellings import meanings, section
from cli.readers.values.words import split
from ledger.events.chip_sets import CASH_CHIPS, SetKind

Sets = Mapping[str, SetKind]
_MOST_WORDS = 16


class SetHeader(NamedTuple):
    """A header such as `Rolling chips` or `Closer (NN)`, in two."""

    word: str
    """That for the set."""
    rest: str
    """What else it says, beside words such as `chips` and `total`."""


def set_named(text: str, sets: Sets) -> str | None:
    """A set by its own name, or by a word for its kind if no other set is of that kind."""
    names = {key(name): name for name in sets}
    if name := names.get(key(text)) or names.get(_bare(text)):
        return name
    kind = kind_named(text)
    of_kind = [CASH_CHIPS] if kind == CASH_CHIPS else [name for name in sets if sets[name] == kind]
    return of_kind[0] if len(of_kind) == 1 else None


def kind_named(text: str) -> str | None:
    """`cash`, `rolling` or `promotional`."""
    known = meanings("chip_sets")
    return known.get(key(text)) or known.get(_bare(text)) or known.get(f"{key(text)}chips")


def _bare(text: str) -> str:
    return "".join(word for word in split(text) if word not in section("around")["chip_sets"])


def in_header(header: str, sets: Sets) -> SetHeader | None:
    """None if it has no word for a set. A ledger with no sets knows none, not even `cash`."""
    return _in_header(header, tuple(map(key, sets))) if sets else None


def names_other_set(text: str, sets: Sets) -> bool:
    """Whether it has a word for a set that is not cash."""
    found = in_header(text, sets)
    return found is not None and set_named(found.word, sets) != CASH_CHIPS


@lru_cache(maxsize=1024)
def _in_header(header: str, names: tuple[str, ...]) -> SetHeader | None:
    words, known = split(header)[:_MOST_WORDS], {*names, *meanings("chip_sets")}
    for length in range(len(words), 0, -1):
        for start in range(len(words) - length + 1):
            if key(word := " ".join(words[start : start + length])) in known:
                rest = [*words[:start], *words[start + length :]]
                fillers = section("around")["chip_sets"]
                return SetHeader(word, " ".join(other for other in rest if other not in fillers))
    return None
