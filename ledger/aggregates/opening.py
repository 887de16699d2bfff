"""One opening of a table, from its opening inventory (opener) to its closing one (closer)."""

from msgspec.structs import replace

from ledger.aggregates.amounts import Amount, Amounts
from ledger.baccarat.wagers import Rules
from ledger.commands import Command
from ledger.errors import Refusal
from ledger.events import Event, streams, tables
from ledger.events.play import ShoeAttended
from ledger.frozen import FrozenDict


def account(patron: str | None, seat: str | None) -> str:
    """Who owes marked commission: the patron, else the seat, else unnamed bets."""
    if patron or seat:
        return streams.name("patron", patron) if patron else streams.name("seat", seat)
    return "unnamed"


def account_of(clearing: Amount) -> str:
    """The account that a collection or waiver clears, as it stands corrected."""
    return account(clearing.patron, getattr(clearing.event, "seat", None))


class Opening(Amounts):
    """One opening's inventories, staff, live shoe and unpaid (marked) commission.

    A table's latest opening goes on holding its staff and marked commission after it has closed. A
    table that was never opened has an opening with no opener, for the same purpose.
    """

    def __init__(self, stream: str) -> None:
        super().__init__(stream)
        self.opener: tables.TableOpened | None = None
        self.closer: tables.TableClosed | None = None
        self.is_open = False
        self.opened_at = ""
        self.day: str | None = None
        self.rules: Rules | None = None
        self.shoe: str | None = None
        self.shoe_before: str | None = None
        self.dealer: str | None = None
        self.supervisor: str | None = None
        self.owed: dict[str, int] = {}
        self.staffing: list[tables.TableOpened | tables.StaffChanged] = []

    @property
    def is_active(self) -> bool:
        return True

    def apply(self, event: Event) -> None:
        match event:
            case tables.CommissionOwed():
                self.owed[event.account] = self.owed.get(event.account, 0) + event.change
            case tables.ShoeChanged():
                self.shoe, self.shoe_before = event.shoe, self.shoe or self.shoe_before
            case tables.StaffChanged():
                self._staffed(event)
            case tables.TableOpened():
                self.opener, self.is_open, self.opened_at = event, True, event.at or ""
                self.day, self.rules, self.shoe = event.day, event.rules, event.shoe
                self.owed = dict(event.owed or {})
                self._staffed(event)
            case tables.TableClosed():
                self.closer, self.is_open = event, False
        super().apply(event)

    def _staffed(self, event: tables.TableOpened | tables.StaffChanged) -> None:
        self.dealer = event.dealer or self.dealer
        self.supervisor = event.supervisor or self.supervisor
        if self.spans(event.at or ""):
            self.staffing.append(event)

    def spans(self, at: str) -> bool:
        """Whether the table was open, in this opening, at a time."""
        if self.closer:
            return self.opened_at <= at <= (self.closer.at or "")
        return self.is_open and self.opened_at <= at

    def open(self, command: Command[tables.TableOpened], before: "Opening", *, late: bool) -> None:
        """`before` is the table's previous opening. A `late` one is entered after its successor."""
        if before.opener and (before.is_open or (command.at or "") < before._closed_at()):
            raise Refusal(
                "table-already-open",
                f"table {command.table} is open at that time, under record "
                f"{before.opener.record}; send that opening's closer first, or check `at`",
            )
        opener = replace(command.proposal, dealer=before.dealer, supervisor=before.supervisor)
        if not late:
            owed = {name: owed for name, owed in sorted(before.owed.items()) if owed}
            opener = replace(opener, shoe=before.shoe, owed=FrozenDict(owed) or None)
        self.record(opener)

    def _closed_at(self) -> str:
        return (self.closer.at or "") if self.closer else ""

    def attendance(self, *, with_rules: bool) -> ShoeAttended:
        """The values of the event that tells the shoe who deals it, and under what rules."""
        position = self.opener.position if self.opener else 0
        return ShoeAttended(
            position, self.dealer, self.supervisor, self.rules if with_rules else None
        )

    def owe(self, name: str, change: int) -> None:
        """Record a change in the marked commission that an account owes."""
        if (owed := self.owed.get(name, 0)) + change < 0:
            text = self.pending.currency.text
            raise Refusal(
                "over-repayment",
                f"{' '.join(streams.parts(name))} owes {text(owed)} of marked commission here, "
                f"and this would clear {text(-change)}; check the amount, patron and seat, or "
                "void the collection first",
            )
        # A correction can move a collection away from the table that its record names.
        self.record(tables.CommissionOwed(name, change, table=streams.parts(self.id)[1]))
