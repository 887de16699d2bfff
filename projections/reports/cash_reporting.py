"""`report ctr`, `report mtl` (the multiple transaction log) and `report filings`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from ledger.events.compliance import ThresholdsSet
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.books.slices import sliced
from projections.compliance.cash_book import SIDES, CashBook, PatronDay, positions_of, side_of
from projections.compliance.identities import IdentityStatus, identities
from projections.compliance.register import Ctr, Register, registers
from projections.compliance.thresholds import is_close
from projections.compliance.windows import reportable, windows
from projections.finding import who_did
from projections.reports.cash_notes import Doubts, what_is_listed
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
from projections.wording import some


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


class _Listing:
    """The rows of `ctr` or `mtl`, and the notes that both have, gathered slice by slice."""

    def __init__(self, as_of: AsOf, query: ReportQuery) -> None:
        self._as_of, self._query, self._doubts = as_of, query, Doubts(as_of, query.period())
        self._people = list[CtrRow | MtlRow]()
        self._transactions = list[TransactionRow]()
        self._unnamed: Counter[str] = Counter()
        self.has_people = False

    def add(
        self, book: CashBook, days: Period, listed: Sequence[tuple[PatronDay, CtrRow | MtlRow]]
    ) -> None:
        query = self._query
        self._doubts.add(book, days)
        unnamed = _unnamed(query, book)
        for own in unnamed:
            self._unnamed.update(
                {side: own.total(side) for side in SIDES}, count=len(own.transactions)
            )
        self.has_people |= bool(listed)
        if query.unnamed or query.detail:
            for own in unnamed if query.unnamed else (own for own, _ in listed):
                self._transactions.extend(_transaction_rows(own))
        else:
            self._people.extend(row for _, row in listed)

    def notes(self, *, of_log: bool) -> Iterator[str]:
        if count := self._unnamed["count"]:
            sums = " and ".join(f"{self._as_of.money(self._unnamed[s])} {s}" for s in SIDES)
            yield f"Cash with no patron: {sums}, in {count} transaction(s). --unnamed lists them."
        yield from self._doubts
        yield from what_is_listed(self._as_of, self._doubts.digest, of_log=of_log)

    def sheet(self, title: str, kind: type[CtrRow | MtlRow], notes: list[str]) -> ReportSheet:
        """Of people or, if `detail` or `unnamed` asks for them, of their transactions."""
        if not (self._query.unnamed or self._query.detail):
            totals = added(Cash, (row.person.cash for row in self._people))
            return ReportSheet(title, columns_of(kind), self._people, totals, notes)
        title = "Cash with no patron" if self._query.unnamed else f"{title}, by transaction"
        totals = added(Cash, (row.cash for row in self._transactions))
        return ReportSheet(title, columns_of(TransactionRow), self._transactions, totals, notes)


def ctr(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    listing, calendar = _Listing(as_of, query), as_of.ledger.calendar
    fallen: list[str] = []
    close: list[str] = []
    for register in registers(as_of, query.period()):
        over = []
        for one in register.ctrs(wanted=partial(is_wanted, as_of, query)):
            limits = register.thresholds.on(one.cash.day)
            if limits and reportable(one.cash, limits, calendar):
                over.append((one.cash, _ctr_row(one)))
            elif one.status != "filed":
                fallen.append(f"{one.cash.patron} on {one.cash.day}")
        listing.add(register.book, register.period, over)
        close += [
            f"{one.patron} on {one.day} ({as_of.money(one.total(side))} {side})"
            for own in register.book
            if own.patron and (limits := register.thresholds.on(own.day))
            if is_wanted(as_of, query, own)
            for one in windows(own, limits, calendar)
            for side in SIDES
            if is_close(one.total(side), limits) and not one.over(limits.most_unreported)
        ]
    notes = [f"Filed, and no longer listed: {some(fallen)}. See `report filings`."] * bool(fallen)
    if close:
        notes.append(f"Close to the threshold: {some(close)}. See `report mtl`.")
    notes += listing.notes(of_log=False)
    notes += [_status_note(as_of)] if listing.has_people else []
    return listing.sheet("Currency transaction reports", CtrRow, notes)


def _ctr_row(one: Ctr) -> CtrRow:
    return CtrRow(
        _person(one.cash, one.identity),
        one.status,
        one.due,
        one.filing.bsa_id if one.filing else None,
        one.why,
        positions_of(one.cash.transactions),
        one.cash.part or None,
    )


def filings(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    rows, doubts = list[FilingRow](), Doubts(as_of, query.period())
    for register in registers(as_of, query.period()):
        ctrs = register.ctrs(withdrawn=True, wanted=partial(is_wanted, as_of, query))
        rows.extend(_filing_row(register, one) for one in ctrs)
        doubts.add(register.book, register.period)
    notes = [*doubts]
    notes += [_status_note(as_of)] if rows else []
    if any(row.status == "withdrawn" for row in rows):
        notes.append("A withdrawn CTR shows the cash that it had, which is not in the totals.")
    totals = added(Cash, (row.person.cash for row in rows if row.status != "withdrawn"))
    return ReportSheet("Register of CTRs", columns_of(FilingRow), rows, totals, notes)


def mtl(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    listing = _Listing(as_of, query)
    for days in sliced(as_of, query.period()):
        book = CashBook(as_of, days)
        listing.add(book, days, _logged(as_of, query, book))
    return listing.sheet("Multiple transaction log", MtlRow, [*listing.notes(of_log=True)])


def _logged(as_of: AsOf, query: ReportQuery, book: CashBook) -> list[tuple[PatronDay, MtlRow]]:
    logged: list[tuple[PatronDay, ThresholdsSet]] = []
    for own in book:
        if limits := book.thresholds.on(own.day):
            own = own if own.patron else own.singly_over(limits.most_unlogged)
            if own.over(limits.most_unlogged) and is_wanted(as_of, query, own):
                logged.append((own, limits))
    held = identities(as_of, filter(None, (own.patron for own, _ in logged)))

    def row(own: PatronDay, limits: ThresholdsSet) -> MtlRow:
        person = _person(own, held.get(own.patron or ""))
        return MtlRow(person, _nearness(as_of, own, limits), positions_of(own.transactions))

    return [(own, row(own, limits)) for own, limits in logged]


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


def _transaction_rows(own: PatronDay) -> list[TransactionRow]:
    return [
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
        for moved in own.transactions
    ]


def _unnamed(query: ReportQuery, book: CashBook) -> list[PatronDay]:
    return [
        PatronDay(own.day, None, [t for t in own.transactions if query.table in (None, t.table)])
        for own in book
        if not own.patron
    ]
