"""Posts a period's counted table days, and the cage's dealings in markers, in double entry."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, cast

from ledger.aggregates.amounts import Amount
from ledger.events import Event, cash
from ledger.events.amendments import RecordCorrected
from ledger.events.credit import MarkerWrittenOff
from projections.books.as_of import AsOf, Period
from projections.books.movements import Markers, Movement
from projections.books.table_days import Books, TableDay, tray
from projections.books.unfinished import unfinished, why_unfinished
from projections.journal import accounts
from projections.journal.accounts import marker_account, of_table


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
    def __init__(self, books: Books) -> None:
        self._as_of = books.as_of
        self.left_out = unfinished(books)
        self.closers: dict[tuple[str, str], int] = {}
        """What each tray held at the end of each posted day, by day and table."""
        self.brought_forward: dict[str, int] = {}
        """What the journal's earlier days left in each tray that has a posted day here."""
        self.ever_counted = set(filter(books.period.holds, _days_of_counts(books.events)))
        """Each day that an export may have posted, even if its count is now void or moved."""
        postings = list(self._of_tables(books))
        for movement in Markers(books).in_period():
            if is_posted(movement, self.left_out):
                postings += _of_marker(movement)
        self.postings = _merged(postings)

    def _of_tables(self, books: Books) -> Iterator[Posting]:
        by_table: dict[str, list[TableDay]] = defaultdict(list)
        for day in books.days:
            by_table[day.table] += [day] * bool(day.openings)
        for table, days in by_table.items():
            if all((day.day, table) in self.left_out for day in days):
                continue
            last, posted = self._closers_before(table, books.period.first)
            if posted:
                self.brought_forward[table] = posted.value
            for day in days:
                closer = _closer(day)
                if closer and (day.day, table) not in self.left_out:
                    yield from _of_table_day(day, closer, last, posted)
                    self.closers[day.day, table], posted = closer.value, closer
                last = closer

    def _closers_before(self, table: str, first: str | None) -> tuple[Amount | None, Amount | None]:
        """A table's closer on its last day before `first`, and on its last posted day."""
        closers = []
        for earlier in self._as_of.days_opened(table, first) if first else ():
            for day in Books.of(self._as_of, Period(earlier, earlier)).days:
                if day.table == table and day.openings:
                    closers.append(_closer(day))
                    if not why_unfinished(day):
                        return closers[0], closers[-1]
        return next(iter(closers), None), None


def is_posted(movement: Movement, left_out: dict[tuple[str, str], str]) -> bool:
    return not (movement.is_at_table and (movement.day, movement.table) in left_out)


def journal_at(as_of: AsOf, period: Period, table: str | None) -> Journal:
    return Journal(Books.of(as_of, period, table))


def changes(earlier: Journal, now: Journal) -> list[Posting]:
    """The postings that, added to the earlier journal's, give the present one's."""
    then = {posting.subject: set(posting.positions) for posting in earlier.postings}
    present = {posting.subject: set(posting.positions) for posting in now.postings}
    reversals = (posting._replace(amount=-posting.amount) for posting in earlier.postings)
    return [
        Posting(
            subject, amount, sorted(then.get(subject, set()) ^ present.get(subject, set())) or own
        )
        for subject, amount, own in _merged([*now.postings, *reversals])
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
