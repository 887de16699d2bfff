"""`report history`: one person's cash, markers, play, filings and alerts, in order of time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from ledger.aggregates.rounds import bets_in
from ledger.events import Event, streams
from ledger.events.fields import patron_of
from ledger.events.money_kinds import MONEY_KINDS
from ledger.messages import ByInterface, Message, Text
from ledger.policy import Permission
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.books.postings import BETS, TRANSFER, standing
from projections.compliance.alerts.alert import Alert
from projections.compliance.alerts.same_identity import same_identity
from projections.compliance.cash_book import cash_of, side_of
from projections.compliance.ctr import Ctr
from projections.compliance.day_reader import day_reader
from projections.compliance.day_view import CTRS
from projections.compliance.families import Families
from projections.compliance.touched_days import days_of_patrons, shoes_naming
from projections.descriptions.sentences import amount_in_words, sentence
from projections.play.summary import BetTotals
from projections.reports.compliance.cash_reporting import Cash, its_transactions
from projections.reports.declaration import ReportKind
from projections.reports.listing import by_days
from projections.reports.query import PatronOptions
from projections.reports.rows import (
    ITS_RECORD,
    Cells,
    Choice,
    GamingDay,
    Position,
    RecordSentence,
    Table,
    Time,
    added,
    columns_of,
)
from projections.reports.sheet import ReportSheet

_NO_CASH = Cash(None, None)
_GIVE_PATRON = Message(
    "Give <option patron>. <command patron find> finds a person by name or number."
)


class HistoryRow(Cells, frozen=True):
    day: GamingDay | None
    at: Time | None
    kind: Choice
    table: Table | None
    what: RecordSentence
    cash: Cash = _NO_CASH
    position: Position | None = None

    figure_links = (ITS_RECORD, *its_transactions("ctr"))


def history(as_of: AsOf, query: PatronOptions, *, latest_first: bool = False) -> ReportSheet:
    title, columns = REPORT.title, columns_of(HistoryRow)
    if not query.patron:
        return ReportSheet(columns, [], notes=[_GIVE_PATRON], is_of_books=False, title=title)
    period, ids = query.period(), as_of.links.aliases(query.patron)
    person, reader = as_of.links.person(query.patron), day_reader(as_of, period)
    office, shoes = list(_office(as_of, period, ids)), shoes_naming(as_of, ids)
    alike = [alert for alert in same_identity(as_of, period, person) if period.holds(alert.day)]

    def rows_on(days: Sequence[str]) -> list[HistoryRow]:
        unsorted = chain(
            (row for row in office if (row.day or "") in days),
            _money(as_of, Period.around(days), person),
            (row for day in days for row in _play(as_of, day, ids, shoes)),
            (_filing(ctr) for ctr in reader.ctrs(days, CTRS) if not ids.isdisjoint(ctr.people)),
            _alerts(reader.alerts(days) + [alert for alert in alike if alert.day in days], person),
        )
        rows = sorted(
            (row for row in unsorted if query.table in (None, row.table)),
            key=lambda row: (row.day or "", row.at or "~", row.position or 0),
        )
        return rows[::-1] if latest_first else rows

    days = days_of_patrons(as_of, Families(as_of).ids(person))
    days.update((row.day or "" for row in office), (alert.day for alert in alike))
    rows = by_days(sorted(filter(period.holds, days), reverse=latest_first), rows_on)
    subtotals = rows.subtotals(lambda batch: added(Cash, (row.cash for row in batch)))
    notes = []
    if len(ids) > 1:
        notes.append(f"These ids are one person: {', '.join(sorted(ids))}.")
    return ReportSheet(
        columns, rows, lambda: added(Cash, subtotals()), notes, has_cage_cash=True, title=title
    )


def _row(
    as_of: AsOf, event: Event, kind: str, money: Cash = _NO_CASH, what: Text = ""
) -> HistoryRow:
    what = what or sentence(event, as_of.ledger.currency, as_of.ledger.calendar)
    return HistoryRow(
        event.own_day, event.at, kind, event.table or None, what, money, event.position
    )


def _money(as_of: AsOf, period: Period, person: str) -> Iterator[HistoryRow]:
    """Each amount as it stands after its corrections. A void one is shown, and is not added."""
    where = "own_day BETWEEN ? AND ?"
    postings = standing(as_of.postings.of_patrons(as_of.links.aliases(person), where, *period.ends))
    cash = {
        moved.position: _cash(moved.kind, moved.amount)
        for cash_day in cash_of(as_of, [person], period)
        for moved in cash_day.transactions
    }
    sums = [
        posting for posting in postings if posting.kind in MONEY_KINDS and posting.kind not in BETS
    ]
    for position, amount in as_of.amounts(sums).items():
        kind = "cash" if position in cash else "money"
        if amount.event.stream.startswith(streams.MARKERS):
            kind = "marker"
        what = amount_in_words(amount, as_of.currency, as_of.calendar)
        yield _row(as_of, amount.as_it_stands, kind, cash.get(position, _NO_CASH), what)
    of_bets = [at for posting in postings if posting.kind in BETS for at in posting.positions]
    for bet, _ in bets_in(as_of.reader.at(of_bets)):
        yield _row(as_of, bet, "cash", cash.get(bet.position, _NO_CASH))
    for transfer in as_of.reader.at(
        [posting.subject for posting in postings if posting.kind == TRANSFER]
    ):
        yield _row(as_of, transfer, "marker")


def _cash(kind: str, amount: int) -> Cash:
    return Cash(amount, None) if side_of(kind) == "in" else Cash(None, amount)


def _play(as_of: AsOf, day: str, ids: set[str], shoes: set[str]) -> Iterator[HistoryRow]:
    """`shoes` are all those in which the ids have played."""
    played: dict[str, BetTotals] = defaultdict(BetTotals)
    names = sorted(shoes.intersection(as_of.shoes_on(day))) if shoes else []
    for _, shoe in as_of.summaries(names):
        for part in (part for part in shoe.parts if (part.day or "") == day):
            for id in ids:
                if bets := part.accounts.get(streams.name("patron", id)):
                    played[part.table] += bets
    for table, bets in played.items():
        result = f"{'lost' if bets.paid < 0 else 'won'} {as_of.money(abs(bets.paid))}"
        what = f"Staked {as_of.money(bets.handle)} in {bets.bets:,} bet(s), and {result}"
        yield HistoryRow(day or None, None, "play", table, what)


def _office(as_of: AsOf, period: Period, ids: set[str]) -> Iterator[HistoryRow]:
    kinds = dict.fromkeys(("identity", "identity-read", "identity-choice"), "identity")
    kinds |= {"link": "link", "limit": "credit"}
    for event in as_of.reader.under(streams.PARTIES):
        if patron_of(event) in ids and period.holds(event.own_day):
            yield _row(as_of, event, "party")
    for event in as_of.reader.in_streams(streams.name(kind, id) for kind in kinds for id in ids):
        if period.holds(event.own_day):
            yield _row(as_of, event, kinds[streams.parts(event.stream)[0]])


def _filing(ctr: Ctr) -> HistoryRow:
    bsa_ids = [ctr.filing.bsa_id, *ctr.replaces] if ctr.filing else []
    facts = [
        f"The CTR is {'to be amended' if ctr.status == 'amend' else ctr.status}",
        ", replacing ".join(bsa_ids) or f"deadline {ctr.due}",
        ctr.why,
    ]
    what, at = "; ".join(filter(None, facts)), ctr.filing.position if ctr.filing else None
    return HistoryRow(ctr.cash.day, None, "filing", None, what, position=at)


def _alerts(alerts: Iterable[Alert], person: str) -> Iterator[HistoryRow]:
    for alert in sorted(alerts, key=lambda alert: alert.order):
        if person in alert.patrons:
            what = Message(
                ByInterface("{code} {id}: {message}", "<field {code}>: {message}"),
                code=alert.code,
                id=alert.id,
                message=alert.message,
            )
            yield HistoryRow(alert.day, None, "alert", None, what)


REPORT: ReportKind[PatronOptions] = ReportKind(
    name="history",
    title="Patron's history",
    about="One person's cash, markers, play, filings and alerts",
    permission=Permission.READ_CASH,
    options=PatronOptions,
    rows=[HistoryRow],
    build=history,
    rank=210,
)
