"""Typed rows. A report's row is a struct, and its columns are read off the struct's fields."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    ClassVar,
    Literal,
    NamedTuple,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from msgspec import Struct
from msgspec.structs import asdict, astuple

from ledger.baccarat.wagers import half_up
from ledger.messages import Text
from ledger.runtime.batches import batches
from projections.reports.marks import Link, Marks, Names, Shown, Trait

T = TypeVar("T")
_ROWS_A_SUM = 1000
ColumnKind = Literal["text", "day", "time", "count", "money", "ratio", "chance"]

# A field's type says how its column is shown. Any other type is shown as text.
Day = Annotated[str, "day"]
Time = Annotated[str, "time"]
Count = Annotated[int, "count"]
Money = Annotated[int, "money"]
Ratio = Annotated[Decimal, "ratio"]
Chance = Annotated[Decimal, "chance"]
Detail = Annotated[T, Trait.DETAIL]
"""A column that is left out on a terminal, where space is short."""
OfChipSets = Annotated[T, Trait.OF_CHIP_SETS]
"""A column that a ledger has only if it has a chip set."""

# What many columns are, each with its marks. A list of any of these is a column too.
ITS_RECORD, ITS_ROUND = Names("record", by="position"), Names("round", by="position")
ITS_PROGRAM = Names("program", by="program")
GamingDay = Annotated[Day, Names("day")]
Month = Annotated[str, Names("month")]
Table = Annotated[str, Names("table")]
Patron = Annotated[str, Names("patron")]
PatronsFile = Annotated[str, Names("patrons_file")]
"""A patron, as compliance knows them."""
Dealer = Annotated[str, Names("dealer")]
Marker = Annotated[str, Names("marker")]
ProgramName = Annotated[str, Names("program")]
Position = Annotated[Count, Names("record")]
RoundPosition = Annotated[Count, Names("round")]
Choice = Annotated[str, Shown.CHOICE]
Status = Annotated[str, Shown.STATUS]
Sender = Annotated[str, Shown.SENDER]
EventType = Annotated[str, Shown.EVENT_TYPE]
Sentence = Annotated[Text, Shown.SENTENCE]
RecordSentence = Annotated[Sentence, ITS_RECORD]
"""A sentence about the record at the row's `position`."""


class Cells(Struct, frozen=True):
    """A row, or a group of cells within a row. Money is in minor units, and times are UTC.

    A field's `name`, if it is given one, is its column's key.
    """

    figure_links: ClassVar[Sequence[Link]] = ()
    """Where each of its figures leads, unless a link of the figure's own applies."""


C = TypeVar("C", bound=Cells)


class Column(NamedTuple):
    key: str
    kind: ColumnKind = "text"
    marks: Marks = Marks()

    @property
    def minor(self) -> bool:
        """Whether it is of minor importance: a `Detail`. Minor units are another matter."""
        return Trait.DETAIL in self.marks.traits


def columns_of(row: type[Cells], without: Collection[str] = ()) -> list[Column]:
    """A column for each field, in order. A field that is a group of cells gives all of its own."""
    fields = _fields(row)
    if unknown := set(without) - fields.keys():
        raise TypeError(f"{row.__name__} has no field {min(unknown)}")
    return [column for name in fields if name not in without for column in fields[name]]


def promoted(columns: list[Column], used: Cells | Collection[str]) -> list[Column]:
    """The same columns, but those that are `used` are no longer a `Detail`.

    It is for figures that most houses never have, and without which a row would not add up.
    `used` has their keys, or is a row of totals in which they are not zero.
    """
    keys = (
        [key for key, value in flattened(used).items() if value]
        if isinstance(used, Cells)
        else used
    )
    return [
        column._replace(marks=replace(column.marks, traits=column.marks.traits - {Trait.DETAIL}))
        if column.key in keys
        else column
        for column in columns
    ]


@cache
def _fields(row: type[Cells]) -> dict[str, list[Column]]:
    fields = {}
    for name, annotation in _annotations(row).items():
        group = _group(list(_parts(annotation)))
        columns = columns_of(group) if group else [_column(name, annotation)]
        fields[name] = [_with_figure_links(column, row.figure_links) for column in columns]
    return fields


