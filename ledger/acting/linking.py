"""Keeps each person to one identity when their ids are linked."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from ledger.aggregates.office import not_void
from ledger.errors import BadRecord, Unavailable
from ledger.events import streams
from ledger.events.compliance import PatronLinked
from ledger.identities.status import IdentityStatus, statuses
from ledger.messages import ByInterface, Joined, Message
from ledger.policy import Permission

if TYPE_CHECKING:
    from ledger.acting.desk import Desk


class Comparison(NamedTuple):
    """Identities that differ."""

    ids: list[str]
    details: dict[str, list[str]]
    """Each detail in which they do, masked, in the order of the ids. Empty if the vault is shut."""

    def in_words(self) -> Message:
        each = [
            Message(
                "<choice {name}> ({values})",
                name=name,
                values=Joined(" or ", [value or "none" for value in values]),
            )
            for name, values in self.details.items()
        ]
        template = "the identities of {ids} differ" + (" in {each}" if each else "")
        return Message(template, ids=Joined(" and ", [*self.ids]), each=each)


class Linking:
    def __init__(self, desk: "Desk") -> None:
        self._desk = desk
        self._is_officer = Permission.COMPLY.is_held_by(desk.actor.roles)

    def status(self, patron: str) -> IdentityStatus:
        return statuses(self._desk.ledger.reader, self._desk.links(), [patron])[patron]

    def row_of(self, patron: str) -> str:
        return self.status(patron).row_for(patron)

    def links_of(self, patron: str) -> list[PatronLinked]:
        """Those that make this id one person with others."""
        names = map(streams.link, sorted(self._desk.links().aliases(patron)))
        return not_void(PatronLinked, self._desk.ledger.reader.in_streams(names))

    def comparison(self, patron: str | None, same_as: str | None) -> Comparison | None:
        """What an officer must choose between in order to link two ids, if anything."""
        return self._of_link(patron, same_as) if patron and same_as and self._is_officer else None

    def compare(self, ids: Sequence[str]) -> Comparison | None:
        """Of these ids' own rows. None if they are alike."""
        identities = self._desk.vault.unlogged(ids)
        if len(identities) < len(ids):
            raise self._desk.vault.absent(min({*ids} - identities.keys()))
        first, masked = identities[ids[0]], [identities[id].masked() for id in ids]
        differing = {name for id in ids for name in first.differences(identities[id])}
        details = {name: [each[name] for each in masked] for name in masked[0] if name in differing}
        return Comparison([*ids], details) if details else None

    def require_choice(self, patron: str, same_as: str, keep: str | None) -> None:
        comparison = self._of_link(patron, same_as)
        if (comparison or keep) and not self._is_officer:
            fault = "an identity must be chosen for this link"
            raise BadRecord(
                "ambiguous", fault, "have a compliance officer make it", field="same_as"
            )
        if keep and keep not in (*self.status(patron).rows, *self.status(same_as).rows):
            fault = "{keep} has no identity on file, or is neither of these people"
            remedy = "give the id whose details are right"
            raise BadRecord("conflicting-values", fault, remedy, field="keep", keep=keep)
        if comparison and not keep:
            raise BadRecord(
                "ambiguous",
                "{differences}",
                ByInterface(
                    "if they are one person, give --keep and the id whose details are right; "
                    "`pitledger patron show ID --full` shows them",
                    "if they are one person, choose the <field keep>",
                    "if they are one person, give as `keep` the id whose details are right",
                ),
                field="keep",
                differences=comparison.in_words(),
            )

    def _of_link(self, patron: str, same_as: str) -> Comparison | None:
        sides = self.status(patron), self.status(same_as)
        ids = [id for side in sides for id in _candidates(side)]
        if len(set(ids)) < max(len(ids), 2):
            return None
        if self._is_officer:
            with suppress(Unavailable):
                return self.compare(ids)
        editions = {side.edition for side in sides}
        is_alike = len(ids) == 2 and len(editions) == 1 and all(editions)
        return None if is_alike else Comparison(ids, {})


def _candidates(status: IdentityStatus) -> list[str]:
    if status.state == "conflicting":
        return status.rows
    return [] if status.edition is None else [status.under]
