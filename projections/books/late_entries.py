"""Finds the records that changed a gaming day after a position, such as that of its sign-off."""

from collections.abc import Iterator

from ledger.events import Event
from ledger.events.money_kinds import MONEY_KINDS
from projections.books.credit_limits import CreditLimits
from projections.books.postings import (
    BETS,
    COPY,
    FREE_IN_DROP,
    GAP,
    NOT_OPENED,
    PROGRAM_OPENINGS,
    RECOVERED,
    SPOILED,
    TRANSFER,
)
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay

OF_FIGURES = frozenset({*MONEY_KINDS, *RECOVERED.values(), *PROGRAM_OPENINGS.values()} - {COPY}) | {
    FREE_IN_DROP,
    TRANSFER,
    SPOILED,
    GAP,
    NOT_OPENED,
}


def late_entries(
    snapshot: Snapshot, days: list[TableDay], since: int
) -> list[tuple[TableDay, Event]]:
    """The first event of each record, in order, once for each table whose day it changed."""
    issues = {day.table: [p for p in day.credit_issued if p.amount] for day in days}
    limits = CreditLimits(
        snapshot, {issue.patron for at_table in issues.values() for issue in at_table}
    )
    changes = {(at, day.table) for day in days for at in _changes(day) if at > since}
    # A credit limit that is dated back can raise or end an exception of a marker's day.
    changes |= {
        (record.position, table)
        for table, at_table in issues.items()
        for issue in at_table
        for record in limits.records_about(issue.patron, issue.at)
        if record.position > since
    }
    # So can an entry in the register.
    if days:
        loosenings = snapshot.register.loosenings(days[0].day, since)
        changes |= {(position, table) for position, table in loosenings if table in issues}
    # So does the loss of its play.
    changes |= {
        (cause.position, day.table)
        for cause in snapshot.taken_back.causes
        for day in days
        if cause.position > since and day.place in cause.played
    }
    firsts = snapshot.reader.firsts_of(snapshot.reader.at(sorted({at for at, _ in changes})))
    late = {(firsts[at].position, table): firsts[at] for at, table in changes}
    by_table = {day.table: day for day in days}
    return [(by_table[table], late[position, table]) for position, table in sorted(late)]


def _changes(day: TableDay) -> Iterator[int]:
    """The positions at which it changed. A shoe's ordinary play stands once, as its last event."""
    for posting in day.history:
        is_bet = posting.kind in BETS and posting.position == posting.subject
        if posting.kind in OF_FIGURES and not is_bet:
            yield posting.position
    for part in day.plays_at_table:
        yield part.last_play
        yield from part.restatements
