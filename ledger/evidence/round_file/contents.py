"""The data inside an evidence file, and the check of its seal."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from ledger.errors import Damaged
from ledger.events import Event, decode
from ledger.events.office import KeyRotated, LedgerCreated
from ledger.signing.merkle import includes, leaf_hashes
from ledger.signing.notes import BadEvidence, Checkpoint, Verifier, unb64

FORMAT = 1


class SealedEvent(Struct, frozen=True, forbid_unknown_fields=True):
    position: int
    line: str
    proof: str
    """The inclusion proof: hashes in base64, with spaces between."""


class Contents(Struct, frozen=True, forbid_unknown_fields=True):
    format: int
    stream: str
    round: int
    utc_offset: Annotated[int, Meta(gt=-1440, lt=1440)]
    """The minutes by which times are shown ahead of UTC. Time zone tables differ and change."""
    quoted_rules: str
    """As JSON, the rules of a hand history whose own event is a row of another round."""
    key: str
    checkpoint: str
    events: list[SealedEvent]


def proved_events(contents: Contents) -> tuple[LedgerCreated, list[Event]]:
    """Event 1 and the others, once each is proved to be under the checkpoint of the file's key."""
    claim, key = Checkpoint.parse(contents.checkpoint), Verifier.parse(contents.key)
    if key.name != claim.origin or not key.has_signed(contents.checkpoint):
        raise BadEvidence("its checkpoint was changed, or was not signed by the key that it shows")
    events: list[Event] = []
    for sealed in contents.events:
        line, proof = sealed.line.encode(), [unb64(node) for node in sealed.proof.split()]
        if not includes(sealed.position - 1, claim.size, leaf_hashes([line])[0], proof, claim.root):
            raise BadEvidence(f"event {sealed.position} is not the one that the ledger signed")
        try:
            event = decode(line)
        except Damaged as error:
            raise BadEvidence(f"at position {sealed.position}, {error.args[0]}") from None
        if event.position != sealed.position or (events and event.position <= events[-1].position):
            raise BadEvidence(f"event {sealed.position} is out of its place")
        events.append(event)
    match events:
        case [LedgerCreated(position=1, origin=claim.origin) as created, *others]:
            return created, others
    raise BadEvidence("it lacks the ledger's first event, which names the currency")


def trusted_key(signer: str, events: Sequence[Event], keys: Sequence[Verifier]) -> Verifier:
    """The given key that is the signer, or that endorsed it through one or more rotations."""
    vouched = {str(key): key for key in keys}
    for event in events:
        if isinstance(event, KeyRotated):
            for name, given in list(vouched.items()):
                if _endorses(Verifier.parse(name), event):
                    vouched.setdefault(event.key, given)
    if signer not in vouched:
        raise BadEvidence(
            f"it is signed by {signer}, which is none of the given keys and is endorsed by none; "
            "`pitledger key show` lists all of a ledger's keys"
        )
    return vouched[signer]


def _endorses(key: Verifier, rotation: KeyRotated) -> bool:
    if not key.has_signed(rotation.endorsement):
        return False
    text = key.open(rotation.endorsement)
    start = f"pitledger key rotation v1\n{key.name}\n{rotation.position - 1}\n"
    return text.startswith(start) and text.endswith(f"\n{rotation.key}\n")
