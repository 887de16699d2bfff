"""`report ctr`, `report mtl` (the multiple transaction log) and `report filings`."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TypeVar

from ledger.events.compliance import ThresholdsSet
from projections.books.as_of import AsOf, Period
from projections.compliance.cash_book import SIDES, CashBook, PatronDay, positions_of, side_of
from projections.compliance.identities import IdentityStatus, identities
from projections.compliance.register import Ctr, Register
from projections.compliance.thresholds import Thresholds, is_close
from projections.lookalikes import lookalikes, told_apart
from projections.reports.query import ReportQuery
from projections.reports.rows import (
    Cells,
    Count,
    Day,
    Detail,
    Money,
    Time,
    added,
    columns_of,
)
from projections.reports.sheet import ReportSheet

_MOST_NAMED = 12


class Cash(Cells, frozen=True):
    cash_in: Money | None
    cash_out: Money | None


class PersonsDay(Cells, frozen=True):
    day: Day
    patron: str | None
    cash: Cash
    identity: str


class CtrRow(Cells, frozen=True):
    person: PersonsDay
    status: str
    due: Day
    bsa_id: str | None
    why: Detail[str | None]
    positions: Detail[list[int]]


class FilingRow(Cells, frozen=True):
    person: PersonsDay
    status: str
    due: Day
    bsa_id: str | None
    filed_at: Time | None
    why: str | None
    amends: Detail[str | None]
    record: Detail[str | None]
    positions: Detail[list[int]]


class MtlRow(Cells, frozen=True):
    person: PersonsDay
    ctr: str | None
    positions: Detail[list[int]]


class TransactionRow(Cells, frozen=True):
    day: Day
    patron: str | None
    at: Time | None
    table: str | None
    kind: str
    cash: Cash
    position: Count
    record: str
    source: Detail[str]
    recorded_as: str | None
    positions: Detail[list[int]]


R = TypeVar("R", CtrRow, FilingRow, MtlRow)


def ctr(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    register = Register(as_of, query.period())
    ctrs = [ctr for ctr in register.ctrs() if is_wanted(as_of, query, ctr.cash)]
    over = [c for c in ctrs if (on := register.thresholds.on(c.cash.day)) and c.cash.over(on.ctr)]
    notes = []
    if fallen := [c for c in ctrs if c.status == "amend" and c not in over]:
        names = [f"{ctr.cash.patron} on {ctr.cash.day}" for ctr in fallen]
        notes.append(f"Filed, and no longer listed: {_some(names)}. See `report filings`.")
    close = [
        f"{own.patron} on {own.day} ({as_of.money(own.total(side))} {side})"
        for own in register.book
        if own.patron and (limits := register.thresholds.on(own.day))
        if is_wanted(as_of, query, own) and not own.over(limits.ctr)
        for side in SIDES
        if is_close(own.total(side), limits)
    ]
    if close:
        notes.append(f"Close to the threshold: {_some(close)}. See `report mtl`.")
    notes += _notes(as_of, query, register.book, register.thresholds, "ctr")
    notes += [_status_note(as_of)] if over else []
    rows = [
        CtrRow(
            _person(one.cash, one.identity),
            one.status,
            one.due,
            one.filing.bsa_id if one.filing else None,
            one.why,
            positions_of(one.cash.transactions),
        )
        for one in over
    ]
    sheet = _sheet("Currency transaction reports", CtrRow, rows, notes)
    return _by_transaction(sheet, query, register.book, [one.cash for one in over])


def filings(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    register = Register(as_of, query.period())
    rows = [_filing_row(c) for c in register.ctrs() if is_wanted(as_of, query, c.cash)]
    notes = [*lookalike_notes(as_of, register.book, register.thresholds)]
    notes += coverage(register.book, query.period(), register.thresholds)
    notes += [_status_note(as_of)] if rows else []
    return _sheet("Register of CTRs", FilingRow, rows, notes)


def mtl(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    book, thresholds = CashBook(as_of, query.period()), Thresholds(as_of)
    logged: list[tuple[PatronDay, ThresholdsSet]] = []
    for own in book:
        if limits := thresholds.on(own.day):
            own = own if own.patron else own.singly_over(limits.mtl)
            if own.over(limits.mtl) and is_wanted(as_of, query, own):
                logged.append((own, limits))
    held = identities(as_of, filter(None, (own.patron for own, _ in logged)))
    rows = [
        MtlRow(
            _person(own, held.get(own.patron or "")),
            _nearness(own, limits),
            positions_of(own.transactions),
        )
        for own, limits in logged
    ]
    sheet = _sheet(
        "Multiple transaction log", MtlRow, rows, _notes(as_of, query, book, thresholds, "mtl")
    )
    return _by_transaction(sheet, query, book, [own for own, _ in logged])


def is_wanted(as_of: AsOf, query: ReportQuery, own: PatronDay) -> bool:
    """Whether the filters select this person. A table selects people, with all of their cash."""
    if query.patron and as_of.links.person(query.patron) != as_of.links.person(own.patron or ""):
        return False
    return query.table in (None, *(moved.table for moved in own.transactions))


def coverage(
    book: CashBook, period: Period, thresholds: Thresholds, claim: str = "no CTR is due"
) -> Iterator[str]:
    """Notes on the days that have no thresholds or no cage data, where a report proves little."""
    days = sorted(filter(period.holds, book.active_days))
    if unset := [day for day in days if not thresholds.on(day)]:
        yield (
            f"Not examined, since no thresholds are in force: {_some(unset)}. "
            "Import a `set_thresholds` record."
        )
    blind = [day for day in days if day not in book.cage_days]
    if blind or not days:
        when = f" for {_some(blind)}" if blind != days else ""
        yield f"No cage data was seen{when}. The tables alone cannot show that {claim}."
    else:
        yield "Cage data was seen for every day."


def lookalike_notes(as_of: AsOf, book: CashBook, thresholds: Thresholds) -> Iterator[str]:
    """Notes on ids that may be one person's, where their cash together would be logged."""
    for day, own in groupby(book, lambda own: own.day):
        people = {id: p for p in own for t in p.transactions for id in (t.patron, p.patron) if id}
        for group in lookalikes(people):
            apart = {people[id].patron: people[id] for id in group}.values()
            both = PatronDay(day, None, [t for person in apart for t in person.transactions])
            if len(apart) > 1 and (limits := thresholds.on(day)) and both.over(limits.mtl):
                sums = " and ".join(f"{as_of.money(both.total(s))} {s}" for s in both.over(0))
                due = ", which calls for a CTR" * bool(both.over(limits.ctr))
                yield (
                    f"The ids {told_apart(group)} look alike, and are counted apart. Together on "
                    f"{day} they have {sums}{due}. If they are one person, `link` them."
                )


