"""What a column is and what it leads to, as marks on the field of a row:

    owed: Annotated[Money, MadeOf("markers", patron=SAME)]

A mark names a subject or a report, and never an address. The workbench makes links of them.
A column may have several links, and the first that applies to a row is taken.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Literal, NamedTuple

Subject = Literal[
    "day",
    "month",
    "table",
    "patron",
    "patrons_file",
    "identity",
    "dealer",
    "marker",
    "program",
    "hour",
    "record",
    "round",
    "proposal",
    "import",
    "case",
    "lead",
]
Overview = Literal["day", "worksheet", "exceptions", "waiting_exceptions"]


class Shown(Enum):
    """What kind of value a column holds, where that changes how a page shows it."""

    SENTENCE = auto()
    """It may be a `Message`, which is worded when the row is published."""
    CHOICE = auto()
    """One of a fixed set, such as `chip_purchase`."""
    STATUS = auto()
    SENDER = auto()
    """Who sent a record, such as `user:ann`."""
    EVENT_TYPE = auto()
    SERIAL = auto()
    """A number that is a name, and so has no thousands marks."""
    CASE = auto()
    """A case's number."""
    BETS = auto()
    ITEMS = auto()
    """A list whose items stand apart."""
    WITH_COMMAS = auto()
    """A list whose items have spaces in them."""
    WARNING = auto()
    """True or false. If true, the column's name is shown as a warning."""


class Trait(Enum):
    DETAIL = auto()
    """It is left out where space is short, as on a terminal."""
    OF_CHIP_SETS = auto()
    """It is left out of every format, unless the ledger has a chip set."""
    FOR_PROGRAMS = auto()
    """It is left out of pages, even with all their columns. The downloads have it."""
    UNDER_ITS_ROW = auto()
    NULL_IS_UNKNOWN = auto()
    """An empty cell would pass for zero."""
    OPENS = auto()
    """The row is there to be opened, so its link is also a button."""
    OVERRIDES_STATUS = auto()
    """If true, the row's status is shown as changed. It has no cell of its own."""
    STEPS_OF_CTR = auto()
    STEPS_OF_CASH = auto()
    STEPS_OF_BATCH = auto()
    STEPS_OF_ALERT = auto()
    """What can be done next about the row's CTR, cash, batch or alert is offered beside it."""


class RowScope(NamedTuple):
    """What a published row stands for. Its report's options give what the row does not say."""

    row: Mapping[str, Any]
    table: str | None
    patron: str | None
    is_total: bool


Condition = Callable[[RowScope], object]


class Link:
    def __init__(self, when: Condition | None) -> None:
        self.when = when


class Names(Link):
    """It leads to a subject, whose id is the cell's value or that of the column `by`."""

    def __init__(self, subject: Subject, by: str = "", when: Condition | None = None) -> None:
        super().__init__(when)
        self.subject, self.by = subject, by


SAME = object()
"""As `table` or `patron` of `MadeOf`: that of the row."""
THIS_REPORT = ""


class MadeOf(Link):
    """A report, with these options and for the row's days, lists what the figure is made of."""

    def __init__(self, report: str, when: Condition | None = None, **options: object) -> None:
        super().__init__(when)
        self.report, self.options = report, options


class PartOf(Link):
    """The figure is explained by an overview of the row's days, such as its table's worksheet."""

    def __init__(self, overview: Overview, when: Condition | None = None) -> None:
        super().__init__(when)
        self.overview = overview


@dataclass(frozen=True)
class Marks:
    """All those of one column."""

    shown: Shown | None = None
    traits: frozenset[Trait] = frozenset()
    links: tuple[Link, ...] = field(default=(), compare=False)

    def __reduce__(self) -> tuple[object, ...]:
        """A terminal's table spools its columns. It needs no links, which may hold lambdas."""
        return Marks, (self.shown, self.traits)
