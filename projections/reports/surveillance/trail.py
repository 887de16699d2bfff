"""`trail`: the audit trail, which lists the events themselves."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Annotated, Any

from msgspec import Meta

from ledger import Ledger
from ledger.errors import BadRecord
from ledger.events import (
    CATALOGUE,
    Event,
    cash,
    compliance,
    holds,
    office,
    play,
    streams,
    tables,
)
from ledger.events.amendments import Amendment, RecordCorrected
from ledger.events.base import hold_key, record_key
from ledger.events.fields import patron_of, signed_of
from ledger.events.taking_back import EventsTakenBack
from ledger.messages import PLAIN, ByInterface, Message, Wording
from ledger.parsing.record_types import RECORD_TYPES
from ledger.policy import Permission, Roles
from ledger.runtime.batches import batches
from projections.books.as_of import AsOf, ledger_as_of
from projections.books.index import BLOCK, NO_DAY, keys_of
from projections.books.period import Period
from projections.books.postings import BETS, standing
from projections.descriptions.sentences import data, named, record_type, sentence, signers
from projections.reports.declaration import LogReading
from projections.reports.marks import Trait
from projections.reports.query import Name, Option, PlayQuery, Span, Whole
from projections.reports.rows import (
    Cells,
    Detail,
    EventType,
    GamingDay,
    Position,
    RecordSentence,
    Sender,
    Table,
    Time,
    columns_of,
)
from projections.reports.sheet import Report, ReportSheet, publish
from projections.reports.surveillance.replay import shoes_named
from projections.reports.visibility import may_see

Test = Callable[[Event], bool]
_STREAMS_A_READ = 10
_LEFT_OUT = Message(
    "Cage transactions, filings, thresholds, links and identities are left out; they need the role "
    "{compliance}. Only auditors also see the cage's payments, advances and deposits.",
    compliance=Message(ByInterface("or scope `compliance`", "“Compliance”")),
)


class TrailOptions(PlayQuery, kw_only=True):
    staff: Annotated[Name | None, Option("Events that name a member of staff.")] = None
    type: Annotated[
        Name | None,
        Option(
            "Event or record types, with commas: bet.settled,fill.",
            "TYPES",
            offered=tuple(RECORD_TYPES),
            is_repeatable=True,
        ),
    ] = None
    record: Annotated[Name | None, Option("One record, with its voids and corrections.")] = None
    source: Annotated[
        Annotated[str, Meta(max_length=256)] | None, Option("One sending system.", "SOURCE")
    ] = None
    after: Annotated[Whole, Option("Start after this position.", "POSITION")] = 0
    limit: Annotated[Whole | None, Option("At most this many events.")] = None


class TrailRow(Cells, frozen=True):
    position: Position
    type: EventType
    at: Time | None
    recorded_at: Detail[Time]
    record: str
    source: Detail[str]
    sender: Detail[Sender]
    by: str | None
    table: Table | None
    day: Detail[GamingDay | None]
    data: Annotated[dict[str, Any], Trait.DETAIL, Trait.FOR_PROGRAMS]
    summary: RecordSentence
    signers: str | None
    proof: Detail[Position | None]


def trail(ledger: Ledger, *, roles: Roles = None, **options: object) -> Report:
    """Events in order. The options are the command's; `since` and `until` may also be times."""
    return _read(ledger, roles=roles, wording=PLAIN, **options)


def _read(ledger: Ledger, *, roles: Roles, wording: Wording, **options: object) -> Report:
    TRAIL.permission.require(roles, "the trail")
    query, span = TrailOptions.of(options, ledger.calendar).timed(ledger.calendar)
    period, whole = span.days, Permission.READ_CASH.is_held_by(roles)
    with ledger_as_of(ledger, query.as_of) as as_of:
        as_of.wording = wording
        moved = _moved_into(as_of, period)
        tests: list[Test] = [
            lambda event: period.holds(event.day) or event.position in moved,
            *_tests(as_of, query, span),
            lambda event: may_see(as_of.reader, event, roles),
        ]
        events = _candidates(as_of, query, period, moved)
        matching = (event for event in events if all(test(event) for test in tests))
        rows = (trail_row(ledger, event) for event in islice(matching, query.limit))
        notes = [] if whole else [_LEFT_OUT]
        sheet = ReportSheet(columns_of(TrailRow), rows, notes=notes, title=TRAIL.title)
        answer = publish(TRAIL.name, sheet, as_of, query, period)
    if answer.is_empty and span.starts_after_its_days:
        raise query.swapped()
    return answer


