"""Checks one shoe: misdeals, payouts, limits, round numbers, the cut card and the commitment."""

import re
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from itertools import groupby

from ledger.aggregates.rounds import DealingContext, Round
from ledger.aggregates.shoe_state import Interruption, ShoeState
from ledger.baccarat.cards import VALUE, could_be, excess, read_card
from ledger.events import Event, play
from ledger.events.office import ExceptionCode
from projections.descriptions.finding import Finding, people
from projections.descriptions.sentences import held_in_words, some
from projections.play.drawn import BREAK, HIDDEN

# A summary lists the findings of single rounds first, and then these groups in turn.
_GROUPS: dict[ExceptionCode, int] = {
    "inferred-shoe": 1,
    "wrong-clock": 1,
    "no-opening": 1,
    "void-round": 2,
    "irregularity": 2,
    "round-gap": 3,
    "past-cut-card": 4,
    "commitment-mismatch": 5,
}


def in_order(findings: list[Finding]) -> list[Finding]:
    """A shoe's findings in one order, whether its rounds were checked together or in parts."""
    return sorted(findings, key=lambda finding: _GROUPS.get(finding.code, 0))


def findings_in(shoe: ShoeState, drawn: list[str], first_round: int) -> Iterator[Finding]:
    """`drawn` are the shoe's `cards_drawn`. `first_round` is the number that is due first."""
    for round in shoe.rounds.values():
        if round.bets:
            yield from _bets(shoe, round)
        if round.holds or not round.is_decided:
            yield from _misdeal_or_held(shoe, round)
    yield from _inferences(shoe)
    for event, context, *_ in shoe.interruptions:
        if isinstance(event, play.RoundVoided):
            message = f"{_name(shoe, event.round)} was voided: {event.reason}"
            yield _finding("void-round", event, context, message, "a decided round", "void")
        elif isinstance(event, play.IrregularityRuled):
            message = f"{_name(shoe, event.round)} went on after a ruling: {event.reason}"
            yield _finding("irregularity", event, context, message, "a regular deal", "a ruling")
    yield from _skipped_rounds(shoe, first_round)
    yield from _past_cut_card(shoe)
    if shoe.ended and shoe.ended.order is not None and (fault := _broken_commitment(shoe, drawn)):
        message = f"Shoe {shoe.label}: {fault[0]}"
        finding = _finding("commitment-mismatch", shoe.ended, shoe.context, message, *fault[1:])
        finding.positions.insert(0, shoe.first.position)
        yield finding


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


def _wager(on: str) -> str:
    """A wager in words: `player_pair` is "player pair", and `dragon7` is "dragon 7"."""
    return re.sub(r"_|(?<=[a-z])(?=[0-9])", " ", on)


def _misdeal_or_held(shoe: ShoeState, round: Round) -> Iterator[Finding]:
    """One finding for all that is wrong with a round. It stands at the first sign of that."""
    holds, name = round.open_holds(), _name(shoe, round.number)
    others = [hold.event for hold in holds if not (hold.has_cards and round.is_misdeal)]
    listed = some([held_in_words(held) for held in others], 3, "; ")
    positions = [hold.event.position for hold in holds]
    if round.is_misdeal:
        rule = round.misdealt.rule if round.misdealt else round.card_missing()
        message = f"{name} is a misdeal: {rule}"
        if others:
            message += f". Also, {listed}"
        first = _first_sign(shoe, round)
        finding = _finding("misdeal", first, round.context, message, "a lawful deal", "a misdeal")
    elif others:
        sides = "a lawful record", f"{len(others)} held"
        finding = _finding("held", others[0], round.context, f"{name}: {listed}", *sides)
    else:
        return
    finding.day, finding.positions = round.context.day, sorted({finding.position, *positions})
    yield finding


def _first_sign(shoe: ShoeState, round: Round) -> Event:
    """The event that made a round a misdeal."""
    for event, *_ in shoe.interruptions:
        if isinstance(event, play.RoundLeft) and event.round == round.number:
            return event
        if event is round.misdealt:
            cards = (hold.event for hold in round.holds if hold.event.record == event.record)
            return next(cards, event)
    return round.first


