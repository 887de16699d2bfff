"""Reads a round's events from the log, and proves each under the present checkpoint."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from ledger.errors import Damaged, Refusal
from ledger.events import Event, encode, streams
from ledger.events.base import record_key
from ledger.events.office import KeyEvent, KeyRotated, LedgerCreated
from ledger.events.play import HandImported
from ledger.events.tables import GapReported
from ledger.events.taking_back import standing
from ledger.evidence.proofs import inclusion_proofs
from ledger.evidence.round_file.contents import FORMAT, Contents, SealedEvent
from ledger.evidence.round_file.selection import (
    Selection,
    record_of,
    round_of,
    select,
    with_misdraws,
)
from ledger.messages import ByInterface
from ledger.signing.notes import b64
from ledger.store.log import Log
from ledger.store.reader import EventReader


def gather(log: Log, position: int, *, with_other_rounds: bool) -> Contents:
    """The contents of the file for the round that the event at `position` names."""
    head = log.head()
    reader = EventReader(log.until(head.size))
    [named] = with_misdraws(reader.at([position] if 0 < position <= head.size else [])) or [Event()]
    stream, number = round_of(named) or ("", 0)
    misdraws = with_misdraws(reader.under(streams.prefix("misdraw", named.table)))
    if cause := reader.taken_back().cause_of(position):
        raise Refusal(
            "already-voided",
            "the event at position {position} was taken back, at position {cause}",
            "<command trail> shows both",
            field="position",
            position=position,
            cause=cause.position,
        )
    if not (chosen := select([*_sealed_shoe(reader, stream), *misdraws], stream, number)):
        raise Refusal(
            "unknown-reference",
            "position {position} is no event of a round",
            ByInterface(
                command="`replay` gives each round's position",
                page="<command replay> gives each round's position",
            ),
            field="position",
            position=position,
        )
    keys = [event for event in reader.in_streams([streams.PROPERTY]) if isinstance(event, KeyEvent)]
    if not (keys and isinstance(created := keys[0], LedgerCreated)):
        raise Damaged(f"{log.db.name}: the ledger's first event is missing")
    wanted = [created, *(event for event in keys if isinstance(event, KeyRotated))]
    positions = _positions(reader, chosen) | {
        event.position for event in (*wanted, *(chosen.others if with_other_rounds else ()))
    }
    events = [
        SealedEvent(row.position, row.line.decode(), " ".join(map(b64, proof)))
        for row, proof in inclusion_proofs(log, head, sorted(positions))
    ]
    row = None if with_other_rounds else chosen.rules_row
    return Contents(
        format=FORMAT,
        stream=stream,
        round=number,
        utc_offset=utc_offset(created.timezone, chosen.first),
        quoted_rules=encode(row.rules).decode() if row else "",
        key=keys[-1].key,
        checkpoint=head.checkpoint,
        events=events,
    )


def _sealed_shoe(reader: EventReader, stream: str) -> list[Event]:
    """Its events that stand. A history's first row has the rules, even if it was taken back."""
    stored = reader.as_stored().in_streams([stream]) if stream.startswith(streams.SHOES) else []
    kept = {event.position for event in standing(stored)}
    return [e for e in stored if e.position in kept or (e.version, type(e)) == (1, HandImported)]


def _positions(reader: EventReader, chosen: Selection) -> set[int]:
    events = *chosen.own, *chosen.misdraws, *chosen.setting, *chosen.meanwhile
    positions, whole = {event.position for event in events}, chosen.whole_records
    records = sorted({record_key(*record_of(event)) for event in chosen.own})
    for first in reader.first_events(records).values():
        if record_of(first) in whole or isinstance(first, GapReported):
            positions.update(range(first.position, first.position + first.events))
    return positions


def utc_offset(timezone: str, event: Event) -> int:
    """The minutes by which a zone was ahead of UTC at an event, by this computer's tables."""
    moment = datetime.fromisoformat(event.at or event.recorded_at).astimezone(ZoneInfo(timezone))
    return (moment.utcoffset() or timedelta()) // timedelta(minutes=1)
