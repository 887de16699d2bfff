"""`report ctr`, `report mtl` (the multiple transaction log) and `report filings`."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Annotated, TypeVar

from msgspec.structs import astuple

from ledger.events import Event
from ledger.events.compliance import ThresholdsSet
from ledger.identities.status import IdentityStatus
from ledger.messages import Message, Text
from ledger.policy import Permission
from projections.books.as_of import AsOf
from projections.compliance.cash_book import SIDES, CashBooks, PatronDay, positions_of, side_of
from projections.compliance.ctr import Ctr
from projections.compliance.day_reader import DayReader, day_reader
from projections.compliance.day_view import CTRS, FILED, WAITING, WITHDRAWN
from projections.compliance.families import Families
from projections.compliance.identities import identities
from projections.compliance.thresholds import is_close
from projections.compliance.touched_days import days_of_patrons
from projections.compliance.windows import windows
from projections.descriptions.finding import who_did
from projections.descriptions.sentences import some
from projections.reports.compliance.cash_notes import doubts, what_is_listed
from projections.reports.declaration import ReportKind
from projections.reports.listing import Listing, by_days
from projections.reports.marks import SAME, THIS_REPORT, MadeOf, Names, RowScope, Shown, Trait
from projections.reports.query import OnlyWaiting, Option, PatronOptions
from projections.reports.rows import (
    ITS_RECORD,
    Cells,
    Choice,
    Count,
    Day,
    Detail,
    GamingDay,
    Money,
    Patron,
    PatronsFile,
    Position,
    Sender,
    Sentence,
    Status,
    Table,
    Time,
    added,
    columns_of,
)
from projections.reports.sheet import ReportSheet


def _has_patron(scope: RowScope) -> bool:
    return bool(scope.patron) or scope.is_total


def _is_withdrawn(scope: RowScope) -> bool:
    return scope.row.get("status") == "withdrawn"


def its_transactions(report: str) -> tuple[MadeOf, MadeOf]:
    """Where a sum of cash leads: to the patron's transactions, or else to those of nobody."""
    return MadeOf(report, _has_patron, patron=SAME, detail=True), MadeOf(report, unnamed=True)


class CashOptions(PatronOptions, kw_only=True):
    detail: Annotated[bool, Option("A row for each transaction.", label="Each transaction")] = False
    unnamed: Annotated[
        bool, Option("List all cash that has no patron.", label="Cash with no patron")
    ] = False


class FilingOptions(PatronOptions, kw_only=True):
    waiting: OnlyWaiting = False


class Cash(Cells, frozen=True):
    cash_in: Money | None
    cash_out: Money | None


class PersonsDay(Cells, frozen=True):
    day: GamingDay
    patron: Patron | None
    cash: Cash
    identity: Annotated[Status, Names("identity", by="patron")]


class CtrRow(Cells, frozen=True):
    person: PersonsDay
    status: Annotated[Status, Trait.STEPS_OF_CTR]
    due: Day
    bsa_id: str | None
    why: Detail[Sentence | None]
    positions: Detail[list[Position]]
    part: str | None

    figure_links = its_transactions(THIS_REPORT)


class FiledDay(PersonsDay, frozen=True):
    patron: PatronsFile | None


class FilingRow(Cells, frozen=True):
    person: FiledDay
    status: Annotated[Status, Trait.STEPS_OF_CTR]
    due: Day
    bsa_id: str | None
    filed_at: Detail[Time | None]
    why: Annotated[Sentence | None, Trait.UNDER_ITS_ROW]
    amends: Detail[str | None]
    record: Detail[str | None]
    positions: Detail[list[Position]]
    part: str | None
    sent: Day | None
    late: Annotated[bool | None, Shown.WARNING]
    errors: Annotated[list[str], Shown.ITEMS, Trait.UNDER_ITS_ROW]
    who: Annotated[list[Sender], Trait.UNDER_ITS_ROW]
    batch: Annotated[Count | None, Shown.SERIAL]
    others: list[PatronsFile]
    """Those who handled some of its cash for the patron, or for whom the patron did."""

    figure_links = (
        Names("patrons_file", by="patron", when=_is_withdrawn),
        *its_transactions("ctr"),
    )


