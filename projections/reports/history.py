"""`report history`: one person's cash, markers, play, filings and alerts, in order of time."""

from collections import defaultdict
from collections.abc import Iterator

from ledger.aggregates.amounts import amounts_in
from ledger.aggregates.office import not_void
from ledger.events import Event, cash, streams
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.compliance.alerts.search import alerts_in
from projections.compliance.cash_book import CashBook, patrons_of, side_of
from projections.compliance.register import Register, registers
from projections.play.summary import BetTotals
from projections.reports.cash_reporting import Cash
from projections.reports.query import ReportQuery
from projections.reports.rows import Cells, Count, Day, Time, added, columns_of
from projections.reports.sheet import ReportSheet
from projections.wording import amount_in_words, sentence

_NO_CASH = Cash(None, None)


class HistoryRow(Cells, frozen=True):
    day: Day | None
    at: Time | None
    kind: str
    table: str | None
    what: str
    cash: Cash = _NO_CASH
    position: Count | None = None


def history(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    title, columns = "Patron's history", columns_of(HistoryRow)
    if not query.patron:
        notes = ["Give --patron. `pitledger patron find` finds a person by name or number."]
        return ReportSheet(title, columns, [], notes=notes, is_of_books=False)
    period, ids = query.period(), as_of.links.aliases(query.patron)
    person, found = as_of.links.person(query.patron), list(_office(as_of, period, ids))
    for register in registers(as_of, period):
        found += _money(as_of, register.book, register.period, ids)
        found += _play(as_of, register.period, ids)
        found += _filings(register, ids)
    found += (
        HistoryRow(one.day, None, "alert", None, f"{one.code} {one.id}: {one.message}")
        for one in alerts_in(as_of, period)
        if person in one.patrons
    )
    rows = sorted(
        (row for row in found if query.table in (None, row.table)),
        key=lambda row: (row.day or "", row.at or "~", row.position or 0),
    )
    notes = [f"These ids are one person: {', '.join(sorted(ids))}."] * (len(ids) > 1)
    return ReportSheet(title, columns, rows, added(Cash, (row.cash for row in rows)), notes)


def _row(
    as_of: AsOf, event: Event, kind: str, money: Cash = _NO_CASH, what: str = ""
) -> HistoryRow:
    what = what or sentence(event, as_of.ledger.currency, as_of.ledger.calendar)
    return HistoryRow(
        event.own_day, event.at, kind, event.table or None, what, money, event.position
    )


def _money(as_of: AsOf, book: CashBook, period: Period, ids: set[str]) -> Iterator[HistoryRow]:
    """Each amount as it stands after its corrections. A void one is shown, and is not added."""
    moves = {
        moved.event.position: moved
        for own in book.days.values()
        if own.patron in ids
        for moved in own.transactions
    }
    amounts = [one for one in amounts_in(book.events) if period.holds(one.event.own_day)]
    patrons = patrons_of(as_of, amounts)
    for one in amounts:
        if patrons[one.event.position] in ids:
            event, what = (
                one.as_it_stands,
                amount_in_words(one, as_of.ledger.currency, as_of.ledger.calendar),
            )
            moved = moves.pop(event.position, None)
            kind = (
                "marker"
                if event.stream.startswith(streams.MARKERS)
                else "cash"
                if moved
                else "money"
            )
            yield _row(
                as_of, event, kind, _cash(moved.kind, moved.amount) if moved else _NO_CASH, what
            )
    for bet in moves.values():
        yield _row(as_of, bet.event, "cash", _cash(bet.kind, bet.amount))
    for transfer in not_void(cash.MarkerTransferred, book.events):
        if transfer.patron in ids and period.holds(transfer.own_day):
            yield _row(as_of, transfer, "marker")


def _cash(kind: str, amount: int) -> Cash:
    return Cash(amount, None) if side_of(kind) == "in" else Cash(None, amount)


def _play(as_of: AsOf, period: Period, ids: set[str]) -> Iterator[HistoryRow]:
    played: dict[tuple[str | None, str], BetTotals] = defaultdict(BetTotals)
    parts = (part for _, shoe in as_of.summaries(as_of.shoes(period)) for part in shoe.parts)
    for part in parts:
        for id in ids if period.holds(part.day) else ():
            if bets := part.accounts.get(streams.name("patron", id)):
                played[part.day, part.table] += bets
    for (day, table), bets in played.items():
        result = f"{'lost' if bets.paid < 0 else 'won'} {as_of.money(abs(bets.paid))}"
        what = f"Staked {as_of.money(bets.handle)} in {bets.bets:,} bet(s), and {result}"
        yield HistoryRow(day, None, "play", table, what)


def _office(as_of: AsOf, period: Period, ids: set[str]) -> Iterator[HistoryRow]:
    kinds = {"identity": "identity", "identity-read": "identity", "link": "link", "limit": "credit"}
    for event in as_of.reader.in_streams(streams.name(kind, id) for kind in kinds for id in ids):
        if period.holds(event.own_day):
            yield _row(as_of, event, kinds[streams.parts(event.stream)[0]])


def _filings(register: Register, ids: set[str]) -> Iterator[HistoryRow]:
    for ctr in register.ctrs(withdrawn=True):
        if ctr.cash.patron in ids:
            chain = register.filings.chain(ctr.filing) if ctr.filing else []
            facts = [
                f"The CTR is {'to be amended' if ctr.status == 'amend' else ctr.status}",
                ", replacing ".join(filed.bsa_id for filed in chain) or f"deadline {ctr.due}",
                ctr.why,
            ]
            at = ctr.filing.position if ctr.filing else None
            yield HistoryRow(
                ctr.cash.day, None, "filing", None, "; ".join(filter(None, facts)), position=at
            )
