"""One currency transaction report (CTR), as the register stores it and as a reader gets it."""

from functools import cache
from typing import Literal

from msgspec import Struct

from ledger.events.compliance import CtrFiled, PartyRole
from ledger.identities.status import IdentityStatus
from ledger.values.days import add_days
from projections.books.snapshot import Snapshot
from projections.compliance.cash_book import SIDES, ForeignSum, PatronDay, side_of
from projections.compliance.families import Families
from projections.compliance.identities import identities, new_details
from projections.compliance.thresholds import US, Thresholds, deadline

Status = Literal["due", "overdue", "written", "sent", "filed", "amend", "withdrawn"]
# FinCEN's guide sets no time for its answer. This wait is our own.
_DAYS_TO_ANSWER = 5


class InBatch(Struct, frozen=True):
    """The batch that holds a CTR, and has had no answer."""

    position: int
    record: str
    number: int
    basis: int
    sent: str
    """The day on which it was sent, or is to be."""
    patron: str
    """The id under which it has the CTR."""
    changes: tuple[str, ...] = ()
    """How the CTR now differs from what the batch says."""


class Party(Struct, frozen=True):
    """One person's part in a CTR. With no `role`, they acted for themselves."""

    patron: str
    role: PartyRole | None
    lines: dict[str, int]
    has_several: bool
    """Whether more than one transaction on one side was by or for them."""


class Ctr(Struct, omit_defaults=True):
    """One person's currency transaction report for one gaming day, or for a part of it."""

    cash: PatronDay
    lines: dict[str, int]
    """What a filing would say now: each kind of cash, for FinCEN rounded up to a whole dollar."""
    status: Status
    is_over: bool = True
    """False for a filing whose cash is not over the threshold."""
    filing: CtrFiled | None = None
    replaces: list[str] = []
    """The BSA ids of the filings before `filing`, back to the first."""
    first_sent: str | None = None
    """The day that its deadline is about."""
    why: str | None = None
    batch: InBatch | None = None
    ended_by: int | None = None
    """The position of the event that withdrew it."""
    shared_by: list[Party] = []
    """Empty, unless some of its cash was conducted by one person for another."""
    # `bring_up_to_date` gives the rest, which are not stored.
    due: str = ""
    identities: dict[str, IdentityStatus] = {}
    """Those of its `people`."""
    has_changed: bool = False
    """Whether it is no longer what its `batch` says."""

    @property
    def parties(self) -> list[Party]:
        sides = {side_of(kind) for kind in self.lines}
        has_several = any(len(self.cash.on(side)) > 1 for side in SIDES if side in sides)
        return self.shared_by or [Party(self.cash.patron or "", None, self.lines, has_several)]

    @property
    def people(self) -> list[str]:
        """Its patron, if it has one, and then its other parties."""
        others = (party.patron for party in self.shared_by)
        return list(dict.fromkeys((self.cash.patron, *others))) if self.cash.patron else []

    @property
    def identity(self) -> IdentityStatus | None:
        return self.identities.get(self.cash.patron or "")

    @property
    def foreign(self) -> list[ForeignSum]:
        """The foreign cash that is part of its `lines`."""
        return self.cash.foreign_in(self.lines)

    @property
    def order(self) -> tuple[str, str, str, int]:
        filed_at = self.filing.position if self.filing else 0
        return self.cash.day, self.cash.patron or "", self.cash.part.zfill(20), filed_at


def recorded_as(snapshot: Snapshot, cash: PatronDay, person: str) -> str:
    """A party's id in the cash, which a later link does not change."""
    ids = (id for moved in cash.transactions for id in (moved.patron, moved.other) if id)
    return next((id for id in ids if snapshot.links.person(id) == person), person)


def bring_up_to_date(snapshot: Snapshot, ctrs: list[Ctr]) -> None:
    """Add what cannot be stored, since it goes by the clock, the list of holidays or identities."""
    if not ctrs:
        return
    # A deadline is a date on the calendar, not a gaming day.
    today, thresholds = snapshot.calendar.local(snapshot.clock)[:10], Thresholds(snapshot)
    statuses = identities(snapshot, {person for ctr in ctrs for person in ctr.people})

    @cache
    def due(day: str, ended_by: int | None) -> str:
        return deadline(day, thresholds.on(day, ended_by and ended_by - 1) or US)

    families = Families(snapshot) if any(ctr.batch for ctr in ctrs) else None
    for ctr in ctrs:
        ctr.identities = {person: statuses[person] for person in ctr.people}
        ctr.due = due(ctr.cash.day, ctr.ended_by)
        if ctr.status == "due" and today > ctr.due:
            ctr.status = "overdue"
        if families and (batch := ctr.batch):
            now = {batch.patron: statuses[ctr.people[0]]} | {
                recorded_as(snapshot, ctr.cash, person): statuses[person]
                for person in ctr.people[1:]
            }
            details = new_details(
                snapshot, families.all_links_at(batch.basis), batch.basis, now, were_sent=True
            )
            ctr.has_changed = bool(batch.changes or details)
            notes = [ctr.why, _changed(ctr, [*batch.changes, *details]), _waited(ctr, batch, today)]
            ctr.why = "; ".join(filter(None, notes)) or None


def _changed(ctr: Ctr, changes: list[str]) -> str | None:
    if not changes:
        return None
    what = "; ".join(changes)
    if ctr.status == "sent":
        return f"it changed after it was sent: {what}; it is amended once FinCEN has answered"
    return f"it changed after it was written: {what}; unless the batch has left, void that"


def _waited(ctr: Ctr, batch: InBatch, today: str) -> str | None:
    if ctr.status == "written":
        return (
            f"batch {batch.number} was to be sent on {batch.sent}" if today > batch.sent else None
        )
    wait = add_days(batch.sent, _DAYS_TO_ANSWER)
    if today > (wait if ctr.filing else max(batch.sent, min(wait, ctr.due))):
        return f"no answer since {batch.sent}; check that FinCEN received the batch"
    return None
