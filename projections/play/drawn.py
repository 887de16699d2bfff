"""The cards of a shoe, in the order in which they left it."""

from typing import NamedTuple

from ledger.aggregates.shoe_state import Interruption, ShoeState
from ledger.baccarat.drawing import dealing_order
from ledger.events import play

HIDDEN = "?"
"""A card that was burned face down."""
BREAK = "|"
"""A gap in the record, after which nobody knows how many cards left the shoe."""


class Drawn(NamedTuple):
    card: str
    round: int | None
    """None for a card that was burned or set aside."""
    position: int
    """Of the round's first event, or of the event that set the card aside."""


def drawn(shoe: ShoeState) -> list[Drawn]:
    interruptions: dict[int, list[Interruption]] = {}
    for interruption in shoe.interruptions:
        interruptions.setdefault(interruption.rounds, []).append(interruption)
    dealt = [
        [
            Drawn(card, round.number, round.first.position)
            for card in dealing_order(round.player, round.banker)
        ]
        for round in shoe.rounds.values()
    ]
    found: list[Drawn] = []
    for rounds, cards in enumerate([[], *dealt]):
        done = 0
        for event, _, _, after in interruptions.get(rounds, ()):
            found += cards[done:after]
            done = max(done, after)
            aside = [BREAK] * isinstance(event, play.PlayInterrupted)
            aside += [*getattr(event, "cards", ()), *HIDDEN * getattr(event, "hidden", 0)]
            found += [Drawn(card, None, event.position) for card in aside]
        found += cards[done:]
    return found
