"""Commands that move money, and those that void or correct them."""

from ledger.aggregates.amounts import Amount, Amounts, Slip
from ledger.aggregates.marker import Marker
from ledger.aggregates.office import Alias
from ledger.aggregates.opening import account_of
from ledger.decisions.tables import latest_opening, take_day_of_opening
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import Refusal
from ledger.events import Event, amendments, cash, compliance, streams


def enter(work: UnitOfWork, event: Event) -> Amounts:
    """Record something in a stream of its own."""
    entries = work.start(Amounts, streams.entry(work.position + 1))
    entries.record(event)
    return entries


def enter_at_table(work: UnitOfWork, event: cash.Sum) -> None:
    take_day_of_opening(work, event)
    enter(work, event)


def count_box(work: UnitOfWork, count: cash.BoxCounted) -> None:
    work.day = count.for_day
    enter(work, count)


def _slip(work: UnitOfWork, slip: cash.SlipWritten | cash.SlipSpoiled) -> Slip:
    return work.get(Slip, streams.slip(slip.kind, slip.series, slip.slip))


def write_slip(work: UnitOfWork, slip: cash.SlipWritten) -> None:
    take_day_of_opening(work, slip)
    _slip(work, slip).use(slip)
    if slip.request:
        request = work.referenced(slip.request)
        if not isinstance(request, cash.ChipsRequested) or request.kind != slip.kind:
            raise Refusal(
                "unknown-reference",
                f"record {slip.request} is not a request for a {slip.kind}; check `request`",
            )
        answer = cash.RequestAnswered(request.position, request.own_day or "")
        work.get(Amounts, request.stream).record(answer)


def spoil_slip(work: UnitOfWork, spoiled: cash.SlipSpoiled) -> None:
    _slip(work, spoiled).use(spoiled)


def _marker(
    work: UnitOfWork, event: cash.MarkerIssued | cash.MarkerRepaid | cash.MarkerTransferred
) -> Marker:
    take_day_of_opening(work, event)
    return work.get(Marker, streams.marker(event.marker))


def issue_marker(work: UnitOfWork, issued: cash.MarkerIssued) -> None:
    _marker(work, issued).issue_to(issued)


def repay_marker(work: UnitOfWork, repaid: cash.MarkerRepaid) -> None:
    _marker(work, repaid).repay(repaid)


def transfer_marker(work: UnitOfWork, transfer: cash.MarkerTransferred) -> None:
    _marker(work, transfer).pass_to_cage(transfer)


def move_cage_cash(work: UnitOfWork, moved: cash.CageCash) -> None:
    if moved.marker and moved.kind == "marker_payment":
        work.get(Marker, streams.marker(moved.marker)).repay(moved)
    else:
        enter(work, moved)


def _clearing(entry: Amount) -> tuple[str, str, int]:
    """The table and account whose marked commission an entry clears, and by how much."""
    return entry.table, account_of(entry), entry.value


def clear_commission(work: UnitOfWork, cleared: cash.CommissionCleared) -> None:
    take_day_of_opening(work, cleared)
    table, name, amount = _clearing(enter(work, cleared).entries[cleared.position])
    latest_opening(work, table).owe(name, -amount)


def amend(work: UnitOfWork, amendment: amendments.Amendment) -> None:
    target = work.referenced(amendment.of)
    if isinstance(target, compliance.PatronLinked):
        work.get(Alias, target.stream).amend(amendment, target)
        return
    if not isinstance(target, cash.Sum):
        raise Refusal(
            "bad-record",
            f"record {amendment.of} cannot be voided or corrected: only one with an `amount` can, "
            "and a bet is mended by `cancel_bet`, `void_round` or `payout`",
        )
    entries = work.get(Amounts, target.stream)
    before = _clearing(entries.entries[target.position])
    entries.amend(amendment, target)
    if isinstance(target, cash.CommissionCleared):
        after = _clearing(entries.entries[target.position])
        for (table, name, amount), sign in ((before, 1), (after, -1)):
            if amount:
                latest_opening(work, table).owe(name, sign * amount)
