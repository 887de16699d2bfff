"""Decides how a whole column is written, such as day first or month first."""

from collections.abc import Collection, Generator, Iterable, Mapping
from itertools import combinations

from cli.readers.formats.cells import Cell
from cli.readers.remarks import Answer, OpenQuestion
from ledger.messages import Message

MEANINGS = {
    "dmy": "day, month, year",
    "mdy": "month, day, year",
    "ymd": "year, month, day",
    "point": "a point before the cents",
    "comma": "a comma before the cents",
}
_Place = tuple[int, Cell, Mapping[str, object]]


class Convention:
    """Collects what each cell would mean under each choice, then picks the one that fits all.

    The likeliest of `choices` comes first.
    """

    def __init__(self, option: str, choices: tuple[str, ...]) -> None:
        self._option, self._choices = option, choices
        self._ruled_out: dict[str, _Place] = {}
        self._differ: dict[tuple[str, str], _Place] = {}

    def see(self, line: int, cell: Cell, readings: Mapping[str, object]) -> None:
        # A cell that no choice can read is refused by itself later, and is no evidence here.
        if not readings:
            return
        if len(readings) == len(self._choices) and len(set(readings.values())) == 1:
            return
        for choice in self._choices:
            if choice not in readings:
                self._ruled_out.setdefault(choice, (line, cell, readings))
        for pair in combinations(readings, 2):
            if readings[pair[0]] != readings[pair[1]]:
                self._differ.setdefault(pair, (line, cell, readings))

    @property
    def possible(self) -> list[str]:
        return [choice for choice in self._choices if choice not in self._ruled_out]

    @property
    def matters(self) -> bool:
        """Whether some cell is not the same under every choice."""
        return bool(self._ruled_out or self._differ)

    def choice(
        self, column: str, agreed: list[str], earlier: str | None
    ) -> Generator[OpenQuestion, None, str]:
        """The choice that fits. If the cells leave it open, the likeliest, after a question.

        `agreed` is what similar columns allow, and `earlier` is the layout's last answer.
        """
        if not (possible := self.possible):
            places = sorted(self._ruled_out.values(), key=lambda place: place[0])
            text = Message(
                "{cell:quoted} in column {column:quoted} is written another way than "
                "{first_cell:quoted} on line {first_line}; mend one, or say which way is right",
                cell=str(places[-1][1]),
                column=column,
                first_cell=str(places[0][1]),
                first_line=places[0][0],
            )
            yield self._question(places[-1], text, column, self._choices)
            return self._choices[0]
        possible = [choice for choice in possible if choice in agreed] or possible
        if earlier and earlier in possible:
            return earlier
        for pair, place in self._differ.items():
            if pair[0] in possible and pair[1] in possible:
                text = Message(
                    "{cell:quoted} is ambiguous, and nothing in column {column:quoted} tells "
                    "how it is written",
                    cell=str(place[1]),
                    column=column,
                )
                yield self._question(place, text, column, possible)
                break
        return possible[0]

    def _question(
        self, place: _Place, text: Message, column: str, choices: Iterable[str]
    ) -> OpenQuestion:
        line, cell, readings = place
        answers = []
        for choice in choices:
            meaning = Message(MEANINGS[choice])
            if choice in readings:
                meaning = Message("{how}: {value}", how=meaning, value=str(readings[choice]))
            answers.append(Answer(self._option, choice, meaning))
        return OpenQuestion(line, self._option, text, tuple(answers), (str(cell),), column)


def possible_in_all(choices: Iterable[str], columns: Collection[Convention]) -> list[str]:
    """The choices that none of these columns rules out."""
    return [choice for choice in choices if all(choice in column.possible for column in columns)]
