"""The error that stops a whole file from being read."""

from typing import Self

from ledger.errors import BadRecord, Refusal
from ledger.messages import Template


class Unreadable(BadRecord):
    """A fault that stops the whole file. Line 0 means that it has no particular line."""

    def __init__(
        self,
        line: int,
        fault: Template,
        remedy: Template = "",
        /,
        *,
        field: str | None = None,
        **values: object,
    ) -> None:
        super().__init__("unreadable-file", fault, remedy, field=field, **values)
        self.line = line

    @classmethod
    def of(cls, line: int, refusal: Refusal) -> Self:
        """The refusal of a row or a cell, as one of the whole file."""
        whole = cls(line, "", field=refusal.field)
        whole.fault, whole.remedy, whole.values = refusal.fault, refusal.remedy, refusal.values
        return whole
