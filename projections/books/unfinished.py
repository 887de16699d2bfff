"""Which of a period's table days are not counted, so that their win is not final."""

from projections.books.as_of import AsOf, Period
from projections.books.table_days import Books, PeriodPlay, TableDay
from projections.books.takings import takings

MOST_NAMED = 6


def why_unfinished(day: TableDay) -> str | None:
    figures = takings(day)
    if not day.openings:
        return "never opened"
    if figures.win is None:
        return "still open"
    return None if figures.is_counted else "not counted"


def unfinished(books: Books) -> dict[tuple[str, str], str]:
    """The reason for each, by day and table."""
    return {(day.day, day.table): why for day in books.days if (why := why_unfinished(day))}


def without_play(as_of: AsOf, period: Period) -> Books:
    """Books that read no shoe, which is enough to tell what is counted."""
    books = Books(as_of, period)
    books.play = PeriodPlay([], [])
    return books


def listed(days: dict[tuple[str, str], str], most: int | None = None) -> str:
    named = [f"{day} {table} ({why})" for (day, table), why in days.items()]
    rest = len(named[most:]) if most else 0
    return ", ".join(named[:most]) + f", and {rest} more" * bool(rest)


def holding_later_money(books: Books) -> set[tuple[str, str]]:
    """Each table whose missing closer books the period's money to an earlier day, with that day."""
    return {
        (amount.table, day)
        for amount, day, opening in books.booked
        if opening and opening.is_open and amount.value and not books.whole.holds(day)
        if books.wants(amount.event.own_day, amount.table)
    }


def left_open(books: Books) -> list[str]:
    return _in_words(holding_later_money(books))


def _in_words(holding: set[tuple[str, str]]) -> list[str]:
    return [
        f"table {table} has no closer for {day}, so its later money is booked to that day"
        for table, day in sorted(holding)
    ]


def caution(books: Books) -> str | None:
    return caution_about(unfinished(books), holding_later_money(books))


def caution_about(days: dict[tuple[str, str], str], holding: set[tuple[str, str]]) -> str | None:
    """One line, short enough to stand at the head of every page."""
    many = "1 table day is" if len(days) == 1 else f"{len(days)} table days are"
    reasons = [f"{many} uncounted: {listed(days, MOST_NAMED)}"] * bool(days)
    reasons += _in_words(holding)[:MOST_NAMED]
    return f"Not final: {'; '.join(reasons)}." if reasons else None
