"""Checks each programme's rate against the cap, and its settlement against the tables."""

from collections.abc import Iterator
from typing import cast

from ledger.aggregates.amounts import Amount
from ledger.aggregates.program import Program
from ledger.events.office import ExceptionCode
from ledger.events.programs import ProgramOpened
from ledger.values.money import percent
from projections.books.postings import PROGRAM_OPENINGS, REBATE_SETTLED, Posting
from projections.books.program_play import ProgramPlay, is_settled_before, play_of
from projections.books.program_trip import Trip
from projections.books.programs import days_of, players_of, programs_in
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay
from projections.descriptions.finding import Finding, people

_KINDS = *PROGRAM_OPENINGS.values(), REBATE_SETTLED


def findings(snapshot: Snapshot, days: list[TableDay]) -> Iterator[tuple[TableDay, Finding]]:
    for day in days:
        for posting in day.of_kinds(_KINDS):
            [program] = programs_in(snapshot, [posting.serial])
            standing = _of_settlement if posting.kind == REBATE_SETTLED else _of_terms
            check = _of_void if posting.is_void else standing
            yield from ((day, finding) for finding in check(snapshot, posting, program))


def _of_void(_: Snapshot, void: Posting, program: Program) -> Iterator[Finding]:
    if (
        not program.terms
        and program.turnover
        and program.void_terms[-1][0].position == void.subject
    ):
        message = f"Programme {program.name} has void terms, and still has rolling chips"
        place = void.day, void.table or None, void.subject
        yield Finding("turnover-mismatch", *place, message, 0, program.turnover, [], void.positions)


def _of_terms(snapshot: Snapshot, opening: Posting, program: Program) -> Iterator[Finding]:
    """A cap can be set, or dated back, after a programme has begun."""
    terms, caps, days = cast(ProgramOpened, program.terms), snapshot.rebate_caps, days_of(program)
    for day in sorted({opening.day, *(cap.from_day for cap in caps.settings)}):
        if days.holds(day) and (cap := caps.exceeded_by(terms, day)):
            yield Finding(
                "over-rebate-cap",
                *(opening.day, opening.table or None, opening.subject),
                f"Programme {program.name} pays more than the cap that holds on {day}",
                *(f"at most {percent(cap.rate)}", percent(terms.rate)),
                people(terms.by),
                sorted((opening.subject, cap.position)),
                raised_after=snapshot.calendar.start_of(day) if day > opening.day else "",
            )
            return


def _of_settlement(snapshot: Snapshot, paid: Posting, program: Program) -> Iterator[Finding]:
    terms, play = cast(ProgramOpened, program.terms), play_of(snapshot, program)

    def finding(code: ExceptionCode, message: str, due: int | str, was: int | str) -> Finding:
        staff = people(*cast(Amount, program.settlement).signed.values())
        behind = sorted({*paid.positions, play.last_play} - {0})
        place = paid.day, paid.table or None, paid.subject
        return Finding(code, *place, f"Programme {program.name} {message}", due, was, staff, behind)

    if (bound := _bound_passed(play)) is not None:
        how = "more turnover than the rolling bets that lost; chips may be in hand, or passed on"
        if play.lost is None or Trip.of(snapshot, program, None).unclaimed:
            how = (
                "more turnover than the tables took in rolling chips that are not claimed; the "
                "fault may also be in a tray's count, or in a programme that was settled earlier"
            )
        if play.turnover < bound:
            how = "less turnover than the rolling bets that lost; a purchase may be missing"
        yield finding("turnover-mismatch", f"was settled on {how}", bound, play.turnover)
    if terms.basis != "loss":
        return
    if paid.amount and (twice := _paid_for_the_same_players(snapshot, program)):
        message = f"was paid on a loss of players who were paid on theirs in programme {twice}"
        yield finding("rebate-mismatch", message, "one rebate", "two")
    elif play.win is not None and (due := terms.rebate_on(play.turnover, play.win)) != paid.amount:
        loss = f"a loss of {snapshot.money(play.win)}" if play.win > 0 else "no loss"
        message = f"was paid another rebate than is due: the {play.source} show {loss}"
        wrong = finding("rebate-mismatch", message, due, paid.amount)
        wrong.amount = due - paid.amount
        yield wrong
    elif play.win is None and paid.detail.is_loss_unknown:
        message = "was paid no rebate, since no loss was stated and the tables do not show one"
        yield finding("rebate-mismatch", message, "a loss", "none")


def _paid_for_the_same_players(snapshot: Snapshot, program: Program) -> str | None:
    """The name of a programme on loss that was open at the same time, and was settled earlier."""
    own = players_of(snapshot, program)
    for other, players in Trip.of(snapshot, program, None).open_with_it():
        is_on_loss = other.terms and other.terms.basis == "loss"
        if is_on_loss and players & own and is_settled_before(other, program):
            return other.name
    return None


def _bound_passed(play: ProgramPlay) -> int | None:
    """The least or the most turnover that the tables allow, if the cage's lies beyond it."""
    least = play.lost or 0
    if play.turnover < least:
        return least
    most = None if play.unseen is None else least + play.unseen
    return most if most is not None and play.turnover > most else None