class MtlRow(Cells, frozen=True):
    person: PersonsDay
    ctr: Choice | None
    positions: Detail[list[Position]]

    figure_links = its_transactions(THIS_REPORT)


class TransactionRow(Cells, frozen=True):
    day: GamingDay
    patron: Patron | None
    at: Time | None
    table: Table | None
    kind: Annotated[Choice, Trait.STEPS_OF_CASH]
    cash: Cash
    position: Position
    record: str
    source: Detail[str]
    recorded_as: str | None
    positions: Detail[list[Position]]
    foreign_cash: Detail[str | None]

    figure_links = (ITS_RECORD, *its_transactions(THIS_REPORT))


Row = TypeVar("Row", CtrRow, MtlRow, FilingRow, TransactionRow)


def ctr(as_of: AsOf, query: CashOptions) -> ReportSheet:
    reader = day_reader(as_of, query.period())

    def over_on(days: Sequence[str]) -> list[Ctr]:
        ctrs = wanted_ctrs(as_of, query, reader.ctrs(days, [WAITING, FILED]))
        return [ctr for ctr in ctrs if ctr.is_over]

    days = _narrowed(as_of, query, reader.days(WAITING, FILED))
    notes: list[Text] = []
    waiting = wanted_ctrs(as_of, query, reader.waiting)
    if fallen := [f"{ctr.cash.patron} on {ctr.cash.day}" for ctr in waiting if not ctr.is_over]:
        notes.append(
            Message(
                "Filed or in a batch, and no longer listed: {ctrs}. See <report filings>.",
                ctrs=some(fallen),
            )
        )
    close = [
        f"{near.patron} on {day.day} ({as_of.money(near.amount)} {near.side})"
        for day in reader.cash_days
        for near in day.close
        if _is_wanted(as_of, query, near.patron, near.tables)
    ]
    if close:
        notes.append(Message("Close to the threshold: {sums}. See <report mtl>.", sums=some(close)))
    notes += _notes(reader, query, of_log=False)
    rows = by_days(days, lambda some_days: map(_ctr_row, over_on(some_days)))
    if rows:
        notes.append(_status_note(as_of))
    title = CTR.title
    if query.unnamed:
        return _unnamed_sheet(reader, query, notes)
    if query.detail:
        moves = by_days(
            days, lambda batch: _transaction_rows(as_of, (c.cash for c in over_on(batch)))
        )
        return _sheet(f"{title}, by transaction", TransactionRow, moves, notes)
    return _sheet(title, CtrRow, rows, notes)


def _ctr_row(ctr: Ctr) -> CtrRow:
    return CtrRow(
        _person(ctr.cash, ctr.identity),
        ctr.status,
        ctr.due,
        ctr.filing.bsa_id if ctr.filing else None,
        ctr.why,
        positions_of(ctr.cash.transactions),
        ctr.cash.part or None,
    )


def filings(as_of: AsOf, query: FilingOptions) -> ReportSheet:
    reader = day_reader(as_of, query.period())

    def listed(sections: Sequence[str]) -> Listing[FilingRow]:
        def rows_on(days: Sequence[str]) -> list[FilingRow]:
            ctrs = wanted_ctrs(as_of, query, reader.ctrs(days, sections))
            endings = as_of.events_at({ctr.ended_by for ctr in ctrs if ctr.ended_by})
            return [_filing_row(ctr, endings.get(ctr.ended_by or 0)) for ctr in ctrs]

        return by_days(_narrowed(as_of, query, reader.days(*sections)), rows_on)

    rows, notes = listed([WAITING] if query.waiting else CTRS), list(doubts(reader))
    if rows:
        notes.append(_status_note(as_of))
    if not query.waiting and listed([WITHDRAWN]):
        notes.append("A withdrawn CTR shows the cash that it had, which is not in the totals.")
    return _sheet("CTRs that wait" if query.waiting else FILINGS.title, FilingRow, rows, notes)


