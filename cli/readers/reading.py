"""What the readers learn about one file besides its lines, and the fault that stops a file."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ledger.days import Calendar
from ledger.errors import Refusal
from ledger.money import Currency

if TYPE_CHECKING:
    from cli.readers.options import Options


class Unreadable(Refusal):
    """A fault of the whole file, none of which may be stored. Line 0 is no line in particular."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__("bad-record", message)
        self.line = line


@dataclass
class Caution:
    """Something read one way that its owner may have meant otherwise, at its first line."""

    line: int
    code: str
    message: str
    count: int = 0


@dataclass
class Reading:
    """One file, the terms on which it is read, and how that went."""

    file: str
    options: "Options"
    calendar: Calendar
    day_starts: str
    currency: Currency
    progress: Callable[[int, int], object] = lambda done, total: None
    how: dict[str, object] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)
    cautions: dict[str, Caution] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """The file's name as text, though a file system allows any bytes."""
        return self.file.encode(errors="surrogateescape").decode(errors="replace")

    def warn(self, line: int, code: str, message: str) -> None:
        self.cautions.setdefault(code, Caution(line, code, message)).count += 1