def _moved_into(as_of: AsOf, period: Period) -> set[int]:
    """What was recorded under another day, and now belongs to this period.

    A late opener or closer can bring money into an opening, and a correction can restate a time.
    """
    if period == Period():
        return set()
    # A posting that is neither of these has the day that its event has.
    later = as_of.postings.in_period(period, None, "(position <> subject OR own_day <> day)")
    amounts = (posting for posting in standing(later) if posting.money and posting.kind not in BETS)
    moved = {at for posting in amounts for at in posting.positions}
    return moved | {event.position for event in _of_moved_openings(as_of, period)}


def _of_moved_openings(as_of: AsOf, period: Period) -> Iterator[Event]:
    """The events of the openings that were moved into a period, and of their play."""
    moved = [
        stream for stream, moves in as_of.moved.moves.items() if period.holds(moves[-1].to_day)
    ]
    yield from as_of.reader.in_streams(moved)
    for shoe in as_of.shoes(period) if moved else ():
        events = as_of.reader.in_streams([shoe])
        redated = zip(events, as_of.moved.redated(events), strict=True)
        yield from (sealed for sealed, now in redated if period.holds(now.day))


def _candidates(
    as_of: AsOf, query: TrailOptions, period: Period, moved: set[int]
) -> Iterable[Event]:
    """The events that may match, in order, narrowed by the index where it can be."""
    reader, end = as_of.reader.as_stored(), as_of.position
    if query.record:
        keys = [record_key(source, query.record) for source in as_of.sources()]
        firsts = reader.every_first_event([*keys, *map(hold_key, keys)])
        of_record = [
            at for first in firsts for at in range(first.position, first.position + first.events)
        ]
        later = reader.in_streams({first.stream for first in firsts})
        return reader.at(sorted({*of_record, *(event.position for event in later)}))
    if query.shoe:
        return reader.in_streams(shoes_named(as_of, period, query))
    if query.patron:
        positions = [at for at in _of_patron(as_of, query.patron, period) if at > query.after]
        return chain.from_iterable(map(reader.at, batches(positions, BLOCK)))
    spans = [(0, end)]
    if period != Period():
        starts = {*as_of.blocks(period), *(at - at % BLOCK for at in moved)}
        spans = [(start - 1, min(start + BLOCK - 1, end)) for start in sorted(starts)]
    pages = (page for after, last in spans for page in reader.pages(max(after, query.after), last))
    return chain.from_iterable(pages)


def _of_patron(as_of: AsOf, patron: str, period: Period) -> list[int]:
    """The positions of the events that may be a person's, from the streams that name them."""
    ids, corrected = as_of.links.aliases(patron), as_of.corrected_streams()
    periods, whole, shoes = as_of.sealed_under(period), set[str](), set[str]()
    for id in ids:
        for _, day, stream in as_of.streams_naming(keys_of("patron", id)):
            if stream in corrected or not stream.startswith(streams.SHOES):
                whole.add(stream)
            elif any(days.holds(None if day == NO_DAY else day) for days in periods):
                shoes.add(stream)
    positions = []
    for names, among in ((whole, None), (shoes, ids)):
        for batch in batches(names, _STREAMS_A_READ):
            positions += as_of.reader.positions_in(batch, among)
    return sorted(positions)


