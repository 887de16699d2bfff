"""`report receivables`: what each patron owes, by age, and what they may still draw."""

import re
from bisect import bisect_left
from collections import defaultdict
from datetime import date
from functools import cache
from typing import Annotated, Any

from msgspec import defstruct

from ledger import Ledger
from ledger.errors import BadRecord
from ledger.messages import Message, Text
from ledger.policy import Permission
from ledger.values.days import is_future, now
from projections.books.as_of import AsOf, ledger_as_of
from projections.books.credit_limits import CreditLimits
from projections.books.movements import (
    at_cage,
    beginning,
    change,
    lives,
    marker_name,
    of_person,
    on_deposit,
)
from projections.books.postings import BEGINNINGS, Posting
from projections.reports.declaration import ReportKind
from projections.reports.marks import SAME, MadeOf, Names
from projections.reports.query import Name, Option, PatronOptions
from projections.reports.rows import (
    Cells,
    Count,
    Day,
    Detail,
    Marker,
    Money,
    Patron,
    added,
    columns_of,
)
from projections.reports.sheet import ReportRow, ReportSheet, published

_USUAL_BUCKETS = 30, 60, 90
_MOST_BUCKETS = 12
_ITS_MARKERS = (MadeOf("markers", table=SAME, patron=SAME),)


class ReceivableOptions(PatronOptions, kw_only=True):
    buckets: Annotated[
        Name | None,
        Option(
            "The last day of each age [30,60,90].",
            "DAYS",
            label="Ages, in days",
            hint="Such as 30,60,90",
        ),
    ] = None


class Owed(Cells, frozen=True):
    owed: Money = 0


class Ages(Cells, frozen=True):
    """The usual buckets. `buckets` gives others, which are named in the same way."""

    age_0_30: Money = 0
    age_31_60: Money = 0
    age_61_90: Money = 0
    age_over_90: Money = 0


class Balances(Cells, frozen=True):
    in_pit: Detail[Money] = 0
    at_cage: Detail[Money] = 0
    returned_checks: Detail[Money] = 0
    """They are part of `at_cage`."""
    written_off: Detail[Money] = 0
    front_money: Money = 0
    """Drawn at the tables and not repaid. It is the patron's own money."""
    unmatched: Money = 0
    """Payments that name no marker which the ledger holds. They are not taken off `owed`."""


class Standing(Cells, frozen=True):
    limit: Money | None
    available: Money | None

    figure_links = (Names("patron", by="patron"),)


class ReceivableRow(Cells, frozen=True):
    patron: Patron | None
    total: Owed
    ages: Ages
    balances: Balances
    standing: Standing
    oldest: Detail[Day | None]
    markers: Detail[list[Marker]]
    aged_to: Detail[Day]

    figure_links = _ITS_MARKERS


class ReceivableTotals(Cells, frozen=True):
    total: Owed
    ages: Ages
    balances: Balances


class PatronCredit(Cells, frozen=True):
    """What the cage is told of one patron."""

    patron: str
    total: Owed
    balances: Balances
    standing: Standing
    on_deposit: Money | None
    """The front money that is left. It is None if the ledger has no deposit of this patron."""
    position: Count


def receivables(as_of: AsOf, query: ReceivableOptions) -> ReportSheet:
    period, ends = query.period(), _bucket_ends(query.buckets)
    ages = _ages_type(ends)
    # A period that ends on a day to come is cut off at the present.
    is_reached = bool(period.last and period.last <= as_of.today)
    day = period.last if period.last and is_reached else as_of.today
    instant = as_of.ledger.calendar.end_of(day) if is_reached else as_of.now
    at_end = lives(as_of, as_of.totals.markers(day, period.ends[1], or_unpaid=True))
    movements = [
        posting for life in at_end.values() for posting in life if posting.day <= period.ends[1]
    ]
    counted = movements if is_reached else _not_ahead(movements, instant)
    limits, by_person = CreditLimits(as_of), _by_person(as_of, counted)
    wanted = query.patron and as_of.links.person(query.patron)
    rows = []
    for person in sorted({*by_person, *limits.settings}, key=lambda id: (id is None, id)):
        if wanted not in (None, person):
            continue
        standing = _standing(limits, person, instant, by_person[person])
        theirs = by_person[person]
        if query.table is not None:
            theirs = [
                movement for movement in theirs if _issued_at(movement, at_end) == query.table
            ]
        unpaid, balances = _unpaid(theirs), _balances(theirs)
        if unpaid or balances != Balances() or (standing.limit is not None and not query.table):
            aged = [0] * (len(ends) + 1)
            for (issued, _), value in unpaid.items():
                aged[
                    bisect_left(ends, (date.fromisoformat(day) - date.fromisoformat(issued)).days)
                ] += value
            oldest, numbers = min(unpaid, default=[None])[0], [number for _, number in unpaid]
            rows.append(
                ReceivableRow(
                    person, Owed(sum(aged)), ages(*aged), balances, standing, oldest, numbers, day
                )
            )
    totals = ReceivableTotals(
        added(Owed, (row.total for row in rows)),
        added(ages, (row.ages for row in rows)),
        added(Balances, (row.balances for row in rows)),
    )
    columns = columns_of(ReceivableRow, without=["ages"])
    columns[2:2] = columns_of(ages)
    when = (
        f"the end of {day}" if is_reached else f"the last record, on {day}" if day else "the start"
    )
    notes: list[Text] = [
        f"Balances are at {when}, and aged in days from each marker's issue. "
        "Front money is what patrons have drawn of their own deposits, and is no debt."
    ]
    if len(counted) < len(movements):
        notes.append(
            Message("What is dated in the future is not taken off. See <report exceptions>.")
        )
    if totals.balances.unmatched:
        notes.append(
            Message(
                "Unmatched payments name no marker which the ledger holds, and are not taken off "
                "what is owed. Enter the marker's <act opening_balance>, or use "
                "<act apply_payment>."
            )
        )
    return ReportSheet(columns, rows, totals, notes)