def mtl(as_of: AsOf, query: CashOptions) -> ReportSheet:
    reader, books = day_reader(as_of, query.period()), CashBooks(as_of)
    title, notes = MTL.title, list(_notes(reader, query, of_log=True))
    if query.unnamed:
        return _unnamed_sheet(reader, query, notes)
    days = _narrowed(as_of, query, [cash_day.day for cash_day in reader.cash_days])

    def logged_on(day: str) -> list[PatronDay]:
        book = books.on(day)
        if not (limits := book.limits):
            return []
        most = limits.most_unlogged
        people = (
            cash_day if cash_day.patron else cash_day.singly_over(most)
            for cash_day in book.with_at_least(most)
        )
        logged = (cash_day for cash_day in people if cash_day.over(most))
        return [
            cash_day
            for cash_day in logged
            if _is_wanted(as_of, query, cash_day.patron, cash_day.tables)
        ]

    def rows_on(day: str) -> Iterator[MtlRow]:
        logged, limits = logged_on(day), books.thresholds.on(day)
        on_file = identities(as_of, filter(None, (cash_day.patron for cash_day in logged)))
        for cash_day in logged:
            person = _person(cash_day, on_file.get(cash_day.patron or ""))
            nearness = _nearness(as_of, cash_day, limits) if limits else None
            yield MtlRow(person, nearness, positions_of(cash_day.transactions))

    if query.detail:
        moves = Listing.of(days, lambda day: _transaction_rows(as_of, logged_on(day)))
        return _sheet(f"{title}, by transaction", TransactionRow, moves, notes)
    return _sheet(title, MtlRow, Listing.of(days, rows_on), notes)


def _unnamed_sheet(reader: DayReader, query: PatronOptions, notes: list[Text]) -> ReportSheet:
    books = CashBooks(reader.as_of)

    def rows_on(day: str) -> list[TransactionRow]:
        moves = [t for t in books.on(day).of(None).transactions if query.table in (None, t.table)]
        return _transaction_rows(reader.as_of, [PatronDay(day, None, moves)])

    days = [day.day for day in reader.cash_days if day.unnamed]
    return _sheet("Cash with no patron", TransactionRow, Listing.of(days, rows_on), notes)


def _sheet(title: str, kind: type[Row], rows: Listing[Row], notes: list[Text]) -> ReportSheet:
    subtotals = rows.subtotals(lambda batch: added(Cash, map(_counted, batch)))
    return ReportSheet(
        columns_of(kind),
        rows,
        lambda: added(Cash, subtotals()),
        notes,
        has_cage_cash=True,
        title=title,
    )


def _counted(row: CtrRow | MtlRow | FilingRow | TransactionRow) -> Cash:
    """What a row adds to the totals."""
    if type(row) is FilingRow and row.status == "withdrawn":
        return Cash(0, 0)
    return row.cash if isinstance(row, TransactionRow) else row.person.cash


def _notes(reader: DayReader, query: PatronOptions, *, of_log: bool) -> Iterator[Text]:
    """Those that both `ctr` and `mtl` have."""
    unnamed = [
        sums
        for day in reader.cash_days
        for table, sums in day.unnamed.items()
        if query.table in (None, table)
    ]
    if unnamed:
        cash_in = reader.as_of.money(sum(sums.cash_in for sums in unnamed))
        cash_out = reader.as_of.money(sum(sums.cash_out for sums in unnamed))
        yield Message(
            "Cash with no patron: {cash_in} in and {cash_out} out, in {count} transaction(s). "
            "<option unnamed> lists them.",
            cash_in=cash_in,
            cash_out=cash_out,
            count=sum(sums.count for sums in unnamed),
        )
    yield from doubts(reader)
    yield from what_is_listed(reader, of_log=of_log)


