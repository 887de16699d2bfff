"""Finds the tables, patrons, slips, markers and records that some text may name."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec import json

from ledger import Ledger
from ledger.commands import MAX_ID
from ledger.events import Event, streams
from ledger.events.base import record_key
from projections.books.as_of import AsOf, ledger_as_of
from projections.reports.visibility import READERS, Roles, may_see, require_reader
from projections.wording import sentence

_NUMBERED = re.compile(r"(?:(fill|credit|slip|marker|position)\s*)*#?([0-9][0-9,]{0,18})", re.I)
_MOST_MARKERS = 200


class Match(NamedTuple):
    """`day` is the last on which a patron was seen, or that of an event."""

    kind: Literal["table", "patron", "slip", "marker", "record"]
    name: str
    day: str | None = None
    about: str = ""
    position: int | None = None


def search(
    ledger: Ledger, text: str, *, roles: Roles = None, as_of: int | str | None = None
) -> list[Match]:
    """A table matches by any part of its name, a patron or a marker by its start, others whole."""
    require_reader(roles, READERS, "search")
    if not 0 < len(text := text.strip()) <= MAX_ID or "\0" in text:
        return []
    spellings = list(dict.fromkeys((text, text.upper(), text.lower(), text.capitalize())))
    with ledger_as_of(ledger, as_of) as then:
        tables = [table for table in then.tables() if text.casefold() in table.casefold()]
        found = [Match("table", table) for table in tables]
        last_seen = dict(sorted(_patrons(then, spellings, roles)))
        found += [Match("patron", patron, day or None) for patron, day in last_seen.items()]
        for event in _events(then, text, spellings):
            if may_see(then.reader, event, roles):
                found.append(_match(ledger, event))
    return list(dict.fromkeys(found))


def _patrons(as_of: AsOf, starts: list[str], roles: Roles) -> Iterator[tuple[str, str]]:
    """Each patron whose id has one of these starts, with days on which they paid or bet."""
    shoes: set[str] = set()
    for start in starts:
        for prefix in ("entry/", streams.MARKERS):
            for event in as_of.reader.with_patron_like(prefix, start):
                if may_see(as_of.reader, event, roles):
                    yield getattr(event, "patron", ""), event.day or ""
        account = json.encode(streams.name("patron", start))[:-1]
        shoes.update(key[5:] for key in as_of.view.search("shoe/", "shoe0", account))
    for _, summary in as_of.summaries(list(shoes)):
        for part in summary.parts:
            for kind, *who in map(streams.parts, part.accounts):
                if kind == "patron" and who[0].startswith(tuple(starts)):
                    yield who[0], part.day or ""


def _events(as_of: AsOf, text: str, spellings: list[str]) -> Iterator[Event]:
    """The first event of each marker, slip and record, and the event at a position."""
    reader = as_of.reader
    names = [
        name
        for start in map(streams.marker, spellings)
        for name in sorted(reader.stream_names(start, f"{start}\U0010ffff"))[-_MOST_MARKERS:]
    ]
    if numbered := _NUMBERED.fullmatch(text):
        number = int(numbered[2].replace(",", ""))
        names += [streams.marker(numbered[2]), *_slips(as_of, number)]
        yield from reader.at([min(number, as_of.position + 1)])
    yield from (event for event in reader.in_streams(set(names)) if event.version == 1)
    keys = [record_key(source, id) for source in as_of.sources() for id in spellings]
    yield from reader.first_events(keys).values()


def _slips(as_of: AsOf, number: int) -> Iterator[str]:
    """The stream that this number would have in each series of fills and credits."""
    end = streams.end_of("slip/")
    while last := as_of.reader.last_stream("slip/", end):
        _, kind, series, _ = streams.parts(last)
        yield streams.slip(kind, series, number)
        end = streams.prefix("slip", kind, series)


def _match(ledger: Ledger, event: Event) -> Match:
    about = event.day, sentence(event, ledger.currency, ledger.calendar), event.position
    kind, *parts = streams.parts(event.stream)
    if event.version == 1 and kind == "marker":
        return Match("marker", parts[0], *about)
    if event.version == 1 and kind == "slip":
        return Match("slip", str(int(parts[-1])), *about)
    return Match("record", event.record, *about)
