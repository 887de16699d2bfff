"""Handlers that take back an import or a void, with what follows from it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import cast

from msgspec.structs import replace

from ledger.aggregates.act import act_in
from ledger.aggregates.amounts import Amounts
from ledger.aggregates.base import Aggregate, require_signers
from ledger.decisions.access import last_proposal, voided_record
from ledger.decisions.dependents import dependents, losses_beneath
from ledger.decisions.imports import parts_of, records_between, sent_as
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import BadRecord, Refusal
from ledger.events import Event, cage, cash, programs, streams, tables
from ledger.events.access import ActProposed
from ledger.events.amendments import Amendment, RecordVoided
from ledger.events.base import record_key
from ledger.events.holds import HoldReleased
from ledger.events.imports import FileImported, is_of_a_row
from ledger.events.taking_back import (
    EventsTakenBack,
    ImportVoided,
    TakingBack,
    VoidUndone,
    as_runs,
    is_among,
    standing,
)
from ledger.messages import Joined, Message
from ledger.records.commands import Command
from ledger.runtime.batches import batches

# Records in these streams are for compliance to mend, or are undone only in their own order.
_STAYING = (
    *(streams.LINKS, streams.FILINGS, streams.BATCHES, streams.THRESHOLDS, streams.FILER),
    *(streams.CLOSINGS, streams.CHART, streams.EXPORTS, streams.TAKEN_BACK),
)
_STREAMS_A_READ = 50
_MOST_NAMED = 10
_REMEDY_FOR_IMPORT = (
    "take back its import first, or <act void> it, or name its id under <option also> to take it "
    "back with this one"
)


class _Going:
    """The records that are to be taken back."""

    def __init__(self, work: UnitOfWork) -> None:
        self._work = work
        self._positions: list[tuple[int, int]] = []
        self._versions: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._lasts: dict[str, Event] = {}
        """For each stream, the latest of its events that go."""
        self._ends: dict[str, int] = {}
        """The version of each stream's last event."""
        self._unchecked: set[str] = set()
        self._played: set[tuple[str, str]] = set()
        self._openers: set[int] = set()
        self._indebted: set[str] = set()

    def add(self, record: list[Event]) -> bool:
        """Returns False, having added nothing, for a record that must stay."""
        if record[0].stream.startswith(_STAYING) or any(map(self._moves_other_opening, record)):
            return False
        _extend(self._positions, record[0].position, record[-1].position)
        for event in record:
            stream = event.stream
            _extend(self._versions[stream], event.version, event.version)
            self._lasts[stream] = event
            self._unchecked.add(stream)
            if stream.startswith("shoe/"):
                self._played.add((event.day or "", event.table))
            elif type(event) is tables.TableOpened:
                self._openers.add(event.position)
            elif type(event) is tables.CommissionOwed:
                self._indebted.add(stream)
        return True

    def _moves_other_opening(self, event: Event) -> bool:
        """Moving it back could make openings overlap. A correction checks that."""
        return type(event) is tables.OpeningMoved and event.opening not in self._openers

    def settle(self, goes_too: Callable[[Event], bool]) -> tuple[list[Event], list[Event]]:
        """Find the later records that rest on these. Returns those that go too, and the others."""
        later: dict[int, Event] = {}
        in_the_way: dict[int, Event] = {}
        while self._unchecked:
            for first in sorted(self._resting_on_these(), key=attrgetter("position")):
                is_new = first.position not in later and first.position not in in_the_way
                if is_new and (self._amends_one(first) or goes_too(first)) and self._with(first):
                    later[first.position] = first
                elif is_new:
                    in_the_way[first.position] = first
            for first in [f for f in in_the_way.values() if self._amends_one(f) and self._with(f)]:
                later[first.position] = in_the_way.pop(first.position)
        positions = as_runs(self._positions)
        staying = [in_the_way[at] for at in sorted(in_the_way) if not is_among(positions, at)]
        return [later[at] for at in sorted(later)], staying

    def _amends_one(self, first: Event) -> bool:
        return isinstance(first, Amendment) and any(
            least <= first.target <= most for least, most in self._positions
        )

    def _with(self, first: Event) -> bool:
        """Add a later record. A release brings the record that it let in."""
        work = self._work
        if not self.add(list(work.between(first.position, first.position + first.events - 1))):
            return False
        if isinstance(first, HoldReleased):
            released = work.first_event(record_key(first.of.source, first.of.id))
            if released and released.position not in work.taken_back:
                self._with(released)
        return True

    def _resting_on_these(self) -> Iterator[Event]:
        work, names, self._unchecked = self._work, sorted(self._unchecked), set()
        for batch in batches(names, _STREAMS_A_READ):
            stored = sorted(work.as_stored(batch), key=attrgetter("stream"))
            for stream, of_stream in groupby(stored, attrgetter("stream")):
                events, versions = list(of_stream), as_runs(self._versions[stream])
                self._ends[stream] = events[-1].version
                if versions[0][1] == events[-1].version:
                    continue
                going, others = list[Event](), list[Event]()
                for event in standing(events):
                    (going if is_among(versions, event.version) else others).append(event)
                for event in (*dependents(going, others), *losses_beneath(going, events)):
                    yield from self._record_of(event)
        yield from self._openers_that_carry_commission()

    def _record_of(self, event: Event) -> Iterator[Event]:
        """Its record's first event, unless that is a slip or an application which is void."""
        first = self._work.first_event(record_key(event.source, event.record)) or event
        is_amount = isinstance(first, cash.SlipWritten | cage.PaymentApplied)
        if not (is_amount and _is_void(self._work, cast(cash.Sum, first))):
            yield first

    def _openers_that_carry_commission(self) -> Iterator[Event]:
        """An opener takes over the marked commission that was owed in the opening before it."""
        work, positions = self._work, as_runs(self._positions)
        for stream in sorted(self._indebted):
            prefix = streams.prefix("table", streams.table_of(stream))
            following, name = None, work.latest(prefix)
            while name > stream:
                following, name = name, work.before(prefix, name)
            opener = work.history(following)[0] if following else None
            carries = isinstance(opener, tables.TableOpened) and opener.owed
            if opener and carries and not is_among(positions, opener.position):
                yield opener

    def record(self, values: TakingBack) -> None:
        """Record the cause, and then the loss of each stream: the latest first, openings last."""
        work, positions = self._work, as_runs(self._positions)
        cause = work.taken_back.record(
            replace(values, positions=positions, played=tuple(sorted(self._played)))
        )
        for last in sorted(self._lasts.values(), key=_order_of_loss):
            stream = Aggregate(last.stream)
            stream.pending, stream.version, work.day = work, self._ends[stream.id], last.day
            versions = as_runs(self._versions[stream.id])
            stream.record(EventsTakenBack(versions, cause.position, table=last.table))
        work.forget_taken_back(self._lasts)


