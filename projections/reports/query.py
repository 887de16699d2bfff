"""The options of reports, replay and the trail, for every interface alike.

A report's options are the fields of a struct, each with its type and an `Option`:

    class RevenueOptions(ReportOptions, kw_only=True):
        by: Annotated[Literal["day", "month"] | None, Option("Group by day or month.")] = None

A `bool` is a flag and a `Literal` a choice. The others are `Name`, `DayName`, `Whole` or `Decimal`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import cache
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    Self,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

import msgspec
from msgspec import Meta, Struct

from ledger.errors import BadRecord, Refusal, raise_all
from ledger.messages import Message
from ledger.values.days import Calendar, add_days, days_of_month, read_day
from projections.books.period import Period

CLOCK = re.compile(r"\d\d?:")
"""The start of a time of day that has no date."""

OptionKind = Literal["text", "day", "time", "whole", "number", "flag", "choice"]
_KINDS: dict[object, OptionKind] = {bool: "flag", int: "whole", Decimal: "number", str: "text"}
_WANTED: dict[OptionKind, str] = {
    "whole": "a whole number, 0 or more",
    "number": "a number such as 0.03",
    "flag": "true or false",
}
_VALUES: dict[OptionKind, str] = {
    "text": "ID",
    "day": "DAY",
    "time": "TIME",
    "whole": "N",
    "number": "NUMBER",
    "flag": "",
    "choice": "WHAT",
}

_NAME_LENGTH = Meta(min_length=1, max_length=256)
Name = Annotated[str, _NAME_LENGTH]
DayName = Annotated[str, "day"]
"""A gaming day. By the time a report sees it, `today` and `yesterday` have become dates."""
TimeText = Annotated[str, _NAME_LENGTH, "time"]
Whole = Annotated[int, Meta(ge=0, le=2**62)]


class Option(Struct, frozen=True):
    help: str
    """One sentence, for `--help` and the OpenAPI document."""
    value: str = ""
    """What help calls its value, such as `POSITION`. By default it goes by the type."""
    label: str = ""
    """On a form. By default it is made from the name."""
    hint: str = ""
    """Under its box on a form."""
    offered: tuple[str, ...] = ()
    """What a form offers, for an option that takes other values too."""
    is_repeatable: bool = False
    """Whether it may be given several times, which is the same as joining them with commas."""


OnePatron = Annotated[Name | None, Option("One patron.")]
OnlyWaiting = Annotated[bool, Option("Only what waits for someone.", label="Only those that wait")]
BaseFrom = Annotated[
    DayName | None, Option("The base period's first day.", label="Base period from")
]
BaseTo = Annotated[DayName | None, Option("The base period's last day.", label="Base period to")]
ONE_CODE = Option("Only those with this code.", "CODE", label="Kind")


class Parameter(NamedTuple):
    """An option, as the interfaces read it off its field."""

    name: str
    type: Any
    """That of a value which is given, so never None."""
    kind: OptionKind
    choices: tuple[str, ...]
    default: object
    option: Option

    @property
    def value_name(self) -> str:
        return self.option.value or _VALUES[self.kind]

    def is_left_out(self, value: object) -> bool:
        """A flag that is off is as good as not given."""
        return value is None or (self.kind == "flag" and str(value).lower() in ("false", "0"))

    def check(self, text: str) -> None:
        try:
            msgspec.convert(text, self.type, strict=False)
        except (ValueError, TypeError):
            raise self._refusal(text) from None

    def _refusal(self, text: str) -> BadRecord:
        if self.choices:
            return BadRecord(
                "bad-option",
                "<field {name}> must be one of {choices}",
                field=self.name,
                name=self.name,
                choices=[Message("<choice {choice}>", choice=choice) for choice in self.choices],
            )
        return BadRecord(
            "bad-option",
            "<field {name}> cannot be {text:quoted}",
            "give {wanted}",
            field=self.name,
            name=self.name,
            text=text,
            wanted=_WANTED.get(self.kind, "1 to 256 characters"),
        )


class Span(NamedTuple):
    """What `day`, `from` and `to` ask for, where each of the last two is a gaming day or a time."""

    days: Period
    """The bounds that are gaming days."""
    since: str | None
    until: str | None
    """The bounds that are times, as instants."""
    reach: Period
    """`days`, with the gaming day of a time in place of a bound that it lacks."""
    starts_after_its_days: bool
    """Whether `from` is a time after the gaming day in `to`. That makes sense only for a table
    which stayed open past the day's end, and is otherwise a mistake."""

    def meets(self, times: Sequence[str]) -> bool:
        """Whether any moment from the first to the last of these is within the times asked for."""
        if not times:
            return not (self.since or self.until)
        return max(times) >= (self.since or "") and min(times) <= (self.until or min(times))


