"""Findings about what was sent and did not get in: held, quarantined and refused records."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ledger.events import Event
from ledger.events.base import hold_key, record_key
from ledger.events.holds import RecordHeld
from ledger.events.office import RecordQuarantined, RequestsRefused
from ledger.evidence.misdraws import as_misdraw
from projections.books.openings import Booked, staff_at
from projections.books.table_days import Books
from projections.finding import Finding, people
from projections.wording import held_in_words, misdraw_in_words


def held(books: Books) -> Iterator[Finding]:
    """Those that are in no round, whose shoe would report them. A history's round stands once."""
    groups: dict[object, list[tuple[RecordHeld, Booked]]] = defaultdict(list)
    for booked in books.booked:
        event = booked.amount.as_it_stands if type(booked.amount.event) is RecordHeld else None
        if isinstance(event, RecordHeld) and not (event.round or booked.amount.is_void):
            row = as_misdraw(event)
            deal = row and (row.table, row.day, row.shoe, row.label, row.player, row.banker)
            groups[deal if row and row.label else event.position].append((event, booked))
    for own in groups.values():
        (first, booked), positions = own[0], [event.position for event, _ in own]
        where = f"{first.file}:{first.line}: " * bool(first.file)
        place = booked.day or None, first.table or None, first.position
        staff = _staff(books, first)
        if row := as_misdraw(first):
            sides = "a lawful deal", "a misdeal"
            yield Finding(
                "misdeal", *place, where + misdraw_in_words(row), *sides, staff, positions
            )
        else:
            words = held_in_words(first)
            message = where + words if where else words[0].upper() + words[1:]
            yield Finding("held", *place, message, "a lawful record", first.code, staff)


def quarantined(books: Books) -> Iterator[Finding]:
    events = [event for event in books.events if isinstance(event, RecordQuarantined)]
    keys = [record_key(event.refused_source, event.refused_id or "") for event in events]
    taken = books.as_of.reader.first_events([*keys, *map(hold_key, keys)])
    for event, key in zip(events, keys, strict=True):
        mended = taken.get(key) or taken.get(hold_key(key))
        if mended is None or mended.position < event.position:
            message = f"{event.file}:{event.line}: {event.code} (text's SHA-256 {event.sha256})"
            message += f". {misdraw_in_words(event)}" if event.rule else ""
            place, staff = (event.day, event.table or None, event.position), _staff(books, event)
            yield Finding("quarantined", *place, message, "a lawful record", event.code, staff)


def refused(books: Books) -> Iterator[Finding]:
    """One for each table, day and sender."""
    counts: dict[tuple[str, str, str], list[RequestsRefused]] = defaultdict(list)
    for event in books.events:
        if isinstance(event, RequestsRefused):
            counts[event.for_day, event.table, event.sender].append(event)
    for (day, table, sender), own in counts.items():
        codes = sum((Counter(event.codes) for event in own), Counter[str]())
        why = ", ".join(f"{count:,} {code}" for code, count in codes.most_common())
        message = (
            f"{codes.total():,} request(s) from {sender} were refused ({why}), and none of their "
            f"{sum(event.records for event in own):,} record(s) was stored then"
        )
        positions, sides = [event.position for event in own], ("none", f"{codes.total():,} refused")
        yield Finding("refused", day, table or None, positions[0], message, *sides, [], positions)


def _staff(books: Books, event: Event) -> list[str]:
    return people(*staff_at(books.opening_of(event, event.table), event.at))