def _inferences(shoe: ShoeState) -> Iterator[Finding]:
    """Where the ledger went on without being told: with no shuffle, no opener, or a wrong time."""
    rounds = list(shoe.rounds.values())
    context = rounds[0].context if rounds else shoe.context
    if shoe.lacks_shuffle:
        message = (
            f"Play came with no shuffle, and went on in shoe {shoe.label}, which is taken to have "
            f"{shoe.decks} decks"
        )
        yield _finding("inferred-shoe", shoe.first, context, message, "a shuffle", "none")
    if doubted := shoe.clock_doubted:
        message = (
            f"In shoe {shoe.label}, a record is dated {doubted.reason}. Play went on in the order "
            "in which it came; cash counts on the day of its stated time"
        )
        yield _finding("wrong-clock", doubted, shoe.context, message, "times in order", "a jump")
    unopened = (round for round in rounds if round.context.opening == play.NO_OPENING)
    for _, of_day in groupby(unopened, lambda round: round.context.day):
        first, *rest = of_day
        more = f", as were {len(rest)} more" if rest else ""
        message = (
            f"{_name(shoe, first.number)} was dealt in no opening{more}. The table's last known "
            "rules were used"
        )
        yield _finding("no-opening", first.first, first.context, message, "an opener", "none")


def _bets(shoe: ShoeState, round: Round) -> Iterator[Finding]:
    least, most = round.context.rules.min, round.context.rules.max
    for bet in round.bets:
        placed = bet.placed
        if bet.paid != bet.net and bet.result:
            message = (
                f"{_name(shoe, round.number)}: bet {placed.record} on {_wager(placed.on)} was "
                f"{'over' if bet.paid > bet.net else 'under'}paid"
            )
            finding = _finding("mispay", placed, round.context, message, bet.net, bet.paid)
            finding.amount, finding.position = bet.net - bet.paid, bet.restated_at
            finding.positions.append(bet.restated_at)
            yield finding
        if (least or most) and placed.on in ("player", "banker") and bet.result != "cancelled":
            limit = max(least or 0, min(most or placed.amount, placed.amount))
            if limit != placed.amount:
                side = "below the minimum" if limit > placed.amount else "above the maximum"
                message = f"{_name(shoe, round.number)}: bet {placed.record} is {side}"
                yield _finding(
                    "outside-limits", placed, round.context, message, limit, placed.amount
                )


def _skipped_rounds(shoe: ShoeState, first_round: int) -> Iterator[Finding]:
    if isinstance(shoe.first, play.HandImported):
        # The ledger numbers these itself, and skips only those that were taken back.
        return
    # A reported gap already accounts for the rounds that it hid.
    gaps = {
        interruption.round
        for interruption in shoe.interruptions
        if isinstance(interruption.event, play.PlayInterrupted)
    }
    expected = first_round
    for round in shoe.rounds.values():
        if round.number != expected and expected - 1 not in gaps:
            message = f"Shoe {shoe.label} skips to round {round.number} where {expected} was due"
            rounds = f"round {expected}", f"round {round.number}"
            yield _finding("round-gap", round.first, round.context, message, *rounds)
        expected = round.number + 1


def cut_card(shoe: ShoeState) -> Interruption | None:
    """When the cut card first showed, if it has."""
    return next((a for a in shoe.interruptions if isinstance(a.event, play.CutCardShown)), None)


def _past_cut_card(shoe: ShoeState) -> Iterator[Finding]:
    shown = cut_card(shoe)
    if shown is None:
        return
    cut = shown.event
    # Between rounds, the cut card shows as the next hand's first card, and that is "this hand".
    after = [
        round
        for round in shoe.rounds.values()
        if round.player and round.end != "void" and round.last.position > cut.position
        if round.number >= shown.round
    ]
    for count, round in enumerate(after[2:], 3):
        message = f"{_name(shoe, round.number)} was dealt too long after the cut card"
        hands = "2 hands", f"{count} hands"
        finding = _finding("past-cut-card", round.first, round.context, message, *hands)
        finding.positions.insert(0, cut.position)
        yield finding


def _broken_commitment(shoe: ShoeState, drawn: list[str]) -> tuple[str, str, str] | None:
    """If the revealed card order is wrong: the fault, what was expected and what was found."""
    ended, commitment = shoe.ended, shoe.shuffle_event and shoe.shuffle_event.commitment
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
