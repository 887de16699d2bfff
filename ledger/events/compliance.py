"""Events of cash reporting."""

from ledger.events.base import Event


class PatronLinked(Event, tag="patron.linked.1"):
    patron: str
    same_as: str
