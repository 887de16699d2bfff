"""Encrypts identities with AES-256-GCM. A row decrypts only for its own patron and ledger."""

from functools import cached_property
from pathlib import Path
from secrets import token_bytes

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from msgspec import Struct, json

from ledger.errors import Unavailable
from ledger.identities.identity import PatronIdentity
from ledger.signing.keys import write_private

_FORMAT, _NONCE, _KEY = b"\x01", 12, 32
# Rows are padded to a multiple of this, so that their length says little.
_BLOCK = 512
_REMEDY = "name the right file with --identity-key or PITLEDGER_IDENTITY_KEY"


class StoredIdentity(Struct):
    """`set_at` is the position of the event that set this identity."""

    set_at: int
    identity: PatronIdentity


class Cipher:
    def __init__(self, path: Path, origin: str) -> None:
        self.path, self._origin = path, origin

    def create_if_missing(self) -> None:
        if not self.path.exists():
            write_private(self.path, token_bytes(_KEY).hex().encode() + b"\n")

    def seal(self, patron: str, identity: StoredIdentity) -> bytes:
        nonce, text = token_bytes(_NONCE), json.encode(identity)
        text += b" " * (-len(text) % _BLOCK)
        return _FORMAT + nonce + self._aes.encrypt(nonce, text, self._place(patron))

    def open(self, patron: str, sealed: bytes) -> StoredIdentity:
        nonce, text = sealed[1 : 1 + _NONCE], sealed[1 + _NONCE :]
        try:
            return json.decode(
                self._aes.decrypt(nonce, text, self._place(patron)), type=StoredIdentity
            )
        except (InvalidTag, ValueError):
            raise Unavailable(
                f"{self.path}: this key does not open the identity of {patron}; {_REMEDY}, "
                "or run `pitledger patron restore` if the row is damaged"
            ) from None

    def _place(self, patron: str) -> bytes:
        return _FORMAT + json.encode([self._origin, patron])

    @cached_property
    def _aes(self) -> AESGCM:
        try:
            return AESGCM(bytes.fromhex(self.path.read_text("ascii")))
        except OSError as error:
            fault = f"cannot read the identity key: {error.strerror}"
        except ValueError:
            fault = "this is not an identity key"
        raise Unavailable(f"{self.path}: {fault}; {_REMEDY}")
