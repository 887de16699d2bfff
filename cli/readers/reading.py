"""What the readers learn about one file besides its lines, and the fault that stops a file."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from cli.readers.options import Options
from ledger.days import Calendar
from ledger.money import Currency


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
    options: Options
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
