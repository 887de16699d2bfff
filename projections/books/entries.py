"""The postings that an amount, a bet or a marker gives as it stands, before they are placed."""

from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from functools import lru_cache
from typing import cast

from msgspec.structs import replace

from ledger.aggregates.amounts import Amount
from ledger.aggregates.base import count_people
from ledger.aggregates.marker import Marker
from ledger.aggregates.rounds import StandingBet
from ledger.aggregates.shoe_state import ShoeState
from ledger.events import Event, cage, cash, programs, streams, tables
from ledger.events.amendments import RecordCorrected
from ledger.events.chip_sets import SetCounts, SetKind
from ledger.events.fields import foreign_cash_of, marker_of
from ledger.events.holds import RecordHeld
from ledger.events.money_kinds import name_of_kind
from ledger.records.commands import held_proposal
from ledger.values.days import elapsed
from projections.books.postings import (
    APPLIED,
    BEGINNINGS,
    CHECK_PAID,
    CHECK_WRITTEN_OFF,
    KEPT_COMMISSION,
    PAID_EARLY,
    RECOVERED,
    TRANSFER,
    UNBOOKED,
    Detail,
    Posting,
    detail_json,
)

EARLY_PAYMENTS = "early/"
"""The series of the postings of kind `PAID_EARLY`."""
COPIES_BY_DAY = "copied/"
"""The series of the cage's copies. It goes by day, so that the first is quickly found."""
_DEPOSIT_MOVEMENTS = {"deposit": "deposited", "withdrawal": "withdrawn"}
# The `part` of the postings that follow from one of a marker's, and from no second event.
_CLEARING, _APPLYING = -1, -2
_AS_ENTERED = timedelta(hours=1)
_count_people = lru_cache(maxsize=4096)(count_people)


def of_event(kind: str, event: Event, detail: Detail | None = None) -> Posting:
    """A posting with no amount, in the day and at the table that were sealed."""
    day = event.day or ""
    posting = Posting(
        0,
        0,
        1,
        event.position,
        0,
        kind,
        day,
        event.table,
        0,
        event.clock_day or day,
        event.at or "",
    )
    if detail:
        posting.detail_json = detail_json(detail)
    return posting


def with_its_round(event: Event) -> Detail:
    return Detail(sealed_day=event.day or "", is_placed=bool(event.placed))


def of_amount(amount: Amount) -> Posting:
    event = amount.event
    posting = of_event(name_of_kind(event), event, _with_foreign(_detail(amount), event))
    posting.table, posting.amount, posting.patron = amount.table, amount.value, amount.patron or ""
    if amount.amendments:
        posting.amendments, posting.is_void = spaced(amount.positions[1:]), amount.is_void
    if type(event) is cash.SlipWritten:
        posting.serial = streams.short(event.stream)
    elif type(event) is cage.CopyReceived:
        posting.serial = COPIES_BY_DAY + posting.day
    elif type(event) is cash.GoodwillPaid:
        posting.movement, posting.nature, posting.marker_table = "given", "tray", amount.table
    elif type(event) is programs.RollingMoved:
        posting.movement, posting.holder = "rolled" if event.sign > 0 else "unrolled", "cage"
        posting.nature = "deposit" if event.tender == "front_money" else "program"
    elif type(event) is programs.ProgramSettled:
        posting.movement, posting.nature, posting.holder = "rebated", "deposit", "cage"
        posting.serial = event.stream
    elif movement := _of_deposit(event):
        posting.movement, posting.nature = movement, "deposit"
        is_booked = not isinstance(event, cash.CageCash) or event.booked
        posting.holder = "cage" if is_booked else UNBOOKED
    return posting


def _of_deposit(event: Event) -> str | None:
    """How an event moves a patron's front money at the cage, if it does."""
    if type(event) is cash.CageCash:
        return _DEPOSIT_MOVEMENTS.get(event.kind)
    if type(event) is cage.BalanceBroughtForward and event.kind == "front_money":
        return "brought_forward"
    return "returned" if type(event) is cage.CheckReturned and event.kind == "deposit" else None


def of_bet(bet: StandingBet) -> Posting:
    placed = bet.placed
    posting = of_event(name_of_kind(placed), placed, with_its_round(placed))
    posting.amount, posting.patron = placed.amount, placed.patron or ""
    posting.amendments = spaced(bet.positions[1:])
    return posting


