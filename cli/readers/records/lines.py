"""Lines that carry what is needed to know their rows again in a ledger."""

from ledger.importing.line import Line


class HistoryLine(Line, kw_only=True):
    """A row of a hand history. The lines of one round come together, and share their `round`."""

    round: int
    day: str | None
    table: str | None
    """None if only the file's name gives it."""
    label_counts: bool
    """Whether its round's label identifies the round: it has a shoe, or labels never repeat."""
    is_void: bool


class SheetLine(Line, kw_only=True):
    """A record from a spreadsheet."""

    is_void: bool = False
    """The sheet says that it is void, so it is not to be recorded."""


def is_void(line: Line) -> bool:
    """Whether its file says that the row is cancelled, so that it is not to be recorded."""
    return isinstance(line, HistoryLine | SheetLine) and line.is_void
