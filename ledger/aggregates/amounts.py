"""Amounts of money, with the voids and corrections that restate them."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from ledger.aggregates.base import Aggregate, require_signers
from ledger.errors import BadRecord, Refusal
from ledger.events import Event, cage, cash, credit, holds, play, programs, tables
from ledger.events.amendments import Amendment, RecordCorrected, filed_day, restated
from ledger.events.base import Signed
from ledger.events.fields import foreign_cash_of, patron_of, signed_of
from ledger.events.money_kinds import MoneyKind, kind_of
from ledger.messages import Message
from ledger.records.commands import Command

TRAYS = tables.TableOpened | tables.TableClosed
_RESEND = "<act void> it, and enter it again"


class Amount(Struct):
    """One amount as it stands after its corrections. `event` has the corrected time and tender."""

    event: cash.Sum
    kind: MoneyKind
    stated: int
    """The amount that was last stated, even if it is now void."""
    table: str
    patron: str | None
    signed: Signed
    amendments: list[Amendment]
    is_void: bool = False

    @property
    def value(self) -> int:
        return 0 if self.is_void else self.stated

    @property
    def positions(self) -> list[int]:
        return [self.event.position, *(amendment.position for amendment in self.amendments)]

    @property
    def as_it_stands(self) -> cash.Sum:
        """Its event, with all that corrections have restated."""
        named = {"patron": self.patron} if "patron" in self.event.__struct_fields__ else {}
        return replace(self.event, amount=self.stated, table=self.table, **named)


def amount_of(event: cash.Sum) -> Amount:
    """An amount as it was first stated."""
    patron, signed = patron_of(event), signed_of(event)
    return Amount(event, kind_of(event), event.amount, event.table, patron, signed, [])


class Amounts(Aggregate):
    """A stream of amounts, by position: one buy-in, one slip, or a marker and its repayments."""

    def __init__(self, stream: str) -> None:
        super().__init__(stream)
        self.amounts: dict[int, Amount] = {}

    def apply(self, event: Event) -> None:
        if isinstance(event, cash.Sum):
            self.amounts[event.position] = amount_of(event)
        elif isinstance(event, Amendment) and event.target in self.amounts:
            amount = self.amounts[event.target]
            amount.amendments.append(event)
            if isinstance(event, RecordCorrected):
                amount.event = restated(amount.event, event)
                amount.kind = kind_of(amount.event)
                amount.stated = amount.stated if event.amount is None else event.amount
                amount.table = event.to_table or amount.table
                amount.patron = event.patron or amount.patron
                amount.signed = {**amount.signed, **(event.signers or {})}
            else:
                amount.is_void = True

    def patron_of(self, amount: Amount) -> str | None:
        """The patron whose money one of this stream's amounts is."""
        return amount.patron

    def amend(self, command: Command[Amendment], target: Event) -> None:
        amendment = command.proposal
        if self.amounts[target.position].is_void:
            raise Refusal(
                "already-voided",
                "record {record} is void",
                "send a new record",
                field="of",
                record=amendment.of,
            )
        if isinstance(amendment, RecordCorrected):
            require_correctable(amendment, target)
            _require_room_for_parts(amendment, target)
        elif isinstance(target, TRAYS):
            raise BadRecord(
                "not-amendable",
                "an opener or closer cannot be voided",
                "<act correct> it",
                field="of",
            )
        record_amendment(self, command, target)


def amounts_in(events: Iterable[Event]) -> list[Amount]:
    """Each amount among events of any streams, with its voids and corrections applied."""
    return list(Amounts("").replay(events).amounts.values())


def record_amendment(
    aggregate: Aggregate, command: Command[Amendment], target: Event, **derived: object
) -> None:
    """Record a void or correction in its target's stream, and in its target's gaming day."""
    require_signers(command.proposal.signed)
    aggregate.pending.day = target.day
    aggregate.record(
        replace(
            command.proposal,
            target=target.position,
            filed_day=filed_day(target) or "",
            table=command.table or target.table,
            **derived,
        )
    )