@cache
def _annotations(row: type[Cells]) -> dict[str, object]:
    annotations = get_type_hints(row, include_extras=True)
    keys = zip(row.__struct_fields__, row.__struct_encode_fields__, strict=True)
    return {key: annotations[name] for name, key in keys}


def _column(key: str, annotation: object) -> Column:
    parts = list(_parts(annotation))
    kind: ColumnKind = next((kind for kind in get_args(ColumnKind) if kind in parts), "text")
    # A list is text, whatever it is of, and has the marks of its items.
    lists = [part for part in parts if get_origin(part) is list]
    parts += [mark for items in lists for mark in _parts(get_args(items)[0])]
    marks = Marks(
        next((part for part in parts if isinstance(part, Shown)), None),
        frozenset(part for part in parts if isinstance(part, Trait)),
        tuple(part for part in parts if isinstance(part, Link)),
    )
    return Column(key, kind, marks)


def _with_figure_links(column: Column, links: Sequence[Link]) -> Column:
    if column.kind not in ("count", "money", "ratio", "chance"):
        return column
    return column._replace(marks=replace(column.marks, links=(*column.marks.links, *links)))


def published_types(row: type[Cells]) -> dict[str, object]:
    """Each column's type once it is published, when money has become a decimal."""
    types: dict[str, object] = {}
    for name, annotation in _annotations(row).items():
        parts = list(_parts(annotation))
        if group := _group(parts):
            types |= published_types(group)
        elif "money" in parts:
            types[name] = (str if str in parts else Decimal) | None
        elif Shown.SENTENCE in parts:
            types[name] = str | None if NoneType in parts else str
        else:
            # A chance may have an exponent, which other decimals never do.
            types[name] = str if "chance" in parts else annotation
    return types


def _group(parts: list[object]) -> type[Cells] | None:
    return next((p for p in parts if isinstance(p, type) and issubclass(p, Cells)), None)


def _parts(annotation: object) -> Iterator[object]:
    """The types and marks inside an annotation, however `Annotated` and `| None` are nested."""
    yield annotation
    if get_origin(annotation) in (Annotated, Union, UnionType):
        for part in get_args(annotation):
            yield from _parts(part)


def flattened(row: Cells) -> dict[str, Any]:
    """A row's values under their columns' keys."""
    values = asdict(row)
    if row.__struct_encode_fields__ != row.__struct_fields__:
        values = dict(zip(row.__struct_encode_fields__, values.values(), strict=True))
    for name in _group_fields(type(row)):
        if (group := values[name]) is not None:
            values |= flattened(group)
    return values


@cache
def _group_fields(row: type[Cells]) -> list[str]:
    """The names of the fields that hold a group of cells."""
    annotations = _annotations(row)
    return [name for name in annotations if _group(list(_parts(annotations[name])))]


def known_sum(values: Sequence[int | None]) -> int | None:
    """The sum of the values that are known. None if there are values and none is known."""
    known = [value for value in values if value is not None]
    return sum(known) if known or not values else None


def added(kind: type[C], groups: Iterable[C]) -> C:
    """The `known_sum` of each field."""
    parts = [
        [known_sum(column) for column in zip(*rows, strict=True)]
        for rows in batches(map(astuple, groups), _ROWS_A_SUM)
    ]
    fields = range(len(kind.__struct_fields__))
    return kind(*(known_sum([part[n] for part in parts]) for n in fields))


def grouped(items: Iterable[T], key: Callable[[T], tuple[str | None, ...]]) -> list[list[T]]:
    """The items that share each key, in the order of the keys."""
    groups: dict[tuple[str | None, ...], list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return [groups[key] for key in sorted(groups, key=lambda key: [part or "" for part in key])]


def ratio(numerator: int | None, denominator: int | None) -> Decimal | None:
    """To four places. None unless the denominator is above zero."""
    if numerator is None or not denominator or denominator < 0:
        return None
    return Decimal(f"{half_up(numerator * 10_000, denominator)}E-4")
