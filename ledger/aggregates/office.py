"""The property itself, and the links between patrons' ids."""

from ledger.aggregates.amounts import record_amendment
from ledger.aggregates.base import Aggregate
from ledger.errors import Refusal
from ledger.events import Event, amendments, compliance, office


class Property(Aggregate):
    """Event 1, and every change of signing key."""

    def __init__(self, stream: str) -> None:
        super().__init__(stream)
        self.keys: list[office.KeyEvent] = []

    @property
    def is_active(self) -> bool:
        return True

    def apply(self, event: Event) -> None:
        if isinstance(event, office.KeyEvent):
            self.keys.append(event)

    def create(self, created: office.LedgerCreated) -> None:
        if self.pending_events.position:
            raise Refusal("bad-record", "a ledger is created once, by its first event")
        self.record(created)


class Alias(Aggregate):
    """The person, if any, under whom one patron id is reported."""

    def __init__(self, stream: str) -> None:
        super().__init__(stream)
        self.link: compliance.PatronLinked | None = None

    def apply(self, event: Event) -> None:
        self.link = event if isinstance(event, compliance.PatronLinked) else None

    def link_to(self, link: compliance.PatronLinked) -> None:
        if self.link:
            raise Refusal(
                "bad-record",
                f"{link.patron} is already reported under {self.link.same_as}; "
                f"void record {self.link.record} first, or link that id instead",
            )
        self.record(link)

    def amend(self, amendment: amendments.Amendment, target: Event) -> None:
        if self.link is None or self.link.position != target.position:
            raise Refusal("already-voided", f"link {amendment.of} is undone already")
        if not isinstance(amendment, amendments.RecordVoided):
            raise Refusal("bad-record", "a link cannot be corrected; `void` it and link again")
        record_amendment(self, amendment, target)
