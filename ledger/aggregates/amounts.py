"""Sums of money, with the voids and corrections that restate them."""

from msgspec import Struct

from ledger.aggregates.base import Aggregate, require_signers
from ledger.errors import Refusal
from ledger.events import Event, cash, tables
from ledger.events.amendments import Amendment, RecordCorrected, filed_day
from ledger.events.base import Signed

_HAS_PATRON = cash.BoughtIn | cash.MarkerIssued | cash.CommissionCleared | cash.CageCash
_TRAYS = tables.TableOpened | tables.TableClosed


class Amount(Struct):
    """A sum as it stands now. `event` is the original, which never changes."""

    event: cash.Sum
    amount: int
    table: str
    patron: str | None
    signed: Signed
    amendments: list[Amendment]
    is_void: bool = False

    @property
    def value(self) -> int:
        return 0 if self.is_void else self.amount

    @property
    def positions(self) -> list[int]:
        return [self.event.position, *(amendment.position for amendment in self.amendments)]


class Amounts(Aggregate):
    """A stream of sums: one buy-in, one slip, or all that happened to one marker."""

    def __init__(self, stream: str) -> None:
        super().__init__(stream)
        self.entries: dict[int, Amount] = {}

    def apply(self, event: Event) -> None:
        if isinstance(event, cash.Sum):
            patron, signed = getattr(event, "patron", None), getattr(event, "signed", None)
            entry = Amount(event, event.amount, event.table, patron, signed or {}, [])
            self.entries[event.position] = entry
        elif isinstance(event, Amendment) and event.target in self.entries:
            entry = self.entries[event.target]
            entry.amendments.append(event)
            if isinstance(event, RecordCorrected):
                entry.amount = entry.amount if event.amount is None else event.amount
                entry.table = event.to_table or entry.table
                entry.patron = event.patron or entry.patron
                entry.signed = entry.signed | (event.signers or {})
            else:
                entry.is_void = True

    def amend(self, amendment: Amendment, target: Event) -> None:
        entry = self.entries[target.position]
        if entry.is_void:
            raise Refusal("already-voided", f"record {amendment.of} is void; send a new record")
        if isinstance(amendment, RecordCorrected):
            _require_correctable(amendment, target)
        elif isinstance(target, _TRAYS):
            raise Refusal("bad-record", "an opener or closer cannot be voided; `correct` it")
        record_amendment(self, amendment, target)


def record_amendment(aggregate: Aggregate, amendment: Amendment, target: Event) -> None:
    require_signers(amendment.signed)
    amendment.target, amendment.filed_day = target.position, filed_day(target) or ""
    amendment.table = amendment.table or target.table
    aggregate.pending_events.day = target.day
    aggregate.record(amendment)


def _require_correctable(fix: RecordCorrected, target: Event) -> None:
    faults = {
        "corrects nothing; give `amount`, `chips`, `patron`, `to_table` or `signers`": (
            fix.amount is None and not (fix.patron or fix.to_table or fix.signers)
        ),
        "cannot be corrected to zero; `void` it": (
            fix.amount == 0 and not isinstance(target, _TRAYS | cash.BoxCounted)
        ),
        "has no patron to correct": fix.patron and not isinstance(target, _HAS_PATRON),
        "is not a slip, so it has no `signers`": (
            fix.signers and not isinstance(target, cash.SlipWritten)
        ),
        "is an opener or closer, which cannot move to another table": (
            fix.to_table and isinstance(target, _TRAYS)
        ),
    }
    for fault, found in faults.items():
        if found:
            raise Refusal("bad-record", f"record {fix.of} {fault}")


class Slip(Amounts):
    """One number in a series of fills or credits."""

    def use(self, slip: cash.SlipWritten | cash.SlipSpoiled) -> None:
        if isinstance(slip, cash.SlipSpoiled):
            require_signers(slip.signed)
        if self.version:
            series = f" of series {slip.series}" if slip.series else ""
            raise Refusal(
                "slip-reused",
                f"{slip.kind} slip {slip.slip}{series} is already used, and a number is never "
                "used again, even after a void; check the number and the series",
            )
        self.record(slip)
