"""Books events: works out the postings that each adds to those before it."""

from contextlib import closing
from heapq import merge
from itertools import chain
from operator import attrgetter
from typing import TypeVar, cast

from msgspec.structs import replace

from ledger.aggregates.amounts import TRAYS, Amount, Amounts, amount_of
from ledger.aggregates.opening import Opening
from ledger.aggregates.rounds import StandingBet, cash_bets_in
from ledger.events import Event, accounting, cage, cash, floor, office, play, streams, tables
from ledger.events.amendments import Amendment, subject
from ledger.events.taking_back import EventsTakenBack, ImportVoided, TakingBack
from ledger.store.reader import EventReader
from ledger.values.days import days_of_month
from projections.books import entries, postings
from projections.books.boxes import BoxPostings
from projections.books.early_dates import EARLY_DATES, SlipOrder, is_typed_long_after
from projections.books.index import cash_in_play
from projections.books.marker_postings import MarkerPostings
from projections.books.opening_postings import OpeningPostings
from projections.books.placement import TableOpenings
from projections.books.posting_batch import PostingBatch
from projections.books.postings import Detail, Posting, PostingReader
from projections.books.program_postings import ProgramPostings, is_of_program
from projections.descriptions.losses import Loss, losses_in
from projections.views.storage import View

A = TypeVar("A", bound=Amounts)


class Bookkeeper:
    """Its postings depend only on the log, and never on where a batch starts or ends."""

    def __init__(self, reader: EventReader, index: View) -> None:
        self._reader, self._index = reader, index
        self._openings: dict[str, TableOpenings] = {}
        self._latest: dict[str, str] = {}
        """For each table, a time that none of its stored postings is after."""

    def book(self, stored: PostingReader, last: int) -> list[Posting]:
        """The postings of the events from those of `stored`, up to a position."""
        after, reader = stored.position, self._reader
        outside_play = chain.from_iterable(self._reader.pages(after, last, play=False))
        in_play = reader.at(cash_in_play(self._index, after, last))
        events = list(merge(outside_play, in_play, key=attrgetter("position")))
        if not events:
            return []
        for openings in self._openings.values():
            openings.read_on(stored)
        batch = PostingBatch(reader, stored, self._openings, self._latest)
        with closing(ProgramPostings(reader, self._index, batch)) as programs:
            _EventPostings(reader, batch, programs).book(events)
        for table, times in batch.times.items():
            if table in self._latest:
                self._latest[table] = max(self._latest[table], times[-1][0])
        return batch.postings


