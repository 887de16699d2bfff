"""Stores identities. Each change commits in one transaction with the event that records it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ledger.api import Ledger, required
from ledger.commands import MAX_NAME, MAX_REASON
from ledger.errors import BadRecord, Refusal, Unavailable
from ledger.events import streams
from ledger.events.compliance import IdentityErased, IdentityRead, IdentitySet
from ledger.identities.cipher import Cipher, StoredIdentity
from ledger.identities.identity import PatronIdentity
from ledger.identities.retention import Retention

_A_COMMIT = 500


def require_opaque(patron: str, identity: PatronIdentity) -> None:
    if not 0 < len(patron) <= MAX_NAME or not patron.isprintable():
        raise BadRecord("bad-value", f"a patron id is 1 to {MAX_NAME} printable characters")
    if identity.is_named_in(patron, by_name=False):
        raise BadRecord(
            "reveals-identity",
            "the patron id holds the tax or document number, and ids stay in the log for ever; "
            "use an id that says nothing about the person",
        )


class Vault:
    def __init__(self, ledger: Ledger, key: Path | None = None, sender: str = "python") -> None:
        """By default the key's file is beside the signing key's, and ends in `.identity.key`."""
        self.ledger, self.sender, self.db = ledger, sender, ledger.database
        self.key = key or required(ledger.keys).path.with_suffix(".identity.key")
        self._cipher = Cipher(self.key, ledger.created.origin)

    def patrons(self) -> list[str]:
        return sorted(row[0].decode() for row in self.db.query("SELECT patron FROM identities"))

    def masked(self, patrons: Sequence[str]) -> dict[str, dict[str, str]]:
        """The masked fields of those patrons who are on file, with what is `missing`."""
        return {
            patron: identity.masked() | {"missing": " ".join(identity.missing())}
            for patron, identity in self._open(patrons).items()
        }

    def read(self, patrons: Sequence[str], reason: str | None = None) -> dict[str, PatronIdentity]:
        """Log a reading, and return whole identities. With no reason, it is for a CTR batch."""
        with self.ledger.writer.appending() as work:
            found = self._open(patrons)
            for patron in patrons:
                if patron not in found:
                    raise self.absent(patron)
                if reason is not None:
                    _require_anonymous(reason, found[patron])
            readings = [IdentityRead(patron, reason or "a CTR batch") for patron in found]
            self.ledger.issue(work, readings, self.sender)
        return found

    def faults(self, patron: str, fields: Mapping[str, str]) -> list[Refusal]:
        """Every reason for which `set` would refuse these fields."""
        new, faults = self._open([patron]).get(patron, PatronIdentity()).checked(fields)
        try:
            require_opaque(patron, new)
        except Refusal as refusal:
            faults.append(refusal)
        return faults

    def check(self, patron: str, fields: Mapping[str, str]) -> None:
        """Check that `set` would take these fields."""
        if faults := self.faults(patron, fields):
            raise faults[0]

    def set(self, changes: Mapping[str, Mapping[str, str]]) -> int:
        """Replace the given fields of each patron. Returns how many identities that changed."""
        patrons, changed = [*changes], 0
        for start in range(0, len(patrons), _A_COMMIT):
            some = patrons[start : start + _A_COMMIT]
            with self.ledger.writer.appending() as work:
                self._require_key()
                old = self._open(some)
                new = {p: old.get(p, PatronIdentity()).updated(changes[p]) for p in some}
                new = {p: new[p] for p in new if new[p] != old.get(p)}
                for patron in new:
                    require_opaque(patron, new[patron])
                settings = [IdentitySet(patron, not new[patron].missing()) for patron in new]
                events = zip(new, self.ledger.issue(work, settings, self.sender), strict=True)
                self._store({p: StoredIdentity(event.position, new[p]) for p, event in events})
            changed += len(new)
        return changed

    def erase(self, patron: str, reason: str, *, override: bool = False) -> None:
        """Erase an identity. Within its retention period that is refused, without `override`.

        It needs no identity key, so it works even when that is lost.
        """
        try:
            identity = self._open([patron]).get(patron)
        except Unavailable:
            identity = None
        _require_anonymous(reason, identity)
        # The long search holds up no writer. What arrives meanwhile is searched under the lock.
        retention = Retention(self.ledger.reader, patron)
        retention.last_day(self.ledger.position)
        with self.ledger.writer.appending() as work:
            erasure = IdentityErased(patron, reason, retention.last_day(work.position), override)
            self.ledger.issue(work, [erasure], self.sender)
            self._delete([patron])
        if self.db.dialect == "sqlite":
            # The write-ahead log still holds the pages as they were.
            self.db.query("PRAGMA wal_checkpoint(TRUNCATE)")

    def backup(self) -> bytes:
        """Every row, still encrypted."""
        rows = self.db.query("SELECT patron, sealed FROM identities ORDER BY patron")
        sealed = {patron.decode(): blob.hex() for patron, blob in rows}
        whole = {"format": 1, "origin": self.ledger.created.origin, "identities": sealed}
        return json.dumps(whole, indent=1).encode() + b"\n"

    def restore(self, backup: bytes) -> tuple[int, list[str]]:
        """Restore a backup. Returns the number restored, and those erased or changed since."""
        try:
            whole = json.loads(backup)
            rows = {patron: bytes.fromhex(text) for patron, text in whole["identities"].items()}
            origin = whole["origin"]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise BadRecord("unreadable-file", "this is not a file from `patron backup`") from None
        if origin != self.ledger.created.origin:
            raise BadRecord("conflicting-values", "this backup is of another ledger; check --db")
        identities = {patron: self._cipher.open(patron, rows[patron]) for patron in rows}
        with self.ledger.writer.appending():
            self._require_key()
            history = self.ledger.reader.in_streams(map(streams.identity, identities))
            last = {event.stream: event.position for event in history}
            current = {
                p: e for p, e in identities.items() if last.get(streams.identity(p)) == e.set_at
            }
            self._store(current)
        return len(current), sorted(identities.keys() - current.keys())

    def absent(self, patron: str) -> Refusal:
        """The refusal for a patron who has no identity on file, with the remedy that fits."""
        history = self.ledger.reader.in_streams([streams.identity(patron)])
        remedy = "add it with `pitledger patron set` or `patron load`"
        if history and isinstance(history[-1], IdentitySet):
            remedy = "the log says it was set, so bring it back with `pitledger patron restore`"
        elif history:
            remedy = f"it was erased at position {history[-1].position}"
        return Refusal("unknown-reference", f"{patron} has no identity on file; {remedy}")

    def _open(self, patrons: Sequence[str]) -> dict[str, PatronIdentity]:
        sql = "SELECT patron, sealed FROM identities WHERE patron"
        rows = sorted(self.db.among(sql, [patron.encode() for patron in patrons]))
        return {p.decode(): self._cipher.open(p.decode(), sealed).identity for p, sealed in rows}

    def _require_key(self) -> None:
        """Check that the key opens the existing rows, or create it if there are none."""
        if rows := self.db.query("SELECT patron, sealed FROM identities LIMIT 1"):
            self._cipher.open(rows[0][0].decode(), rows[0][1])
        else:
            self._cipher.create_if_missing()

    def _store(self, identities: Mapping[str, StoredIdentity]) -> None:
        if identities:
            self._delete(identities)
            rows = [(p.encode(), self._cipher.seal(p, identities[p])) for p in identities]
            self.db.insert("identities", rows)

    def _delete(self, patrons: Iterable[str]) -> None:
        if self.db.dialect == "sqlite":
            self.db.query("PRAGMA secure_delete = ON")
        self.db.among("DELETE FROM identities WHERE patron", [p.encode() for p in patrons])


def _require_anonymous(reason: str, identity: PatronIdentity | None) -> None:
    if not reason.strip() or len(reason) > MAX_REASON:
        raise BadRecord("missing-field", f"give a reason, of at most {MAX_REASON} characters")
    if identity and identity.is_named_in(reason):
        raise BadRecord(
            "reveals-identity",
            "the reason holds the patron's name or number, and would stay in the log for ever; "
            "word it without them",
        )
