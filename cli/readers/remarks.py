"""What the readers say about a file, beside its lines."""

from typing import NamedTuple

from ledger.messages import Message


class Caution(NamedTuple):
    """A warning. Those of one code are counted under the first, unless they are `apart`."""

    line: int
    code: str
    text: Message
    apart: bool = False
    sheet: str = ""
    """Its sheet's name, if several sheets of a workbook are read."""
    field: str | None = None
    """The field or option that it is about, if it is one."""


class Answer(NamedTuple):
    """One way to settle a question: an option, its value, and what that means in plain words."""

    option: str
    value: str
    meaning: Message


class OpenQuestion(NamedTuple):
    """Something that the reader would have to guess. A file that has one writes nothing."""

    line: int
    code: str
    text: Message
    answers: tuple[Answer, ...]
    """The likely one first. There are none if only a change to the file or the ledger can help."""
    samples: tuple[str, ...] = ()
    """Some of the cells in question, as they are written."""
    column: str | None = None
    sheet: str = ""

    @property
    def wording(self) -> Message:
        """`text`, with its sheet and its samples."""
        text = self.text
        if self.sheet:
            text = Message("sheet {name:quoted}: {text}", name=self.sheet, text=text)
        if self.samples:
            text = Message("{text} (it holds {cells:quoted})", text=text, cells=[*self.samples])
        return text


def about_row(
    line: int, sheet: str, code: str, text: Message, *, keep: Message, skip: Message, likely: str
) -> OpenQuestion:
    """Whether to record a row. `keep` and `skip` say what each answer means for this one."""
    row = row_name(sheet, line)
    answers = Answer("keep_row", row, keep), Answer("skip_row", row, skip)
    return OpenQuestion(
        line, code, text, answers if likely == "keep" else answers[::-1], sheet=sheet
    )


def row_name(sheet: str, line: int) -> str:
    return f"{sheet}!{line}" if sheet else str(line)


class Skipped(NamedTuple):
    """A row that is no record, such as a total."""

    why: str


class Known(NamedTuple):
    """A row that the ledger holds already, under whatever id."""


class Fact(NamedTuple):
    """Something about how the file was read, such as its separator."""

    name: str
    value: object


class Choices(NamedTuple):
    """What the file offers for an option: its `headers`, or its `sheets`."""

    name: str
    values: list[str]


Remark = OpenQuestion | Caution | Skipped | Known | Fact | Choices
