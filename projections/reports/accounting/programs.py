"""`report programs`: each rebate programme's turnover, rebate and win."""

from collections.abc import Iterator
from typing import Annotated, cast

from msgspec.structs import replace

from ledger.aggregates.program import Program
from ledger.errors import Refusal
from ledger.events import streams
from ledger.events.programs import RollingMoved
from ledger.messages import Message, Text
from ledger.policy import Permission
from ledger.values.money import percent
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.books.postings import REBATE_ACCRUED
from projections.books.program_play import ProgramPlay, play_of
from projections.books.programs import Term, players_of, programs_in, terms_of_programs
from projections.reports.declaration import ReportKind
from projections.reports.listing import Listing, growing
from projections.reports.marks import Trait
from projections.reports.query import Name, Option, PatronOptions
from projections.reports.rows import (
    ITS_PROGRAM,
    Cells,
    Choice,
    Detail,
    GamingDay,
    Money,
    Patron,
    Position,
    ProgramName,
    Ratio,
    Status,
    added,
    columns_of,
    ratio,
)
from projections.reports.sheet import ReportSheet

_Unknown = Annotated[Money | None, Trait.NULL_IS_UNKNOWN]
_NOTES = (
    "Turnover is the rolling chips bought, less those returned. Until the settlement it includes "
    "the chips in hand, and the rebate is what a settlement would pay now.",
    "A turnover that is not checked is only the cage's word: the tables' closers have not come.",
    "Each figure is of the whole programme. Accrued is the journal's rebate in the period.",
)


class ProgramOptions(PatronOptions, kw_only=True):
    program: Annotated[Name | None, Option("One programme.", label="Programme")] = None


class ProgramFigures(Cells, frozen=True):
    bought: Detail[Money]
    returned: Detail[Money]
    turnover: Money
    rebate: _Unknown
    win: _Unknown
    """The house's, before the rebate. On a turnover basis it is of the rolling bets alone."""
    expected_win: _Unknown
    rolling_lost: Detail[Money | None]
    """By its players' bets."""
    accrued: Money

    figure_links = (ITS_PROGRAM,)


class ProgramRow(Cells, frozen=True):
    program: ProgramName
    patron: Patron
    agent: str | None
    basis: Choice | None
    rate: str | None
    least_turnover: Detail[Money | None]
    opened: GamingDay
    settled: GamingDay | None
    figures: ProgramFigures
    win_over_turnover: Ratio | None
    status: Status
    """`open`, `settled`, or `void` if it has chips and no terms."""
    checked: bool
    """Whether the tables' bets or closers have come, to check the turnover against."""
    win_from: Detail[Choice | None]
    """`bets`, `trays` or `stated`."""
    players: Detail[list[Patron]]
    position: Detail[Position]


def programs(as_of: AsOf, query: ProgramOptions) -> ReportSheet:
    terms = terms_asked_for(as_of, query)

    def rows_of(batch: list[Term]) -> Iterator[ProgramRow]:
        for term, program in zip(batch, programs_in(as_of, (t.stream for t in batch)), strict=True):
            yield program_row(as_of, term, program, query.period())

    rows = Listing.of(growing(terms, 25, 200), rows_of)
    subtotals = rows.subtotals(lambda batch: [row.figures for row in batch])

    def totals() -> ProgramFigures:
        figures = [figures for batch in subtotals() for figures in batch]
        unknown = {
            key: None
            for key in ("rebate", "win", "expected_win", "rolling_lost")
            if any(getattr(of_one, key) is None for of_one in figures)
        }
        return replace(added(ProgramFigures, figures), **unknown)

    notes: list[Text] = [*_NOTES] if terms else ["No programme was open in the period."]
    if query.table and terms:
        notes.append("A programme is of no one table, so these are of all tables.")
    return ReportSheet(columns_of(ProgramRow), rows, totals, notes, is_of_books=False)


def terms_asked_for(as_of: AsOf, query: ProgramOptions) -> list[Term]:
    """Those that were open in the period. One that is void is left out, unless it has chips."""
    if query.program:
        named = term_named(as_of, query.program)
        terms = [named] if named.meets(query.period()) else []
    else:
        terms = terms_of_programs(as_of, query.period())
    person = query.patron and as_of.links.person(query.patron)
    in_doubt = [term for term in terms if person or term.opening.is_void]
    for term, program in zip(
        in_doubt, programs_in(as_of, (t.stream for t in in_doubt)), strict=True
    ):
        persons = {as_of.links.person(term.opening.patron), *players_of(as_of, program)}
        if (person and person not in persons) or not (program.terms or program.moves()):
            terms.remove(term)
    return terms


def term_named(as_of: AsOf, name: str) -> Term:
    for term in terms_of_programs(as_of):
        if term.stream == streams.program(name):
            return term
    raise Refusal(
        "unknown-reference",
        "there is no programme {name:quoted}",
        "{report} lists them",
        field="program",
        name=name,
        report=Message("<report programs>"),
    )


def program_row(as_of: AsOf, term: Term, program: Program, period: Period) -> ProgramRow:
    terms, play = program.terms, play_of(as_of, program)
    win, source = play.win, cast("str | None", play.source)
    settlement = program.settled
    if win is None and settlement and settlement.loss is not None:
        win, source = settlement.loss, "stated"
    bought = sum(move.value for move in program.moves() if cast(RollingMoved, move.event).sign > 0)
    accruals = as_of.postings.of_subjects([term.opening.subject])
    figures = ProgramFigures(
        bought=bought,
        returned=bought - play.turnover,
        turnover=play.turnover,
        rebate=_rebate(term, program, play),
        win=win,
        expected_win=play.expected_win,
        rolling_lost=play.lost,
        accrued=sum(p.amount for p in accruals if p.kind == REBATE_ACCRUED and period.holds(p.day)),
    )
    return ProgramRow(
        program=program.name,
        patron=term.opening.patron,
        agent=terms.agent if terms else None,
        basis=terms.basis if terms else None,
        rate=percent(terms.rate) if terms else None,
        least_turnover=terms.least_turnover if terms else None,
        opened=term.opening.day,
        settled=term.settlement.day if term.settlement else None,
        figures=figures,
        win_over_turnover=ratio(win, play.turnover),
        status="settled" if settlement else "open" if terms else "void",
        checked=play.unseen is not None,
        win_from=source,
        players=list(terms.players) if terms else [],
        position=term.opening.subject,
    )


def _rebate(term: Term, program: Program, play: ProgramPlay) -> int | None:
    if term.settlement:
        return None if term.settlement.detail.is_loss_unknown else term.settlement.amount
    if program.terms is None:
        return 0
    if program.terms.basis == "loss" and play.win is None:
        return None
    return program.terms.rebate_on(play.turnover, play.win or 0)


REPORT = ReportKind(
    name="programs",
    title="Rebate programmes",
    about="Each programme's turnover, rebate and win",
    permission=Permission.READ_BOOKS,
    options=ProgramOptions,
    rows=[ProgramRow],
    build=programs,
    rank=66,
)
