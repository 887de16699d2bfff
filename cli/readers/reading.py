"""The state of reading one file: its options, and what the readers find out about it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from cli.readers.options import Options
from ledger.days import Calendar
from ledger.money import Currency


@dataclass
class Caution:
    """A warning about how something was read, with its first line and its number of rows."""

    line: int
    code: str
    message: str
    count: int = 0


@dataclass
class Reading:
    """One file and its options. The readers fill in `how` it was read, and their warnings."""

    file: str
    options: Options
    calendar: Calendar
    day_starts: str
    currency: Currency
    progress: Callable[[int, int], object] = lambda done, total: None
    how: dict[str, object] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)
    sheets: list[str] = field(default_factory=list)
    headers: list[str] = field(default_factory=list)
    cautions: dict[str, Caution] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """The file's name as text, though a file system allows any bytes."""
        return self.file.encode(errors="surrogateescape").decode(errors="replace")

    def warn(self, line: int, code: str, message: str, *, apart: bool = False) -> None:
        """Add a warning. Those of one code are counted under the first, unless they are `apart`."""
        key = f"{code} {line}" if apart else code
        self.cautions.setdefault(key, Caution(line, code, message)).count += 1
