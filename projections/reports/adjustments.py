"""`report adjustments`: what was entered for a day after its sign-off, and what that changed."""

from collections.abc import Iterator
from itertools import pairwise

from ledger.events import Event
from ledger.events.money_kinds import MoneyEvent
from ledger.events.office import DayClosed
from projections.books.as_of import AsOf
from projections.books.late_entries import late_entries
from projections.books.past_takings import PastTakings
from projections.books.slices import Slices
from projections.books.table_days import Books
from projections.books.takings import Takings
from projections.finding import who_did
from projections.reports.query import ReportQuery
from projections.reports.rows import (
    Cells,
    Count,
    Day,
    Detail,
    Money,
    Time,
    columns_of,
)
from projections.reports.sheet import ReportSheet
from projections.reports.visibility import may_see
from projections.restatements import Restatement, restatements
from projections.spool import Spool
from projections.wording import named, record_type, sentence, signers

_WITHHELD = "A record of the cage's cash, which your roles may not read"


class AdjustmentRow(Cells, frozen=True):
    day: Day
    table: str | None
    position: Count
    record: Detail[str]
    type: Detail[str]
    recorded_at: Detail[Time]
    signed_at: Detail[Count]
    what: str
    before: Money | None
    after: Money | None
    drop_before: Detail[Money | None]
    drop_after: Detail[Money | None]
    statistical_drop_before: Detail[Money | None]
    statistical_drop_after: Detail[Money | None]
    win_before: Money | None
    win_after: Money | None
    variance_before: Detail[Money | None]
    variance_after: Detail[Money | None]
    who: list[str]
    reason: str | None
    signers: str | None


def adjustments(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    found = (row for books in Slices.of(as_of, query.period()) for row in _rows(books, query))
    rows = Spool(found, key=lambda row: (row.position, row.day))
    return ReportSheet("Adjustments after sign-off", columns_of(AdjustmentRow), rows)


def _rows(books: Books, query: ReportQuery) -> Iterator[AdjustmentRow]:
    as_of, entries = books.as_of, list(late_entries(books, 0))
    restated = restatements(as_of.reader, (event for *_, event in entries))
    # Each row starts where the day's last one ended, so the rows lead from signed to present.
    stops: dict[str, list[int]] = {}
    for signing, _, event in entries:
        own = stops.setdefault(signing.for_day, [signing.position])
        own.append(event.position + event.events - 1)
    steps = {day: (PastTakings(as_of, day, own), pairwise(own)) for day, own in stops.items()}
    for signing, table, event in entries:
        past, pairs = steps[signing.for_day]
        was, now = next(pairs)
        yield from (
            _row(as_of, signing, name, event, restated, past.at(name, was), past.at(name, now))
            for name in past.changed(was, now) or [table]
            if query.table in (None, name)
        )


def _row(
    as_of: AsOf,
    signing: DayClosed,
    table: str,
    event: Event,
    restated: dict[int, Restatement],
    was: Takings | None,
    now: Takings | None,
) -> AdjustmentRow:
    before, after = None, event.amount if isinstance(event, MoneyEvent) else None
    if event.position in restated:
        _, before, after = restated[event.position]
    what = sentence(event, as_of.ledger.currency, as_of.ledger.calendar)
    reason = getattr(event, "reason", None)
    if not may_see(as_of.reader, event, as_of.roles):
        # The row stays, so that a changed day never looks untouched.
        what, before, after, reason = _WITHHELD, None, None, None
    return AdjustmentRow(
        day=signing.for_day,
        table=table or None,
        position=event.position,
        record=named(event).id,
        type=record_type(event),
        recorded_at=event.recorded_at,
        signed_at=signing.position,
        what=what,
        before=before,
        after=after,
        drop_before=was.drop if was else None,
        drop_after=now.drop if now else None,
        statistical_drop_before=was.statistical_drop if was else None,
        statistical_drop_after=now.statistical_drop if now else None,
        win_before=was.win if was else None,
        win_after=now.win if now else None,
        variance_before=was.variance if was else None,
        variance_after=now.variance if now else None,
        who=who_did(event),
        reason=reason,
        signers=signers(event),
    )