def _tests(as_of: AsOf, query: TrailOptions, span: Span) -> Iterator[Test]:
    corrected = as_of.corrected_streams()

    @lru_cache(maxsize=64)
    def stream(name: str) -> list[Event]:
        return as_of.reader.as_stored().in_streams([name])

    def taken_by(event: Event) -> list[Event]:
        if not isinstance(event, EventsTakenBack):
            return []
        return list(filter(event.takes, stream(event.stream)))

    def story(event: Event) -> list[Event]:
        """An event with the corrections of it or, for an amendment, of what it amends."""
        if isinstance(event, EventsTakenBack):
            return [event, *taken_by(event)]
        if not (isinstance(event, Amendment) or streams.short(event.stream) in corrected):
            return [event]
        target = _target_of(event)
        return [event, *(other for other in stream(event.stream) if _target_of(other) == target)]

    def has_time(event: Event) -> bool:
        retimings = (
            e for e in story(event) if isinstance(e, RecordCorrected | tables.OpeningMoved)
        )
        return any(at and span.meets([at]) for at in (event.at, *(e.to_time for e in retimings)))

    def is_of_table(event: Event) -> bool:
        corrections = (e for e in story(event) if isinstance(e, RecordCorrected))
        return query.table in (event.table, *(e.to_table for e in corrections))

    yield lambda event: event.position > query.after
    if span.since or span.until:
        yield has_time
    if query.table:
        yield is_of_table
    if query.shoe:
        yield (
            lambda e: (
                e.stream.startswith(streams.SHOES) and streams.label_of(e.stream) == query.shoe
            )
        )
    if query.type:
        kinds = [_of_type(name.strip()) for name in query.type.split(",")]
        yield lambda event: any(is_kind(event) for is_kind in kinds)
    if query.record:
        names_it = _names_record(query.record, query.source)
        yield lambda event: names_it(event) or any(map(names_it, taken_by(event)))
    elif query.source is not None:
        yield lambda event: named(event).source == query.source
    if query.staff:
        yield lambda event: any(query.staff in _staff(other) for other in story(event))
    if query.patron:
        aliases = as_of.links.aliases(query.patron)
        # A repayment is the money of its marker's patron.
        yield lambda e: any(
            patron_of(other) in aliases
            or (isinstance(other, compliance.PatronLinked) and other.same_as in aliases)
            for other in (stream(e.stream) if e.stream.startswith(streams.MARKERS) else story(e))
        )


def _target_of(event: Event) -> int:
    """The position of the event that this one is about, or else its own."""
    if isinstance(event, Amendment | cash.RequestReplied | office.ExceptionExplained):
        return event.target
    return event.position


def _of_type(wanted: str) -> Test:
    names = {name for name in CATALOGUE if f"{name}.".startswith(f"{wanted}.")}
    if wanted in RECORD_TYPES:
        return lambda event: record_type(event) == ("card" if wanted == "deal" else wanted)
    if not names:
        raise BadRecord(
            "bad-option",
            "<field type> must be a record's type, or one of {types}",
            field="type",
            types=sorted(CATALOGUE),
        )
    return lambda event: event.type in names


def _names_record(record: str, source: str | None) -> Test:
    def test(event: Event) -> bool:
        names = [named(event)]
        if isinstance(event, Amendment | holds.RecordHeld | play.BetCancelled | play.PayoutStated):
            names.append(event.of)
        return any(name.id == record and source in (None, name.source) for name in names)

    return test


def _staff(event: Event) -> list[str | None]:
    """These fields are looked for by name, so that a new type of event is never missed."""
    people = [getattr(event, field, None) for field in ("by", "user", "dealer", "supervisor")]
    people += signed_of(event).values()
    if isinstance(event, RecordCorrected) and event.signers:
        people += event.signers.values()
    return people


def trail_row(ledger: Ledger, event: Event) -> TrailRow:
    return TrailRow(
        position=event.position,
        type=event.type,
        at=event.at,
        recorded_at=event.recorded_at,
        record=named(event).id,
        source=named(event).source,
        sender=event.sender,
        by=event.by,
        table=event.table or None,
        day=event.day,
        data=data(event, ledger.currency),
        summary=sentence(event, ledger.currency, ledger.calendar),
        signers=signers(event),
        proof=event.proof or None,
    )


TRAIL: LogReading[TrailOptions] = LogReading(
    name="trail",
    title="Audit trail",
    about="Every event, in order",
    permission=Permission.READ_BOOKS,
    options=TrailOptions,
    rows=[TrailRow],
    read=_read,
    rank=1010,
    form=["type", "patron", "staff", "shoe", "record", "source"],
)
