"""Looks up what the user says that a word means, and asks about a word that nobody knows."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import NamedTuple

from cli.readers.formats.cells import key
from cli.readers.options import Options
from cli.readers.remarks import Answer, OpenQuestion, Remark, Settled
from ledger.messages import Message


class Asked(NamedTuple):
    """Where a word stands, and what to ask about it."""

    line: int
    column: str
    code: str
    text: Message


class UnknownWords:
    """Call `meaning` for each word, and then `remarks`."""

    def __init__(self, options: Options) -> None:
        pairs = (entry.rpartition("=") for entry in options.means)
        self._given = [(key(word), key(meaning)) for word, _, meaning in pairs]
        self._remarks: dict[tuple[str, str], Remark] = {}

    def given(self, word: str, choices: Mapping[str, object], usual: str | None) -> str | None:
        """The one of `choices` that an option gives the word, or else its `usual` meaning."""
        by_key = {key(choice): choice for choice in choices} if self._given else {}
        for given_word, meaning in self._given:
            if given_word == key(word) and meaning in by_key:
                self.note(word, by_key[meaning], usual or "")
                return by_key[meaning]
        return usual

    def note(self, word: str, meaning: str, usual: str = "") -> None:
        """Have a word's meaning remembered with the layout."""
        self._remarks[key(word), meaning] = Settled("means", meaning, key(word), usual)

    def meaning(
        self,
        asked: Asked,
        word: str,
        choices: Mapping[str, Message],
        usual: str | None = None,
        spellings: Mapping[str, str] | None = None,
    ) -> str:
        """As `given`. A word with no meaning is asked about, and has its likely one for now.

        That is the meaning of the nearest of the known `spellings`, or else the first choice.
        """
        if meaning := self.given(word, choices, usual):
            return meaning
        known = {spelling: name for spelling, name in (spellings or {}).items() if name in choices}
        near = get_close_matches(key(word), known, 1, 0.7)
        order = [*dict.fromkeys([*(known[spelling] for spelling in near), *choices])]
        answers = tuple(Answer("means", f"{word}={name}", choices[name]) for name in order)
        line, column, code, text = asked
        # Only a slip of the pen is likely. `Deposit refund` is near `Deposit`, and its opposite.
        has_likely = spellings is None or bool(get_close_matches(key(word), near, 1, 0.85))
        question = OpenQuestion(line, code, text, answers, (word,), column, has_likely=has_likely)
        self._remarks.setdefault((key(word), code), question)
        return order[0]

    def remarks(self) -> Iterator[Remark]:
        return iter(self._remarks.values())


def unknown(line: int, column: str, what: str) -> Asked:
    """The question about a word that should be a `type`, a `status`, a `tender` or a `game`."""
    text = Message("column {column:quoted} has an unknown {what}", column=column, what=what)
    return Asked(line, column, f"unknown-{what}", text)


def named_choices(*names: str) -> dict[str, Message]:
    """Choices whose names say what they mean."""
    return {name: Message("it means <choice {name}>", name=name) for name in names}
