"""Commands of the audit office, and of the ledger itself."""

from ledger.aggregates.base import Aggregate, require_signers
from ledger.aggregates.office import Property
from ledger.decisions.cash import enter
from ledger.decisions.tables import take_day_of_opening
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import Refusal
from ledger.events import office, streams


def create(work: UnitOfWork, created: office.LedgerCreated) -> None:
    work.get(Property, streams.PROPERTY).create(created)


def change_key(work: UnitOfWork, change: office.KeyRotated | office.KeyRecovered) -> None:
    work.get(Property, streams.PROPERTY).record(change)


def close_day(work: UnitOfWork, closed: office.DayClosed) -> None:
    require_signers(closed.signed, 1)
    work.day = closed.for_day
    work.get(Aggregate, streams.name("day", closed.for_day)).record(closed)


def explain(work: UnitOfWork, explained: office.ExceptionExplained) -> None:
    require_signers(explained.signed, 1)
    if not 1 <= explained.target <= work.position:
        raise Refusal(
            "unknown-reference",
            f"there is no event {explained.target}; take `position` from `report exceptions`",
        )
    work.get(Aggregate, streams.explanation(explained.code, explained.target)).record(explained)


def quarantine(work: UnitOfWork, refused: office.RecordQuarantined) -> None:
    if refused.table and refused.at:
        take_day_of_opening(work, refused)
    enter(work, refused)
