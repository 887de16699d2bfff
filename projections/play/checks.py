"""Checks one shoe: payouts, limits, round numbers, the cut card and the shuffler's commitment."""

from collections import Counter
from collections.abc import Iterator
from hashlib import sha256

from ledger.aggregates.rounds import DealingContext, Round
from ledger.aggregates.shoe_state import ShoeState
from ledger.baccarat.cards import VALUE, could_be, excess, read_card
from ledger.events import Event, play
from ledger.events.office import ExceptionCode
from projections.finding import Finding, people
from projections.play.drawn import BREAK, HIDDEN


def findings_in(shoe: ShoeState, drawn: list[str]) -> Iterator[Finding]:
    """`drawn` are the shoe's `cards_drawn`."""
    for round in shoe.rounds.values():
        if round.bets:
            yield from _bets(shoe, round)
    for event, context, *_ in shoe.interruptions:
        if isinstance(event, play.RoundVoided):
            message = f"{_name(shoe, event.round)} was voided: {event.reason}"
            yield _finding("void-round", event, context, message, "a decided round", "void")
        elif isinstance(event, play.IrregularityRuled):
            message = f"{_name(shoe, event.round)} went on after a ruling: {event.reason}"
            yield _finding("irregularity", event, context, message, "a regular deal", "a ruling")
    yield from _skipped_rounds(shoe)
    yield from _past_cut_card(shoe)
    if shoe.ended and shoe.ended.order is not None and (fault := _broken_commitment(shoe, drawn)):
        message = f"Shoe {shoe.label}: {fault[0]}"
        found = _finding("commitment-mismatch", shoe.ended, shoe.context, message, *fault[1:])
        found.positions.insert(0, shoe.first.position)
        yield found


def _finding(
    code: ExceptionCode,
    event: Event,
    context: DealingContext,
    message: str,
    expected: int | str,
    actual: int | str,
) -> Finding:
    staff, at = people(context.dealer, context.supervisor), event.position
    return Finding(code, event.day, event.table, at, message, expected, actual, staff, [at])


def _name(shoe: ShoeState, number: int) -> str:
    if shoe.context.opening:
        return f"Round {number} of shoe {shoe.label}"
    round = shoe.rounds[number]
    return f"Round {round.label}" if round.label else f"The round of row {round.first.record}"


def _bets(shoe: ShoeState, round: Round) -> Iterator[Finding]:
    least, most = round.context.rules.min, round.context.rules.max
    for bet in round.bets:
        placed = bet.placed
        if bet.paid != bet.net:
            message = (
                f"{_name(shoe, round.number)}: bet {placed.record} on {placed.on} was "
                f"{'over' if bet.paid > bet.net else 'under'}paid"
            )
            found = _finding("mispay", placed, round.context, message, bet.net, bet.paid)
            found.amount, found.position = bet.net - bet.paid, bet.restated_at
            found.positions.append(bet.restated_at)
            yield found
        if (least or most) and placed.on in ("player", "banker") and bet.result != "cancelled":
            limit = max(least or 0, min(most or placed.amount, placed.amount))
            if limit != placed.amount:
                side = "below the minimum" if limit > placed.amount else "above the maximum"
                message = f"{_name(shoe, round.number)}: bet {placed.record} is {side}"
                yield _finding(
                    "outside-limits", placed, round.context, message, limit, placed.amount
                )


def _skipped_rounds(shoe: ShoeState) -> Iterator[Finding]:
    # A reported gap already accounts for the rounds that it hid.
    gaps = {
        interruption.rounds
        for interruption in shoe.interruptions
        if isinstance(interruption.event, play.PlayInterrupted)
    }
    expected = 1
    for before, round in enumerate(shoe.rounds.values()):
        if round.number != expected and before not in gaps:
            message = f"Shoe {shoe.label} skips to round {round.number} where {expected} was due"
            rounds = f"round {expected}", f"round {round.number}"
            yield _finding("round-gap", round.first, round.context, message, *rounds)
        expected = round.number + 1


def _past_cut_card(shoe: ShoeState) -> Iterator[Finding]:
    cut = next(
        (a.event for a in shoe.interruptions if isinstance(a.event, play.CutCardShown)), None
    )
    if cut is None:
        return
    # Between rounds, the cut card shows as the next hand's first card, and that is "this hand".
    after = [
        round
        for round in shoe.rounds.values()
        if round.player and round.end != "void" and round.last.position > cut.position
    ]
    for count, round in enumerate(after[2:], 3):
        message = f"{_name(shoe, round.number)} was dealt too long after the cut card"
        hands = "2 hands", f"{count} hands"
        found = _finding("past-cut-card", round.first, round.context, message, *hands)
        found.positions.insert(0, cut.position)
        yield found


def _broken_commitment(shoe: ShoeState, drawn: list[str]) -> tuple[str, str, str] | None:
    """If the revealed card order is wrong: the fault, what was expected and what was found."""
    ended, commitment = shoe.ended, getattr(shoe.first, "commitment", None)
    written = list(ended.order or ()) if ended else []
    order = [card if card in VALUE else read_card(card) or card for card in written]
    salt = (ended and ended.salt) or ""
    hashes = [sha256(f"{salt}:{' '.join(c)}".encode()).hexdigest() for c in (written, order)]
    if commitment and commitment not in hashes:
        return "the salt and order do not open the commitment", commitment, hashes[0]
    if too_many := excess(Counter(order), shoe.decks or 12):
        return f"its order lists {too_many}", f"{shoe.decks} decks", "other cards"
    for place, card in enumerate(drawn[: drawn.index(BREAK)] if BREAK in drawn else drawn):
        committed = order[place] if place < len(order) else "nothing"
        if card not in (HIDDEN, committed) and (
            place >= len(order) or not could_be(card, committed)
        ):
            return f"card {place + 1} was {card}, where {committed} was committed", committed, card
    return None
