"""What a quarantined record keeps of an unlawful deal: its cards, its place and the rule."""

from msgspec.structs import replace

from ledger.aggregates.shoe import Shoe
from ledger.commands import Deal, Proposal
from ledger.errors import Refusal
from ledger.events.office import RecordQuarantined
from ledger.events.play import CardDealt, HandImported

# The messages of these hold only numbers, cards and the ledger's own words.
_UNLAWFUL = ("card-not-due", "card-missing", "card-exhausted", "wrong-winner")


def with_misdraw(
    held: RecordQuarantined, proposal: Proposal, refusal: Refusal, shoe: Shoe | None
) -> RecordQuarantined:
    """Add the evidence, if the refusal shows an unlawful deal. `shoe` is the table's live one."""
    if refusal.code not in _UNLAWFUL:
        return held
    # What follows a semicolon is advice to the sender.
    kept = replace(held, rule=refusal.message.partition(";")[0])
    if isinstance(proposal, Deal | HandImported):
        kept = replace(kept, player=proposal.player, banker=proposal.banker, winner=proposal.winner)
    if isinstance(proposal, HandImported):
        return replace(kept, shoe=proposal.shoe, label=proposal.label)
    if shoe is None:
        return held
    kept = replace(kept, shoe=shoe.label, shoe_stream=shoe.id)
    if isinstance(proposal, Deal | CardDealt):
        kept = replace(kept, round=proposal.round)
    if isinstance(proposal, CardDealt):
        kept = replace(kept, hand=proposal.hand, card=proposal.card)
    # In a feed of single cards, a missing one shows only when play moves on without it.
    if refusal.code == "card-missing" and shoe.round and shoe.round.player:
        kept = replace(kept, unfinished=shoe.unfinished())
    return kept if kept.round or kept.unfinished else held
