"""Posts a period's counted table days, and the cage's dealings in markers, in double entry."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from heapq import merge
from itertools import groupby, repeat
from typing import NamedTuple, cast

from ledger.aggregates.amounts import Amount
from ledger.events import Event, cash
from ledger.events.amendments import RecordCorrected
from ledger.events.credit import MarkerWrittenOff
from projections.books.as_of import AsOf, Period
from projections.books.movements import Movement, movements_in
from projections.books.slices import Slices
from projections.books.table_days import Books, TableDay, tray
from projections.books.unfinished import unfinished, why_unfinished
from projections.journal import accounts
from projections.journal.accounts import marker_account, of_table
from projections.spool import Spool


class Subject(NamedTuple):
    """What a pair of lines is about. With no table, they are in the cage's entry of the day."""

    day: str
    table: str | None
    memo: str
    debit: str
    credit: str


class Posting(NamedTuple):
    """A debit and a credit of one amount. Below zero, they change sides."""

    subject: Subject
    amount: int
    positions: list[int]


class Journal:
    def __init__(self, slices: Slices) -> None:
        self._as_of, self._first = slices.as_of, slices.period.first
        self.closers: dict[tuple[str, str], int] = {}
        """What each tray held at the end of each posted day, by day and table."""
        self.brought_forward: dict[str, int] = {}
        """What the journal's earlier days left in each tray that has a posted day here."""
        self.ever_counted: set[str] = set()
        """Each day that an export may have posted, even if its count is now void or moved."""
        self.postings = Spool[Posting]()
        # Each table's closer on its last day so far, and on its last posted day.
        self._last: dict[str, Amount | None] = {}
        self._posted: dict[str, Amount | None] = {}
        self._earlier = cache(self._closers_on)
        for books in slices.counting():
            self.ever_counted.update(filter(slices.period.holds, _days_of_counts(books.events)))
            left_out = unfinished(books)
            postings = list(self._of_tables(books, left_out))
            for movement in movements_in(books):
                if is_posted(movement, left_out):
                    postings += _of_marker(movement)
            self.postings.extend(_merged(postings))
        self.left_out = slices.unfinished()

    def _of_tables(self, books: Books, left_out: dict[tuple[str, str], str]) -> Iterator[Posting]:
        for day in (day for day in books.days if day.openings):
            table, closer = day.table, _closer(day)
            if closer and (day.day, table) not in left_out:
                if table not in self._posted:
                    self._bring_forward(table)
                yield from _of_table_day(day, closer, self._last[table], self._posted[table])
                self.closers[day.day, table], self._posted[table] = closer.value, closer
            self._last[table] = closer

    def _bring_forward(self, table: str) -> None:
        """Find a table's closer on its last day before the period, and on its last posted day."""
        self._posted[table] = None
        for earlier in self._as_of.days_opened(table, self._first) if self._first else ():
            if found := self._earlier(earlier).get(table):
                closer, is_counted = found
                self._last.setdefault(table, closer)
                if closer and is_counted:
                    self._posted[table], self.brought_forward[table] = closer, closer.value
                    return
        self._last.setdefault(table, None)

    def _closers_on(self, day: str) -> dict[str, tuple[Amount | None, bool]]:
        """The closer of each table that opened on a day, and whether its day is counted."""
        tables = Books(self._as_of, Period(day, day)).days
        return {
            one.table: (_closer(one), not why_unfinished(one)) for one in tables if one.openings
        }


def is_posted(movement: Movement, left_out: dict[tuple[str, str], str]) -> bool:
    return not (movement.is_at_table and (movement.day, movement.table) in left_out)


def journal_at(as_of: AsOf, period: Period, table: str | None) -> Journal:
    return Journal(Slices.of(as_of, period, table))


def changes(earlier: Journal, now: Journal) -> Iterator[Posting]:
    """The postings that, added to the earlier journal's, give the present one's."""
    marked = zip(earlier.postings, repeat(False)), zip(now.postings, repeat(True))
    for _, day in groupby(merge(*marked, key=_day), _day):
        own = list(day)
        yield from _changes(
            [one for one, is_now in own if not is_now], [one for one, is_now in own if is_now]
        )


def _day(marked: tuple[Posting, bool]) -> str:
    return marked[0].subject.day


