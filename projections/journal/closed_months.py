"""The journal as it is posted: a closed month's stays as it was closed.

What changes in a closed month is dated on the first day of the first open one. So at any position,
all the entries up to an open day add up to the books as they then stand.
"""

from collections.abc import Iterator
from functools import cached_property

from ledger.values.days import add_days, days_of_month
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.books.postings import COUNT
from projections.journal.entries import Journal, Pair, changes, days_moved
from projections.journal.trays import PostedDay, PostedDays, balances


class _Span:
    """The days that one closing closed, or those that are open, as far as a period has them."""

    def __init__(self, as_of: AsOf, days: Period, table: str | None, closed: AsOf | None) -> None:
        """`closed` is the ledger at the closing that ended the day before, if one did."""
        self.as_of, self.days, self._table, self._closed = as_of, days, table, closed
        self.journal = Journal(as_of, days, table)

    @cached_property
    def late(self) -> list[Pair]:
        """What changed in earlier months between that closing and this span's own."""
        if not (self._closed and self.days.first):
            return []
        first, since = self.days.first, self._closed.position
        posted = self.as_of.postings.since(since, "DISTINCT day", "day <> ''")
        if (earliest := min((day for (day,) in posted), default=first)) >= first:
            return []
        earlier = Period(earliest, add_days(first, -1))
        was, now = (Journal(when, earlier, self._table) for when in (self._closed, self.as_of))
        moved = days_moved(self.as_of, since)
        return [
            pair._replace(subject=pair.subject._replace(day=first, of_day=day))
            for day in now.days()
            if day in moved or was.state(day) != now.state(day)
            for pair in changes(was.on(day), now.on(day))
        ]

    def late_on(self, day: str) -> list[Pair]:
        return self.late if day == self.days.first else []


class PostedJournal:
    def __init__(self, as_of: AsOf, period: Period, table: str | None) -> None:
        self._as_of, self._period, self._table = as_of, period, table
        self._spans: list[_Span] = []
        first: str | None = None
        closed: AsOf | None = None
        for closing in (*as_of.closings.standing, None):
            last = days_of_month(closing.month)[1] if closing else None
            then = as_of.earlier(closing.position) if closing else as_of
            start = max(filter(None, (first, period.first)), default=None)
            end = min(filter(None, (last, period.last)), default=None)
            if not (start and end and start > end):
                before = closed if start == first else None
                self._spans.append(_Span(then, Period(start, end), table, before))
            first, closed = last and add_days(last, 1), then

    def days(self) -> list[str]:
        """Those that may have an entry, in order."""
        days = {day for span in self._spans for day in span.journal.days()}
        return sorted(days | {pair.subject.day for span in self._spans for pair in span.late})

    def on(self, day: str) -> list[Pair]:
        span = self._span_of(day)
        return span.late_on(day) + span.journal.on(day)

    def net(self) -> Iterator[Pair]:
        """Pairs that come to the same as all of the period's."""
        for span in self._spans:
            yield from span.late
            yield from span.journal.net()

    def posted(self) -> dict[str, dict[str, PostedDay]]:
        """The counted table days, by day and table."""
        return {day: on for span in self._spans for day, on in span.journal.posted.all().items()}

    def last_closers(self) -> dict[str, int]:
        """By account: what is in each tray that has a posted day, once the period is posted."""
        last = self._spans[-1]
        days = last.journal.posted
        if self._spans[1:]:
            days = PostedDays(last.as_of, self._period, self._table)
        return balances({t: on[t].closer for _, on in sorted(days.all().items()) for t in on})

    def brought_forward(self) -> dict[str, int]:
        """By account: what earlier days' entries left in each tray that has a posted day here."""
        if not self._period.first:
            return {}
        closing = self._as_of.closings.of(add_days(self._period.first, -1))
        then = self._as_of.earlier(closing.position) if closing else self._as_of
        tables = {table for on in self.posted().values() for table in on}
        return PostedDays(then, self._period, self._table).brought_forward(tables)

    def last_counted(self) -> str:
        """The last day that an export may have posted, even if its count is now void or moved."""
        where, latest = f"day BETWEEN ? AND ? AND kind = '{COUNT}'", "ORDER BY day DESC LIMIT 1"
        rows = self._as_of.postings.query("day", where, *self._period.ends, then=latest)
        return max((day for (day,) in rows), default="")

    def changes_since(self, earlier: "PostedJournal") -> dict[str, list[Pair]]:
        """By day: the pairs that bring an earlier position's journal of the period up to date."""
        closings = earlier._as_of.closings.standing
        reopened = [one.position for one in closings if one not in self._as_of.closings.standing]
        moved = days_moved(self._as_of, min([earlier._as_of.position, *reopened]))
        return {
            day: changes(earlier.on(day), self.on(day))
            for day in sorted({*self.days(), *earlier.days()})
            if day in moved or earlier._state(day) != self._state(day)
        }

    def _state(self, day: str) -> object:
        span = self._span_of(day)
        return span.journal.state(day), span.late_on(day)

    def _span_of(self, day: str) -> _Span:
        return next(span for span in self._spans if span.days.holds(day))
