"""The rules of a rebate programme: what may be bought, returned, mended and settled."""

from collections import Counter
from typing import cast

from msgspec.structs import replace

from ledger.aggregates.amounts import Amount, Amounts, record_amendment
from ledger.aggregates.base import require_signers
from ledger.errors import BadRecord, Refusal
from ledger.events import Event, streams
from ledger.events.amendments import Amendment, RecordCorrected, RecordVoided
from ledger.events.programs import ProgramOpened, ProgramSettled, RollingMoved
from ledger.records.commands import Command


class Program(Amounts):
    """Wrong terms are mended by a void and new terms, which take over the chips that were sold."""

    def __init__(self, stream: str) -> None:
        super().__init__(stream)
        self.terms: ProgramOpened | None = None
        self.void_terms: list[tuple[ProgramOpened, RecordVoided]] = []
        self.settlement: Amount | None = None
        self.turnover_by_day: Counter[str] = Counter()
        """Purchases less returns. It includes the chips that are still in hand."""

    @property
    def name(self) -> str:
        return streams.parts(self.id)[1]

    @property
    def is_active(self) -> bool:
        return self.terms is not None and self.settlement is None

    @property
    def settled(self) -> ProgramSettled | None:
        return cast(ProgramSettled, self.settlement.event) if self.settlement else None

    @property
    def turnover(self) -> int:
        return sum(self.turnover_by_day.values())

    def moves(self) -> list[Amount]:
        """Its purchases and returns that are not void."""
        amounts = self.amounts.values()
        return [amount for amount in amounts if type(amount.event) is RollingMoved and amount.value]

    def apply(self, event: Event) -> None:
        amended = self.amounts.get(event.target) if isinstance(event, Amendment) else None
        self._count(amended, -1)
        super().apply(event)
        self._count(amended or self.amounts.get(event.position), 1)
        if isinstance(event, ProgramOpened):
            self.terms = event
        elif isinstance(event, ProgramSettled):
            self.settlement = self.amounts[event.position]
        elif self.settlement and self.settlement.is_void:
            self.settlement = None
        elif isinstance(event, RecordVoided) and self.terms and event.target == self.terms.position:
            self.void_terms.append((self.terms, event))
            self.terms = None

    def _count(self, amount: Amount | None, times: int) -> None:
        if amount and isinstance(moved := amount.event, RollingMoved):
            self.turnover_by_day[moved.day or ""] += times * moved.sign * amount.value

    def open(self, terms: ProgramOpened) -> None:
        buyers = {moved.patron for moved in self.moves()}
        if self.terms or (buyers and buyers.isdisjoint({terms.patron, *terms.players})):
            raise BadRecord(
                "already-exists",
                "programme {program} is another's, or has its terms already",
                "give a new programme a new name. To mend the terms, <act void> them and send "
                "them again; to give it to another patron, first <act correct> its purchases",
                field="program",
                program=self.name,
            )
        self.record(terms)
        self._require_days_in_order("at")

    def move(self, moved: RollingMoved) -> None:
        terms = self._require_open()
        self._require_turnover(self.turnover + moved.sign * moved.amount)
        _require_in_order(terms, self.record(replace(moved, patron=moved.patron or terms.patron)))

    def settle(self, command: Command[ProgramSettled]) -> None:
        settled, terms = command.proposal, self._require_open()
        require_signers(settled.signed)
        if settled.loss is not None and terms.basis != "loss":
            fault, remedy = "programme {program} pays on turnover", "leave <field loss> out"
            raise BadRecord("conflicting-values", fault, remedy, field="loss", program=self.name)
        self.record(
            replace(
                settled,
                amount=terms.rebate_on(self.turnover, settled.loss or 0),
                patron=terms.patron,
                turnover=self.turnover,
                by_the_books=terms.basis == "loss" and settled.loss is None,
            )
        )
        self._require_days_in_order("at")

    def amend(self, command: Command[Amendment], target: Event) -> None:
        fix = command.proposal if isinstance(command.proposal, RecordCorrected) else None
        is_void = target.position in self.amounts and self.amounts[target.position].is_void
        changes_turnover = fix is None or fix.amount is not None or fix.to_time
        if not (isinstance(target, ProgramSettled) or is_void) and changes_turnover:
            self._require_unsettled("of")
        if isinstance(target, ProgramOpened):
            self._void_terms(command, target)
            return
        super().amend(command, target)
        self._require_turnover(self.turnover)
        self._require_days_in_order("to_time")

    def _void_terms(self, command: Command[Amendment], target: ProgramOpened) -> None:
        if self.terms is None or self.terms.position != target.position:
            fault = "record {record} is void already"
            raise Refusal("already-voided", fault, field="of", record=command.proposal.of)
        record_amendment(self, command, target)

    def _require_open(self) -> ProgramOpened:
        if self.terms is None:
            raise Refusal(
                "unknown-reference",
                "there is no programme {program:quoted}"
                if self.is_blank
                else "the terms of programme {program:quoted} are void",
                "check the name in <report programs>, or first send <act open_program>",
                field="program",
                program=self.name,
            )
        self._require_unsettled("program")
        return self.terms

    def _require_unsettled(self, field: str) -> None:
        if self.settlement:
            raise BadRecord(
                "in-the-way",
                "programme {program} is settled, by record {record}",
                "open a new programme or, to mend this one, first <act void> that record",
                field=field,
                program=self.name,
                record=self.settlement.event.record,
            )

    def _require_turnover(self, turnover: int) -> None:
        if turnover < 0:
            raise Refusal(
                "over-repayment",
                "programme {program} would have returned {excess} more than it bought",
                "check the amount, and that no purchase is missing",
                field="amount",
                program=self.name,
                excess=self.pending.currency.decimal(-turnover),
            )

    def _require_days_in_order(self, field: str) -> None:
        """The terms come first, and the settlement last."""
        moves: list[Event] = [moved.event for moved in self.moves()]
        if self.terms:
            for moved in moves:
                _require_in_order(self.terms, moved, field)
            for earlier in (self.terms, *moves) if self.settlement else ():
                _require_in_order(earlier, cast(Amount, self.settlement).event, field)


def _require_in_order(earlier: Event, later: Event, field: str = "at") -> None:
    if (later.day or "") < (earlier.day or ""):
        raise BadRecord(
            "bad-time",
            "record {later} would be of {day}, which is before record {earlier}, of {first_day}",
            "check both times. A programme is opened first, and settled last",
            field=field,
            later=later.record,
            day=later.day,
            earlier=earlier.record,
            first_day=earlier.day,
        )
