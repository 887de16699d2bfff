"""AES-256-GCM for what is kept outside the log. A row decrypts only in its own place and ledger."""

import hmac
from functools import cached_property
from pathlib import Path
from secrets import token_bytes

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from msgspec import json

from ledger.errors import Unavailable
from ledger.messages import ByInterface, Message
from ledger.signing.keys import write_private

_FORMAT, _NONCE, _KEY = b"\x01", 12, 32
REMEDY = Message(
    ByInterface(
        command="name the right file with --identity-key or PITLEDGER_IDENTITY_KEY",
        page="have the operator start the server with the right file",
    )
)

Place = str | int | tuple[int, int]
"""A patron's id; the position of a case's entry; or that of a batch, and a part of its file."""


class Cipher:
    def __init__(self, path: Path, origin: str) -> None:
        self.path, self._origin = path, origin

    def create_if_missing(self) -> None:
        if not self.path.exists():
            write_private(self.path, token_bytes(_KEY).hex().encode() + b"\n")

    def seal(self, place: Place, text: bytes, block: int) -> bytes:
        """JSON is padded to a multiple of `block`, so that a row's length says little."""
        nonce, text = token_bytes(_NONCE), text + b" " * (-len(text) % block)
        return _FORMAT + nonce + self._aes.encrypt(nonce, text, self._bound_to(place))

    def open(self, place: Place, sealed: bytes) -> bytes | None:
        """None for another key's row, or a damaged one."""
        nonce, text = sealed[1 : 1 + _NONCE], sealed[1 + _NONCE :]
        try:
            return self._aes.decrypt(nonce, text, self._bound_to(place)).rstrip(b" ")
        except (InvalidTag, ValueError):
            return None

    def mark(self, content: bytes) -> str:
        """A hash that cannot be guessed at without the key."""
        return hmac.digest(hmac.digest(self._key, b"mark", "sha256"), content, "sha256").hex()

    def _bound_to(self, place: Place) -> bytes:
        return _FORMAT + json.encode([self._origin, place])

    @cached_property
    def _aes(self) -> AESGCM:
        return AESGCM(self._key)

    @cached_property
    def _key(self) -> bytes:
        try:
            key = bytes.fromhex(self.path.read_text("ascii"))
            AESGCM(key)
            return key
        except OSError as error:
            fault = Message("cannot read the identity key: {reason}", reason=error.strerror)
        except ValueError:
            fault = Message("this is not an identity key")
        raise Unavailable(
            Message("{path}: {fault}; {remedy}", path=self.path, fault=fault, remedy=REMEDY)
        )
