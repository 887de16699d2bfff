"""`Desk`: who is doing an act, and all that an act may look up or use on the way."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, cast

from ledger.acting.rehearsal import signed_before
from ledger.admin.credentials import current_access
from ledger.admin.second_person import entries_of, require_independent
from ledger.admin.users import Users
from ledger.aggregates.access import Access
from ledger.aggregates.act import act_in, amending, is_unnamed_cash, permission_for, waiting_in
from ledger.aggregates.amounts import require_correctable
from ledger.aggregates.chip_sets import ChipSets
from ledger.aggregates.office import Links, not_void
from ledger.aggregates.settings import Exports, Register
from ledger.errors import Refusal, Unavailable
from ledger.events import Event, cash, compliance, play, streams
from ledger.events.amendments import Amendment, RecordCorrected
from ledger.events.base import Ref, hold_key, record_key
from ledger.events.chip_sets import SetCount, SetKind
from ledger.events.fields import patrons_of, reason_of
from ledger.events.imports import FileImported
from ledger.messages import PLAIN, Message, Wording
from ledger.policy import Permission
from ledger.store.imports import imports_since
from ledger.store.reader import EventReader

if TYPE_CHECKING:
    from ledger.acting.actors import Actor
    from ledger.acting.batchwork import Batchwork
    from ledger.acting.casework import Casework
    from ledger.acting.linking import Linking
    from ledger.identities import Vault
    from projections.acting.books import Books

# Any value will do, since only the kind of record is judged.
_CORRECTIONS: dict[str, dict[str, Any]] = {
    "amount": {"amount": 1},
    "chips": {"amount": 1},
    "patron": {"patron": "any"},
    "to_table": {"to_table": "any"},
    "signers": {"signers": {"any": "any"}},
    "tender": {"tender": "cash"},
    "to_time": {"to_time": "any"},
    "to_day": {"to_day": "any"},
    "chip_set": {"chip_set": "any"},
    "sets": {"sets": {"any": SetCount(1)}},
    "closer_time": {"to_time": "any", "closer_time": "any"},
}


class Desk:
    """What it loads only when an act needs it would slow the start of every command."""

    def __init__(
        self,
        actor: "Actor",
        identity_key: Path | None = None,
        *,
        is_remote: bool = False,
        wording: Wording = PLAIN,
    ) -> None:
        self.actor, self.ledger, self.user = actor, actor.ledger, actor.user
        self.is_remote = is_remote
        """Whether the user is at a server, and so does not hold the ledger's key."""
        self.wording = wording
        """That of the interface, for the sentences in a preview."""
        self._identity_key = identity_key

    @property
    def today(self) -> str:
        return self.ledger.calendar.today()

    @property
    def access(self) -> Access:
        return current_access(self.ledger)

    @property
    def register(self) -> Register:
        return Register(self.ledger.reader.in_streams([streams.REGISTER]))

    @property
    def chip_sets(self) -> dict[str, SetKind]:
        return chip_sets_of(self.ledger.reader)

    @property
    def exports(self) -> Exports:
        return Exports(self.ledger.reader.in_streams([streams.EXPORTS]))

    @property
    def users(self) -> Users:
        return Users(self.actor)

    @cached_property
    def books(self) -> "Books":
        """This is the one place where `ledger` reaches `projections`, which is built on it.

        A `Session` must refuse what a command or a page would, and only the books can tell that.
        """
        books = resolve_name("projections.acting.books:Books")
        return cast("Books", books(self.ledger, self.actor.roles, self.wording))

    @cached_property
    def vault(self) -> "Vault":
        from ledger.identities import Vault

        return Vault(self.ledger, self._identity_key, self.actor.sender)

    @cached_property
    def casework(self) -> "Casework":
        from ledger.acting.casework import Casework

        return Casework(self)

    @cached_property
    def batchwork(self) -> "Batchwork":
        from ledger.acting.batchwork import Batchwork

        return Batchwork(self)

    @cached_property
    def linking(self) -> "Linking":
        from ledger.acting.linking import Linking

        return Linking(self)

    def record(self, reference: Mapping[str, Any]) -> Event | None:
        """The first event of the record with an `id` and a `source`, or the one that holds it."""
        return self.target(Ref(str(reference["id"]), reference.get("source", "")))

    def target(self, of: Ref) -> Event | None:
        """`record`, for the reference in an act."""
        key = record_key(of.source, of.id)
        found = self.ledger.reader.first_events([key, hold_key(key)])
        return found.get(key) or found.get(hold_key(key))

    def sent_before(self, values: Mapping[str, Any]) -> Event | None:
        """The act that is recorded or proposed under the `id` and `source` among these values."""
        if "id" not in values:
            return None
        id, source = str(values["id"]), values.get("source", "")
        return signed_before(self.ledger, source, id) or self.record({"id": id, "source": source})

    def imports_since(self, voided: int) -> list[FileImported]:
        return imports_since(self.ledger.reader, voided)

    def proposals(self) -> list[tuple[int, Event]]:
        """The position and the act of each that waits."""
        waiting = waiting_in(self.ledger.reader.under(streams.PROPOSALS))
        return [(proposal.position, act_in(proposal.content)) for proposal in waiting]

    def proposals_about(self, record: Ref) -> list[tuple[int, Event]]:
        """Each amendment of a record that waits, with its proposal's position."""
        proposals = amending(self.ledger.reader.under(streams.PROPOSALS), record)
        return [(proposal.position, act_in(proposal.content)) for proposal in proposals]

    def links(self) -> Links:
        return self.ledger.reader.links()

    def filings(self) -> list[compliance.CtrFiled]:
        """Those that are not void, with any that they replace."""
        return not_void(compliance.CtrFiled, self.ledger.reader.under(streams.FILINGS))

    def require_no_cases_id(self, bsa_ids: Collection[str]) -> None:
        """Only an officer may be told that a case has an id, and only the vault can tell."""
        if self.ledger.reader.first_under(streams.CASES):
            with suppress(Unavailable):
                self.casework.book().require_free(bsa_ids)

    def require_anonymous(self, act: Event) -> None:
        """Refuse an officer's reason that holds the name or a number of anyone in the act."""
        if not ((reason := reason_of(act)) and Permission.COMPLY.is_held_by(self.actor.roles)):
            return
        events: list[Event | None] = [act]
        if isinstance(act, Amendment):
            events.append(self.target(act.of))
        elif isinstance(act, compliance.AmendmentOrdered):
            events += [filed for filed in self.filings() if filed.bsa_id == act.bsa_id]
        ids = {id for event in events if event for id in patrons_of(event)}
        if ids and self.ledger.reader.first_under(streams.IDENTITIES):
            from ledger.identities.anonymity import require_anonymous

            links = self.links()
            with suppress(Unavailable):
                rows = self.vault.unlogged([*{alias for id in ids for alias in links.aliases(id)}])
                for identity in rows.values():
                    require_anonymous(reason, identity)

    def filer_errors(self, filer: compliance.FilerSet) -> list[Message]:
        """What FinCEN would object to."""
        from ledger.identities.fincen_errors import filer_errors

        return [error.text for error in filer_errors(filer)]

    def store_identities(self, changes: dict[str, dict[str, str]]) -> tuple[int, list[Message]]:
        """Returns how many that changed, and what to tell whoever entered them."""
        from ledger.acting.identity_warnings import warnings_on

        had_key, before = self.vault.key.exists(), self.ledger.position
        changed = self.vault.set(changes)
        warnings = warnings_on(self.vault, [*changes], before)
        if not had_key and self.vault.key.exists():
            made = "this made the identity key, {file}; back it up, apart from the database"
            if self.is_remote:
                made = "this made the identities' key; have the operator back it up"
            warnings.insert(0, Message(made, file=self.vault.key))
        return changed, warnings

    def require_independent_of(self, day: str) -> None:
        """Refuse a user who has entered any of a day's records."""
        if self.user:
            # The books also find the records that another system says are by this user.
            require_independent(self.user, day, self.books.events_of(day))
            require_independent(self.user, day, entries_of(self.ledger, self.user, day))

    is_unnamed_cash = staticmethod(is_unnamed_cash)

    def correctable(self, target: Event) -> list[str]:
        """The fields of a `correct` that the rules take from this actor, for this record."""
        if not isinstance(target, cash.Sum | play.BetPlaced):
            return []
        fields = []
        for name, change in _CORRECTIONS.items():
            fix = RecordCorrected(Ref(""), "", {}, **change)
            with suppress(Refusal):
                require_correctable(fix, target)
                if permission_for(fix, target).is_held_by(self.actor.roles):
                    fields.append(name)
        return fields


def chip_sets_of(reader: EventReader) -> dict[str, SetKind]:
    """The kind of each chip set that records may name."""
    return ChipSets(streams.CHIP_SETS).replay(reader.in_streams([streams.CHIP_SETS])).kinds
