"""Folds a shoe's events into its rows of the index, without reading a live shoe's past again.

Say a shoe is in round 60. Its `bookmark/` row holds the totals of rounds 1 to 59, and the positions
of round 60's events. The next advance reads those few events and the new ones, and adds them to
the totals. It replays the whole shoe only if a new event `_reaches_back`.

A bookmark depends only on the shoe's events, and not on where a fold started or stopped. The row
is empty when the shoe has no bookmark: see `_open_round` and `ShoeFold._next_bookmark`.
"""

from bisect import bisect_left
from collections.abc import Collection
from copy import copy
from operator import attrgetter

from msgspec import Raw, Struct, json

from ledger.aggregates.base import Aggregate
from ledger.aggregates.rounds import DealingContext, Round
from ledger.aggregates.shoe_state import ShoeState
from ledger.events import Event, play
from ledger.events.fields import round_of
from ledger.events.streams import SHOES, short
from ledger.events.taking_back import EventsTakenBack
from ledger.store.reader import EventReader
from projections.books.stakes import DayStakes, Stakes, add_stakes
from projections.play.checks import cut_card
from projections.play.summary import Summary, Tally
from projections.views.storage import View, ViewRows, decode_row

_ABOUT_THE_WHOLE_SHOE = {play.ShoeShuffled, play.ShoeEnded, EventsTakenBack}
_EVENTS_BEFORE_TRIMMING = 100
_POSITION = attrgetter("position")


class _Totals(Struct, array_like=True):
    tally: Tally
    stakes: dict[str, DayStakes]

    def add(self, shoe: ShoeState, first_round: int) -> None:
        self.tally.add(shoe, first_round)
        add_stakes(self.stakes, shoe)


class Bookmark(Struct, array_like=True):
    """All that a fold needs to go on from the start of one round."""

    round: int
    context: DealingContext
    """The shoe's, when the round began."""
    shuffles: list[int]
    """The positions of the shuffle, and of the inferred one that it replaced, if any."""
    positions: list[int]
    """Those of the shoe's events from the round's first on."""
    totals: Raw
    """The `_Totals` of all that came before. Adding changes them, so each use decodes a copy."""


class ShoeFold:
    """One shoe, as far as its events have been added."""

    def __init__(self, reader: EventReader, stream: str) -> None:
        self._reader = reader
        self.shoe = ShoeState(stream)
        """After `resume`, it lacks the rounds before the bookmark's."""
        self._bookmark: Bookmark | None = None
        self._latest: list[Event] = []
        """The last of the shoe's events, from which the next bookmark takes its positions."""
        self._last = self._began = 0

    @property
    def began(self) -> int:
        """The position of its stream's first event, even if that was taken back."""
        if not self._began:
            first = self.shoe.first
            self._began = (
                first.position if first.version == 1 else self._read(self._last)[0].position
            )
        return self._began

    def resume(self, bookmark: Bookmark, events: list[Event]) -> None:
        """Start from a bookmark, given the events that it names or the first of them."""
        self._bookmark, self.shoe.context = bookmark, bookmark.context
        self.shoe.replay(events)
        self._latest, self._last = events[len(bookmark.shuffles) :], events[-1].position

    def add(self, events: list[Event], replayed: Aggregate | None = None) -> None:
        """Add the next events. `replayed` saves work if it is the whole shoe just after them."""
        if isinstance(replayed, ShoeState) and replayed.version == events[-1].version:
            self.shoe, self._bookmark = replayed, None
        elif self._can_take(events):
            self.shoe.replay(events)
        else:
            self._latest, self._bookmark = self._read(events[0].position - 1), None
            self.shoe = ShoeState(self.shoe.id).load(self._latest + events)
        self._latest += events
        self._last = events[-1].position
        if len(self._latest) > _EVENTS_BEFORE_TRIMMING:
            round = _open_round(self.shoe)
            self._latest = _since(self._latest, round) if round else []

    def rows(self) -> ViewRows:
        summary, stakes, bookmark = self.results()
        stream, first = short(self.shoe.id), self.began
        rows: ViewRows = {
            f"shoe/{stream}": (first, json.encode(summary)),
            f"stakes/{stream}": (first, json.encode(stakes)),
            f"bookmark/{stream}": (first, json.encode(bookmark) if bookmark else b""),
        }
        if self.shoe.first.position != first:
            rows[f"again/{stream}"] = self.shoe.first.position, b""
        return rows

    def results(self) -> tuple[Summary, Stakes, Bookmark | None]:
        shoe, first_round, totals = self.shoe, 1, _Totals(Tally(), {})
        if self._bookmark:
            first_round = self._bookmark.round
            totals = decode_row(bytes(self._bookmark.totals), _Totals)
        bookmark = self._next_bookmark(first_round)
        if bookmark and bookmark.round > first_round:
            earlier, shoe = _split(shoe, shoe.rounds[bookmark.round])
            totals.add(earlier, first_round)
            first_round, bookmark.totals = bookmark.round, Raw(json.encode(totals))
        totals.add(shoe, first_round)
        summary = totals.tally.finish(shoe.first.table, self._last)
        return summary, Stakes(self._last, totals.stakes), bookmark

    def _can_take(self, events: list[Event]) -> bool:
        if self.shoe.version != events[0].version - 1 or EventsTakenBack in map(type, events):
            return False
        bookmark = self._bookmark
        return not (bookmark and any(_reaches_back(event, bookmark.round) for event in events))

    def _read(self, last: int) -> list[Event]:
        return self._reader.as_stored().until(last).in_streams([self.shoe.id])

    def _next_bookmark(self, first_round: int) -> Bookmark | None:
        """A bookmark at the open round, or None if the shoe cannot be split there.

        Its totals are still those of the previous bookmark: `results` adds the rounds between.
        """
        shoe, round = self.shoe, _open_round(self.shoe)
        if round is None or shoe.shuffle_event is None:
            return None
        # Whether a skipped number is a finding depends on the round before it.
        if round.number != first_round and round.number - 1 not in shoe.rounds:
            return None
        if any(dealt.context.opening == play.NO_OPENING for dealt in shoe.rounds.values()):
            return None
        if not self._latest or self._latest[0].position > round.first.position:
            self._latest = self._read(self._last)
        events = _since(self._latest, round)
        # After a change of staff, the shoe no longer has the context in which the round began.
        if any(type(e) is play.ShoeAttended or _reaches_back(e, round.number) for e in events):
            return None
        shuffles = sorted({shoe.first.position, shoe.shuffle_event.position})
        totals = self._bookmark.totals if self._bookmark else Raw()
        return Bookmark(round.number, shoe.context, shuffles, list(map(_POSITION, events)), totals)


