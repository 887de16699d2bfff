"""The thresholds that are in force on each day, and the deadlines that they give."""

from datetime import date, timedelta

from ledger.aggregates.office import ThresholdSettings
from ledger.events.compliance import ThresholdsSet
from ledger.events.streams import THRESHOLDS
from ledger.records.regimes import COUNTRY_OF, US_DUE_DAYS, US_RETENTION_YEARS, public_holidays
from ledger.values.days import add_days
from projections.books.snapshot import Snapshot

US = ThresholdsSet("", 10_000_00, 3_000_00, 5_000_00, 500_00, US_DUE_DAYS, US_RETENTION_YEARS)
_SATURDAY = 5


def least_close(limits: ThresholdsSet) -> int:
    """90% of the CTR threshold, rounded up."""
    return -(-9 * limits.ctr // 10)


def is_close(amount: int, limits: ThresholdsSet) -> bool:
    """Whether an amount is at least 90% of the CTR threshold, and is not reported."""
    return least_close(limits) <= amount <= limits.most_unreported


def deadline(day: str, limits: ThresholdsSet) -> str:
    """Business days are Monday to Friday, but for the public holidays of the setting's place."""
    if limits.due_in == "calendar_days":
        return add_days(day, limits.due_days)
    due, left = date.fromisoformat(day), limits.due_days
    place = limits.holidays or (limits.regime and COUNTRY_OF[limits.regime])
    holidays = public_holidays(place) if place else ()
    while left:
        due += timedelta(1)
        if due.weekday() < _SATURDAY and due not in holidays:
            left -= 1
    return due.isoformat()


class Thresholds:
    def __init__(self, snapshot: Snapshot) -> None:
        events = snapshot.reader.in_streams([THRESHOLDS])
        self.settings = [event for event in events if isinstance(event, ThresholdsSet)]
        self._now, self._currency = (
            ThresholdSettings(THRESHOLDS).replay(events),
            snapshot.currency.code,
        )

    def on(self, day: str, position: int | None = None) -> ThresholdsSet | None:
        """Now, or at a position. None before the first setting, if the ledger is not in dollars."""
        settings = self._now
        if position is not None:
            made = (setting for setting in self.settings if setting.position <= position)
            settings = ThresholdSettings(THRESHOLDS).replay(made)
        return settings.on(day) or (US if self._currency == "USD" else None)

    def is_under_fincen(self, day: str) -> bool:
        return self._now.is_under_fincen(day, self._currency)
