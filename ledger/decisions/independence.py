"""Keeps the two copies of a slip or a marker from coming from one hand."""

from ledger.aggregates.act import sender_of
from ledger.aggregates.amounts import amounts_in
from ledger.aggregates.authors import are_of_one_hand
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import Refusal
from ledger.events import Event, streams
from ledger.events.amendments import RecordCorrected
from ledger.events.base import record_key
from ledger.events.cage import CopyReceived
from ledger.events.cash import MarkerIssued, SlipWritten
from ledger.records.commands import Command

PitPaper = SlipWritten | MarkerIssued


def copy_is_independent(work: UnitOfWork, command: Command[CopyReceived | RecordCorrected]) -> None:
    """To correct a copy is to state it."""
    copy: Event = command.proposal
    if isinstance(copy, RecordCorrected):
        copy = work.first_event(record_key(copy.of.source, copy.of.id)) or copy
    if not isinstance(copy, CopyReceived):
        return
    if copy.kind == "marker":
        stream = streams.marker(copy.number)
    else:
        stream = streams.slip(copy.kind, copy.series, int(copy.number))
    _require_other_hand(work, command, stream, "the pit's")


def paper_is_independent(work: UnitOfWork, command: Command[PitPaper]) -> None:
    """Only a user is stopped. What a table posts is never lost: it raises `no-cage-copy`."""
    paper = command.proposal
    if not command.sender.startswith(sender_of("")):
        return
    if isinstance(paper, MarkerIssued):
        stream = streams.copies("marker", "", paper.marker)
    else:
        stream = streams.copies(paper.kind, paper.series, str(paper.slip))
    _require_other_hand(work, command, stream, "the cage's")


def _require_other_hand(work: UnitOfWork, command: Command[Event], stream: str, whose: str) -> None:
    for other in amounts_in(work.history(stream)):
        is_paper = isinstance(other.event, PitPaper | CopyReceived)
        if is_paper and not other.is_void and are_of_one_hand(command, other.event):
            raise Refusal(
                "own-act",
                "{whose} copy, record {record}, came from the same person or system",
                "have someone else enter this one, or send it with a token of its own",
                whose=whose,
                record=other.event.record,
            )
