"""Findings about what was sent and did not get in: held, quarantined and refused records."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import cast

from ledger.events import Event
from ledger.events.base import hold_key, record_key
from ledger.events.holds import RecordHeld
from ledger.events.money_kinds import MONEY_KINDS
from ledger.events.office import RecordQuarantined, RequestsRefused
from ledger.evidence.misdraws import as_misdraw
from ledger.messages import shown
from projections.books.placement import spanning
from projections.books.postings import QUARANTINED, REFUSED, Posting
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay
from projections.descriptions.finding import Finding, people
from projections.descriptions.sentences import held_in_words, misdraw_in_words, record_type

_HELD = frozenset(name for name, kind in MONEY_KINDS.items() if kind.event is RecordHeld)
_FIELDS = {"at": "time", "slip": "slip number"}
_OF_A_FIELD = {
    "bad-amount": "cannot be read as money",
    "bad-time": "is not a date or a time",
    "bad-value": "cannot be read",
    "missing-field": "is missing",
    "conflicting-values": "does not agree with the rest of the row",
    "ambiguous": "can be read in two ways",
}
_CAUSES = {
    "unreadable-row": "it cannot be read",
    "not-json": "it is not JSON",
    "unknown-type": "its type is not known",
    "unknown-field": "it has a field that no such record has",
    "not-a-card": "it has something that is not a card",
    "id-reused": "its id belongs to a record with other values",
}


def findings(snapshot: Snapshot, day: TableDay) -> Iterator[Finding]:
    if holds := day.of_kinds(_HELD):
        yield from _held(snapshot, day, [posting for posting in holds if not posting.is_void])
    if quarantined := day.of_kind(QUARANTINED):
        yield from _quarantined(snapshot, day, quarantined)
    if refused := day.of_kind(REFUSED):
        yield from _refused(snapshot, day, refused)


def _held(snapshot: Snapshot, day: TableDay, postings: list[Posting]) -> Iterator[Finding]:
    """Findings for the held records that are in no round. A shoe reports those of its rounds.

    A hand history may have a row for each bet of a misdealt round. They make one finding.
    """
    groups: dict[object, list[RecordHeld]] = defaultdict(list)
    for amount in snapshot.amounts(postings).values():
        event = cast(RecordHeld, amount.as_it_stands)
        if not event.round:
            row = as_misdraw(event)
            deal = row and (row.shoe, row.label, row.player, row.banker)
            groups[deal if row and row.label else event.position].append(event)
    for group in groups.values():
        first, positions = group[0], [event.position for event in group]
        where = f"{first.file}:{first.line}: " if first.file else ""
        place, staff = (day.day or None, day.table or None, first.position), _staff(day, first)
        if row := as_misdraw(first):
            sides = "a lawful deal", "a misdeal"
            yield Finding(
                "misdeal", *place, where + misdraw_in_words(row), *sides, staff, positions
            )
        else:
            words = held_in_words(first)
            message = where + words if where else words[0].upper() + words[1:]
            yield Finding("held", *place, message, "a lawful record", first.code, staff)


def _quarantined(snapshot: Snapshot, day: TableDay, postings: list[Posting]) -> Iterator[Finding]:
    positions = [posting.subject for posting in postings]
    events = cast(list[RecordQuarantined], snapshot.reader.at(positions))
    keys = [record_key(event.refused_source, event.refused_id or "") for event in events]
    taken = snapshot.reader.first_events([*keys, *map(hold_key, keys)])
    for event, key in zip(events, keys, strict=True):
        mended = taken.get(key) or taken.get(hold_key(key))
        if (mended and mended.position > event.position) or _has_come(snapshot, day, event):
            continue
        sheet = f", sheet {event.sheet}," if event.sheet else ""
        message = f"{event.file}:{event.line}{sheet} was not imported: {_cause_in_words(event)}"
        if not event.cause:
            # An older event has no more than this.
            message = f"{event.file}:{event.line}: {event.code} (text's SHA-256 {event.sha256})"
        if event.rule:
            message += f". {misdraw_in_words(event)}"
        place, staff = (event.day, event.table or None, event.position), _staff(day, event)
        yield Finding("quarantined", *place, message, "a lawful record", event.code, staff)


def _has_come(snapshot: Snapshot, day: TableDay, row: RecordQuarantined) -> bool:
    """Whether a row whose id could not be read has come since, with its type, time and amount."""
    if row.refused_id or row.amount is None:
        return False
    alike = {
        posting.subject
        for posting in day.of_kinds(MONEY_KINDS)
        if (posting.at, posting.amount) == (row.at, row.amount) and posting.subject > row.position
    }
    # The other rows of its own import were recorded together with it.
    return any(
        event.recorded_at > row.recorded_at and row.refused_type in (None, record_type(event))
        for event in snapshot.events_at(alike).values()
    )


def _cause_in_words(row: RecordQuarantined) -> str:
    if row.value:
        return f"{shown(row.value)} is not an amount"
    cause = row.cause
    if cause in _OF_A_FIELD:
        field = _FIELDS.get(row.field or "", (row.field or "").replace("_", " "))
        return f"{f'its {field}' if field else 'a value'} {_OF_A_FIELD[cause]}"
    return _CAUSES.get(cause, f"the rules refuse it ({cause})")


def _refused(snapshot: Snapshot, day: TableDay, postings: list[Posting]) -> Iterator[Finding]:
    """One finding for each sender whose posts were refused."""
    counts: dict[str, list[RequestsRefused]] = defaultdict(list)
    for event in snapshot.reader.at([posting.subject for posting in postings]):
        counts[event.sender].append(cast(RequestsRefused, event))
    for sender, tallies in counts.items():
        codes = sum((Counter(event.codes) for event in tallies), Counter[str]())
        why = ", ".join(f"{count:,} {code}" for code, count in codes.most_common())
        message = (
            f"{codes.total():,} request(s) from {sender} were refused ({why}), and none of their "
            f"{sum(event.records for event in tallies):,} record(s) was stored then"
        )
        positions, sides = (
            [event.position for event in tallies],
            ("none", f"{codes.total():,} refused"),
        )
        place = day.day, day.table or None, positions[0]
        yield Finding("refused", *place, message, *sides, [], positions)


def _staff(day: TableDay, event: Event) -> list[str]:
    opening = spanning(day.openings, event.at or "", event.position)
    return people(*day.staff_at(opening.opener.subject, event.at or "")) if opening else []
