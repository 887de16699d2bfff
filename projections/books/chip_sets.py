"""What a table's day did to each of its chip sets, other than the cash chips."""

from typing import cast

from msgspec import Struct

from ledger.events.cash import BoxCounted
from ledger.events.chip_sets import SetKind
from projections.books.postings import Posting
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay


class SetTakings(Struct):
    name: str
    kind: SetKind
    opener: int = 0
    fills: int = 0
    credits: int = 0
    closer: int = 0
    """That of the day's last opening. A closer that does not name the set counts as 0."""
    in_box: int = 0
    """Promotional chips that went into the drop box. Only `with_boxes` fills it in."""
    lost: int = 0
    """The stakes in this set that patrons lost, by the recorded bets."""
    won: int = 0
    """What the bets in this set won. It was paid in cash chips."""

    @property
    def gain(self) -> int:
        return self.closer + self.credits + self.in_box - self.opener - self.fills


def set_takings(day: TableDay) -> list[SetTakings]:
    """In order of name."""
    if not day.has_sets:
        return []
    sets: dict[tuple[str, SetKind], SetTakings] = {}

    def named(name: str, kind: SetKind) -> SetTakings:
        return sets.setdefault((name, kind), SetTakings(name, kind))

    if day.openings:
        for name, kind, amount in day.openings[0].opener.detail.sets:
            named(name, kind).opener = amount
        closer = day.openings[-1].closer
        for name, kind, amount in closer.detail.sets if closer else ():
            named(name, kind).closer = amount
    for slip in day.of_kinds(("fill", "credit")):
        if slip.amount and slip.detail.chip_set and slip.detail.set_kind:
            takings = named(slip.detail.chip_set, slip.detail.set_kind)
            takings.fills += slip.amount if slip.kind == "fill" else 0
            takings.credits += slip.amount if slip.kind == "credit" else 0
    for bets in (bets for part in day.plays_at_table for bets in part.sets):
        takings = named(bets.chip_set, bets.kind)
        takings.lost += bets.lost
        takings.won += bets.won
    return [sets[key] for key in sorted(sets)]


def rolling_takings(day: TableDay) -> SetTakings:
    """Those of all the rolling sets together."""
    together = SetTakings("", "rolling")
    for takings in set_takings(day):
        if takings.kind == "rolling":
            together.opener += takings.opener
            together.fills += takings.fills
            together.credits += takings.credits
            together.closer += takings.closer
            together.lost += takings.lost
            together.won += takings.won
    return together


def promotional_in_drop(day: TableDay) -> int:
    """Where the free items in the box are drop and win, so are the bets that lost them."""
    if free_items := day.totals.get("free_items", 0):
        return min(free_items, sum(s.lost for s in set_takings(day) if s.kind == "promotional"))
    return 0


def with_boxes(snapshot: Snapshot, day: TableDay) -> list[SetTakings]:
    """`set_takings`, with the promotional chips that the count found.

    A count does not say of which set they are. Each set takes what its tray lacks, and the last
    takes the rest.
    """
    sets = set_takings(day)
    if free := [takings for takings in sets if takings.kind == "promotional"]:
        counts = snapshot.events_at({count.subject for count in day.counts}).values()
        left = sum(cast(BoxCounted, count).promotional_chips for count in counts)
        for takings in free:
            lacking = max(takings.lost - takings.gain, 0)
            takings.in_box = left if takings is free[-1] else min(left, lacking)
            left -= takings.in_box
    return sets


def in_tray(tray: Posting) -> int:
    """What an opener or a closer is worth: its cash chips, and its rolling chips at face value."""
    return tray.amount + sum(amount for _, kind, amount in tray.detail.sets if kind == "rolling")


def counts_by_set(tray: Posting) -> dict[str | None, int]:
    """None stands for the cash chips. An empty set is left out."""
    return {None: tray.amount} | {name: amount for name, _, amount in tray.detail.sets if amount}