def _narrowed(as_of: AsOf, query: PatronOptions, days: list[str]) -> list[str]:
    """With the option `patron`, only the days on which that person can have a row."""
    if not query.patron:
        return days
    return sorted(days_of_patrons(as_of, Families(as_of).ids(query.patron)).intersection(days))


def wanted_ctrs(as_of: AsOf, query: PatronOptions, ctrs: list[Ctr]) -> list[Ctr]:
    if not (query.patron or query.table):
        return ctrs
    return [
        ctr
        for ctr in ctrs
        if any(_is_wanted(as_of, query, id, ctr.cash.tables) for id in ctr.people or [""])
    ]


def _is_wanted(
    as_of: AsOf, query: PatronOptions, patron: str | None, tables: Collection[str]
) -> bool:
    """Whether the filters select this person. A table selects people, with all of their cash."""
    if query.patron and as_of.links.person(query.patron) != as_of.links.person(patron or ""):
        return False
    return query.table in (None, *tables)


def _status_note(as_of: AsOf) -> str:
    day = as_of.ledger.calendar.local(as_of.clock)[:10]
    return f"Status is as of {day}."


def _nearness(as_of: AsOf, cash_day: PatronDay, limits: ThresholdsSet) -> str | None:
    sums = windows(cash_day, limits, as_of.ledger.calendar)
    if any(window.over(limits.most_unreported) for window in sums):
        return "over"
    return (
        "close"
        if any(is_close(window.total(s), limits) for window in sums for s in SIDES)
        else None
    )


def _person(cash_day: PatronDay, identity: IdentityStatus | None) -> PersonsDay:
    cash = Cash(cash_day.total("in"), cash_day.total("out"))
    return PersonsDay(
        cash_day.day, cash_day.patron, cash, identity.state if identity else "no patron"
    )


def _filing_row(ctr: Ctr, ending: Event | None) -> FilingRow:
    filed, sent = ctr.filing, ctr.first_sent
    last = ending or ctr.batch or filed
    return FilingRow(
        person=FiledDay(*astuple(_person(ctr.cash, ctr.identity))),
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
        who=who_did(ending) if ending else [],
        batch=(ctr.batch.number or None) if ctr.batch else None,
        others=ctr.people[1:],
    )


def _transaction_rows(as_of: AsOf, people: Iterable[PatronDay]) -> list[TransactionRow]:
    moves = [(cash_day, moved) for cash_day in people for moved in cash_day.transactions]
    events = as_of.events_at({moved.position for _, moved in moves})
    return [
        TransactionRow(
            day=cash_day.day,
            patron=cash_day.patron,
            at=moved.at or None,
            table=moved.table or None,
            kind=moved.kind,
            cash=Cash(moved.amount, None)
            if side_of(moved.kind) == "in"
            else Cash(None, moved.amount),
            position=moved.position,
            record=events[moved.position].record,
            source=events[moved.position].source,
            recorded_as=None if moved.patron == cash_day.patron else moved.patron,
            positions=moved.positions,
            foreign_cash=str(moved.foreign_cash) if moved.foreign_cash else None,
        )
        for cash_day, moved in moves
    ]


CTR: ReportKind[CashOptions] = ReportKind(
    name="ctr",
    title="Currency transaction reports",
    about="Who needs a currency transaction report (CTR)",
    permission=Permission.READ_CASH,
    options=CashOptions,
    rows=[CtrRow, TransactionRow],
    build=ctr,
    rank=170,
)


MTL: ReportKind[CashOptions] = ReportKind(
    name="mtl",
    title="Multiple transaction log",
    about="The multiple transaction log: cash over the lower threshold",
    permission=Permission.READ_CASH,
    options=CashOptions,
    rows=[MtlRow, TransactionRow],
    build=mtl,
    rank=180,
)


FILINGS: ReportKind[FilingOptions] = ReportKind(
    name="filings",
    title="Register of CTRs",
    about="CTRs that are due, in a batch, filed, to be amended or withdrawn",
    permission=Permission.READ_CASH,
    options=FilingOptions,
    rows=[FilingRow],
    build=filings,
    rank=190,
)
