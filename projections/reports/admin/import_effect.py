"""Says, before an import is taken back, what it brought and what else that means."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import cast

from ledger.api import read_access
from ledger.events import Event, streams
from ledger.events.cage import AboutPayment
from ledger.events.cash import CageCash, Sum
from ledger.events.holds import RecordHeld
from ledger.events.imports import FileImported, is_of_a_row
from ledger.events.office import RecordQuarantined
from ledger.events.play import HandImported
from ledger.events.tables import TableOpened
from ledger.events.taking_back import ImportVoided
from ledger.messages import Joined, Message
from projections.books.period import Period
from projections.books.snapshot import Snapshot
from projections.compliance.cash_book import side_of
from projections.descriptions.sentences import record_type, some

_OF_THE_CAGE = CageCash, AboutPayment, RecordHeld
_UNTYPED: dict[type[Event], str] = {
    HandImported: "history row",
    RecordHeld: "held row",
    RecordQuarantined: "quarantined row",
}


def records_taken(snapshot: Snapshot, void: ImportVoided) -> Iterator[Event]:
    """The first event of each."""
    for first, last in void.positions:
        events = chain.from_iterable(snapshot.reader.pages(first - 1, last))
        yield from (event for event in events if event.starts_record and is_of_a_row(event))


def what_goes(before: Snapshot, void: ImportVoided, *, with_cash: bool) -> Iterator[Message]:
    """Without `with_cash`, the cage's records are only counted."""
    counts, sums, days, opened = Counter[str](), Counter[str](), set[str](), set[str]()
    for event in records_taken(before, void):
        kind = record_type(event) or _UNTYPED.get(type(event), "row")
        if type(event) is CageCash and with_cash:
            kind = f"{kind} {side_of(event.kind)}"
        counts[kind] += 1
        days.add(event.day or "")
        if isinstance(event, Sum) and (with_cash or not isinstance(event, _OF_THE_CAGE)):
            sums[kind] += event.amount
        if type(event) is TableOpened:
            opened.add(event.day or "")
    each: list[object] = []
    for kind, count in counts.items():
        total = f" ({before.money(sums[kind])})" if sums[kind] else ""
        each.append(f"{count:,} {kind.replace('_', ' ')}{total}")
    dated = sorted(days - {""})
    span = " to ".join(dict.fromkeys(dated[:1] + dated[-1:])) or "no day"
    text = "It takes back, from {file}, for {span}: {each}"
    yield Message(text, file=void.file, span=span, each=Joined(", ", each))
    yield from _later_imports(before, void)
    yield from _locked_days(before, opened)
    if void.staying:
        yield Message(
            "{count:,} of its records stay, and are mended one by one: those for compliance or for "
            "the month's end, and new times for another import's openers",
            count=void.staying,
        )


def _later_imports(before: Snapshot, void: ImportVoided) -> Iterator[Message]:
    bounds = streams.imported(void.import_id + 1), streams.end_of(streams.IMPORTS)
    later = cast(list[FileImported], before.reader.in_stream_range(*bounds))
    numbers = [p.number for p in later if p.duplicates and p.number not in before.taken_back.voids]
    if numbers:
        yield Message(
            "Import {numbers} passed over rows that the ledger had. Any that were this file's go "
            "too, so import that file again",
            numbers=some(numbers, 5),
        )


def _locked_days(before: Snapshot, opened: set[str]) -> Iterator[Message]:
    locked = {day for day in opened if before.closings.of(day)}
    if opened and read_access(before.reader).has_dual_control:
        locked |= opened & before.signings(Period.around(list(opened))).keys()
    if locked:
        yield Message(
            "{days} has been signed off or closed, so a user's file cannot bring its openers "
            "again. A clerk enters each for approval first, or the operator imports the file",
            days=some(sorted(locked), 5),
        )
