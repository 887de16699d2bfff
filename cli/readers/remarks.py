"""What the readers say about a file, beside its lines."""

from collections.abc import Sequence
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
    has_likely: bool = True
    """False if nothing makes the first answer likelier than the others."""
    record: str = ""
    """The id that a row would get. If the ledger has it, an earlier import answered this."""
    imports: tuple[int, ...] = ()
    """The imports that could be taken back to settle it."""

    @property
    def is_about_row(self) -> bool:
        return any(answer.option in ("keep_row", "skip_row") for answer in self.answers)

    @property
    def wording(self) -> Message:
        """`text`, with its sheet and its samples."""
        text = self.text
        if self.sheet:
            text = Message("sheet {name:quoted}: {text}", name=self.sheet, text=text)
        if self.samples and "cell" not in self.text.values:
            text = Message("{text} (cells: {cells:quoted})", text=text, cells=[*self.samples])
        return text


def about_row(
    line: int,
    sheet: str,
    code: str,
    text: Message,
    *,
    keep: Message,
    skip: Message,
    likely: str | None,
) -> OpenQuestion:
    """Whether to record a row. `keep` and `skip` say what each answer means for this one."""
    row = row_name(sheet, line)
    answers = Answer("keep_row", row, keep), Answer("skip_row", row, skip)
    answers = answers[::-1] if likely == "skip" else answers
    return OpenQuestion(line, code, text, answers, sheet=sheet, has_likely=likely is not None)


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


class Settled(NamedTuple):
    """One thing that was decided for a whole sheet, such as the order of its dates."""

    option: str
    """The option that decides it: `dates`, `column`, `means` and so on."""
    value: str
    name: str = ""
    """The key of the column, or of the word, that it is about."""
    usual: str = ""
    """What a word means when no option says otherwise."""


class Preview(NamedTuple):
    """A sheet's first rows as they are written, for a page to show."""

    sheet: str
    headers: dict[str, str]
    """Each column's key and name."""
    rows: list[tuple[int, dict[str, str]]]
    fields: tuple[str, ...]
    """What a column of such a sheet can be read as."""


class SheetRead(NamedTuple):
    """How a sheet was read, for the ledger to remember."""

    sheet: str
    layout: str
    headers: dict[str, str]
    settled: list[Settled]
    answers: dict[str, object]
    """The options that the next sheet of this layout is to be read with."""
    detected: str | None
    """The kind that the sheet seemed to be."""
    ignored_words: Sequence[str] = ()


Remark = OpenQuestion | Caution | Skipped | Known | Fact | Settled | Preview | SheetRead
