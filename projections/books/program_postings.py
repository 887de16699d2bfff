"""Posts rebate programmes: their rolling chips, their rebates as those accrue, and settlements."""

from collections.abc import Mapping
from datetime import date
from itertools import accumulate
from typing import cast

from ledger.aggregates.amounts import Amount
from ledger.aggregates.program import Program
from ledger.events import Event, streams
from ledger.events.amendments import subject
from ledger.events.programs import ProgramOpened, ProgramSettled
from ledger.store.database import Database
from ledger.store.reader import EventReader
from projections.books import entries
from projections.books.period import Period
from projections.books.posting_batch import PostingBatch
from projections.books.postings import (
    POSTINGS,
    PROGRAM_OPENINGS,
    REBATE_ACCRUED,
    Detail,
    Posting,
    PostingReader,
    detail_json,
)
from projections.books.program_play import play_of
from projections.books.programs import Terms, programs_in
from projections.books.snapshot import Snapshot, Sources
from projections.descriptions.losses import Loss
from projections.views.storage import View
from projections.views.tables import scratch_tables


class ProgramPostings:
    """A day's accrual has the terms as its `subject`, and the day's number as its `part`."""

    def __init__(self, reader: EventReader, index: View, batch: PostingBatch) -> None:
        self._reader, self._index, self._batch = reader, index, batch
        self._programs: dict[str, Program] = {}
        self._accruals: dict[int, dict[str, Posting]] = {}
        """By the position of the terms, and by day."""
        self._scratch: Database | None = None
        self._terms: Terms | None = None
        self._in_scratch = self._in_terms = 0
        """How many of the batch's postings each of those two has."""

    def close(self) -> None:
        if self._scratch:
            self._scratch.close()

    def add(self, event: Event) -> None:
        """Post what the next event of a programme's stream changes."""
        if program := self._programs.get(event.stream):
            program.replay([event])
        program = self._program(event.stream)
        self._post(program, subject(event))
        self._accrue(program)

    def take_back(self, stream: str, loss: Loss) -> None:
        program = self._programs[stream] = Program(stream).replay(loss.remaining)
        for going in loss.going:
            if isinstance(going, ProgramOpened):
                self._post_accruals(going, {})
        gone = {going.position for going in loss.going}
        self._batch.reverse(sorted(gone))
        for position in sorted(set(map(subject, loss.going)) - gone):
            self._post(program, position)
        self._accrue(program)

    def provide(self, day: str) -> None:
        """Accrue the rebates on loss up to a day that is signed off, or that ends a month."""
        terms = self._terms_so_far().meeting(Period(day, day))
        on_loss = {term.stream for term in terms if term.opening.kind == PROGRAM_OPENINGS["loss"]}
        for program in map(self._program, sorted(on_loss)):
            settled = program.settlement
            if program.terms and (settled is None or day < (settled.event.day or "")):
                play = play_of(self._books_at(self._batch.position), program, day)
                if play.win is not None:
                    self._accrue(program, {day: program.terms.rebate_on(play.turnover, play.win)})

    def _terms_so_far(self) -> Terms:
        self._terms = self._terms or Terms(self._batch.stored)
        self._terms.add(self._batch.postings[self._in_terms :])
        self._in_terms = len(self._batch.postings)
        return self._terms

    def _program(self, stream: str) -> Program:
        if stream not in self._programs:
            events = self._reader.until(self._batch.position).in_streams([stream])
            self._programs[stream] = Program(stream).replay(events)
        return self._programs[stream]

    def _post(self, program: Program, position: int) -> None:
        """Post the terms, the amount or the settlement that is at a position, as it stands."""
        if amount := program.amounts.get(position):
            posting = entries.of_amount(amount)
            if isinstance(amount.event, ProgramSettled):
                self._fill_in_rebate(posting, amount, amount.event)
        else:
            voids = {terms.position: (terms, void) for terms, void in program.void_terms}
            terms, void = voids.get(position) or (cast(ProgramOpened, program.terms), None)
            posting = entries.of_event(PROGRAM_OPENINGS[terms.basis], terms)
            posting.patron, posting.serial = terms.patron, terms.stream
            if void:
                posting.is_void, posting.amendments = True, str(void.position)
                self._post_accruals(terms, {})
        if position == self._batch.position:
            self._batch.post_new(posting)
        else:
            self._batch.restate(posting.key, posting)

    def _fill_in_rebate(self, posting: Posting, amount: Amount, settled: ProgramSettled) -> None:
        if settled.by_the_books and not amount.is_void:
            books = self._books_at(settled.position)
            [program] = programs_in(books, [settled.stream])
            if (loss := play_of(books, program).win) is None:
                posting.detail_json = detail_json(Detail(is_loss_unknown=True))
            else:
                posting.amount = cast(ProgramOpened, program.terms).rebate_on(
                    settled.turnover, loss
                )

    def _accrue(self, program: Program, provision: Mapping[str, int] = {}) -> None:
        """`provision` is a new estimate of a rebate on loss, up to a day."""
        if (terms := program.terms) is None:
            return
        if terms.basis == "turnover":
            days = sorted(program.turnover_by_day)
            turnovers = accumulate(program.turnover_by_day[day] for day in days)
            to_date = {day: terms.rebate_on(n, 0) for day, n in zip(days, turnovers, strict=True)}
        else:
            accruals = self._accruals_of(terms)
            # A settlement's own accrual is no estimate, and stays only if the settlement does.
            days = sorted(day for day in accruals if not accruals[day].amendments)
            provided = accumulate(accruals[day].amount for day in days)
            to_date = dict(zip(days, provided, strict=True)) | dict(provision)
        if program.settlement:
            paid = cast(Posting, self._batch.standing_at((program.settlement.event.position, 0)))
            to_date = {day: n for day, n in to_date.items() if day < paid.day}
            self._post_accruals(terms, to_date | {paid.day: paid.amount}, paid)
        else:
            self._post_accruals(terms, to_date)

    def _accruals_of(self, terms: ProgramOpened) -> dict[str, Posting]:
        if terms.position not in self._accruals:
            stored = self._batch.remembered(self._batch.stored.of_subjects([terms.position]))
            self._accruals[terms.position] = {p.day: p for p in stored if p.kind == REBATE_ACCRUED}
        return self._accruals[terms.position]

    def _post_accruals(
        self, terms: ProgramOpened, to_date: Mapping[str, int], paid: Posting | None = None
    ) -> None:
        """`to_date` has the rebate that has accrued by the end of each day."""
        accruals, before = self._accruals_of(terms), 0
        for day in sorted({*accruals, *to_date}):
            amount, before = to_date.get(day, before) - before, to_date.get(day, before)
            ends = str(paid.subject) if paid and paid.day == day and terms.basis == "loss" else ""
            was, now = accruals.get(day), None
            if was and (was.amount, was.amendments) == (amount, ends):
                continue
            if amount:
                now = accruals[day] = _accrual(terms, day, amount)
                now.amendments = ends
            else:
                accruals.pop(day, None)
            self._batch.replace(was, now)

    def _books_at(self, position: int) -> Snapshot:
        """It has the batch's own postings too, in a temporary file."""
        batch = self._batch
        self._scratch = self._scratch or scratch_tables()
        POSTINGS.insert(self._scratch, batch.postings[self._in_scratch :])
        self._in_scratch = len(batch.postings)
        postings = PostingReader([*batch.stored.parts, (self._scratch, batch.position)])
        books = Snapshot(Sources(self._reader, self._index, postings), position)
        if position == batch.position:
            books.worked_out[Terms] = self._terms_so_far()
        return books


def _accrual(terms: ProgramOpened, day: str, amount: int) -> Posting:
    part = date.fromisoformat(day).toordinal()
    accrual = Posting(0, 0, 1, terms.position, part, REBATE_ACCRUED, day, "", 0, day, "", amount)
    accrual.movement, accrual.nature, accrual.holder = "accrued", "program", "cage"
    return accrual


def is_of_program(event: Event) -> bool:
    return event.stream.startswith(streams.PROGRAMS)
