"""Replaces the signing key. At every moment, the key's file holds the key that the log names."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from ledger.api import Ledger, required
from ledger.errors import BadRecord
from ledger.events import office
from ledger.signing.notes import Checkpoint, Signer


def rotate_key(ledger: Ledger, sender: str) -> str:
    """Change to a new key, which the old one endorses. Returns the new public key."""
    file, writer = required(ledger.keys), ledger.writer
    with writer.appending() as work:
        old = writer.signer()
        new = _add_key(ledger, file.read())
        before = Checkpoint.parse(ledger.log.checkpoint)
        ledger.issue(work, [office.KeyRotated(new, old.sign(before.endorsing(new)))], sender)
    with writer.appending():
        file.write([key for key in file.read() if _verifier(ledger, key) != str(old.verifier)])
    return new


def recover_key(ledger: Ledger, reason: str, sender: str) -> str:
    """Replace a lost key. No key endorses the new one, and `verify` will always say so."""
    file = required(ledger.keys)
    with ledger.writer.appending() as work:
        keys = file.read() if file.path.exists() else []
        current = work.current_key()
        if current in [_verifier(ledger, key) for key in keys]:
            raise BadRecord(
                "already-exists", f"{file.path} holds the key; use `pitledger key rotate`"
            )
        new = _add_key(ledger, keys)
        ledger.issue(work, [office.KeyRecovered(new, ledger.log.checkpoint, reason)], sender)
    return new


def _verifier(ledger: Ledger, key: Ed25519PrivateKey) -> str:
    return str(Signer(ledger.created.origin, key).verifier)


def _add_key(ledger: Ledger, keys: list[Ed25519PrivateKey]) -> str:
    key = Ed25519PrivateKey.generate()
    required(ledger.keys).write([*keys, key])
    return _verifier(ledger, key)