def _open_round(shoe: ShoeState) -> Round | None:
    """The first round that is kept out of a bookmark's totals, if the shoe may have a bookmark.

    It is the latest round or, since the hands after the cut card are counted, the cut card's.
    A hand history has none, since its rows are sorted. Nor has a shoe with a finding that is about
    the whole of it.
    """
    if shoe.ended or not shoe.context.opening or shoe.lacks_shuffle or shoe.clock_doubted:
        return None
    shown = cut_card(shoe)
    round = shoe.rounds.get(shown.round) if shown else shoe.round
    return round if round and round.number > 1 else None


def _reaches_back(event: Event, round: int) -> bool:
    """Whether an event may change, or needs to see, the rounds before this one."""
    if event.placed or type(event) in _ABOUT_THE_WHOLE_SHOE:
        return True
    named = round_of(event)
    return named is not None and named < round


def _since(events: list[Event], round: Round) -> list[Event]:
    return events[bisect_left(events, round.first.position, key=_POSITION) :]


def _split(shoe: ShoeState, round: Round) -> tuple[ShoeState, ShoeState]:
    """A shoe with only the play before a round began, and one with only the rest."""
    earlier, later, began = copy(shoe), copy(shoe), round.first.position
    earlier.rounds = {
        number: dealt for number, dealt in shoe.rounds.items() if number < round.number
    }
    later.rounds = {
        number: dealt for number, dealt in shoe.rounds.items() if number >= round.number
    }
    earlier.interruptions = [pause for pause in shoe.interruptions if pause.event.position < began]
    later.interruptions = [pause for pause in shoe.interruptions if pause.event.position >= began]
    return earlier, later


def _resumed(reader: EventReader, view: View, streams: Collection[str]) -> dict[str, ShoeFold]:
    """Folds that start at their bookmarks, and reach as far as both the view and the reader do.

    A shoe is left out if it has no bookmark, or if the reader ends before the bookmark's round.
    """
    keys = {f"bookmark/{short(stream)}": stream for stream in streams}
    rows = view.get(list(keys))
    bookmarks = {keys[key]: decode_row(data, Bookmark) for key, (_, data) in rows.items() if data}
    events: dict[str, list[Event]] = {}
    for event in reader.at([at for b in bookmarks.values() for at in b.shuffles + b.positions]):
        events.setdefault(event.stream, []).append(event)
    folds = {}
    for stream, bookmark in bookmarks.items():
        if len(events.get(stream, ())) > len(bookmark.shuffles):
            folds[stream] = ShoeFold(reader, stream)
            folds[stream].resume(bookmark, events[stream])
    return folds


def bookmarked_summary(reader: EventReader, view: View, stream: str) -> Summary | None:
    """A shoe's summary where a reader ends, if that is within the view's open round."""
    fold = _resumed(reader, view, [stream]).get(stream)
    return fold.results()[0] if fold else None


class Bookmarks:
    """Gives a projection the folds with which it can go on from its view."""

    def __init__(self, reader: EventReader, view: View) -> None:
        self._reader, self._view = reader, view
        self._continues_view: bool | None = None

    def folds(self, events: list[Event], streams: list[str]) -> dict[str, ShoeFold]:
        """Call with each batch of events, and those of its streams that have no fold yet."""
        if events and self._continues_view is None:
            # `verify` folds events that the view already covers. It must believe no stored row.
            self._continues_view = self._view.position() == events[0].position - 1
        if not self._continues_view:
            return {}
        shoes = [stream for stream in streams if stream.startswith(SHOES)]
        return _resumed(self._reader, self._view, shoes) if shoes else {}
