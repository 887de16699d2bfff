"""Raises ids that look alike where their cash together calls for a CTR."""

from collections.abc import Iterator

from projections.compliance.alerts.alert import Alert
from projections.compliance.cash_book import CashBooks, positions_of
from projections.compliance.lookalikes import lookalikes_in


def lookalike_ids(books: CashBooks, day: str) -> Iterator[Alert]:
    for alike in lookalikes_in(books.snapshot, books.on(day)):
        if moves := [moved for window in alike.hidden for moved in window.transactions]:
            tables, message = {moved.table for moved in moves}, alike.in_words(books.snapshot)
            positions = positions_of(moves)
            yield Alert(
                day, "lookalike-ids", alike.people, positions, tables, message, alike.ids, day
            )
