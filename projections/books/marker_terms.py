"""The index's rows on each marker's term, by which a day finds the markers that are owed on it.

A term runs from the first to the last day that a marker's events state, or for ever while it is
not settled. A marker is settled once it is paid or written off or, if it drew front money, once it
has reached the cage.

    unsettled/STREAM            a marker that is not settled. The row is deleted when it is
    settled/SIZE/DAY/STREAM     a term that ended on DAY, and was under 2**SIZE days long
    settling/POSITION           the event that ended a term, for reports as of an earlier position
    unpaid/STREAM               a marker that was settled without being paid in full

The first two hold the term's first day. A correction can leave a row that no longer applies, so
they say which markers to read, and never what is owed.
"""

from collections.abc import Iterator
from datetime import date

from ledger.aggregates.marker import Marker
from ledger.events import Event, streams
from ledger.events.amendments import RecordCorrected
from projections.views.storage import DELETED, View, ViewRows

_SIZES = range(date.max.toordinal().bit_length() + 1)


def days_stated(event: Event) -> list[str]:
    """The days to which a correction moves its target."""
    if not isinstance(event, RecordCorrected):
        return []
    return [day for day in (event.time_day, event.to_day, event.closer_day) if day]


def term_rows(earlier: list[Event], events: list[Event]) -> ViewRows:
    """The rows that follow from some events of one marker, given its earlier ones."""
    rows: ViewRows = {}
    marker, name = Marker(events[0].stream), streams.short(events[0].stream)
    days: set[str] = set()
    for event in (*earlier, *events):
        marker.apply(event)
        days.update(filter(None, (event.day, event.clock_day, *days_stated(event))))
        if event.position < events[0].position:
            continue
        first, last = min(days), max(days)
        if not _is_settled(marker):
            rows[f"unsettled/{name}"] = 0, first.encode()
            continue
        size = (date.fromisoformat(last) - date.fromisoformat(first)).days.bit_length()
        rows[f"unsettled/{name}"] = DELETED
        rows[f"settled/{size}/{last}/{name}"] = 0, first.encode()
        rows[f"settling/{streams.ordinal(event.position)}"] = min(marker.amounts), name.encode()
        if marker.issue and marker.issue.value != marker.paid:
            rows[f"unpaid/{name}"] = 0, b""
    return rows


def _is_settled(marker: Marker) -> bool:
    if marker.issue is None:
        return False
    if marker.is_front_money and marker.transfer:
        return True
    return marker.owed() <= 0


def in_term(view: View, position: int, first: str | None, last: str | None) -> Iterator[str]:
    """The streams of the markers whose term, as of a position, may have a day in a range."""
    rows = view.scan("unsettled/", "unsettled0")
    for size in _SIZES:
        start = f"settled/{size}/"
        # A term of this size that ends any later begins after the range.
        beyond = date.fromisoformat(last).toordinal() + 2**size if last else date.max.toordinal()
        end = date.fromordinal(min(beyond, date.max.toordinal()))
        rows |= view.scan(start + (first or ""), f"{start}{end}0")
    for key, (_, begins) in rows.items():
        if not last or begins <= last.encode():
            yield key[key.index(streams.MARKERS) :]
    later = view.scan(f"settling/{streams.ordinal(position + 1)}", "settling0").values()
    yield from (name.decode(errors="replace") for issued_at, name in later if issued_at <= position)


def settled_unpaid(view: View) -> list[str]:
    """The streams of the markers that were written off, or met from a deposit."""
    return [key.removeprefix("unpaid/") for key in view.keys("unpaid/", "unpaid0")]
