"""Each patron's identity at a report's position, and what has changed in it since a filing."""

from collections.abc import Iterable, Mapping

from ledger.aggregates.office import Links
from ledger.identities.status import IdentityStatus, statuses
from projections.books.snapshot import Snapshot


def identities(snapshot: Snapshot, people: Iterable[str]) -> dict[str, IdentityStatus]:
    return statuses(snapshot.reader, snapshot.links, people)


def new_details(
    snapshot: Snapshot,
    links_then: Links,
    basis: int,
    now: Mapping[str, IdentityStatus],
    *,
    were_sent: bool,
) -> list[str]:
    """What calls for an amendment in the identities of a CTR's people, since a position.

    `now` starts with the patron's. Unless the details `were_sent` from this ledger, the filing may
    have had those that the ledger lacked.
    """
    person_of = {
        id: links_then.person(id) for id, after in now.items() if after.edition is not None
    }
    before = statuses(snapshot.reader.until(basis), links_then, person_of.values())
    changes = []
    for id, person in person_of.items():
        whose = "the patron's" if id == next(iter(now)) else f"{id}'s"
        if change := _change(before[person], now[id], were_sent):
            changes.append(f"{whose} {change}")
    return changes


def _change(before: IdentityStatus, after: IdentityStatus, were_sent: bool) -> str | None:
    if before.edition is None:
        return "details have been added" if were_sent else None
    if (before.state, after.state) == ("incomplete", "on file"):
        return "details have been completed"
    if {*before.missing} - {*after.missing}:
        return "details have been added to"
    if after.edition != before.edition:
        return "name, date of birth or tax number has changed"
    return None
