"""Reads the words on paperwork: a type, a tender, a marker's kind, a chip set, and in or out."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import get_args

from cli.readers.columns import chip_sets, paper
from cli.readers.formats.cells import Cell, Fields, FileSheet, key, plain
from cli.readers.options import Paper, Setting
from cli.readers.remarks import Remark
from cli.readers.spellings import meanings
from cli.readers.values.unknown_words import Asked, UnknownWords, named_choices, unknown
from ledger.events.cash import CashIn, CashOut
from ledger.events.chip_sets import CASH_CHIPS
from ledger.messages import Message

_SKIP = {"skip": Message("such rows are not for the books: leave them out")}
_CASH_OUT = {
    "chip_redemption": Message("chips were cashed in"),
    "other_out": Message("other cash was paid out"),
}


_SIDES = ("came in", get_args(CashIn)), ("went out", get_args(CashOut))


class PaperWords:
    def __init__(
        self, sheet: FileSheet, kind: Paper, columns: paper.PaperColumns, setting: Setting
    ) -> None:
        self._kind, self._words = kind, UnknownWords(setting.options)
        self._sets = setting.chip_sets
        self._headers = {field: sheet.headers[column] for field, column in columns.fields.items()}
        self._known: dict[tuple[str, str], str] = {}
        cells = sheet.samples.get(columns.fields.get("type", ""), [])
        types = {paper.type_named(cell, kind) for cell in cells}
        # `Cash out` is the opposite of what stands beside it, unless chips are redeemed by name.
        self._cash_out = None
        if "chip_redemption" in types or ("other_in" in types and "chip_purchase" not in types):
            self._cash_out = "other_out"
        elif "chip_purchase" in types and "other_in" not in types:
            self._cash_out = "chip_redemption"

    def read(self, line: int, cells: Fields, field: str) -> str | None:
        """None if the row has no such cell."""
        if field not in cells:
            return None
        word = plain(cells[field])
        if (field, word) not in self._known:
            self._known[field, word] = self._meaning(line, field, word)
        return self._known[field, word]

    def _meaning(self, line: int, field: str, word: str) -> str:
        asked = unknown(line, self._headers.get(field, field), field)
        spellings = _spellings(field, self._kind)
        choices = named_choices(*dict.fromkeys(spellings.values()))
        if field == "type" and self._kind == "cage":
            choices |= {name: _with_side(name, side) for side, names in _SIDES for name in names}
        if field == "type" and self._kind == "cage" and paper.is_unclear(word):
            text = Message(
                "column {column:quoted} has a word with two meanings", column=asked.column
            )
            choices = _CASH_OUT | {name: choices[name] for name in choices if name not in _CASH_OUT}
            meaning = self._words.given(word, choices, None) or self._cash_out
            if meaning is None:
                return self._words.meaning(asked._replace(text=text), word, _CASH_OUT)
            self._words.note(word, meaning)
            return meaning
        usual = paper.word_for(field, word, self._kind)
        if field == "kind" and paper.type_named(word, "markers") == "issue_marker":
            usual = "credit"
        choices |= _SKIP if field == "type" else {}
        return self._words.meaning(asked, word, choices, usual, spellings)

    def chip_set(self, line: int, field: str, word: str) -> str:
        """The set that a cell or a header names. The ledger refuses one that it does not have."""
        if ("chip_set", word) not in self._known:
            usual, names = chip_sets.set_named(word, self._sets), (*self._sets, CASH_CHIPS)
            text = Message("it is not clear which chip set {word:quoted} is", word=word)
            asked = Asked(line, self._headers.get(field, field), "unknown-chip-set", text)
            choices = {name: Message("it is {name:quoted}", name=name) for name in names}
            kind = chip_sets.kind_named(word)
            if kind and kind not in self._sets.values():
                usual = usual or word
            spellings = {key(name): name for name in names}
            meaning = self._words.meaning(asked, word, choices, usual, spellings)
            self._known["chip_set", word] = meaning
        return self._known["chip_set", word]

    def is_skipped(self, cell: Cell) -> bool:
        """Whether the user has said that rows of this type are to be left out."""
        return self._words.given(plain(cell), _SKIP, None) is not None

    def remarks(self) -> Iterator[Remark]:
        return self._words.remarks()


def _with_side(name: str, side: str) -> Message:
    return Message("money {side}: <choice {name}>", side=side, name=name)


@cache
def _spellings(field: str, kind: Paper) -> Mapping[str, str]:
    """The meaning of each word that is known for a field."""
    if field == "type":
        return dict(reversed(paper.types_of(kind).items()))
    if field == "kind":
        return {key(name): name for name in ("credit", "front_money")}
    if field == "direction":
        return {"in": "in", "out": "out"}
    return dict(reversed(meanings("tenders").items()))
