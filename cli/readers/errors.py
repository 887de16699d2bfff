"""The error that stops a whole file from being read."""

from ledger.errors import BadRecord


class Unreadable(BadRecord):
    """A fault of the whole file, none of which may be stored. Line 0 is no line in particular."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__("unreadable-file", message)
        self.line = line
