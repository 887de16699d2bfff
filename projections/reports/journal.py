"""`report journal`: balanced entries for the general ledger."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain

from msgspec.structs import replace

from ledger.days import add_days, read_day
from ledger.errors import BadRecord
from projections.books.as_of import AsOf, position_at
from projections.books.unfinished import listed
from projections.journal import accounts
from projections.journal.postings import Journal, Posting, changes, journal_at
from projections.reports.query import ReportQuery
from projections.reports.rows import Cells, Day, Detail, Money, columns_of
from projections.reports.sheet import ReportSheet, Trays
from projections.spool import Spool


class JournalRow(Cells, frozen=True):
    day: Day
    entry: str
    account: str
    debit: Money
    credit: Money
    memo: str
    positions: Detail[list[int]]
    table: Detail[str | None]


class JournalTotals(Cells, frozen=True):
    debit: Money
    credit: Money


def journal(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    now, period = journal_at(as_of, query.period(), query.table), query.period()
    if query.changed_since is None:
        if query.post_on:
            raise BadRecord("bad-option", "`post_on` dates changes; give `changed_since` too")
        then, postings, notes = None, now.postings, []
    else:
        since = _earlier_position(as_of, query.changed_since)
        then = journal_at(as_of.earlier(since), period, query.table)
        postings = Spool(changes(then, now))
        notes = [
            f"These entries bring the export of position {since} up to date."
            if postings
            else f"No entry has changed since position {since}."
        ]
    rows = Spool(row for posting in postings for row in _rows(posting, query.table))
    closers = now.closers
    if query.by and rows:
        last = max(chain((row.day for row in rows), (day for day, _ in closers)))
        rows = Spool(_by_account(rows, last, query.table))
        closers = {(last, table): held for (_, table), held in closers.items()}
    if then:
        # An id with the position of its export is never that of an entry which was posted.
        post_on = read_day(query.post_on, "post_on") if query.post_on else ""
        rows = Spool(
            replace(
                row,
                day=max(row.day, post_on),
                entry=f"A{as_of.position}-{row.entry}",
                memo=f"{row.memo}, of {row.day}",
            )
            for row in rows
        )
    if now.left_out:
        notes.append(f"Left out until they are counted: {listed(now.left_out)}.")
    if query.table:
        notes.append("Payments that name no marker are of no table, and are left out.")
    notes.append(f"For later changes to these days, give --changed-since {as_of.position}.")
    totals = JournalTotals(sum(row.debit for row in rows), sum(row.credit for row in rows))
    trays = _trays(as_of, now, then, closers)
    return ReportSheet("Journal", columns_of(JournalRow), rows, totals, notes, trays=trays)


def _earlier_position(as_of: AsOf, given: int) -> int:
    if given > as_of.position:
        raise BadRecord(
            "bad-option",
            f"`changed_since` is {given}, after this report's position {as_of.position}; "
            "give the position that the earlier export states",
        )
    return position_at(as_of.ledger, given)


def _rows(posting: Posting, only: str | None) -> Iterator[JournalRow]:
    (day, table, memo, debit, credit), amount, positions = posting
    date = day.replace("-", "")
    # One table's part of the cage's entry must not have the id of another's.
    entry = f"{'C' if table is None else 'T'}{date}{_suffix(table or only)}"
    if amount < 0:
        debit, credit, amount = credit, debit, -amount
    yield JournalRow(day, entry, debit, amount, 0, memo, positions, table)
    yield JournalRow(day, entry, credit, 0, amount, memo, positions, table)


def _suffix(table: str | None) -> str:
    return f"-{accounts.component(table)}" if table else ""


def _by_account(rows: Spool[JournalRow], last: str, table: str | None) -> list[JournalRow]:
    """One entry for all the days, with the net of each account."""
    first = next(iter(rows)).day
    entry = f"S{first.replace('-', '')}-{last.replace('-', '')}{_suffix(table)}"
    nets: Counter[str] = Counter()
    for row in rows:
        nets[row.account] += row.debit - row.credit
    memo = f"Table games, {first} to {last}"
    return [
        JournalRow(last, entry, account, max(net, 0), max(-net, 0), memo, [], table)
        for account, net in sorted(nets.items())
        if net
    ]


def _trays(
    as_of: AsOf, now: Journal, then: Journal | None, closers: dict[tuple[str, str], int]
) -> Trays:
    money, tray = as_of.ledger.currency.decimal, partial(accounts.of_table, accounts.TRAY)
    held = Counter(now.brought_forward)
    held.subtract(then.brought_forward if then else {})
    forward = {tray(table): money(held[table]) for table in sorted(held) if held[table]}
    if then is None:
        return Trays(
            forward, sorted((day, tray(table), money(n)) for (day, table), n in closers.items())
        )
    days = {posting.subject.day for posting in then.postings} | then.ever_counted
    return Trays(forward, [], add_days(max(days), 1) if days else "")
