"""Bearer tokens for the HTTP API. Only their hashes are stored, and no export holds them."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from secrets import token_urlsafe

from msgspec import Struct

from ledger.admin.permissions import SCOPES
from ledger.days import now
from ledger.errors import BadRecord, Refusal, shown
from ledger.records.base import MAX_NAME
from ledger.store.database import Database, Rows

# The senders that the command line and Python record. No token's holder may have these names.
_OTHER_SENDERS = ("cli", "init", "python")
_SELECT = "SELECT hash, name, scopes, created_at, revoked_at FROM tokens"


class Token(Struct):
    """A token without its secret. `id` tells one holder's tokens apart, and grants nothing."""

    id: str
    name: str
    scopes: list[str]
    created_at: str
    revoked_at: str | None


def digest(secret: str) -> bytes:
    """The hash of a secret. A secret is 256 random bits, so it needs no salt or slow hash."""
    return sha256(secret.encode()).digest()


class Tokens:
    def __init__(self, db: Database) -> None:
        self.db = db

    def create(self, name: str, scopes: Iterable[str]) -> str:
        """Create a token and return its secret, which is not stored and cannot be shown again."""
        wanted = set(scopes)
        if not (name.isprintable() and name == name.strip() and 0 < len(name) <= MAX_NAME):
            raise BadRecord(
                "bad-value",
                f"{shown(name)} cannot name a holder; use 1 to {MAX_NAME} printable characters, "
                "with no space at either end",
            )
        if name.partition(":")[0] in _OTHER_SENDERS:
            raise BadRecord("bad-value", f"the sender {shown(name)} is reserved; use another name")
        if unknown := sorted(wanted.difference(SCOPES)):
            raise BadRecord(
                "bad-option", f"there is no scope {shown(unknown[0])}; use {', '.join(SCOPES)}"
            )
        secret = "pit_" + token_urlsafe(32)
        listed = " ".join(scope for scope in SCOPES if scope in wanted)
        sql = "INSERT INTO tokens VALUES (?, ?, ?, ?, NULL)"
        with self.db.transaction():
            self.db.query(sql, digest(secret), name, listed, now())
        return secret

    def all(self) -> dict[bytes, Token]:
        return _by_digest(self.db.query(f"{_SELECT} ORDER BY created_at, hash"))

    def live(self, digests: Sequence[bytes]) -> list[Token | None]:
        """For each digest, its token, unless that is unknown or revoked."""
        sql = f"{_SELECT} WHERE revoked_at IS NULL AND hash"
        found = _by_digest(self.db.among(sql, list(set(digests))))
        return [found.get(one) for one in digests]

    def revoke(self, name_or_id: str) -> int:
        """Revoke one token, or all of a holder's. Returns how many were live."""
        with self.db.transaction():
            named = [one for one, t in self.all().items() if name_or_id in (t.name, t.id)]
            if not named:
                raise Refusal(
                    "unknown-reference",
                    f"no token has the name or id {shown(name_or_id)}; see `pitledger token list`",
                )
            sql = "UPDATE tokens SET revoked_at = ? WHERE hash = ? AND revoked_at IS NULL"
            return sum(len(self.db.query(f"{sql} RETURNING 1", now(), one)) for one in named)


def _by_digest(rows: Rows) -> dict[bytes, Token]:
    return {
        one: Token(one[:6].hex(), name, scopes.split(), created_at, revoked_at)
        for one, name, scopes, created_at, revoked_at in rows
    }
