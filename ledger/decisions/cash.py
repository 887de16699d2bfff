"""Commands that move money, and those that void or correct them."""

from ledger import streams
from ledger.aggregates.entries import Entries, Entry, Slip
from ledger.aggregates.marker import Marker
from ledger.aggregates.office import Alias
from ledger.aggregates.opening import account_of
from ledger.decisions.tables import latest_opening, take_day_of_opening
from ledger.errors import Refusal
from ledger.events import Event, cash, compliance
from ledger.floor import Floor


def enter(floor: Floor, event: Event) -> Entries:
    """Record something in a stream of its own."""
    entries = floor.start(Entries, streams.entry(floor.position + 1))
    entries.record(event)
    return entries


def enter_at_table(floor: Floor, event: cash.Sum) -> None:
    take_day_of_opening(floor, event)
    enter(floor, event)


def count_box(floor: Floor, count: cash.BoxCounted) -> None:
    floor.day = count.for_day
    enter(floor, count)


def _slip(floor: Floor, slip: cash.SlipWritten | cash.SlipSpoiled) -> Slip:
    return floor.get(Slip, streams.slip(slip.kind, slip.series, slip.slip))


def write_slip(floor: Floor, slip: cash.SlipWritten) -> None:
    take_day_of_opening(floor, slip)
    _slip(floor, slip).use(slip)
    if slip.request:
        request = floor.referenced(slip.request)
        if not isinstance(request, cash.ChipsRequested) or request.kind != slip.kind:
            raise Refusal(
                "unknown-reference",
                f"record {slip.request} is not a request for a {slip.kind}; check `request`",
            )
        answer = cash.RequestAnswered(request.position, request.own_day or "")
        floor.get(Entries, request.stream).record(answer)


def spoil_slip(floor: Floor, spoiled: cash.SlipSpoiled) -> None:
    _slip(floor, spoiled).use(spoiled)


def _marker(
    floor: Floor, event: cash.MarkerIssued | cash.MarkerRepaid | cash.MarkerTransferred
) -> Marker:
    take_day_of_opening(floor, event)
    return floor.get(Marker, streams.marker(event.marker))


def issue_marker(floor: Floor, issued: cash.MarkerIssued) -> None:
    _marker(floor, issued).issue_to(issued)


def repay_marker(floor: Floor, repaid: cash.MarkerRepaid) -> None:
    _marker(floor, repaid).repay(repaid)


def transfer_marker(floor: Floor, transfer: cash.MarkerTransferred) -> None:
    _marker(floor, transfer).pass_to_cage(transfer)


def move_cage_cash(floor: Floor, moved: cash.CageCash) -> None:
    if moved.marker and moved.kind == "marker_payment":
        floor.get(Marker, streams.marker(moved.marker)).repay(moved)
    else:
        enter(floor, moved)


def _clearing(entry: Entry) -> tuple[str, str, int]:
    """The table and account whose marked commission an entry clears, and by how much."""
    return entry.table, account_of(entry), entry.value


def clear_commission(floor: Floor, cleared: cash.CommissionCleared) -> None:
    take_day_of_opening(floor, cleared)
    table, name, amount = _clearing(enter(floor, cleared).entries[cleared.position])
    latest_opening(floor, table).owe(name, -amount)


def amend(floor: Floor, amendment: cash.Amendment) -> None:
    target = floor.referenced(amendment.of)
    if isinstance(target, compliance.PatronLinked):
        floor.get(Alias, target.stream).amend(amendment, target)
        return
    if not isinstance(target, cash.Sum):
        raise Refusal(
            "bad-record",
            f"record {amendment.of} cannot be voided or corrected: only one with an `amount` can, "
            "and a bet is mended by `cancel_bet`, `void_round` or `payout`",
        )
    entries = floor.get(Entries, target.stream)
    before = _clearing(entries.entries[target.position])
    entries.amend(amendment, target)
    if isinstance(target, cash.CommissionCleared):
        after = _clearing(entries.entries[target.position])
        for (table, name, amount), sign in ((before, 1), (after, -1)):
            if amount:
                latest_opening(floor, table).owe(name, sign * amount)
