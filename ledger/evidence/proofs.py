"""Makes and checks receipts, in the C2SP tlog-proof format, and signs earlier checkpoints."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from ledger.errors import Damaged, Refusal
from ledger.evidence.seal_check import KeyChain
from ledger.signing.merkle import consistency_proof, extends, includes, inclusion_proof, leaf_hashes
from ledger.signing.notes import BadEvidence, Checkpoint, Signer, Verifier, b64, unb64
from ledger.store.log import Log

_HEADER = "c2sp.org/tlog-proof@v1"
_RECEIPT = re.compile(
    rf"{re.escape(_HEADER)}\nextra (\S+)\nindex (0|[1-9][0-9]{{0,18}})\n((?:\S+\n)*)\n(.*)",
    re.DOTALL,
)


def prove(log: Log, position: int) -> str:
    head = log.head()
    if not 1 <= position <= head.size:
        raise Refusal("unknown-reference", f"give a position from 1 to {head.size}")
    lines = [row.line for row in log.select_positions([position])]
    proof = inclusion_proof(position - 1, head.size, log.range_hash)
    leaf = b"".join(leaf_hashes(lines))
    if not includes(position - 1, head.size, leaf, proof, head.tree().root()):
        raise Damaged(f"{log.db.name}: event {position} does not lead to the signed root")
    parts = _HEADER, f"extra {b64(lines[0])}", f"index {position - 1}", *map(b64, proof), ""
    return "\n".join((*parts, head.checkpoint))


def check_receipt(receipt: str, keys: Sequence[Verifier]) -> tuple[bytes, Checkpoint, Verifier]:
    """Check a receipt. Returns the event's line, its checkpoint and the key that signed that."""
    found = _RECEIPT.fullmatch(receipt)
    if not found:
        raise BadEvidence(f"it is not a {_HEADER} receipt that holds its event")
    line, index, note = unb64(found[1]), int(found[2]), found[4]
    claim = Checkpoint.parse(note)
    signers = [key for key in keys if key.name == claim.origin and key.has_signed(note)]
    if not signers:
        raise BadEvidence("none of the given keys signed it; `pitledger key show` lists them all")
    proof = [unb64(node) for node in found[3].split()]
    if not includes(index, claim.size, leaf_hashes([line])[0], proof, claim.root):
        raise BadEvidence("its event and proof do not lead to the signed root")
    return line, claim, signers[0]


def checkpoint_at(log: Log, position: int, find_signer: Callable[[Verifier], Signer]) -> str:
    """The checkpoint of the first events, by the key of that time. A past one is signed anew."""
    head = log.head()
    if position == head.size:
        return head.checkpoint
    if not 1 <= position < head.size:
        raise Refusal("unknown-reference", f"give a position from 1 to {head.size}")
    chain = KeyChain(log.until(head.size))
    root, proof = (
        log.range_hash(0, position),
        consistency_proof(position, head.size, log.range_hash),
    )
    # The key must vouch for nothing that its last signature does not cover.
    with suppress(BadEvidence):
        if extends(position, head.size, root, chain.open(head.checkpoint).root, proof):
            key = [key for event, key in chain.keys if event.position <= position][-1]
            return find_signer(key).sign(Checkpoint(key.name, position, root).text())
    raise Damaged(f"{log.db.name}: the first {position} events do not lead to the signed root")