def of_commission_kept(shoe: list[Event], record: list[Event]) -> Iterator[Posting]:
    """For a bet that is given another patron: the part of its marked commission that stays paid.

    The shoe's summary moves all of it to the new patron, and the rules only what was still owed.
    `record` has the correction's events, and `shoe` all of its shoe's up to the first of those.
    """
    fix = cast(RecordCorrected, record[0])
    round = ShoeState(fix.stream).replay(shoe[:-1]).rounds[fix.round]
    bet = round.bet(fix.target)
    moved = sum(max(e.change, 0) for e in record if isinstance(e, tables.CommissionOwed))
    if round.context.marks_commission and bet.taken != moved and bet.placed.patron != fix.patron:
        detail = replace(
            with_its_round(bet.placed), sealed_day=round.context.day or "", seat=bet.placed.seat
        )
        for part, patron, sign in ((1, bet.placed.patron, -1), (2, fix.patron, 1)):
            posting = of_event(KEPT_COMMISSION, bet.placed, detail)
            amount = sign * (bet.taken - moved)
            yield replace(
                posting, subject=fix.position, part=part, amount=amount, patron=patron or ""
            )


def spaced(positions: Iterable[int]) -> str:
    return " ".join(map(str, positions))


def _detail(amount: Amount) -> Detail | None:
    # `isinstance` is slow to say no of a struct.
    event = amount.event
    if type(event) is tables.TableOpened:
        staff = event.dealer, event.supervisor
        stated = event.shift, event.game, bool(event.rules), event.every_bet
        return Detail(*stated, *staff, sets=_sets(event.sets))
    if type(event) is tables.TableClosed:
        return Detail(sets=_sets(event.sets)) if event.sets else None
    if type(event) is cash.BoxCounted:
        return Detail(shift=event.shift)
    if type(event) is cash.SlipWritten:
        signers = tuple([amount.signed.get(role, "") for role in cash.SLIP_ROLES])
        return Detail(
            signers=_count_people(signers), chip_set=event.chip_set, set_kind=event.set_kind
        )
    if type(event) is cash.MarkerIssued or type(event) is cash.MarkerRepaid:
        return _signed_by(amount.signed.values())
    if type(event) is cash.GoodwillPaid:
        return Detail(signers=_count_people(tuple(amount.signed.values())))
    if type(event) is cage.BalanceBroughtForward:
        return Detail(issued=event.issued)
    if type(event) is cash.CageCash and event.kind == "credit_advance":
        return Detail(is_unbooked_debt=event.can_be_booked and not event.booked)
    if type(event) is cash.CommissionCleared:
        return Detail(seat=event.seat)
    if type(event) is RecordHeld and event.round and amount.kind.place == "table":
        return with_its_round(event)
    return None


def _sets(counts: SetCounts | None) -> tuple[tuple[str, SetKind, int], ...]:
    if not counts:
        return ()
    return tuple((name, cast(SetKind, n.kind), n.amount) for name, n in sorted(counts.items()))


def _with_foreign(detail: Detail | None, event: Event) -> Detail | None:
    paid = held_proposal(event) if type(event) is RecordHeld and event.kind else event
    foreign = foreign_cash_of(cast(Event, paid))
    return replace(detail or Detail(), foreign_cash=foreign) if foreign else detail


def _signed_by(people: Iterable[str]) -> Detail | None:
    named = tuple(people)
    return Detail(signers=_count_people(named)) if named else None


def of_marker(marker: Marker, placed: Callable[[Posting], Posting]) -> list[Posting]:
    """All of a marker's postings. They are placed here, since some follow the day of others."""
    issue = marker.issue
    nature = "unmatched" if issue is None else "front_money" if marker.is_front_money else "credit"
    movements = list(map(placed, _stated_movements(marker)))
    if issue and _is_dated_by_default(issue.event):
        _open_before_it_moves(movements)
    movements.sort(key=lambda posting: posting.order)
    issued_at = issue.table if issue and not marker.began_at_cage else ""
    for posting in movements:
        posting.marker, posting.nature = streams.short(marker.id), nature
        posting.patron = marker.patron or posting.patron
        is_at_table = posting.kind == TRANSFER or (posting.money and posting.money.place == "table")
        posting.marker_table = posting.table if is_at_table else issued_at
    return [
        *movements,
        *_recoveries(movements),
        *_early_payments(movements),
        *_clearings(marker, movements),
        *_applications(marker, movements),
    ]


