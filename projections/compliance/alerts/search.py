"""Looks for the alerts of one day. Those of `same_identity` belong to no one day."""

from projections.compliance.alerts.alert import Alert
from projections.compliance.alerts.chips import chips
from projections.compliance.alerts.lookalike_ids import lookalike_ids
from projections.compliance.alerts.offsetting import offsetting
from projections.compliance.alerts.structuring import structuring
from projections.compliance.cash_book import CashBooks


def alerts_on(books: CashBooks, day: str) -> list[Alert]:
    """In order. The day "" stands for play that has no date."""
    if not (limits := books.thresholds.on(day)):
        return []
    alerts = list(offsetting(books.snapshot, day, limits))
    if day:
        alerts += structuring(books, day, limits)
        alerts += lookalike_ids(books, day)
        alerts += chips(books.snapshot, day, limits)
    return sorted(alerts, key=lambda alert: alert.order)
