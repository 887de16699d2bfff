"""A user's own Ed25519 key: what it signs, and how it is kept under a password."""

from base64 import b64decode
from secrets import token_bytes
from typing import Literal
from unicodedata import normalize

from cryptography.exceptions import InvalidSignature, InvalidTag
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from msgspec import Struct

from ledger.signing.notes import b64

Verb = Literal["sign", "propose", "approve", "reject", "enrol"]

# KiB of memory, passes and lanes: the second choice that RFC 9106 recommends.
COST = 64 * 1024, 3, 4


def statement(origin: str, verb: Verb, user: str, proposal: int, content: str) -> bytes:
    """What a user signs. Only its last part can hold a line break, so it reads in one way."""
    return f"pitledger act v1\n{origin}\n{verb}\n{user}\n{proposal}\n{content}\n".encode()


def public_text(key: Ed25519PrivateKey) -> str:
    return b64(key.public_key().public_bytes_raw())


def is_signed_by(public: str, signature: str, text: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(b64decode(public)).verify(b64decode(signature), text)
    except (InvalidSignature, ValueError):
        return False
    return True


class LockedKey(Struct, frozen=True):
    """A private key under AES-256-GCM, with a key that Argon2id derives from a password."""

    cost: tuple[int, int, int]
    salt: bytes
    nonce: bytes
    ciphertext: bytes

    @classmethod
    def of(cls, key: Ed25519PrivateKey, password: str) -> "LockedKey":
        salt, nonce = token_bytes(16), token_bytes(12)
        cipher = _cipher(password, salt, COST)
        return cls(COST, salt, nonce, cipher.encrypt(nonce, key.private_bytes_raw(), None))

    def unlock(self, password: str) -> Ed25519PrivateKey | None:
        """None if the password is wrong."""
        try:
            raw = _cipher(password, self.salt, self.cost).decrypt(self.nonce, self.ciphertext, None)
        except InvalidTag:
            return None
        return Ed25519PrivateKey.from_private_bytes(raw)


def _cipher(password: str, salt: bytes, cost: tuple[int, int, int]) -> AESGCM:
    memory, passes, lanes = cost
    stretch = Argon2id(salt=salt, length=32, iterations=passes, lanes=lanes, memory_cost=memory)
    # Keyboards differ in how they compose an accented letter.
    return AESGCM(stretch.derive(normalize("NFKC", password).encode()))