def require_correctable(fix: RecordCorrected, target: Event) -> None:
    """Refuse a correction of something that this kind of record does not have, or cannot change."""

    def refusal(field: str | None, fault: str, remedy: str = "") -> BadRecord:
        return BadRecord("not-amendable", fault, remedy, field=field, record=fix.of)

    fields = target.__struct_fields__
    changes = (
        *(fix.patron, fix.to_table, fix.signers, fix.tender),
        *(fix.to_time, fix.to_day, fix.chip_set, fix.sets),
    )
    if isinstance(target, holds.RecordHeld) and not (target.amount and fix.is_only_of_patron):
        raise refusal(
            "of",
            "record {record} is held, so only the patron of its cash can be corrected",
            "<act release> or <act dismiss> it",
        )
    is_only_time = fix.amount is None and changes.count(None) == len(changes) - 1 and fix.to_time
    if isinstance(target, cage.AboutPayment | programs.ProgramSettled) and not is_only_time:
        raise refusal("of", "only the time of record {record} can be corrected", _RESEND)
    if fix.amount is not None and foreign_cash_of(target):
        raise refusal("amount", "record {record} is in foreign cash, at a rate", _RESEND)
    if fix.closer_time and not (fix.to_time and isinstance(target, tables.TableOpened)):
        raise refusal(
            "closer_time",
            "record {record} is not an opener whose <field to_time> is given, "
            "so it takes no <field closer_time>",
        )
    if fix.amount is None and not any(changes):
        raise refusal(
            None,
            "record {record} corrects nothing",
            "give <field amount>, <field chips>, <field patron>, <field tender>, <field signers>, "
            "<field to_table>, <field to_time> or <field to_day>",
        )
    if isinstance(target, play.BetPlaced) and (fix.amount is not None or fix.to_table):
        raise refusal(
            "to_table" if fix.amount is None else "amount",
            "record {record} is a bet, whose stake and table cannot be corrected",
            "<act payout> states what it paid",
        )
    if fix.tender and "tender" not in fields:
        raise refusal("tender", "record {record} has no <field tender> to correct")
    is_rolling = isinstance(target, programs.RollingMoved)
    if fix.tender == "front_money" and not is_rolling:
        raise refusal("tender", "record {record} cannot have been paid from front money")
    if fix.chip_set and "set_kind" not in fields:
        raise refusal("chip_set", "record {record} is no slip, request or bet", _RESEND)
    if fix.sets and "sets" not in fields:
        raise refusal("sets", "record {record} is no opener or closer, so it has no <field sets>")
    if fix.to_table and is_rolling:
        raise refusal("to_table", "record {record} is of the cage, and is at no table")
    if fix.tender in ("check", "wire") and not (is_rolling or isinstance(target, cash.CageCash)):
        raise refusal("tender", "record {record} is from a table, which takes only cash and chips")
    has_day = tables.TableOpened | cash.BoxCounted | cage.BalanceBroughtForward
    if fix.to_day and not isinstance(target, has_day):
        raise refusal(
            "to_day",
            "record {record} is no opener or count, so its day follows from its time",
            "give <field to_time>",
        )
    if fix.amount == 0 and not isinstance(target, TRAYS | cash.BoxCounted):
        raise refusal("amount", "record {record} cannot be corrected to zero", "<act void> it")
    if fix.patron and "patron" not in fields:
        raise refusal("patron", "record {record} has no patron to correct")
    is_signed_by_two = isinstance(target, credit.MarkerWrittenOff | cage.BalanceBroughtForward)
    if fix.signers and ("signed" not in fields or is_signed_by_two):
        raise refusal(
            "signers",
            "record {record} is no slip, marker, opener, closer or count, "
            "so it has no <field signers>",
        )
    if fix.to_table and isinstance(target, cage.BalanceBroughtForward):
        raise refusal("to_table", "record {record} is an opening balance, and is at no table")
    if fix.to_table and isinstance(target, TRAYS):
        raise refusal(
            "to_table", "record {record} is an opener or closer, which cannot move to another table"
        )


def _require_room_for_parts(fix: RecordCorrected, target: Event) -> None:
    parts = target.foreign + target.vouchers if isinstance(target, cash.BoxCounted) else 0
    if fix.amount is not None and fix.amount < parts:
        fault = "the foreign cash and vouchers of record {record} come to more than that"
        raise BadRecord("conflicting-values", fault, _RESEND, field="amount", record=fix.of)


class Slip(Amounts):
    """One number in a series of fills or credits."""

    def use(self, command: Command[cash.SlipWritten | cash.SlipSpoiled]) -> None:
        slip = command.proposal
        if isinstance(slip, cash.SlipSpoiled):
            require_signers(slip.signed)
        if not self.is_blank:
            series = Message(" of series {series}", series=slip.series) if slip.series else ""
            raise Refusal(
                "slip-reused",
                "{kind} slip {slip}{of_series} is already used, and a number is never "
                "used again, even after a void",
                "check the number and the series",
                field="slip",
                kind=Message("fill") if slip.kind == "fill" else Message("credit"),
                slip=slip.slip,
                of_series=series,
            )
        self.record(slip)
