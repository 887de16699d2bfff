"""Tells whether a column of payouts includes the stakes, by the results of the rounds."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from cli.readers.formats.cells import Cell, plain
from cli.readers.values import amounts, rounds, words
from cli.readers.values.cards import Cards
from cli.readers.values.denominations import larger_reading
from ledger.baccarat.drawing import outcome
from ledger.errors import Refusal

_ENOUGH = 500


class Payouts:
    """Call `see` on every row, and then `field`."""

    def __init__(self) -> None:
        self._votes = Counter[str]()
        self._has_single_bets = False

    def see(
        self, player: Cards, banker: Cards, bets: Sequence[Sequence[Cell | None]], payout: Cell
    ) -> None:
        """Each bet is its patron, its wager and its stake, as they are written."""
        if self._votes.total() >= _ENOUGH:
            return
        staked = [(on, larger_reading(stake or "")) for _, on, stake in bets]
        staked = [(on, stake) for on, stake in staked if stake]
        if len(staked) != 1:
            return
        self._has_single_bets = True
        (on, stake), paid, wager = staked[0], larger_reading(payout), None
        with suppress(Refusal):
            wager = words.wager(plain(on or "").removesuffix(" stake"))
        if not amounts.readings(payout):
            return
        if paid < 0:
            self._votes["net"] += 1
        elif wager in ("player", "banker") and rounds.is_lawful(player, banker):
            winner = outcome(player, banker).winner
            # A win pays at most the stake, so more includes it. A loss of nothing is no net.
            includes = {wager: paid > stake, "tie": paid == stake}.get(winner, not paid)
            self._votes["returned" if includes else "net"] += 1

    def field(self) -> str | None:
        """`net` or `returned`, if nearly all bets agree. The others are then mispays."""
        if not self._has_single_bets:
            # One payout for several bets is not recorded, whichever it is.
            return "net"
        agreed = (
            name for name, votes in self._votes.items() if 5 * votes > 4 * self._votes.total()
        )
        return next(agreed, None)
