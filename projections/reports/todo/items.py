"""The rows of `report todo`, and the sections that they come in."""

from collections.abc import Callable, Iterable
from typing import Annotated, Literal, NamedTuple

from projections.reports.marks import Shown
from projections.reports.rows import (
    Cells,
    Choice,
    Day,
    Detail,
    GamingDay,
    Patron,
    Position,
    Sentence,
    Table,
)

Kind = Literal["ctr", "case", "approval", "alert", "exception", "day", "month", "journal"]
CONFIDENTIAL_KINDS: tuple[Kind, ...] = "ctr", "case", "alert"


class TodoRow(Cells, frozen=True, kw_only=True):
    kind: Annotated[Kind, Shown.CHOICE]
    day: GamingDay | None = None
    due: Day | None = None
    """Only what the law gives a deadline has one."""
    overdue: Annotated[bool, Shown.WARNING] = False
    table: Table | None = None
    message: Sentence
    code: Detail[Choice | None] = None
    """The kind of an exception or an alert, or how far anything else has got."""
    position: Detail[Position | None] = None
    """Of an exception, a proposal, a batch to void, or the one record of an unnamed CTR."""
    id: Detail[str | None] = None
    """A CTR's patron, an alert's id, a case's number, or a month."""
    patrons: Detail[list[Patron] | None] = None
    """Those of an alert."""


class Section(NamedTuple):
    """The items of one kind, the most urgent first. Its rows are read only if they are shown."""

    kind: Kind
    size: int
    rows: Callable[[], Iterable[TodoRow]]
    overdue: int = 0

    @classmethod
    def of(cls, kind: Kind, rows: list[TodoRow]) -> "Section":
        rows.sort(key=lambda row: (row.due or "9", row.day or ""))
        return cls(kind, len(rows), lambda: rows, sum(row.overdue for row in rows))