def _status_note(as_of: AsOf) -> str:
    day = as_of.ledger.calendar.local(as_of.now)[:10]
    return f"Status is as of {day}, when the last event was recorded."


def _nearness(own: PatronDay, limits: ThresholdsSet) -> str | None:
    if not own.patron:
        return "over" if own.singly_over(limits.ctr).transactions else None
    close = any(is_close(own.total(side), limits) for side in SIDES)
    return "over" if own.over(limits.ctr) else "close" if close else None


def _person(own: PatronDay, identity: IdentityStatus | None) -> PersonsDay:
    cash = Cash(own.total("in"), own.total("out"))
    return PersonsDay(own.day, own.patron, cash, identity.state if identity else "no patron")


def _filing_row(ctr: Ctr) -> FilingRow:
    filed = ctr.filing
    return FilingRow(
        person=_person(ctr.cash, ctr.identity),
        status=ctr.status,
        due=ctr.due,
        bsa_id=filed.bsa_id if filed else None,
        filed_at=filed.at if filed else None,
        why=ctr.why,
        amends=filed.amends if filed else None,
        record=filed.record if filed else None,
        positions=positions_of(ctr.cash.transactions),
    )


def _sheet(title: str, kind: type[R], rows: list[R], notes: list[str]) -> ReportSheet:
    totals = added(Cash, (row.person.cash for row in rows))
    return ReportSheet(title, columns_of(kind), rows, totals, notes)


def _by_transaction(
    sheet: ReportSheet, query: ReportQuery, book: CashBook, listed: list[PatronDay]
) -> ReportSheet:
    """The transactions behind a sheet, if `detail` or `unnamed` asks for them; else the sheet."""
    if query.unnamed:
        listed = _unnamed(query, book)
    elif not query.detail:
        return sheet
    rows = [
        TransactionRow(
            day=own.day,
            patron=own.patron,
            at=moved.event.at,
            table=moved.table or None,
            kind=moved.kind,
            cash=Cash(moved.amount, None)
            if side_of(moved.kind) == "in"
            else Cash(None, moved.amount),
            position=moved.event.position,
            record=moved.event.record,
            source=moved.event.source,
            recorded_as=None if moved.patron == own.patron else moved.patron,
            positions=moved.positions,
        )
        for own in listed
        for moved in own.transactions
    ]
    title = "Cash with no patron" if query.unnamed else f"{sheet.title}, by transaction"
    totals = added(Cash, (row.cash for row in rows))
    return ReportSheet(title, columns_of(TransactionRow), rows, totals, sheet.notes)


def _unnamed(query: ReportQuery, book: CashBook) -> list[PatronDay]:
    return [
        PatronDay(own.day, None, [t for t in own.transactions if query.table in (None, t.table)])
        for own in book
        if not own.patron
    ]


def _notes(
    as_of: AsOf, query: ReportQuery, book: CashBook, thresholds: Thresholds, name: str
) -> list[str]:
    notes = []
    unnamed = PatronDay("", None, [t for own in _unnamed(query, book) for t in own.transactions])
    if unnamed.transactions:
        sums = " and ".join(f"{as_of.money(unnamed.total(side))} {side}" for side in SIDES)
        notes.append(
            f"Cash with no patron: {sums}, in {len(unnamed.transactions)} transaction(s). "
            "--unnamed lists them."
        )
    notes += lookalike_notes(as_of, book, thresholds)
    notes += coverage(book, query.period(), thresholds)
    in_force = {getattr(on, name) for day in book.active_days if (on := thresholds.on(day))}
    if in_force:
        limits = " or ".join(as_of.money(limit) for limit in sorted(in_force))
        notes.append(
            f"Listed: cash in, or cash out, of more than {limits} in a gaming day, over the whole "
            "property. --detail shows the transactions."
        )
    return notes


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
