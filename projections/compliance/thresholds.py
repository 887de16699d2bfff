"""The thresholds that are in force on each day."""

from ledger.aggregates.office import ThresholdSettings
from ledger.events.compliance import ThresholdsSet
from ledger.events.streams import THRESHOLDS
from ledger.records.compliance import US_DUE_DAYS, US_RETENTION_YEARS
from projections.books.as_of import AsOf

US = ThresholdsSet("", 10_000_00, 3_000_00, 5_000_00, 500_00, US_DUE_DAYS, US_RETENTION_YEARS)


def is_close(amount: int, limits: ThresholdsSet) -> bool:
    """Whether an amount is from 90% to 100% of the CTR threshold."""
    return 9 * limits.ctr <= 10 * amount <= 10 * limits.ctr


class Thresholds:
    def __init__(self, as_of: AsOf) -> None:
        self._settings = ThresholdSettings(THRESHOLDS).replay(as_of.reader.in_streams([THRESHOLDS]))
        self._default = US if as_of.ledger.currency.code == "USD" else None

    def on(self, day: str) -> ThresholdsSet | None:
        """None before the first setting, in a ledger that is not in dollars."""
        return self._settings.on(day) or self._default
