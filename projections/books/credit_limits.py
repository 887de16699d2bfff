"""The credit limit that was in force for a person at any time."""

from collections import defaultdict

from ledger.events import streams
from ledger.events.amendments import RecordVoided
from ledger.events.credit import CreditLimitSet
from projections.books.as_of import AsOf


class CreditLimits:
    """Linked ids are one person, with one limit: the latest that any of them was given."""

    def __init__(self, as_of: AsOf, patrons: set[str] | None = None) -> None:
        """With `patrons`, only their limits are read."""
        self._as_of, reader = as_of, as_of.reader
        if patrons is None:
            events = reader.under(streams.LIMITS)
        else:
            ids = {id for patron in patrons for id in as_of.links.aliases(patron)}
            events = reader.in_streams(map(streams.limit, ids))
        void = {event.target for event in events if isinstance(event, RecordVoided)}
        self.settings: dict[str, list[CreditLimitSet]] = defaultdict(list)
        for event in events:
            if isinstance(event, CreditLimitSet) and event.position not in void:
                self.settings[as_of.links.person(event.patron)].append(event)

    def at(self, patron: str, instant: str) -> CreditLimitSet | None:
        own = self.settings.get(self._as_of.links.person(patron), ())
        begun = (setting for setting in own if self._start(setting) <= instant)
        return max(begun, key=lambda one: (self._start(one), one.position), default=None)

    def _start(self, setting: CreditLimitSet) -> str:
        calendar = self._as_of.ledger.calendar
        return calendar.start_of(setting.from_day) if setting.from_day else setting.at or ""
