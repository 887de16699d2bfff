"""Commands of the audit office, and of the ledger itself."""

from ledger import streams
from ledger.aggregates.base import Aggregate, require_signers
from ledger.aggregates.office import Property
from ledger.decisions.cash import enter
from ledger.decisions.tables import take_day_of_opening
from ledger.errors import Refusal
from ledger.events import office
from ledger.floor import Floor


def create(floor: Floor, created: office.LedgerCreated) -> None:
    floor.get(Property, streams.PROPERTY).create(created)


def change_key(floor: Floor, change: office.KeyRotated | office.KeyRecovered) -> None:
    floor.get(Property, streams.PROPERTY).record(change)


def close_day(floor: Floor, closed: office.DayClosed) -> None:
    require_signers(closed.signed, 1)
    floor.day = closed.for_day
    floor.get(Aggregate, streams.name("day", closed.for_day)).record(closed)


def explain(floor: Floor, explained: office.ExceptionExplained) -> None:
    require_signers(explained.signed, 1)
    if not 1 <= explained.target <= floor.position:
        raise Refusal(
            "unknown-reference",
            f"there is no event {explained.target}; take `position` from `report exceptions`",
        )
    floor.get(Aggregate, streams.explanation(explained.code, explained.target)).record(explained)


def quarantine(floor: Floor, refused: office.RecordQuarantined) -> None:
    if refused.table and refused.at:
        take_day_of_opening(floor, refused)
    enter(floor, refused)
