"""Which identity stands for each person, by the log alone. Reports never open the vault.

Each id keeps its own encrypted row, so that the void of a link gives every id its identity back.
While ids are linked, one of their rows is the person's identity, and the others are set aside.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Literal, NamedTuple

from ledger.aggregates.office import Links, not_void
from ledger.events import Event, streams
from ledger.events.amendments import is_unknown_patron
from ledger.events.compliance import IdentityChosen, IdentitySet, PatronLinked
from ledger.store.reader import EventReader

State = Literal[
    "on file", "incomplete", "erased", "missing", "unknown", "conflicting", "unconfirmed"
]
_BEST_FIRST: tuple[State, ...] = (
    "on file",
    "incomplete",
    "unconfirmed",
    "erased",
    "missing",
    "unknown",
)


class IdentityStatus(NamedTuple):
    """It is `unknown` for the id of cash that two officers could not name, `conflicting` if linked
    ids have different particulars and no officer has chosen, and `unconfirmed` if its details were
    entered during a link that is void, and so may be the other person's."""

    state: State
    under: str
    """The id whose row is the person's identity."""
    edition: int | None = None
    """None unless it is on file."""
    missing: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    """The person's other ids that have a row."""
    is_chosen: bool = False
    """Whether an officer has set all of the `others` aside."""

    @property
    def rows(self) -> list[str]:
        """All the person's ids that have a row."""
        return sorted(self.others if self.edition is None else (self.under, *self.others))

    def row_for(self, patron: str) -> str:
        """The id whose row is shown and edited for this one. In a conflict, each has its own."""
        return patron if self.state == "conflicting" and patron in self.others else self.under


def statuses(
    reader: EventReader, links: Links, patrons: Iterable[str]
) -> dict[str, IdentityStatus]:
    person_of = {patron: links.person(patron) for patron in patrons}
    ids_of = {person: sorted(links.aliases(person)) for person in {*person_of.values()}}
    names = {id: streams.identity(id) for ids in ids_of.values() for id in ids}
    last = {event.stream: event for event in reader.in_streams(names.values())}
    own = {id: _of_one_id(id, last.get(stream), links) for id, stream in names.items()}
    linked = {
        person: _LinkedIds(reader, {id: own[id] for id in ids})
        for person, ids in ids_of.items()
        if ids[1:]
    }
    return {
        patron: linked[person].status_for(patron) if person in linked else own[patron]
        for patron, person in person_of.items()
    }


def sharing(reader: EventReader, patrons: Collection[str]) -> dict[str, set[str]]:
    """For each id whose details are to be changed, the others that share them or once did."""
    links = reader.links()
    last = {event.stream: event for event in reader.in_streams(map(streams.identity, patrons))}
    shared = {patron: set(links.aliases(patron)) for patron in patrons}
    for event in last.values():
        if isinstance(event, IdentitySet):
            shared[event.patron].update(event.shared_with)
    return {patron: ids - {patron} for patron, ids in shared.items()}


def _of_one_id(patron: str, last: Event | None, links: Links) -> IdentityStatus:
    if isinstance(last, IdentitySet):
        state: State = "on file" if last.complete else "incomplete"
        if any(links.person(id) != links.person(patron) for id in last.shared_with):
            state = "unconfirmed"
        return IdentityStatus(state, patron, last.edition, last.missing)
    if last:
        return IdentityStatus("erased", patron)
    return IdentityStatus("unknown" if is_unknown_patron(patron) else "missing", patron)


class _LinkedIds:
    """The ids of one person, each with the status that it would have alone."""

    def __init__(self, reader: EventReader, own: Mapping[str, IdentityStatus]) -> None:
        ever_set = {id for id in own if own[id].state not in ("missing", "unknown")}
        self._own, self._with_rows = own, [id for id in own if own[id].edition is not None]
        self._aside = _set_aside(reader, set(own), ever_set) if len(ever_set) > 1 else set()
        self._best = _best(own[id] for id in own if id not in self._aside)

    def status_for(self, patron: str) -> IdentityStatus:
        """The id that is asked about keeps its own row, if no other is better."""
        best = self._best if patron in self._aside else _best([self._own[patron], self._best])
        others = tuple(id for id in self._with_rows if id != best.under)
        rivals = [self._own[id] for id in others if id not in self._aside]
        # Format 1 gave every identity the edition 0, which therefore shows no two to be alike.
        if any(rival.edition != best.edition or not rival.edition for rival in rivals):
            return best._replace(state="conflicting", others=others)
        return best._replace(others=others, is_chosen=not rivals)


def _best(candidates: Iterable[IdentityStatus]) -> IdentityStatus:
    return min(candidates, key=lambda status: _BEST_FIRST.index(status.state))


def _set_aside(reader: EventReader, ids: set[str], ever_set: set[str]) -> set[str]:
    """A choice sets aside the ids that were the same person when it was made."""
    links = reader.in_streams(map(streams.link, ids))
    choices = [(link.position, link.keep) for link in not_void(PatronLinked, links)]
    for chosen in reader.in_streams(map(streams.identity_choice, ids)):
        if isinstance(chosen, IdentityChosen):
            choices.append((chosen.position, chosen.patron))
    aside: set[str] = set()
    for position, kept in sorted(choices):
        if kept and kept in ever_set:
            aside |= Links(link for link in links if link.position <= position).aliases(kept)
            aside.remove(kept)
    return aside
