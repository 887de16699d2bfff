"""Splits a period's win into what the bets should give, luck, errors, and what is not known."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from ledger.aggregates.opening import patron_and_seat
from ledger.runtime.batches import batches
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.books.table_day import Place
from projections.books.totals import DAY_TOTALS
from projections.play.summary import ShoePlay, worth_to_patron

_SHOES_A_READ = 500
# A misdeal's bets are due nothing, whatever was paid on them.
_PAID_AMISS = "mispay", "misdeal"


class Causes(Struct, gc=False):
    """`win` is the sum of `theoretical`, `luck`, `errors` and `unknown`."""

    win: int = 0
    handle: int = 0
    theoretical: int = 0
    luck: int = 0
    unknown: int = 0
    variance: int = 0
    """That of `luck`, in minor units squared."""

    @property
    def errors(self) -> int:
        return self.win - self.theoretical - self.luck - self.unknown


class WinCauses:
    """Only a table day that has a win counts. Its bets count only if all of them are known."""

    def __init__(self, as_of: AsOf, period: Period, table: str | None, other: Period) -> None:
        """The luck of the days that are in the `other` period too cancels, and has no variance."""
        self._as_of, self._other = as_of, other
        self.tables: dict[str | None, Causes] = defaultdict(Causes)
        self.patrons: dict[str | None, Causes] = defaultdict(Causes)
        """Under None are the bets that name nobody, and all the win that is in no bet."""
        self.mispays = self.variances = 0
        self.has_hand_histories = False
        checked: set[Place] = set()
        select, where = "day, table_name, win, variance", "is_day AND win IS NOT NULL"
        for day, name, win, variance in as_of.totals.query(
            DAY_TOTALS, select, period, table, where
        ):
            for causes in (self.tables[name], self.patrons[None]):
                causes.win += win
                causes.unknown += win if variance is None else 0
            if variance is not None:
                checked.add((day, name))
                self.variances += variance
        for shoes in batches(as_of.shoes(period, table), _SHOES_A_READ):
            for stream, summary in as_of.summaries(shoes):
                for part in summary.parts:
                    self.has_hand_histories |= not part.opening and period.holds(part.day)
                    if part.opening and (part.day, part.table) in checked:
                        self._add_play(part)
                if checked and any(finding.code in _PAID_AMISS for finding in summary.findings):
                    self._add_mispays(stream, checked)

    def _add_play(self, part: ShoePlay) -> None:
        is_shared = self._other.holds(part.day)
        self.tables[part.table].variance += 0 if is_shared else part.variance
        for account, bets in part.accounts.items():
            patron = self._of_patron(patron_and_seat(account)[0])
            for causes in (self.tables[part.table], patron):
                causes.handle += bets.handle
                causes.theoretical += bets.theoretical
                causes.luck -= bets.paid + bets.theoretical
            patron.variance += 0 if is_shared else bets.variance
            patron.win -= bets.paid
            self.patrons[None].win += bets.paid

    def _add_mispays(self, stream: str, checked: set[Place]) -> None:
        """What was paid wrongly is no luck."""
        for table, patron, gain in self._mispays_in(stream, checked):
            self.mispays += gain
            self.tables[table].luck -= gain
            self._of_patron(patron).luck -= gain

    def _mispays_in(
        self, stream: str, checked: set[Place]
    ) -> Iterator[tuple[str, str | None, int]]:
        shoe = self._as_of.shoe(stream)
        for round in shoe.rounds.values():
            if round.context.opening and (round.context.day, shoe.first.table) in checked:
                for bet in round.live_bets():
                    due, paid = (worth_to_patron(bet.placed, net) for net in (bet.net, bet.paid))
                    if due != paid:
                        yield shoe.first.table, bet.placed.patron, due - paid

    def _of_patron(self, patron: str | None) -> Causes:
        return self.patrons[patron and self._as_of.links.person(patron)]
