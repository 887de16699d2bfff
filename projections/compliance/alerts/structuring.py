"""Finds cash kept under the CTR threshold: just so on several days, or by splitting a sum."""

from collections.abc import Iterator
from datetime import timedelta

from ledger.days import add_days, elapsed
from ledger.events.compliance import ThresholdsSet
from projections.books.as_of import AsOf
from projections.compliance.alerts.alert import Alert, first_named
from projections.compliance.cash_book import (
    SIDES,
    CashBook,
    PatronDay,
    Side,
    Transaction,
    in_order,
    positions_of,
)
from projections.compliance.thresholds import Thresholds, is_close
from projections.compliance.windows import windows

DAYS = 7
_AROUND_THE_END = timedelta(hours=3)
Found = tuple[list[Transaction], str]


def structuring(as_of: AsOf, book: CashBook, thresholds: Thresholds) -> Iterator[Alert]:
    """An alert is dated the last day of its pattern, so `book` must start `DAYS` days earlier."""
    for own in book:
        if own.patron and (limits := thresholds.on(own.day)):
            eve = book.of(add_days(own.day, -1), own.patron)
            cash = sum(moved.amount for moved in (*eve.transactions, *own.transactions))
            # Every pattern needs at least this much, which most people are far from.
            if cash <= limits.most_unreported and not is_close(cash, limits):
                continue
            found = _repeated(as_of, book, thresholds, own)
            if found := found or _split(as_of, limits, eve, own) or _in_pieces(as_of, limits, own):
                moves, message = found
                tables = {moved.table for moved in moves}
                named = first_named(((t.event.position, t.patron) for t in moves), own.patron)
                yield Alert(
                    own.day,
                    "structuring",
                    [own.patron],
                    positions_of(moves),
                    tables,
                    message,
                    [named],
                )


def _repeated(as_of: AsOf, book: CashBook, thresholds: Thresholds, last: PatronDay) -> Found | None:
    def close(own: PatronDay) -> list[Found]:
        limits = thresholds.on(own.day)
        return [
            (own.on(side), f"{as_of.money(own.total(side))} {side} on {own.day}")
            for side in SIDES
            if limits and is_close(own.total(side), limits)
        ]

    if not (latest := close(last)):
        return None
    days = (book.of(add_days(last.day, back), last.patron) for back in range(1 - DAYS, 0))
    if not (before := [found for own in days for found in close(own)]):
        return None
    moves, words = zip(*before, *latest, strict=True)
    return [moved for own in moves for moved in own], (
        f"Cash stayed just under the reporting threshold on several days within {DAYS}: "
        + ", ".join(words)
    )


def _split(as_of: AsOf, limits: ThresholdsSet, eve: PatronDay, own: PatronDay) -> Found | None:
    for side in SIDES:
        before, after = (_unreported(as_of, limits, day, side) for day in (eve, own))
        if before and after:
            end, start = before[-1].event.at or "", after[0].event.at or ""
            moves = [t for t in before if elapsed(t.event.at or "", start) <= _AROUND_THE_END]
            moves += [t for t in after if elapsed(end, t.event.at or "") <= _AROUND_THE_END]
            if (total := sum(moved.amount for moved in moves)) > limits.most_unreported:
                return moves, (
                    f"Cash {side} of {as_of.money(total)} was split across the end of "
                    f"gaming day {eve.day}, so that neither day is over the threshold"
                )
    return None


def _in_pieces(as_of: AsOf, limits: ThresholdsSet, own: PatronDay) -> Found | None:
    """Where a regime does not add up a whole day, the pieces can each stay under its threshold."""
    for side in SIDES:
        moves = _unreported(as_of, limits, own, side)
        if (total := sum(moved.amount for moved in moves)) > limits.most_unreported:
            return moves, (
                f"Cash {side} of {as_of.money(total)} was split into {len(moves)} transactions "
                "in one day, so that none of it is reported"
            )
    return None


def _unreported(
    as_of: AsOf, limits: ThresholdsSet, own: PatronDay, side: Side
) -> list[Transaction]:
    sums = windows(own, limits, as_of.ledger.calendar)
    under = (one for one in sums if one.total(side) <= limits.most_unreported)
    return in_order(moved for one in under for moved in one.on(side))