def _order_of_loss(last: Event) -> tuple[bool, int]:
    return last.stream.startswith("table/"), -last.position


def _extend(runs: list[tuple[int, int]], first: int, last: int) -> None:
    if runs and runs[-1][1] + 1 == first:
        runs[-1] = runs[-1][0], last
    else:
        runs.append((first, last))


def _is_void(work: UnitOfWork, amount: cash.Sum) -> bool:
    return work.get(Amounts, amount.stream).amounts[amount.position].is_void


def void_import(work: UnitOfWork, command: Command[ImportVoided]) -> None:
    void = command.proposal
    require_signers(void.signed)
    parts = parts_of(work, void.import_id)
    if earlier := work.taken_back.voids.get(void.import_id):
        raise Refusal(
            "already-voided",
            "import {number} was taken back already, at position {position}",
            field="import_id",
            number=void.import_id,
            position=earlier.position,
        )
    going, taken, staying, gone = _Going(work), 0, 0, work.taken_back
    for record in _records_of(work, parts):
        if record[0].position not in gone:
            is_taken = going.add(record)
            taken += is_taken and is_of_a_row(record[0])
            staying += not is_taken
    later, in_the_way = going.settle(lambda first: sent_as(first).id in void.also)
    if fixed := [first for first in in_the_way if sent_as(first).id in void.also]:
        raise _in_the_way(work, fixed, "that cannot be taken back, so mend the rows one by one")
    if in_the_way:
        raise _in_the_way(work, in_the_way, _REMEDY_FOR_IMPORT)
    if unknown := set(void.also) - {sent_as(first).id for first in later}:
        raise Refusal(
            "unknown-reference",
            "no record {id:quoted} stands in the way",
            "leave it out",
            field="also",
            id=min(unknown),
        )
    derived = {"file": parts[0].file, "records": taken, "staying": staying}
    going.record(replace(void, later=tuple(map(sent_as, later)), **derived))


