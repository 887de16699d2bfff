"""The summary from which a suspicious activity report is filed."""

from collections.abc import Iterator

from msgspec.structs import asdict, replace

from cli.actions.case_reports import officer_of
from cli.render import Document
from cli.render.text import heading
from ledger import Outcome
from ledger.aggregates.amounts import amounts_in
from ledger.aggregates.marker import markers_in
from ledger.aggregates.rounds import bets_in
from ledger.events import Event, streams
from ledger.events.cash import Sum
from ledger.events.fields import patron_of
from ledger.events.money_kinds import is_cash_bet
from ledger.events.play import BetPlaced
from ledger.identities import PatronIdentity, Vault
from ledger.identities.case_store import CaseStore
from ledger.identities.cases import Case
from ledger.messages import Message, Text
from projections.books.as_of import AsOf, ledger_as_of
from projections.books.period import Period
from projections.compliance.cash_book import side_of
from projections.descriptions.sentences import amount_in_words, sentence
from projections.reports.compliance.queue import CONFIDENTIAL
from projections.reports.query import ReportOptions
from projections.reports.rows import Cells, Count, Day, Money, Sentence, Time, added, columns_of
from projections.reports.sheet import ReportSheet, publish


class Sums(Cells, frozen=True):
    cash_in: Money | None = None
    cash_out: Money | None = None
    staked: Money | None = None
    other: Money | None = None


class EvidenceRow(Cells, frozen=True):
    day: Day
    at: Time | None
    table: str | None
    what: Sentence
    sums: Sums
    position: Count


def summary_of(vault: Vault, read: Outcome) -> Document:
    """The page to file from, given the outcome of `read_case`."""
    case = CaseStore(vault).read().case(read.details["case"])
    with ledger_as_of(vault.ledger) as as_of:
        return _summary(as_of, case, read.details["subjects"])


def _summary(as_of: AsOf, case: Case, subjects: dict[str, PatronIdentity]) -> Document:
    rows = sorted(_rows(as_of, case), key=lambda row: row.at or "")
    totals, days = added(Sums, (row.sums for row in rows)), [row.day for row in rows]
    days = days or [alert.day for alert in case.evidence.values()]
    sheet = ReportSheet(
        columns_of(EvidenceRow), rows, totals, is_of_books=False, title="Transactions"
    )
    query = ReportOptions(since=min(days), until=max(days))
    section = publish("summary", sheet, as_of.for_a_file(), query, Period(min(days), max(days)))
    sums = [f"{heading(k)} {as_of.money(v)}" for k, v in asdict(totals).items() if v]
    decision, filing = case.decision, case.filing
    facts = [
        *(("subject", _subject(id, who)) for id, who in subjects.items()),
        ("dates", " to ".join(dict.fromkeys((min(days), max(days))))),
        ("sums", "\n".join(sums) or "The case holds no transaction."),
        (
            "alerts",
            "\n".join(
                f"{alert.code}, {alert.day}: {alert.message}" for alert in case.evidence.values()
            ),
        ),
        ("narrative", decision.text if decision else ""),
        ("detected", decision.detected if decision else ""),
        ("deadline", decision.due if decision else ""),
        (
            "filed",
            f"On {filing.sent}, as {filing.reference}"
            if filing and not case.awaited
            else "Not yet",
        ),
        ("officer", officer_of(case)),
    ]
    title = f"Suspicious activity: summary of case {case.number}"
    return Document(replace(section, title=title, caution=CONFIDENTIAL), facts, [section])


def _subject(id: str, who: PatronIdentity) -> str:
    details = [f"{heading(name)}: {value}" for name, value in asdict(who).items() if value]
    return "\n".join([f"Patron {id}", *(details or ["No identity is on file."])])


def _rows(as_of: AsOf, case: Case) -> Iterator[EvidenceRow]:
    """Each amount as it stands now. One that is void, or now another's, is shown with no sum."""
    person, words = as_of.links.person, (as_of.ledger.currency, as_of.ledger.calendar)
    subjects, wanted = {*map(person, case.patrons)}, case.positions

    def row(event: Event, what: Text, sums: Sums, patron: str | None) -> EvidenceRow:
        if person(patron or "") not in subjects:
            what, sums = (
                Message("{what} (not counted: it is no longer a subject's)", what=what),
                Sums(),
            )
        return EvidenceRow(
            event.own_day or "", event.at, event.table or None, what, sums, event.position
        )

    events = as_of.reader.in_streams({event.stream for event in as_of.reader.at(sorted(wanted))})
    amounts = [amount for amount in amounts_in(events) if amount.event.position in wanted]
    markers = markers_in(event for event in events if event.stream.startswith(streams.MARKERS))
    for amount in amounts:
        kind = amount.kind.reported_as
        sums = Sums(**{f"cash_{side_of(kind)}" if kind else "other": amount.value})
        marker = markers.get(amount.event.stream)
        what, patron = (
            amount_in_words(amount, *words),
            marker.patron_of(amount) if marker else amount.patron,
        )
        yield row(amount.as_it_stands, what, Sums() if amount.is_void else sums, patron)
    for event in as_of.reader.at(sorted(at for at in wanted if at in as_of.taken_back)):
        if isinstance(event, Sum | BetPlaced):
            what = Message("{record} (taken back)", record=sentence(event, *words))
            yield row(event, what, Sums(), patron_of(event))
    standing = {bet.placed.position: bet.placed for bet in bets_in(events)}
    for placed in events:
        if isinstance(placed, BetPlaced) and placed.position in wanted:
            if bet := standing.get(placed.position):
                sums = Sums(bet.amount if is_cash_bet(bet) else None, staked=bet.amount)
                yield row(bet, sentence(bet, *words), sums, bet.patron)
            else:
                yield row(
                    placed,
                    Message("{bet} (cancelled)", bet=sentence(placed, *words)),
                    Sums(),
                    placed.patron,
                )
