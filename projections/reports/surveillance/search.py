"""Finds the tables, patrons, slips, markers and records that some text may name."""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import groupby
from operator import itemgetter
from typing import Literal, NamedTuple

from ledger import Ledger
from ledger.aggregates.opening import patron_and_seat
from ledger.events import Event, streams
from ledger.events.base import hold_key, record_key
from ledger.events.compliance import CtrFiled
from ledger.events.fields import patron_of
from ledger.messages import PLAIN, Wording
from ledger.policy import Permission, Roles
from ledger.records.commands import MAX_ID
from projections.books.as_of import AsOf, ledger_as_of
from projections.books.index import keys_of
from projections.descriptions.sentences import named, sentence
from projections.reports.visibility import may_see

_NUMBERED = re.compile(r"(?:(fill|credit|slip|marker|position)\s*)*#?([0-9][0-9,]{0,18})", re.I)
_MOST_MARKERS = 200


class Match(NamedTuple):
    """`day` is the last on which a patron was seen, or that of an event."""

    kind: Literal[
        "table", "patron", "slip", "marker", "program", "record", "filing", "case", "person"
    ]
    name: str
    day: str | None = None
    about: str = ""
    position: int | None = None


def search(
    ledger: Ledger,
    text: str,
    *,
    roles: Roles = None,
    as_of: int | str | None = None,
    wording: Wording = PLAIN,
) -> list[Match]:
    """A table matches by any part of its name, a patron or a marker by its start, others whole."""
    Permission.READ_BOOKS.require(roles, "search")
    if not 0 < len(text := text.strip()) <= MAX_ID or "\0" in text:
        return []
    spellings = list(dict.fromkeys((text, text.upper(), text.lower(), text.capitalize())))
    with ledger_as_of(ledger, as_of) as then:
        tables = [table for table in then.tables() if text.casefold() in table.casefold()]
        matches = [Match("table", table) for table in tables]
        last_seen = dict(sorted(patrons_starting(then, spellings, roles)))
        matches += [Match("patron", patron, day or None) for patron, day in last_seen.items()]
        for event in _events(then, text, spellings):
            if may_see(then.reader, event, roles):
                matches.append(_match(ledger, event, wording))
        if Permission.READ_CASH.is_held_by(roles) and not matches:
            matches += _filings(then, text, wording)
    return list(dict.fromkeys(matches))


def _filings(as_of: AsOf, bsa_id: str, wording: Wording) -> Iterator[Match]:
    for filed in as_of.reader.under(streams.FILINGS) if any(map(str.isdigit, bsa_id)) else ():
        if isinstance(filed, CtrFiled) and filed.bsa_id == bsa_id:
            about = sentence(filed, as_of.currency, as_of.calendar).worded(wording)
            yield Match("filing", bsa_id, filed.for_day, about, filed.position)


def patrons_starting(as_of: AsOf, starts: list[str], roles: Roles) -> Iterator[tuple[str, str]]:
    """Each patron whose id has one of these starts, with the last day on which they paid or bet."""
    seen_in, former = cache(partial(_seen_in, as_of, roles)), as_of.moved.former_days()
    for start in starts:
        listed = as_of.streams_naming(keys_of("patron", start).removesuffix("/"))
        for key, entries in groupby(listed, itemgetter(0)):
            last = None
            for _, listed_day, stream in reversed(list(entries)):
                # What was listed under an opening's former day may now be later.
                if last is None or listed_day > last or listed_day in former:
                    for patron, day in seen_in(stream):
                        if keys_of("patron", patron) == key:
                            last = max(last or "", day)
                            yield patron, day


def _seen_in(as_of: AsOf, roles: Roles, stream: str) -> list[tuple[str, str]]:
    """The patrons who paid or bet in a stream, each with a day."""
    if stream.startswith(("entry/", "held/", streams.MARKERS, streams.PROGRAMS)):
        return [
            (patron, event.day or "")
            for event in as_of.reader.in_streams([stream])
            if (patron := patron_of(event)) and may_see(as_of.reader, event, roles)
        ]
    seen = []
    for _, summary in as_of.summaries([stream]):
        for part in summary.parts:
            seen += [(patron_and_seat(name)[0], part.day) for name in part.accounts]
        for round in as_of.shoe(stream).rounds.values() if summary.has_holds else ():
            seen += [(hold.event.patron, hold.event.day) for hold in round.holds]
    return [(patron, day or "") for patron, day in seen if patron]


def _events(as_of: AsOf, text: str, spellings: list[str]) -> Iterator[Event]:
    """The first event of each marker, programme, slip and record, and the event at a position."""
    reader = as_of.reader
    names = [
        name
        for start in (*map(streams.marker, spellings), *map(streams.program, spellings))
        for name in sorted(reader.stream_names(start, f"{start}\U0010ffff"))[-_MOST_MARKERS:]
    ]
    if numbered := _NUMBERED.fullmatch(text):
        number = int(numbered[2].replace(",", ""))
        names += [streams.marker(numbered[2]), *_slips(as_of, number)]
        yield from reader.at([min(number, as_of.position + 1)])
    yield from reversed({e.stream: e for e in reversed(reader.in_streams(set(names)))}.values())
    keys = [record_key(source, id) for source in as_of.sources() for id in spellings]
    yield from reader.first_events([*keys, *map(hold_key, keys)]).values()


def _slips(as_of: AsOf, number: int) -> Iterator[str]:
    """The stream that this number would have in each series of fills and credits."""
    end = streams.end_of("slip/")
    while last := as_of.reader.last_stream("slip/", end):
        _, kind, series, _ = streams.parts(last)
        yield streams.slip(kind, series, number)
        end = streams.prefix("slip", kind, series)


def _match(ledger: Ledger, event: Event, wording: Wording) -> Match:
    about = (
        event.day,
        sentence(event, ledger.currency, ledger.calendar).worded(wording),
        event.position,
    )
    kind, *parts = streams.parts(event.stream)
    is_first = kind in ("marker", "slip", "program") and ledger.reader.in_streams([event.stream])[
        :1
    ] == [event]
    if is_first and kind == "marker":
        return Match("marker", parts[0], *about)
    if is_first and kind == "program":
        return Match("program", parts[0], *about)
    if is_first and kind == "slip":
        return Match("slip", str(int(parts[-1])), *about)
    return Match("record", named(event).id, *about)