def dated(calendar: Calendar, option: str, text: str, day: str | None) -> str:
    """A time with its date. One such as `2:14` is taken to be within a gaming day."""
    if not CLOCK.match(text):
        return text
    if not day:
        raise BadRecord(
            "bad-option",
            "<field {option}> {text} needs a date or a <field day>: 2026-03-08T02:14",
            field=option,
            option=option,
            text=text,
        )
    clock = text if text[2:3] == ":" else "0" + text
    starts = calendar.local(calendar.start_of(day))[11:16]
    date = add_days(day, 1) if clock < starts else day
    return f"{date}T{clock}"


@contextmanager
def about_option(name: str) -> Iterator[None]:
    """Any refusal inside the block is of this option."""
    try:
        yield
    except Refusal as refusal:
        raise refusal.about(name) from None


class Query(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    day: Annotated[DayName | None, Option("One gaming day: 2026-03-08, today or yesterday.")] = None
    month: Annotated[str | None, Option("A month's gaming days, such as 2026-03.", "MONTH")] = None
    since: Annotated[DayName | None, Option("The first gaming day.")] = msgspec.field(
        default=None, name="from"
    )
    until: Annotated[DayName | None, Option("The last gaming day.")] = msgspec.field(
        default=None, name="to"
    )
    table: Annotated[Name | None, Option("One table.", "TABLE")] = None
    as_of: Annotated[
        Name | None,
        Option(
            "What the ledger knew at a position, at a time, or at the end of a gaming day.", "WHEN"
        ),
    ] = None

    @classmethod
    def of(cls, options: Mapping[str, object], calendar: Calendar | None = None) -> Self:
        """Read options from their text. `since` and `until` stand for `from` and `to`.

        A `month` becomes dates, so that an answer can be reproduced. So do `today` and
        `yesterday`, by the `calendar`.
        """
        names = dict(zip(cls.__struct_fields__, cls.__struct_encode_fields__, strict=True))
        given = {
            names.get(name, name.replace("-", "_")): str(value)
            for name, value in options.items()
            if value is not None
        }
        known, refusals = parameters(cls), list[Refusal]()
        for name, text in given.items():
            try:
                _parameter_named(name, known).check(text)
            except Refusal as refusal:
                refusals.append(refusal)
        raise_all(refusals)
        if "month" in given:
            if given.keys() & {"day", "from", "to"}:
                raise BadRecord(
                    "bad-option",
                    "give either <field month>, or <field day>, or <field from> and <field to>",
                    field="month",
                )
            with about_option("month"):
                given["from"], given["to"] = days_of_month(given.pop("month"))
        for name, text in given.items():
            if calendar and known[name].kind == "day":
                given[name] = calendar.day_named(text)
        return msgspec.convert(given, cls, strict=False)

    def period(self) -> Period:
        if self.day is not None:
            if self.since or self.until:
                raise BadRecord(
                    "bad-option",
                    "give either <field day>, or <field from> and <field to>",
                    field="day",
                )
            _check_days({"day": self.day})
            return Period(self.day, self.day)
        _check_days({"from": self.since, "to": self.until})
        if self.since and self.until and self.since > self.until:
            raise self.swapped()
        return Period(self.since, self.until)

    def swapped(self) -> BadRecord:
        return BadRecord(
            "bad-option",
            "<field from> {since} is after <field to> {until}",
            "swap them",
            field="from",
            since=self.since,
            until=self.until,
        )

    def filters(self) -> dict[str, Any]:
        """The options given, without the position: a report states its position separately."""
        given: dict[str, Any] = msgspec.to_builtins(self)
        return {name: given[name] for name in given if name not in ("as_of", "as_signed")}


def _parameter_named(name: str, known: Mapping[str, Parameter]) -> Parameter:
    if name not in known:
        raise BadRecord(
            "bad-option",
            "option {name:quoted} is unknown",
            "the options are {names}",
            field=name,
            name=name,
            names=list(known),
        )
    return known[name]


def _check_days(days: Mapping[str, str | None]) -> None:
    refusals = []
    for option, day in days.items():
        try:
            if day is not None:
                read_day(day)
        except Refusal as refusal:
            refusals.append(refusal.about(option))
    raise_all(refusals)


def base_period(first: str | None, last: str | None) -> Period:
    """The period that `base_from` and `base_to` give."""
    if not (first and last and first <= last):
        fault = "a base period needs <field base_from>, and a later <field base_to>"
        raise BadRecord("bad-option", fault, field="base_to" if first else "base_from")
    return Period(read_day(first, "base_from"), read_day(last, "base_to"))


class ReportOptions(Query, kw_only=True):
    """Those that every report takes. One that takes more subclasses this."""

    as_signed: Annotated[
        bool, Option("Report as of the day's last sign-off.", label="As signed")
    ] = False


class PatronOptions(ReportOptions, kw_only=True):
    patron: OnePatron = None


class PlayQuery(Query, kw_only=True):
    since: Annotated[
        DayName | None,
        Option("The first gaming day, or a time: 2026-03-08T23:50, or 23:50 with --day.", "WHEN"),
    ] = msgspec.field(default=None, name="from")
    until: Annotated[
        DayName | None,
        Option("The last gaming day, or a time: 2026-03-09T00:10, or 00:10.", "WHEN"),
    ] = msgspec.field(default=None, name="to")
    shoe: Annotated[Name | None, Option("One shoe, by its name.", "SHOE")] = None
    patron: OnePatron = None

    def timed(self, calendar: Calendar) -> tuple[Self, Span]:
        """The query with a date on each bound that is only a time of day, and its span."""
        query = self._dated(calendar)
        since, first = _instant_and_day(calendar, "from", query.since)
        until, last = _instant_and_day(calendar, "to", query.until)
        days = msgspec.structs.replace(
            query, since=None if since else query.since, until=None if until else query.until
        ).period()
        if until and query.since and (since or calendar.start_of(query.since)) > until:
            raise query.swapped()
        starts_after = bool(first and days.last and first > days.last)
        reach = Period(days.last if starts_after else days.first or first, days.last or last)
        return query, Span(days, since, until, reach, starts_after)

    def _dated(self, calendar: Calendar) -> Self:
        """After a time in `from`, a time of day in `to` is the next such time."""
        since, until, day = self.since or "", self.until or "", self.day and read_day(self.day)
        if not (CLOCK.match(since) or CLOCK.match(until)):
            return self
        since = dated(calendar, "from", since, day)
        with about_option("from"):
            start, first = (
                calendar.resolve(since) if since[10:] else ("", since and read_day(since))
            )
        end = dated(calendar, "to", until, first or day)
        with about_option("to"):
            if end != until and calendar.resolve(end)[0] < start:
                end = dated(calendar, "to", until, add_days(first, 1))
        return msgspec.structs.replace(self, day=None, since=since or day, until=end or day)


def _instant_and_day(
    calendar: Calendar, option: str, text: str | None
) -> tuple[str | None, str | None]:
    """Of a bound that is a time. One that is only a day has neither."""
    if not (text and text[10:]):
        return None, None
    with about_option(option):
        return calendar.resolve(text)


def parameters(query: type[Query]) -> dict[str, Parameter]:
    """Each option of a query, in order, under the name that users give it."""
    return _parameters(query)


@cache
def _parameters(query: type[Query]) -> dict[str, Parameter]:
    annotations, blank = get_type_hints(query, include_extras=True), query()
    by_name = {}
    for field, name in zip(query.__struct_fields__, query.__struct_encode_fields__, strict=True):
        annotation = annotations[field]
        marks = get_args(annotation)[1:] if get_origin(annotation) is Annotated else ()
        options = [mark for mark in marks if isinstance(mark, Option)]
        if not options:
            raise TypeError(f"{query.__name__}.{field} must be Annotated with an Option")
        given = annotation
        if get_origin(inner := get_args(annotation)[0]) in (Union, UnionType):
            [given] = [part for part in get_args(inner) if part is not NoneType]
        by_name[name] = Parameter(name, given, *_kind_of(given), getattr(blank, field), options[0])
    return by_name


def _kind_of(annotation: object) -> tuple[OptionKind, tuple[str, ...]]:
    """The kind of option that has this type, and its choices."""
    bare, *marks = get_args(annotation) if get_origin(annotation) is Annotated else [annotation]
    if get_origin(bare) is Literal:
        return "choice", get_args(bare)
    if "day" in marks:
        return "day", ()
    if "time" in marks:
        return "time", ()
    return _KINDS[bare], ()


def merged(by_report: Mapping[str, Parameter]) -> Parameter:
    """The options of one name that several reports have, with help that says which takes what."""
    first, *others = by_report.values()
    if any((other.kind == "flag") != (first.kind == "flag") for other in others):
        raise TypeError(f"`{first.name}` is a flag in only some of {', '.join(by_report)}")
    takers: dict[str, list[str]] = {}
    for report, parameter in by_report.items():
        takers.setdefault(parameter.option.help, []).append(report)
    lines = [f"{', '.join(takers[text])}: {text[:1].lower()}{text[1:]}" for text in takers]
    together = first._replace(option=Option(" ".join(lines), first.value_name))
    if any(other.type != first.type for other in others):
        return together._replace(type=str, kind="text", choices=())
    return together