class _EventPostings:
    """Knows what each kind of event posts."""

    def __init__(self, reader: EventReader, batch: PostingBatch, programs: ProgramPostings) -> None:
        self._reader, self._batch, self._programs = reader, batch, programs
        self._markers = MarkerPostings(reader, batch)
        self._trays = OpeningPostings(reader, batch, self._markers)
        self._slips, self._boxes = SlipOrder(batch), BoxPostings(reader, batch)
        self._streams: dict[str, Amounts] = {}

    def book(self, events: list[Event]) -> None:
        self._markers.read({e.stream for e in events if e.stream.startswith(streams.MARKERS)})
        losses = losses_in(self._reader, events)
        self._batch.remembered(
            self._batch.stored.of_subjects(
                [e.position for loss in losses.values() for e in loss.going]
            )
        )
        for event in events:
            self._batch.position = event.position
            if event.stream == streams.FREE_ITEMS:
                self._boxes.follow_setting()
            elif type(event) is EventsTakenBack:
                if event.position in losses:
                    self._take_back(event, losses[event.position])
            elif self._markers.knows(event.stream):
                self._markers.add(event)
            elif is_of_program(event):
                self._programs.add(event)
            else:
                self._book(event)
            if event.at and is_typed_long_after(event, event.at) and isinstance(event, cash.Sum):
                self._batch.give_notice(entries.of_amount(amount_of(event)), EARLY_DATES)

    def _book(self, event: Event) -> None:
        match event:
            case cash.Sum():
                self._new_amount(amount_of(event))
            case tables.CommissionOwed():
                pass
            case play.BetPlaced():
                self._batch.post_new(entries.of_bet(StandingBet(event, [event.position])))
            case play.BetCancelled():
                self._batch.restate((event.bet, 0), None)
            case Amendment():
                self._amend(event)
            case TakingBack():
                self._batch.taken_back.apply(event)
                if type(event) is ImportVoided:
                    record = self._reader.at(range(event.position, event.position + event.events))
                    slips = [e.stream for e in record if e.stream.startswith("slip/")]
                    self._slips.take_back(list(map(streams.short, slips)))
            case tables.StaffChanged():
                detail = Detail(dealer=event.dealer, supervisor=event.supervisor)
                self._trays.post_in_opening(entries.of_event(postings.STAFF, event, detail), event)
            case tables.OpeningSuperseded():
                self._trays.post_in_opening(entries.of_event(postings.SUPERSEDED, event), event)
            case tables.GapReported():
                self._trays.post_in_opening(entries.of_event(postings.GAP, event), event)
            case floor.TableNotOpened():
                detail = Detail(shift=event.shift)
                self._batch.post_new(entries.of_event(postings.NOT_OPENED, event, detail))
            case cash.SlipSpoiled():
                spoiled = entries.of_event(postings.SPOILED, event)
                self._batch.post_new(replace(spoiled, serial=streams.short(event.stream)))
            case cash.RequestAnswered():
                self._batch.give_notice(self._batch.standing_at((event.request, 0)))
            case cash.RequestReplied():
                self._batch.give_notice(self._batch.standing_at((event.target, 0)))
            case office.DayClosed():
                self._programs.provide(event.for_day)
            case accounting.MonthClosed():
                self._programs.provide(days_of_month(event.month)[1])
            case office.RecordQuarantined():
                self._batch.post_new(entries.of_event(postings.QUARANTINED, event))
            case office.RequestsRefused():
                self._batch.post_new(
                    replace(entries.of_event(postings.REFUSED, event), day=event.for_day)
                )

    def _new_amount(self, amount: Amount) -> None:
        event = amount.event
        if type(event) is tables.TableOpened:
            self._trays.post_trays(event.stream, event.table, amount, None)
        elif type(event) is tables.TableClosed:
            self._trays.post_trays(event.stream, event.table, None, amount)
        elif _is_marker_payment(event):
            self._markers.add(event)
        else:
            self._batch.post_new(posting := entries.of_amount(amount))
            if type(event) is cash.SlipWritten:
                self._slips.check(posting)
            elif type(event) is cash.BoxCounted:
                self._boxes.post_parts(posting, event)

    def _amend(self, fix: Amendment) -> None:
        [target] = self._reader.at([fix.target])
        if isinstance(target, tables.GapReported | floor.TableNotOpened):
            self._batch.restate((fix.target, 0), None)
        self._post_again(target, fix)
        if isinstance(target, play.BetPlaced):
            shoe = self._reader.until(fix.position).in_streams([fix.stream])
            record = self._reader.at(range(fix.position, fix.position + fix.events))
            for posting in entries.of_commission_kept(shoe, record):
                self._batch.post_new(posting)

    def _post_again(self, target: Event, now: Event) -> None:
        """Post an amount or a bet as it stands after a later event of its stream."""
        key = target.position, 0
        if isinstance(target, TRAYS):
            opening = self._replayed(Opening, now)
            opener, closer = (
                opening.amounts[e.position] if e else None for e in (opening.opener, opening.closer)
            )
            self._trays.post_trays(now.stream, target.table, opener, closer)
        elif _is_marker_payment(target):
            self._markers.post(now.stream)
        elif isinstance(target, cash.Sum):
            posting = entries.of_amount(self._replayed(Amounts, now).amounts[target.position])
            self._batch.restate(key, posting)
            if isinstance(target, cash.SlipWritten):
                self._slips.check(posting)
            elif isinstance(target, cash.BoxCounted):
                self._boxes.post_parts(posting, target)
            if isinstance(target, cash.SlipWritten) and target.request:
                [answer] = cast(list[cash.RequestAnswered], self._reader.at([target.position + 1]))
                self._batch.give_notice(self._batch.standing_at((answer.request, 0)))
        elif isinstance(target, play.BetPlaced):
            shoe = self._reader.until(now.position).in_streams([now.stream])
            amended = (bet for bet in cash_bets_in(shoe) if bet.placed.position == target.position)
            self._batch.restate(key, next(map(entries.of_bet, amended), None))

    def _take_back(self, event: EventsTakenBack, loss: Loss) -> None:
        """Reverse the postings of the events that go, and post again what they had amended."""
        stream, first = event.stream, loss.going[0]
        if stream.startswith(streams.MARKERS) or _is_marker_payment([*loss.remaining, first][0]):
            self._markers.take_back(stream, loss.remaining)
            return
        if is_of_program(event):
            self._programs.take_back(stream, loss)
            return
        self._batch.reverse(going.position for going in loss.going)
        if type(first) is tables.TableOpened:
            self._trays.take_back(stream, first.table)
            return
        amended = set(map(subject, loss.going))
        for target in loss.remaining:
            if isinstance(target, tables.GapReported | floor.TableNotOpened):
                if target.position in amended:
                    self._book(target)
            elif target.position in amended or type(target) is tables.TableOpened:
                self._post_again(target, event)
            if type(target) is tables.TableOpened:
                self._trays.notify_next(target.table, target.position)
            elif type(target) is cash.ChipsRequested:
                self._batch.give_notice(self._batch.standing_at((target.position, 0)))

    def _replayed(self, kind: type[A], event: Event) -> A:
        """An event's stream, up to and with that event."""
        stream = self._streams.get(event.stream)
        is_next = stream is not None and stream.version == event.version - 1
        if isinstance(stream, kind) and is_next and type(event) is not EventsTakenBack:
            return stream.replay([event])
        events = self._reader.until(event.position).in_streams([event.stream])
        self._streams[event.stream] = replayed = kind(event.stream).replay(events)
        return replayed


def _is_marker_payment(event: Event) -> bool:
    """Whether it is one at the cage, or the return of its check."""
    is_at_cage = type(event) is cash.CageCash or type(event) is cage.CheckReturned
    return is_at_cage and cast(cash.CageCash, event).kind == "marker_payment"
