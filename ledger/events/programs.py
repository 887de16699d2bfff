"""Events of a rebate programme: its terms, its rolling chips, and its settlement."""

from typing import ClassVar, Literal

from ledger.baccarat.wagers import half_up, ratio
from ledger.events.base import Event, EventWithMappings, Minor, Signed, Total
from ledger.events.cash import Sum

Basis = Literal["turnover", "loss"]
RollingKind = Literal["chip_purchase", "chip_redemption"]
RollingTender = Literal["cash", "chips", "check", "wire", "front_money"]


class ProgramOpened(Event, tag="program.opened.1", frozen=True):
    """The terms. `rate` is decimal text, and `players` are those who bet beside `patron`."""

    program: str
    patron: str
    basis: Basis
    rate: str
    agent: str | None = None
    least_turnover: Total | None = None
    players: tuple[str, ...] = ()

    def rebate_on(self, turnover: int, loss: int) -> int:
        """What these terms give. A patron who has won, or has rolled too little, gets nothing."""
        if turnover < (self.least_turnover or 0):
            return 0
        part, whole = ratio(self.rate)
        return half_up(max(turnover if self.basis == "turnover" else loss, 0) * part, whole)


class RollingMoved(Sum, tag="rolling.moved.1", frozen=True):
    """Rolling chips that the cage sold or took back. The rules fill in a missing `patron`."""

    program: str
    kind: RollingKind
    tender: RollingTender
    patron: str | None = None

    @property
    def paid_in(self) -> RollingTender:
        return self.tender

    @property
    def sign(self) -> int:
        """That with which it counts in the turnover."""
        return 1 if self.kind == "chip_purchase" else -1


class ProgramSettled(Sum, tag="program.settled.1", frozen=True):
    """`amount` is the rebate, which goes to the patron's front money.

    With `by_the_books`, no loss was stated for a programme that pays on it. `amount` is then 0, and
    the rebate is on the loss that the books held at this event's position.
    """

    derived: ClassVar = ("patron", "turnover", "by_the_books")
    program: str
    signed: Signed
    loss: Minor | None = None
    patron: str | None = None
    turnover: Total = 0
    by_the_books: bool = False


class RebateCapSet(EventWithMappings, tag="rebate_cap.set.1", frozen=True):
    """From `from_day`, no programme on this basis may have a higher rate."""

    rate: str
    basis: Basis
    from_day: str
    signed: Signed