def credit_of(ledger: Ledger, patron: str) -> ReportRow:
    """What a patron owes now, and may still draw."""
    with ledger_as_of(ledger) as as_of:
        return credit_at(as_of, patron, now())


def credit_at(as_of: AsOf, patron: str, instant: str) -> ReportRow:
    """Under the limit of this instant. It reads only the patron's own markers."""
    movements = _not_ahead(of_person(as_of, patron), instant)
    person, balances = as_of.links.person(patron), _balances(movements)
    standing = _standing(CreditLimits(as_of, {patron}), person, instant, movements)
    owed = Owed(balances.in_pit + balances.at_cage)
    row = PatronCredit(person, owed, balances, standing, _on_deposit(movements), as_of.position)
    return published(as_of.ledger, CREDIT_COLUMNS, row)


CREDIT_COLUMNS = [column for column in columns_of(PatronCredit) if column.key != "unmatched"]


def _on_deposit(movements: list[Posting]) -> int | None:
    own = [posting for posting in movements if posting.nature != "credit" and posting.amount]
    is_known = any(posting.movement in ("deposited", "brought_forward") for posting in own)
    return sum(map(on_deposit, own)) if is_known else None


def _not_ahead(movements: list[Posting], instant: str) -> list[Posting]:
    """A mistyped year must neither clear a debt nor hide one."""
    return [
        posting
        for posting in movements
        if posting.movement in (*BEGINNINGS, "returned", "withdrawn")
        or not is_future(posting.at, instant)
    ]


def _bucket_ends(text: str | None) -> tuple[int, ...]:
    if text is None:
        return _USUAL_BUCKETS
    words = re.split(r"[,;\s]+", text.strip())
    ends = tuple(int(word) for word in words if re.fullmatch("[0-9]{1,5}", word))
    if len(ends) < len(words) or list(ends) != sorted(set(ends)) or len(ends) > _MOST_BUCKETS:
        raise BadRecord(
            "bad-option",
            "<field buckets> cannot be {text:quoted}",
            "give up to {most} numbers of days that rise, such as 30,60,90",
            field="buckets",
            text=text,
            most=_MOST_BUCKETS,
        )
    return ends


@cache
def _ages_type(ends: tuple[int, ...]) -> Any:
    starts = 0, *(end + 1 for end in ends)
    names = [f"age_{start}_{end}" for start, end in zip(starts, ends, strict=False)]
    fields: list[Any] = [(name, Money) for name in (*names, f"age_over_{ends[-1]}")]
    return defstruct(
        "Ages", fields, bases=(Cells,), namespace={"figure_links": _ITS_MARKERS}, frozen=True
    )


def _by_person(as_of: AsOf, movements: list[Posting]) -> dict[str | None, list[Posting]]:
    by_person: dict[str | None, list[Posting]] = defaultdict(list)
    for movement in movements:
        by_person[as_of.links.person(movement.patron) or None].append(movement)
    return by_person


def _issued_at(movement: Posting, markers: dict[str, list[Posting]]) -> str:
    return (beginning(markers[movement.marker]) or movement).marker_table


def _balances(movements: list[Posting]) -> Balances:
    in_pit = in_cage = returned = written_off = front_money = unmatched = 0
    for movement in movements:
        if movement.nature == "front_money":
            front_money += change(movement)
        elif movement.nature == "unmatched":
            unmatched -= change(movement)
        elif movement.nature == "credit":
            in_pit += change(movement, "pit")
            in_cage += at_cage(movement)
            returned += change(movement, "returned")
            if movement.movement in ("written_off", "recovered"):
                written_off -= change(movement)
    return Balances(in_pit, in_cage, returned, written_off, front_money, unmatched)


def _unpaid(movements: list[Posting]) -> dict[tuple[str, str], int]:
    """What is owed on each marker of credit, by its day and its number."""
    dated: dict[str, Posting] = {}
    sums: dict[str, int] = {}
    for movement in movements:
        if movement.nature == "credit":
            if movement.movement in BEGINNINGS or movement.marker not in dated:
                dated[movement.marker] = movement
            sums[movement.marker] = sums.get(movement.marker, 0) + change(movement)
    days = {marker: first.detail.issued or first.day for marker, first in dated.items()}
    owed = (((days[m], marker_name(dated[m])), sums[m]) for m in sums if sums[m])
    return dict(sorted(owed))


def _standing(
    limits: CreditLimits, person: str | None, instant: str, movements: list[Posting]
) -> Standing:
    if not (person and (setting := limits.at(person, instant))):
        return Standing(None, None)
    owed = sum(change(movement) for movement in movements if movement.nature == "credit")
    return Standing(setting.limit, max(setting.limit - max(owed, 0), 0))


REPORT = ReportKind(
    name="receivables",
    title="Receivables",
    about="What each patron owes, by age, and may still draw",
    permission=Permission.READ_BOOKS,
    options=ReceivableOptions,
    rows=[ReceivableRow],
    build=receivables,
    rank=60,
    is_final_once_counted=True,
)