def _changes(earlier: list[Posting], now: list[Posting]) -> list[Posting]:
    then = {posting.subject: set(posting.positions) for posting in earlier}
    present = {posting.subject: set(posting.positions) for posting in now}
    reversals = (posting._replace(amount=-posting.amount) for posting in earlier)
    return [
        Posting(
            subject, amount, sorted(then.get(subject, set()) ^ present.get(subject, set())) or own
        )
        for subject, amount, own in _merged([*now, *reversals])
    ]


def _days_of_counts(events: list[Event]) -> Iterator[str]:
    for event in events:
        if isinstance(event, cash.BoxCounted):
            yield event.for_day
        elif isinstance(event, RecordCorrected) and event.to_day:
            yield event.to_day


def _closer(day: TableDay) -> Amount | None:
    return tray(day.openings[-1], day.openings[-1].closer)


def _of_table_day(
    day: TableDay, closer: Amount, last: Amount | None, posted: Amount | None
) -> Iterator[Posting]:
    """All but its markers. `last` is the closer before it, and `posted` the last one posted."""
    opener = cast(Amount, tray(day.openings[0], day.openings[0].opener))
    chips, win = accounts.TRAY, accounts.WIN

    def post(memo: str, debit: str, credit: str, amount: int, *behind: Amount | None) -> Posting:
        pair = (of_table(account, day.table) for account in (debit, credit))
        positions = [position for one in behind if one for position in one.positions]
        return Posting(Subject(day.day, day.table, memo, *pair), amount, positions)

    last = last or opener
    if posted is None:
        yield post("First inventory", chips, accounts.OPENING, last.value, last)
    else:
        lost = posted.value - last.value
        yield post("Days left out", accounts.UNCOUNTED, chips, lost, posted, last)
    short = last.value - opener.value
    yield post("Opener over or short", accounts.OVER_AND_SHORT, chips, short, last, opener)
    fills, credits = (
        [amount for amount, *_ in day.booked if amount.kind.figure == figure]
        for figure in ("fills", "credits")
    )
    counts = [count for count, _ in day.counts()]
    yield post("Fills", chips, accounts.CHIPS, day.total("fills"), *fills)
    yield post("Credits", accounts.CHIPS, chips, day.total("credits"), *credits)
    yield post("Count", accounts.CASH, win, sum(count.value for count in counts), *counts)
    book = opener.value + day.total("fills") - day.total("credits")
    yield post("Closer", chips, win, closer.value - book, opener, closer, *fills, *credits)


def _of_marker(movement: Movement) -> Iterator[Posting]:
    event, nature = movement.event, movement.nature
    held = marker_account(nature, movement.holder)
    win = of_table(accounts.WIN, movement.table)
    paper = {"credit": "Markers", "front_money": "Front money", "unmatched": "Unmatched markers"}[
        nature
    ]
    match event:
        case cash.MarkerIssued():
            line = f"{paper} {'issued' if nature == 'credit' else 'drawn'}", held, win
        case cash.MarkerRepaid():
            line = f"{paper} repaid in the pit", win, held
        case cash.MarkerTransferred() if nature == "credit":
            line = "Markers passed to the cage", accounts.CAGE_MARKERS, held
        case cash.CageCash():
            line = f"{paper} paid at the cage", accounts.PAID_IN[event.paid_in], held
        case MarkerWrittenOff() if movement.what == "recovered":
            line = "Write-offs recovered", held, accounts.WRITTEN_OFF_TO[event.kind]
        case MarkerWrittenOff():
            memo = "Bad debts written off" if event.kind == "bad_debt" else "Settlements"
            line = memo, accounts.WRITTEN_OFF_TO[event.kind], held
        case _:
            return
    table = movement.table if movement.is_at_table else None
    yield Posting(Subject(movement.day, table, *line), movement.value, movement.positions)


def _merged(postings: Iterable[Posting]) -> list[Posting]:
    """One for each subject that does not come to nothing, by day and table, the cage's last."""
    groups: dict[Subject, list[Posting]] = defaultdict(list)
    for posting in postings:
        groups[posting.subject].append(posting)
    return [
        Posting(subject, amount, sorted({at for one in groups[subject] for at in one.positions}))
        for subject in sorted(groups, key=lambda one: (one.day, one.table is None, one.table))
        if (amount := sum(one.amount for one in groups[subject]))
    ]
