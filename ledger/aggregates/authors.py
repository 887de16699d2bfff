"""Tells whether two records came from one person or one system."""

from itertools import product

from ledger.aggregates.act import sender_of
from ledger.aggregates.base import count_people
from ledger.events import Event
from ledger.records.commands import Command

# These senders are whoever has the database, and so name nobody.
_ANYBODY = ("cli", "python", "import")


def are_of_one_hand(first: Event | Command[Event], second: Event | Command[Event]) -> bool:
    """Whether one user or one token's holder sent both, or one employee is the `by` of both."""
    if first.sender == second.sender and first.sender.partition(":")[0] not in _ANYBODY:
        return True
    return any(count_people(both) == 1 for both in product(_people(first), _people(second)))


def _people(paper: Event | Command[Event]) -> list[str]:
    _, _, user = paper.sender.partition(":")
    return list(filter(None, (paper.by, user if paper.sender == sender_of(user) else None)))
