"""Finds the ids whose identities have one tax or document number. The log gets only the ids."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from ledger.aggregates.office import matching_ids
from ledger.events import Event, streams
from ledger.events.compliance import IdentitiesCompared, IdentitiesMatched, IdentitySet
from ledger.identities.identity import PatronIdentity
from ledger.store.reader import EventReader

Groups = dict[tuple[str, ...], tuple[str, ...]]
"""Ids, and the fields in which they match."""


def groups(identities: Mapping[str, PatronIdentity]) -> Groups:
    """Documents of two countries differ, whatever their numbers. So do placeholders like 000."""
    holders: dict[tuple[str, str], list[str]] = defaultdict(list)
    for patron, who in identities.items():
        holders["tax_number", who.tax_number].append(patron)
        holders["id_number", who.id_number].append(patron)
    found: Groups = {}
    for (field, number), ids in holders.items():
        if ids[1:] and len({*number}) > 1 and not number.isalpha():
            issuers = {id: identities[id].id_country * (field == "id_number") for id in ids}
            for issuer in {*issuers.values()} - {""} or {""}:
                group = tuple(sorted(id for id in ids if issuers[id] in ("", issuer)))
                if group[1:]:
                    found[group] = tuple(sorted((*found.get(group, ()), field), reverse=True))
    return found


def logged_groups(reader: EventReader) -> Groups:
    matches = matching_ids(reader.in_streams([streams.MATCHES]))
    return {patrons: event.numbers for patrons, event in matches.items()}


def changes(logged: Groups, found: Groups) -> Iterator[Event]:
    for patrons in sorted({*logged, *found}):
        if logged.get(patrons) != found.get(patrons):
            yield IdentitiesMatched(patrons, found.get(patrons, ()))


def are_uncompared(reader: EventReader) -> bool:
    """Whether format 1's release stored identities, and nothing has searched them since."""
    first = reader.first_under(streams.IDENTITIES)
    if not isinstance(first, IdentitySet) or first.edition:
        return False
    return not any(type(e) is IdentitiesCompared for e in reader.in_streams([streams.MATCHES]))
