"""Stores identities. Each change commits in one transaction with the event that records it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta

from ledger.admin.backups import Backup, read_backup
from ledger.api import Ledger, required
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import BadRecord, Refusal, Unavailable
from ledger.events import streams
from ledger.events.compliance import (
    IdentitiesCompared,
    IdentityChosen,
    IdentityErased,
    IdentityRead,
    IdentitySet,
)
from ledger.identities import matches
from ledger.identities.anonymity import require_anonymous, require_opaque
from ledger.identities.batch_files import BatchFiles
from ledger.identities.cipher import REMEDY, Cipher
from ledger.identities.fincen_errors import FilingError, patron_errors
from ledger.identities.identity import PatronIdentity
from ledger.identities.retention import Retention, RetentionPeriod
from ledger.identities.status import IdentityStatus, sharing, statuses
from ledger.messages import ByInterface, Joined, Message, Template

_A_COMMIT, _BLOCK = 500, 512


class StoredIdentity(msgspec.Struct):
    """`set_at` is the position of the event that set this identity."""

    set_at: int
    identity: PatronIdentity
    editions: dict[str, int] = {}
    """The `edition` in the log of each set of particulars that the identity has had."""
    replaced: list[str] = []
    """Each detail that was changed or cleared. Only an erasure takes these away."""

    @property
    def all_editions(self) -> dict[str, int]:
        """Format 1 stored none, and its identities have the edition 0."""
        return self.editions or {self.identity.particulars: 0}

    def setting(self, patron: str, shared_with: Iterable[str]) -> IdentitySet:
        missing, edition = self.identity.missing(), self.all_editions[self.identity.particulars]
        return IdentitySet(patron, not missing, edition, tuple(missing), tuple(sorted(shared_with)))


_decode = msgspec.json.Decoder(StoredIdentity).decode


class _Backup(Backup):
    identities: dict[str, Annotated[str, Meta(pattern=r"\A(?:[0-9a-fA-F]{2})*\Z")]]
    batches: tuple[tuple[int, int, bytes], ...] = ()


class Restored(NamedTuple):
    identities: int
    left_out: list[str]
    """The ids whose identities were erased or changed after the backup."""
    batches: int


def identity_key_beside(signing_key: Path) -> Path:
    return signing_key.with_suffix(".identity.key")


class Vault:
    def __init__(self, ledger: Ledger, key: Path | None = None, sender: str = "python") -> None:
        """By default the key's file is beside the signing key's, and ends in `.identity.key`."""
        self.ledger, self.sender, self.db = ledger, sender, ledger.database
        self.key = key or identity_key_beside(required(ledger.keys).path)
        self.cipher = Cipher(self.key, ledger.created.origin)
        self.batch_files = BatchFiles(ledger, self.cipher)

    def patrons(self) -> list[str]:
        return sorted(row[0].decode() for row in self.db.query("SELECT patron FROM identities"))

    def masked(self, patrons: Sequence[str]) -> dict[str, dict[str, str]]:
        """The masked fields of those patrons who are on file, with what is `missing`."""
        return {
            patron: identity.masked() | {"missing": " ".join(identity.missing())}
            for patron, identity in self._of_people(patrons).items()
        }

    def on_file(self, patron: str) -> tuple[dict[str, str], list[str]]:
        """A person's masked fields, even if all are empty, and those that a filing still needs."""
        identity = self._of_people([patron]).get(patron, PatronIdentity())
        return identity.masked(), identity.missing()

    def statuses(self, patrons: Iterable[str]) -> dict[str, IdentityStatus]:
        reader = self.ledger.reader
        return statuses(reader, reader.links(), patrons)

    def rows_for(self, patrons: Iterable[str]) -> dict[str, str]:
        """For each id, the one whose row holds that person's identity, or would."""
        return {patron: status.row_for(patron) for patron, status in self.statuses(patrons).items()}

    def _of_people(self, patrons: Sequence[str]) -> dict[str, PatronIdentity]:
        rows = self.rows_for(patrons)
        identities = self.unlogged([*set(rows.values())])
        return {id: identities[rows[id]] for id in sorted(rows) if rows[id] in identities}

    def errors(self, patrons: Sequence[str]) -> dict[str, list[FilingError]]:
        """What FinCEN would object to in each identity, in a CTR of today, if it takes one."""
        today, identities = self.ledger.calendar.today(), self._of_people(patrons)
        is_us = self.ledger.currency.code == "USD"
        return {id: [*patron_errors(who, today)] if is_us else [] for id, who in identities.items()}

    def find(self, text: str) -> list[str]:
        """The patrons with this id, name or number."""
        everyone, id = self.unlogged(self.patrons()), text.strip().casefold()
        return [p for p, who in everyone.items() if p.casefold() == id or who.is_found_by(text)]

    def unlogged(self, patrons: Sequence[str]) -> dict[str, PatronIdentity]:
        """The ids' own rows, for a caller that shows them to nobody or records the reading."""
        return {patron: row.identity for patron, row in self._rows(patrons).items()}

    def read(self, patrons: Sequence[str], reason: str | None = None) -> dict[str, PatronIdentity]:
        """Log a reading, and return whole identities. With no reason, it is for a CTR batch."""
        with self.ledger.writer.appending() as work:
            identities = self.unlogged(patrons)
            for patron in patrons:
                if patron not in identities:
                    raise self.absent(patron)
                if reason is not None:
                    require_anonymous(reason, identities[patron])
            readings = [IdentityRead(patron, reason or "a CTR batch") for patron in identities]
            self.ledger.issue(work, readings, self.sender)
        return identities

    def replaced(self, patron: str) -> list[str]:
        """The earlier details, for a caller that has just had the reading logged."""
        return self._rows([patron])[patron].replaced

    def faults(self, patron: str, fields: Mapping[str, str]) -> list[Refusal]:
        """Every reason for which `set` would refuse these fields in an id's own row."""
        new, faults = self.unlogged([patron]).get(patron, PatronIdentity()).checked(fields)
        try:
            require_opaque(patron, new)
        except Refusal as refusal:
            faults.append(refusal)
        return faults

    def set(self, changes: Mapping[str, Mapping[str, str]]) -> int:
        """Replace the given fields of each person's identity. Returns how many that changed.

        All identities are compared, and the log records the ids that have a number in common.
        """
        patrons, changed, reader = [*changes], 0, self.ledger.reader
        # Opening them all holds up no writer. What changes meanwhile is opened under the lock.
        seen, rows = self.ledger.position, self._rows(self.patrons())
        numbers, editions = matches.Numbers({}), dict[str, int]()

        def learn(ids: Iterable[str], stored: Mapping[str, StoredIdentity]) -> None:
            numbers.update(ids, {id: row.identity for id, row in stored.items()})
            for row in stored.values():
                editions.update(row.all_editions)

        learn(rows, rows)
        is_old = matches.are_uncompared(reader)
        for start in range(0, len(patrons) or 1, _A_COMMIT):
            batch = {patron: changes[patron] for patron in patrons[start : start + _A_COMMIT]}
            with self.ledger.writer.appending() as work:
                since = (e for page in reader.pages(seen, work.position, play=False) for e in page)
                touched = [e.patron for e in since if isinstance(e, IdentitySet | IdentityErased)]
                learn(touched, self._rows(touched))
                new = self._set(work, batch, editions) if batch else {}
                learn(new, new)
                self._log_matches(work, numbers)
                if is_old and not start:
                    self.ledger.issue(work, [IdentitiesCompared()], self.sender)
                seen, changed = work.position, changed + len(new)
        return changed

    def _set(
        self, work: UnitOfWork, changes: Mapping[str, Mapping[str, str]], editions: dict[str, int]
    ) -> dict[str, StoredIdentity]:
        self.require_key()
        by_row, unchosen = self._by_row(changes)
        old, new = self._rows([*by_row]), dict[str, StoredIdentity]()
        for patron, fields in by_row.items():
            was = old.get(patron)
            who = (was.identity if was else PatronIdentity()).updated(fields)
            if not was or who != was.identity:
                require_opaque(patron, who)
                # A new edition is numbered by the position of the event that first has it.
                position = work.position + len(new) + 1
                edition = {who.particulars: editions.setdefault(who.particulars, position)}
                new[patron] = StoredIdentity(
                    position, who, edition | (was.all_editions if was else {})
                )
                if was:
                    day = self.ledger.calendar.today()
                    new[patron].replaced = [*was.replaced, *_replaced(was.identity, who, day)]
        shared = sharing(self.ledger.reader, new)
        settings = [row.setting(patron, shared[patron]) for patron, row in new.items()]
        # Rows that were alike until now must not come to conflict by the change of one.
        choices = [IdentityChosen(patron) for patron in new if patron in unchosen]
        self.ledger.issue(work, [*settings, *choices], self.sender)
        self._store(new)
        return new

    def confirm(self, patron: str) -> None:
        """Record that an id's details are its own, whoever shared them before."""
        with self.ledger.writer.appending() as work:
            if not (row := self._rows([patron]).get(patron)):
                raise self.absent(patron)
            row.set_at = work.position + 1
            others = self.ledger.reader.links().aliases(patron) - {patron}
            self.ledger.issue(work, [row.setting(patron, others)], self.sender)
            self._store({patron: row})

    def _by_row(
        self, changes: Mapping[str, Mapping[str, str]]
    ) -> tuple[dict[str, dict[str, str]], list[str]]:
        """The changes under the ids whose rows take them; and those rows that have a like one."""
        by_row: dict[str, dict[str, str]] = {}
        unchosen = []
        for patron, status in self.statuses(changes).items():
            by_row.setdefault(status.row_for(patron), {}).update(changes[patron])
            if status.others and not status.is_chosen and status.state != "conflicting":
                unchosen.append(status.under)
        return by_row, unchosen

    def _log_matches(self, work: UnitOfWork, numbers: matches.Numbers) -> None:
        logged = matches.logged_groups(self.ledger.reader)
        self.ledger.issue(work, [*matches.changes(logged, numbers.groups())], self.sender)

    def erase(self, patron: str, reason: str, *, override: bool = False) -> bool:
        """Erase an identity. Within its retention period that is refused, without `override`.

        It needs no identity key, so it works even when that is lost. Returns whether the
        encrypted row is gone from the database's files too.
        """
        try:
            identity = self.unlogged([patron]).get(patron)
        except Unavailable:
            identity = None
        require_anonymous(reason, identity)
        # The long search holds up no writer. What arrives meanwhile is searched under the lock.
        retention, today = Retention(self.ledger.reader, patron), self.ledger.calendar.today()
        retention.period(self.ledger.position, today)
        with self.ledger.writer.appending() as work:
            period = retention.period(work.position, today)
            if not override:
                self._require_settled(patron, period)
            erasure = IdentityErased(patron, reason, period.last_day, override)
            logged = matches.logged_groups(self.ledger.reader)
            left = {tuple(id for id in ids if id != patron): logged[ids] for ids in logged}
            ended = matches.changes(logged, {ids: left[ids] for ids in left if ids[1:]})
            self.ledger.issue(work, [erasure, *ended], self.sender)
            self._delete([patron])
            self.batch_files.erase(patron)
        return self.db.wipe_deleted_rows()

    def _require_settled(self, patron: str, period: RetentionPeriod) -> None:
        money, open_items = self.ledger.currency.decimal, list[object]()
        if period.owed:
            open_items.append(Message("owes {owed} on markers", owed=money(period.owed)))
        if period.on_deposit:
            open_items.append(Message("has {deposit} on deposit", deposit=money(period.on_deposit)))
        if open_items:
            raise BadRecord(
                "still-retained",
                "{patron} still {open_items}, so their records must be kept until {day} at least",
                "record how the account was settled, and wait",
                patron=patron,
                open_items=Joined(" and ", open_items),
                day=period.last_day,
            )

    def backup(self) -> bytes:
        """Every identity, and every kept batch, still encrypted."""
        rows = self.db.query("SELECT patron, sealed FROM identities ORDER BY patron")
        sealed = {patron.decode(): blob.hex() for patron, blob in rows}
        whole = {"format": 1, "origin": self.ledger.created.origin, "identities": sealed}
        text = msgspec.json.encode(whole | {"batches": self.batch_files.rows()})
        return msgspec.json.format(text, indent=1) + b"\n"

    def restore(self, backup: bytes) -> Restored:
        saved = read_backup(backup, _Backup, self.ledger, "patron backup")
        rows = {patron: bytes.fromhex(text) for patron, text in saved.identities.items()}
        identities = {patron: self._opened(patron, rows[patron]) for patron in rows}
        with self.ledger.writer.appending() as work:
            self.require_key()
            history = self.ledger.reader.in_streams(map(streams.identity, identities))
            last = {event.stream: event.position for event in history}
            current = {
                p: e for p, e in identities.items() if last.get(streams.identity(p)) == e.set_at
            }
            self._store(current)
            if not matches.are_uncompared(self.ledger.reader):
                self._log_matches(work, matches.Numbers(self.unlogged(self.patrons())))
            batches = self.batch_files.restore(saved.batches)
        return Restored(len(current), sorted(identities.keys() - current.keys()), batches)

    def absent(self, patron: str) -> Refusal:
        """The refusal for a patron who has no identity on file, with the remedy that fits."""
        history = self.ledger.reader.in_streams([streams.identity(patron)])
        remedy: Template
        if not history:
            remedy = ByInterface(
                command="add it with <command patron set> or `patron load`",
                page="add it with <command patron set>",
            )
        elif isinstance(history[-1], IdentitySet):
            remedy = "the log says it was set, so bring it back with <command patron restore>"
        else:
            remedy = "it was erased at position {position}"
        return Refusal(
            "unknown-reference",
            "{patron} has no identity on file",
            remedy,
            field="patron",
            patron=patron,
            position=history[-1].position if history else None,
        )

    def require_key(self) -> None:
        """Check that the key is the one in use, or create it if none is."""
        if rows := self.db.query("SELECT patron, sealed FROM identities LIMIT 1"):
            self._opened(rows[0][0].decode(), rows[0][1])
        elif self.ledger.reader.first_under(streams.CASES):
            self.require_key_of_cases()
        else:
            self.batch_files.require_key()
        self.cipher.create_if_missing()

    def require_key_of_cases(self) -> None:
        rows = self.db.query("SELECT position, sealed FROM cases ORDER BY position LIMIT 3")
        if rows and not any(self.cipher.open(at, sealed) for at, sealed in rows):
            raise Unavailable(
                Message(
                    "{path}: this key does not open the cases; {remedy}",
                    path=self.key,
                    remedy=REMEDY,
                )
            )

    def _rows(self, patrons: Sequence[str]) -> dict[str, StoredIdentity]:
        sql = "SELECT patron, sealed FROM identities WHERE patron"
        rows = sorted(self.db.among(sql, [patron.encode() for patron in patrons]))
        return {p.decode(): self._opened(p.decode(), sealed) for p, sealed in rows}

    def _opened(self, patron: str, sealed: bytes) -> StoredIdentity:
        if text := self.cipher.open(patron, sealed):
            return _decode(text)
        raise Unavailable(
            Message(
                "{path}: this key does not open the identity of {patron}; {remedy}, "
                "or run <command patron restore> if the row is damaged",
                path=self.key,
                patron=patron,
                remedy=REMEDY,
            )
        )

    def _store(self, identities: Mapping[str, StoredIdentity]) -> None:
        if identities:
            self._delete(identities)
            rows = [
                (p.encode(), self.cipher.seal(p, msgspec.json.encode(identities[p]), _BLOCK))
                for p in identities
            ]
            self.db.insert("identities", rows)

    def _delete(self, patrons: Iterable[str]) -> None:
        if self.db.dialect == "sqlite":
            self.db.query("PRAGMA secure_delete = ON")
        self.db.among("DELETE FROM identities WHERE patron", [p.encode() for p in patrons])


def _replaced(old: PatronIdentity, new: PatronIdentity, day: str) -> list[str]:
    return [
        f"{name.replace('_', ' ')} was {value} until {day}"
        for name, value in msgspec.structs.asdict(old).items()
        if value and value != getattr(new, name)
    ]
