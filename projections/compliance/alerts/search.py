"""Looks for every kind of alert."""

from itertools import chain

from ledger.days import add_days
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.books.slices import sliced
from projections.compliance.alerts.alert import Alert
from projections.compliance.alerts.chips import chips
from projections.compliance.alerts.offsetting import offsetting
from projections.compliance.alerts.same_identity import same_identity
from projections.compliance.alerts.structuring import DAYS, structuring
from projections.compliance.cash_book import CashBook, CashDigest


def alerts_in(as_of: AsOf, period: Period, digest: CashDigest | None = None) -> list[Alert]:
    """A period's alerts, in order. Its cash is added to the `digest`."""
    found = list[Alert]()
    digest = digest or CashDigest(as_of)
    for days in sliced(as_of, period):
        # A pattern can begin in the days before.
        book = CashBook(as_of, Period(days.first and add_days(days.first, 1 - DAYS), days.last))
        digest.add(book, days)
        own = chain(
            structuring(as_of, book, book.thresholds),
            offsetting(as_of, days, book.thresholds),
            chips(as_of, days, book.thresholds),
        )
        found.extend(alert for alert in own if days.holds(alert.day or None))
    alike = same_identity(as_of, digest, period)
    found.extend(alert for alert in alike if period.holds(alert.day or None))
    return sorted(found, key=lambda alert: (alert.day, alert.code, alert.patrons))
