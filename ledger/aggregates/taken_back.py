"""Which of the log's events are taken back, and which imports are void."""

from ledger.aggregates.base import Aggregate
from ledger.events import Event
from ledger.events.taking_back import (
    ImportRestored,
    ImportVoided,
    Runs,
    TakingBack,
    as_runs,
    is_among,
)


class TakenBack(Aggregate):
    def __init__(self, stream: str) -> None:
        super().__init__(stream)
        self.causes: list[TakingBack] = []
        self.voids: dict[int, ImportVoided] = {}
        """By the import's id, as are the restorations."""
        self.restorations: dict[int, ImportRestored] = {}
        self._positions: Runs | None = ()

    @property
    def is_active(self) -> bool:
        return True

    def apply(self, event: Event) -> None:
        if isinstance(event, TakingBack):
            self.causes.append(event)
            self._positions = None
        if isinstance(event, ImportVoided):
            self.voids[event.import_id] = event
        elif isinstance(event, ImportRestored):
            self.restorations[event.import_id] = event

    def __contains__(self, position: object) -> bool:
        if self._positions is None:
            self._positions = as_runs(run for cause in self.causes for run in cause.positions)
        return isinstance(position, int) and is_among(self._positions, position)

    def cause_of(self, position: int) -> TakingBack | None:
        """The event that took back the one at a position, if any did."""
        return next((cause for cause in self.causes if is_among(cause.positions, position)), None)