def _stated_movements(marker: Marker) -> Iterator[Posting]:
    for amount in marker.amounts.values():
        posting, event = of_amount(amount), amount.event
        if isinstance(event, cage.BalanceBroughtForward):
            posting.movement = "brought_forward"
            posting.holder = "cage" if event.kind == "marker" else "returned"
        elif cage.is_issue(event):
            posting.movement = "issued"
            posting.serial = streams.marker_serial(marker_of(event) or "")
            posting.holder = "pit" if isinstance(event, cash.MarkerIssued) else "cage"
        elif cage.is_payment(event):
            posting.movement = "paid"
            posting.holder = "cage" if marker.was_at_cage_for(amount) else "pit"
        elif isinstance(event, cage.CheckReturned):
            is_debt = marker.issue and not marker.is_front_money
            posting.movement = "returned"
            posting.holder = "cage" if marker.was_at_cage_for(amount) else "pit"
            posting.holder = "returned" if is_debt else posting.holder
        else:
            posting.movement, posting.holder = "written_off", "cage"
        yield posting
    if transfer := marker.transfer:
        posting = of_event(TRANSFER, transfer, _signed_by((transfer.signed or {}).values()))
        posting.movement, posting.holder = "transferred", "pit"
        posting.amount = marker.transferable() or 0
        yield posting


def _is_dated_by_default(event: Event) -> bool:
    """Whether it is an opening balance that has only the time at which it was entered."""
    if not isinstance(event, cage.BalanceBroughtForward):
        return False
    return abs(elapsed(event.at or "", event.recorded_at)) < _AS_ENTERED


def _open_before_it_moves(movements: list[Posting]) -> None:
    """Such a balance was owed before it was paid."""
    for balance in (posting for posting in movements if posting.movement == "brought_forward"):
        first = min((p for p in movements if p.amount), key=lambda p: p.day, default=balance)
        if first.day < balance.day:
            balance.day, balance.own_day = first.day, first.day
        balance.at = min(
            posting.at for posting in movements if posting.amount or posting is balance
        )


def _clearings(marker: Marker, movements: list[Posting]) -> Iterator[Posting]:
    """The part of a payment or a write-off that is of a returned check."""
    by_subject = {posting.subject: posting for posting in movements}
    for amount, part, is_at_cage in marker.clearings():
        whole = by_subject[amount.event.position]
        yield replace(
            whole,
            part=_CLEARING,
            kind=CHECK_WRITTEN_OFF if whole.movement == "written_off" else CHECK_PAID,
            movement="cleared",
            holder="cage" if is_at_cage else "pit",
            amount=part,
            table="",
            opening=0,
            detail_json="{}",
        )


def _applications(marker: Marker, movements: list[Posting]) -> Iterator[Posting]:
    """What is applied to this marker leaves the unmatched payment, and so is booked with that."""
    for posting in movements:
        amount = marker.amounts.get(posting.subject)
        if amount and isinstance(amount.event, cage.PaymentApplied):
            yield replace(
                posting,
                part=_APPLYING,
                kind=APPLIED,
                marker=streams.entry(amount.event.target),
                movement="applied",
                holder="pit",
                nature="unmatched",
                patron=amount.event.patron or "",
                marker_table="",
            )


def _recoveries(movements: list[Posting]) -> Iterator[Posting]:
    """A payment beyond the balance takes back what was written off, the latest write-off first."""
    unpaid = sum(posting.amount for posting in movements if posting.movement in BEGINNINGS)
    written_off: list[Posting] = []
    for posting in movements:
        if posting.movement == "written_off" and posting.amount:
            written_off.append(posting)
        if posting.movement in ("paid", "written_off"):
            unpaid -= posting.amount
        elif posting.movement == "returned":
            unpaid += posting.amount
        while written_off and unpaid < 0:
            last = written_off.pop()
            amount = min(-unpaid, last.amount)
            yield replace(
                last,
                part=posting.subject,
                kind=RECOVERED[last.kind],
                movement="recovered",
                day=posting.day,
                own_day=posting.own_day,
                at=posting.at,
                amount=amount,
                amendments=spaced(sorted({*last.positions, *posting.positions} - {last.subject})),
            )
            unpaid += amount
            if amount < last.amount:
                written_off.append(replace(last, amount=last.amount - amount))


def _early_payments(movements: list[Posting]) -> Iterator[Posting]:
    for issue in (
        posting for posting in movements if posting.movement in BEGINNINGS and posting.amount
    ):
        for early in movements:
            is_payment = early.movement in ("paid", "transferred") and early.amount
            if is_payment and early.own_day < issue.own_day:
                yield replace(
                    early,
                    part=issue.subject,
                    kind=PAID_EARLY,
                    amount=0,
                    patron="",
                    movement="",
                    serial=EARLY_PAYMENTS,
                )
