"""`report ctr`, `report mtl` (the multiple transaction log) and `report filings`."""

from functools import partial
from typing import TypeVar

from ledger.events.compliance import ThresholdsSet
from projections.books.as_of import AsOf
from projections.compliance.cash_book import SIDES, CashBook, PatronDay, positions_of, side_of
from projections.compliance.identities import IdentityStatus, identities
from projections.compliance.register import Ctr, Register
from projections.compliance.thresholds import is_close
from projections.compliance.windows import reportable, windows
from projections.finding import who_did
from projections.reports.cash_notes import doubts, some, what_is_listed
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
    part: str | None


class FilingRow(Cells, frozen=True):
    person: PersonsDay
    status: str
    due: Day
    bsa_id: str | None
    filed_at: Detail[Time | None]
    why: str | None
    amends: Detail[str | None]
    record: Detail[str | None]
    positions: Detail[list[int]]
    part: str | None
    sent: Day | None
    late: bool | None
    errors: list[str]
    who: list[str]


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
    register, calendar = Register(as_of, query.period()), as_of.ledger.calendar
    over, fallen = [], []
    for one in register.ctrs(wanted=partial(is_wanted, as_of, query)):
        limits = register.thresholds.on(one.cash.day)
        if limits and reportable(one.cash, limits, calendar):
            over.append(one)
        elif one.status != "filed":
            fallen.append(f"{one.cash.patron} on {one.cash.day}")
    notes = [f"Filed, and no longer listed: {some(fallen)}. See `report filings`."] * bool(fallen)
    close = [
        f"{one.patron} on {one.day} ({as_of.money(one.total(side))} {side})"
        for own in register.book
        if own.patron and (limits := register.thresholds.on(own.day))
        if is_wanted(as_of, query, own)
        for one in windows(own, limits, calendar)
        for side in SIDES
        if is_close(one.total(side), limits) and not one.over(limits.most_unreported)
    ]
    if close:
        notes.append(f"Close to the threshold: {some(close)}. See `report mtl`.")
    notes += _notes(as_of, query, register.book, of_log=False)
    notes += [_status_note(as_of)] if over else []
    rows = [
        CtrRow(
            _person(one.cash, one.identity),
            one.status,
            one.due,
            one.filing.bsa_id if one.filing else None,
            one.why,
            positions_of(one.cash.transactions),
            one.cash.part or None,
        )
        for one in over
    ]
    sheet = _sheet("Currency transaction reports", CtrRow, rows, notes)
    return _by_transaction(sheet, query, register.book, [one.cash for one in over])


def filings(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    register = Register(as_of, query.period())
    ctrs = register.ctrs(withdrawn=True, wanted=partial(is_wanted, as_of, query))
    rows = [_filing_row(register, one) for one in ctrs]
    notes = [*doubts(as_of, register.book, query.period())]
    notes += [_status_note(as_of)] if rows else []
    sheet = _sheet("Register of CTRs", FilingRow, rows, notes)
    if len(standing := [row for row in rows if row.status != "withdrawn"]) < len(rows):
        sheet.totals = added(Cash, (row.person.cash for row in standing))
        sheet.notes.append(
            "A withdrawn CTR shows the cash that it had, which is not in the totals."
        )
    return sheet


def mtl(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    book = CashBook(as_of, query.period())
    logged: list[tuple[PatronDay, ThresholdsSet]] = []
    for own in book:
        if limits := book.thresholds.on(own.day):
            own = own if own.patron else own.singly_over(limits.most_unlogged)
            if own.over(limits.most_unlogged) and is_wanted(as_of, query, own):
                logged.append((own, limits))
    held = identities(as_of, filter(None, (own.patron for own, _ in logged)))
    rows = [
        MtlRow(
            _person(own, held.get(own.patron or "")),
            _nearness(as_of, own, limits),
            positions_of(own.transactions),
        )
        for own, limits in logged
    ]
    notes = _notes(as_of, query, book, of_log=True)
    sheet = _sheet("Multiple transaction log", MtlRow, rows, notes)
    return _by_transaction(sheet, query, book, [own for own, _ in logged])


def is_wanted(as_of: AsOf, query: ReportQuery, own: PatronDay) -> bool:
    """Whether the filters select this person. A table selects people, with all of their cash."""
    if query.patron and as_of.links.person(query.patron) != as_of.links.person(own.patron or ""):
        return False
    return query.table in (None, *(moved.table for moved in own.transactions))


def _status_note(as_of: AsOf) -> str:
    day = as_of.ledger.calendar.local(as_of.now)[:10]
    return f"Status is as of {day}, when the last event was recorded."


def _nearness(as_of: AsOf, own: PatronDay, limits: ThresholdsSet) -> str | None:
    sums = windows(own, limits, as_of.ledger.calendar)
    if any(one.over(limits.most_unreported) for one in sums):
        return "over"
    return "close" if any(is_close(one.total(s), limits) for one in sums for s in SIDES) else None


def _person(own: PatronDay, identity: IdentityStatus | None) -> PersonsDay:
    cash = Cash(own.total("in"), own.total("out"))
    return PersonsDay(own.day, own.patron, cash, identity.state if identity else "no patron")


def _filing_row(register: Register, ctr: Ctr) -> FilingRow:
    filed, sent = ctr.filing, register.first_sent(ctr)
    last = ctr.ended_by or ctr.batch or filed
    return FilingRow(
        person=_person(ctr.cash, ctr.identity),
        status=ctr.status,
        due=ctr.due,
        bsa_id=filed.bsa_id if filed else None,
        filed_at=filed.at if filed else None,
        why=ctr.why,
        amends=filed.amends if filed else None,
        record=last.record if last else None,
        positions=positions_of(ctr.cash.transactions),
        part=ctr.cash.part or None,
        sent=sent,
        late=sent > ctr.due if sent else None,
        errors=list(filed.errors) if filed else [],
        who=who_did(ctr.ended_by) if ctr.ended_by else [],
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


def _notes(as_of: AsOf, query: ReportQuery, book: CashBook, *, of_log: bool) -> list[str]:
    notes = []
    unnamed = PatronDay("", None, [t for own in _unnamed(query, book) for t in own.transactions])
    if unnamed.transactions:
        sums = " and ".join(f"{as_of.money(unnamed.total(side))} {side}" for side in SIDES)
        notes.append(
            f"Cash with no patron: {sums}, in {len(unnamed.transactions)} transaction(s). "
            "--unnamed lists them."
        )
    notes += doubts(as_of, book, query.period())
    return [*notes, *what_is_listed(as_of, book, of_log=of_log)]
