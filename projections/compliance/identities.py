"""Whether each patron has an identity on file, by the log. Reports never open the vault."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from ledger.events import streams
from ledger.events.compliance import IdentitySet
from projections.books.as_of import AsOf

State = Literal["on file", "incomplete", "erased", "missing"]
_BEST_FIRST: tuple[State, ...] = ("on file", "incomplete", "erased", "missing")


class IdentityStatus(NamedTuple):
    """The best state among a person's linked ids, and the id that has it."""

    state: State
    under: str
    edition: int | None = None
    """None unless it is held."""


def identities(as_of: AsOf, people: Iterable[str]) -> dict[str, IdentityStatus]:
    ids = {person: [person, *sorted(as_of.links.aliases(person))] for person in set(people)}
    held = identities_of_ids(as_of, (patron for own in ids.values() for patron in own))
    return {
        person: min(map(held.__getitem__, own), key=lambda found: _BEST_FIRST.index(found.state))
        for person, own in ids.items()
    }


def identities_of_ids(as_of: AsOf, patrons: Iterable[str]) -> dict[str, IdentityStatus]:
    """Each id's own, whatever it is linked to."""
    names = {streams.identity(patron): patron for patron in patrons}
    found = {patron: IdentityStatus("missing", patron) for patron in names.values()}
    for event in as_of.reader.in_streams(names):
        patron = names[event.stream]
        if isinstance(event, IdentitySet):
            state: State = "on file" if event.complete else "incomplete"
            found[patron] = IdentityStatus(state, patron, event.edition)
        else:
            found[patron] = IdentityStatus("erased", patron)
    return found
