"""Looks for every kind of alert."""

from ledger.days import add_days
from projections.books.as_of import AsOf, Period
from projections.compliance.alerts.alert import Alert
from projections.compliance.alerts.chips import chips
from projections.compliance.alerts.offsetting import offsetting
from projections.compliance.alerts.same_identity import same_identity
from projections.compliance.alerts.structuring import DAYS, structuring
from projections.compliance.cash_book import CashBook


def book_for(as_of: AsOf, period: Period) -> CashBook:
    """The cash of a period, and of the days before it in which a pattern can begin."""
    return CashBook(as_of, Period(period.first and add_days(period.first, 1 - DAYS), period.last))


def alerts_in(as_of: AsOf, period: Period, book: CashBook) -> list[Alert]:
    found = [
        *structuring(as_of, book, book.thresholds),
        *offsetting(as_of, period, book.thresholds),
        *chips(as_of, period, book.thresholds),
        *same_identity(as_of, book, period),
    ]
    own = (alert for alert in found if period.holds(alert.day or None))
    return sorted(own, key=lambda alert: (alert.day, alert.code, alert.patrons))
