"""Brings what was sealed under an opening's former day to the day that a correction gave it."""

from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from ledger.aggregates.opening import MovedOpenings, Opening
from ledger.events import Event, play

_ATTENDED = play.ShoeAttended, play.RoundPlaced


class Moves(MovedOpenings):
    """Every opening of the property whose opener's time or day was corrected."""

    @cached_property
    def _days(self) -> dict[int, str]:
        """The present day of each, by the position of its opener."""
        return {own[-1].opening: own[-1].to_day for own in self.moves.values()}

    def days_of(self, opening: Opening) -> set[str | None]:
        """An opening's day, and each that it had before."""
        return {opening.day, *(move.from_day for move in self.moves.get(opening.id, ()))}

    def day_at(self, opening: Opening, position: int) -> str | None:
        """The day that an opening had when the event at a position was recorded."""
        later = (m.from_day for m in self.moves.get(opening.id, ()) if m.position > position)
        return next(later, opening.day)

    def redated(self, shoe: list[Event]) -> Iterator[Event]:
        """A shoe's events, each under the day that its opening has now."""
        attended = [event for event in shoe if isinstance(event, _ATTENDED)]
        days = {e.day: self._days.get(e.opening, e.day) for e in reversed(attended)}
        for event in shoe:
            if isinstance(event, _ATTENDED):
                days[event.day] = self._days.get(event.opening, event.day)
            if (day := days.get(event.day, event.day)) == event.day:
                yield event
            else:
                yield replace(event, day=day, clock_day=event.own_day)

    def day_owed(self, opening: Opening, day: str) -> str:
        """The present day of marked commission that an opening's stream holds under `day`.

        A table's latest opening also holds changes to the commission of earlier ones.
        """
        if day in self.days_of(opening) or not opening.opener:
            return opening.day or day
        earlier = [
            move.opening
            for own in self.moves.values()
            for move in own
            if (move.table, move.from_day) == (opening.opener.table, day)
            and move.opening < opening.opener.position
        ]
        return self._days[max(earlier)] if earlier else day
