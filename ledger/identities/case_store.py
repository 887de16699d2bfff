"""Stores the entries of cases, encrypted. Each commits together with its hash in the log."""

from collections.abc import Callable, Collection, Sequence
from hashlib import sha256
from secrets import token_hex
from typing import TYPE_CHECKING, NamedTuple

from msgspec import json
from msgspec.structs import replace

from ledger.admin.backups import Backup, read_backup
from ledger.errors import BadRecord, Refusal
from ledger.events import streams
from ledger.events.compliance import CaseSealed
from ledger.identities.cases import Case, Entry, Evidence, SealedEntry, cases_in
from ledger.identities.vault import Vault
from ledger.messages import Message, Text, worded

if TYPE_CHECKING:
    from ledger.acting.actors import Actor

_BLOCK = 4096
_MOST_NAMED = 10


class Casebook(NamedTuple):
    cases: dict[int, Case]
    taken: dict[str, list[Entry]]
    """The entries that took an alert up, by the day that its id starts with."""
    sealed: int
    """How many entries the log has sealed."""
    warnings: list[Text]
    """On the entries that are missing or were changed. The cases are given without those."""

    @property
    def faults(self) -> list[str]:
        """The `warnings`, in the words of the command line."""
        return [worded(warning) for warning in self.warnings]

    def case(self, number: int) -> Case:
        if number not in self.cases:
            raise Refusal(
                "unknown-reference",
                "there is no case {case}",
                "see <command case list>",
                field="case",
                case=number,
            )
        return self.cases[number]

    def case_of(self, alert: Evidence, person: Callable[[str], str]) -> Case | None:
        """The case into which an alert was last taken, even if a link has since changed its id."""
        wanted = alert.code, {*alert.patrons}
        for entry in reversed(self.taken.get(_start_of(alert), [])):
            if (was := entry.evidence) and (
                was.id == alert.id or (was.code, {*map(person, was.patrons)}) == wanted
            ):
                return self.cases[entry.case]
        return None

    def require_free(self, bsa_ids: Collection[str], but_for: int | None = None) -> None:
        """Refuse an id that a case's report has. One case's last report may be recorded again."""
        for case in self.cases.values():
            is_replaced = case.number == but_for and case.state == "reported"
            for _, filing in case.reports[:-1] if is_replaced else case.reports:
                if filing.reference in bsa_ids:
                    raise BadRecord(
                        "already-exists",
                        "BSA id {bsa_id} is that of the report of case {case}",
                        "each report has its own, so check it, or use <command case unfile>",
                        field="bsa_id",
                        bsa_id=filing.reference,
                        case=case.number,
                    )

    @property
    def next_number(self) -> int:
        """No case's number is above the count of entries, so a lost case's is not used again."""
        return self.sealed + 1 if self.warnings else max(self.cases, default=0) + 1


def _start_of(alert: Evidence) -> str:
    return alert.id.partition("-")[0]


def _damage_warning(positions: list[int], what: str) -> Message:
    return Message(
        "{count} of the cases' entries {what}, so a case may be shown wrongly "
        "(position {positions}); restore them with <command case restore>",
        count=len(positions),
        what=what,
        positions=positions[:_MOST_NAMED],
    )


class _Backup(Backup):
    cases: dict[int, bytes]


class CaseStore:
    def __init__(self, vault: Vault) -> None:
        self._vault, self._ledger, self._db = vault, vault.ledger, vault.db

    def read(self, position: int | None = None) -> Casebook:
        """The cases as they stood at a position, each entry checked against the log."""
        seals = self._seals(position)
        rows = self._rows() if seals else {}
        if rows:
            self._vault.require_key_of_cases()
        opened = {seal.position: self._opened(seal, rows.get(seal.position)) for seal in seals}
        missing = [at for at in opened if at not in rows]
        changed = [at for at in opened if at in rows and not opened[at]]
        warnings: list[Text] = []
        if missing:
            warnings.append(_damage_warning(missing, "are missing"))
        if changed:
            warnings.append(_damage_warning(changed, "are not what the log sealed"))
        whole = [sealed for sealed in opened.values() if sealed]
        taken: dict[str, list[Entry]] = {}
        for sealed in whole:
            if sealed.entry.evidence:
                taken.setdefault(_start_of(sealed.entry.evidence), []).append(sealed.entry)
        return Casebook(cases_in(whole), taken, len(seals), warnings)

    def add(self, actor: "Actor", decide: Callable[[Casebook], Sequence[Entry]]) -> Case:
        """Add the entries that `decide` gives, under the ledger's lock. Returns their case."""
        with self._ledger.writer.appending():
            self._vault.require_key()
            book = self.read()
            for entry in (entries := decide(book)):
                text = json.encode(replace(entry, salt=token_hex(32)))
                at = actor.issue(CaseSealed(sha256(text).hexdigest())).position or 0
                self._db.insert("cases", [(at, self._vault.cipher.seal(at, text, _BLOCK))])
        return self.read().cases[entries[0].case]

    def backup(self) -> bytes:
        """Every row, still encrypted."""
        return json.encode(_Backup(self._ledger.created.origin, self._rows())) + b"\n"

    def restore(self, backup: bytes) -> int:
        """Bring back the entries that are missing or changed, if the log sealed them."""
        saved = read_backup(backup, _Backup, self._ledger, "case backup")
        with self._ledger.writer.appending():
            rows = self._rows()
            wanted = [
                (seal.position, saved.cases[seal.position])
                for seal in self._seals(None)
                if self._opened(seal, saved.cases.get(seal.position))
                and not self._opened(seal, rows.get(seal.position))
            ]
            if damaged := [at for at, _ in wanted if at in rows]:
                self._db.among("DELETE FROM cases WHERE position", damaged)
            if wanted:
                self._db.insert("cases", wanted)
        return len(wanted)

    def _seals(self, position: int | None) -> list[CaseSealed]:
        reader = self._ledger.reader if position is None else self._ledger.reader.until(position)
        return [e for e in reader.in_streams([streams.CASES]) if isinstance(e, CaseSealed)]

    def _rows(self) -> dict[int, bytes]:
        return dict(self._db.query("SELECT position, sealed FROM cases ORDER BY position"))

    def _opened(self, seal: CaseSealed, row: bytes | None) -> SealedEntry | None:
        text = self._vault.cipher.open(seal.position, row) if isinstance(row, bytes) else None
        if not text or sha256(text).hexdigest() != seal.sha256:
            return None
        return SealedEntry(json.decode(text, type=Entry), seal, text.decode())
