"""What an act on a rebate programme needs to know of the books."""

from ledger.errors import BadRecord
from ledger.events import streams
from ledger.messages import Message
from ledger.values.days import days_of_month
from projections.books.as_of import AsOf
from projections.books.program_play import play_of
from projections.books.programs import players_of, programs_in, terms_of_programs


def other_programs(as_of: AsOf, patron: str) -> list[Message]:
    """A doubt for each open programme of this patron."""
    unsettled = (term.stream for term in terms_of_programs(as_of) if term.settlement is None)
    return [
        Message(
            "{patron} plays in programme {program}, which is open; their bets will not show which "
            "programme they are of",
            patron=patron,
            program=program.name,
        )
        for program in programs_in(as_of, unsettled)
        if as_of.links.person(patron) in players_of(as_of, program)
    ]


def unaccrued(as_of: AsOf, month: str) -> list[Message]:
    """A doubt for each programme on loss that is open at a month's end, with no known loss."""
    last = days_of_month(month)[1]
    terms = (t for t in terms_of_programs(as_of) if t.opening.day <= last < t.last_day)
    return [
        Message(
            "programme {name} pays on a loss that the tables do not show, so its rebate will not "
            "accrue in this month",
            name=program.name,
        )
        for program in programs_in(as_of, (term.stream for term in terms))
        if program.terms and program.terms.basis == "loss" and program.turnover
        if play_of(as_of, program, last).win is None
    ]


def not_a_player(as_of: AsOf, name: str, patron: str) -> list[Message]:
    [program] = programs_in(as_of, [streams.program(name)])
    if as_of.links.person(patron) in players_of(as_of, program):
        return []
    return [Message("{patron} is no player of programme {name}", patron=patron, name=name)]


def loss_to_settle(as_of: AsOf, name: str) -> dict[str, str]:
    """The `loss` of a settlement, if the programme needs one. It refuses one that is not known."""
    [program] = programs_in(as_of, [streams.program(name)])
    if not (program.terms and program.terms.basis == "loss") or program.settlement:
        return {}
    if (loss := play_of(as_of, program).win) is None:
        raise BadRecord(
            "missing-field",
            "programme {name} pays on loss, and neither bets nor trays show that loss yet",
            "give <field loss>, from the pit's rating",
            field="loss",
            name=name,
        )
    return {"loss": as_of.currency.text(loss)}
