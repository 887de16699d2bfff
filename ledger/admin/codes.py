"""The one-time code with which a user enrols. Its proposer and its approver each get half.

Each half is the seed of an Ed25519 key, and the log holds only the public keys. So the two halves
can sign the user's own key, `verify` can check that they did, and one half alone is worth nothing.
"""

from hashlib import sha256
from secrets import choice
from unicodedata import normalize

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from ledger.signing.personal import public_text

# Crockford's base 32, which has no I, L, O or U. Sixteen of these are 80 bits.
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_MISREAD = str.maketrans("ILO", "110")
HALF_LENGTH = 16
CODE_DAYS = 7


def new_half(origin: str, user: str) -> tuple[str, str]:
    """A half such as 7K2M-Q9XD-04BT-HW6R, and its public key for the log."""
    groups = ("".join(choice(_ALPHABET) for _ in range(4)) for _ in range(HALF_LENGTH // 4))
    half = "-".join(groups)
    return half, public_text(key_of(half, origin, user))


def halves_in(typed: str) -> list[str]:
    """The halves of a code, in whatever case and with whatever marks between its groups."""
    plain = "".join(filter(str.isalnum, normalize("NFKC", typed))).upper().translate(_MISREAD)
    return [plain[start : start + HALF_LENGTH] for start in range(0, len(plain), HALF_LENGTH)]


def key_of(half: str, origin: str, user: str) -> Ed25519PrivateKey:
    seed = f"pitledger code v1\n{origin}\n{user}\n{''.join(halves_in(half))}\n"
    return Ed25519PrivateKey.from_private_bytes(sha256(seed.encode()).digest())
