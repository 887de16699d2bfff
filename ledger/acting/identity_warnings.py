"""What to tell someone who has just entered patrons' details."""

from ledger.aggregates.office import matching_ids
from ledger.events import streams
from ledger.identities import Vault
from ledger.messages import Joined, Message


def warnings_on(vault: Vault, patrons: list[str], since: int) -> list[Message]:
    """The ids that have been found to match since a position, and FinCEN's objections."""
    reader = vault.ledger.reader
    person = reader.links().person
    warnings = [
        Message(
            "{ids} have {numbers} in common; <act link> them if they are one person, or else mend "
            "the number",
            ids=Joined(" and ", list(ids)),
            numbers=match.numbers_in_words,
        )
        for ids, match in matching_ids(reader.in_streams([streams.MATCHES])).items()
        if match.position > since and len({*map(person, ids)}) > 1
    ]
    for patron, errors in vault.errors(patrons).items():
        warnings += [Message("{id}: {error}", id=patron, error=error.text) for error in errors]
    return warnings
