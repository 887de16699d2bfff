"""The error that stops a whole file from being read."""

from ledger.errors import BadRecord


class Unreadable(BadRecord):
    """A fault that stops the whole file. Line 0 means that it has no particular line."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__("unreadable-file", message)
        self.line = line
