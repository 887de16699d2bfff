"""The thresholds that are in force on each day."""

from ledger.decisions.compliance import THRESHOLDS
from ledger.events.compliance import ThresholdsSet
from ledger.records.compliance import US_DUE_DAYS, US_RETENTION_YEARS
from projections.books.as_of import AsOf

US = ThresholdsSet("", 10_000_00, 3_000_00, 5_000_00, 500_00, US_DUE_DAYS, US_RETENTION_YEARS)


def is_close(amount: int, limits: ThresholdsSet) -> bool:
    """From nine tenths of the CTR threshold up to the threshold itself."""
    return 9 * limits.ctr <= 10 * amount <= 10 * limits.ctr


class Thresholds:
    def __init__(self, snapshot: AsOf) -> None:
        recorded = snapshot.pit.in_streams([THRESHOLDS])
        settings = [event for event in recorded if isinstance(event, ThresholdsSet)]
        settings += [US] * (snapshot.ledger.currency.code == "USD")
        self._latest_first = sorted(settings, key=lambda s: (s.from_day, s.position), reverse=True)

    def on(self, day: str) -> ThresholdsSet | None:
        """None before the first setting, in a ledger that is not in dollars."""
        return next((limits for limits in self._latest_first if limits.from_day <= day), None)