def _records_of(work: UnitOfWork, parts: list[FileImported]) -> Iterator[list[Event]]:
    """An import's records, and those that its proposals have become."""
    for part in parts:
        yield from records_between(work, part.first, part.position - 1)
    for row in parts[-1].proposed:
        first = work.first_event(record_key(row.of.source, row.of.id))
        if first and first.proof and first.fingerprint == row.fingerprint:
            yield from records_between(work, first.position, first.position + first.events - 1)
        waiting = None if first else last_proposal(work, row.of.source, row.of.id)[1]
        if (
            isinstance(waiting, ActProposed)
            and act_in(waiting.content).fingerprint == row.fingerprint
        ):
            raise BadRecord(
                "not-amendable",
                "row {row} of the import still waits, as proposal {proposal}",
                "<act reject> that first",
                field="import_id",
                row=row.row,
                proposal=waiting.position,
            )


def undo_void(work: UnitOfWork, command: Command[VoidUndone]) -> None:
    undoing = command.proposal
    require_signers(undoing.signed)
    target = voided_record(work, undoing)
    voids = [
        event
        for event in work.history(target.stream)
        if isinstance(event, RecordVoided) and event.target == target.position
    ]
    if not (voids and isinstance(target, cash.Sum | cash.MarkerTransferred)):
        raise BadRecord(
            "not-amendable",
            "record {record} is no amount or transfer that is void",
            "send any other again under a new id; for an import, see <command restore-import>",
            field="of",
            record=undoing.of,
        )
    if isinstance(target, cage.AboutPayment):
        fault = "the payment of record {record} may have been returned or applied since its void"
        raise BadRecord("not-amendable", fault, "enter it again", field="of", record=undoing.of)
    if isinstance(target, programs.ProgramSettled):
        fault = "a settlement rests on the play and the purchases that there were then"
        raise BadRecord("not-amendable", fault, "settle the programme again", field="of")
    going = _Going(work)
    going.add(list(work.between(voids[0].position, voids[0].position + voids[0].events - 1)))
    if in_the_way := going.settle(lambda first: False)[1]:
        raise _in_the_way(work, in_the_way, "send the record again, under a new id")
    work.day = target.day
    going.record(undoing)


def _in_the_way(work: UnitOfWork, firsts: list[Event], remedy: str) -> Refusal:
    parts = cast(list[FileImported], work.reader.under(streams.IMPORTS))
    named: list[object] = []
    for first in firsts[:_MOST_NAMED]:
        numbers = [part.number for part in parts if part.first <= first.position < part.position]
        where = f"position {first.position}" + "".join(f", import {number}" for number in numbers)
        named.append(Message("record {id} ({where})", id=sent_as(first), where=where))
    if firsts[_MOST_NAMED:]:
        named.append(Message("{count:,} more", count=len(firsts) - _MOST_NAMED))
    return BadRecord(
        "in-the-way",
        "what came later rests on it, and stands in the way: {records}",
        remedy,
        records=Joined(", ", named),
        in_the_way=list(map(sent_as, firsts)),
    )
