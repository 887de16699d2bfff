"""A table day's drop and win. `win` comes from what people counted, `play_win` from the cards."""

from msgspec import Struct
from msgspec.structs import replace

from ledger.events.floor import TableSet
from ledger.events.play import NO_OPENING
from ledger.events.tables import BACCARAT
from projections.books.chip_sets import in_tray, promotional_in_drop, rolling_takings
from projections.books.placement import BookedOpening
from projections.books.postings import BOX_PARTS, COUNT
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay
from projections.play.summary import ShoePlay

STATUSES = ("open", "estimated", "counted", "signed")


class Takings(Struct):
    opener: int | None
    fills: int
    credits: int
    closer: int | None
    cash_recorded: int
    cash_counted: int | None
    markers_issued: int
    markers_repaid: int
    repaid_in_chips: int
    """The part of `markers_repaid` that put no cash into the drop box."""
    drop: int
    """Net of all marker repayments. Win is worked out from it."""
    win: int | None
    play_win: int | None
    variance: int | None
    status: str
    goodwill: int = 0
    """Chips that were given from the tray. Win has them added back."""
    free_items: int = 0
    """Coupons and promotional chips, where they are drop."""
    rolling_opener: int = 0
    rolling_fills: int = 0
    rolling_credits: int = 0
    rolling_closer: int = 0
    """The rolling chips in these four. The closer is the last opening's, even if one is open."""
    turnover: int = 0
    """The rolling chips that the table gained. It and the rest are 0 until there is a win."""
    premium_win: int = 0
    premium_drop: int = 0
    """If its bets cannot tell them apart, all of a table that gains rolling chips is premium."""

    @property
    def statistical_drop(self) -> int:
        """The drop box, plus markers issued, less only those repaid in cash (25 CFR 542.2)."""
        return self.drop + self.repaid_in_chips

    @property
    def is_counted(self) -> bool:
        return self.status in ("counted", "signed")


def shift_of(opening: BookedOpening) -> str | None:
    return opening.opener.detail.shift


def game_of(opening: BookedOpening, entry: TableSet | None) -> str | None:
    """An opener that names no game says baccarat, so then the register knows better."""
    game = opening.opener.detail.game
    return entry.game if entry and game == BACCARAT[0] else game


def _shifts_by_opener(day: TableDay) -> dict[int, str | None]:
    return {opening.opener.subject: shift_of(opening) for opening in day.openings}


def _counted_shifts(day: TableDay) -> set[str | None]:
    """The shifts whose box was counted. None is the unnamed shift, and money in no opening."""
    shifts = {None, *map(shift_of, day.openings)}
    named = {count.detail.shift for count in day.counts}
    # A count under a name that no opener used can only be of the unnamed shift.
    return shifts if None in named else {name if name in shifts else None for name in named}


def uncounted(day: TableDay) -> list[BookedOpening]:
    """The openings whose drop box has no count."""
    counted = _counted_shifts(day)
    return [opening for opening in day.openings if shift_of(opening) not in counted]


def sends_every_bet(day: TableDay) -> bool:
    """Whether it has bets, and none of its openers says that some are not recorded."""
    return day.has_bets and all(opening.opener.detail.every_bet for opening in day.openings)


def omits_bets(day: TableDay) -> bool:
    """Whether an opener is of another game, or says that not every bet is recorded."""
    openers = (opening.opener.detail for opening in day.openings)
    return any(not (opener.every_bet and opener.has_rules) for opener in openers)


def _play_win(day: TableDay, whole: TableDay) -> int | None:
    if not whole.has_bets or day.has_unknown_play or omits_bets(day):
        return None
    taken_in = day.totals.get("commission_collected", 0) + promotional_in_drop(day)
    return taken_in - sum(map(paid_from_tray, day.plays_at_table))


def paid_from_tray(play: ShoePlay) -> int:
    """The patrons' net win, before the commission that was only marked."""
    return sum(totals.paid + totals.marked for totals in play.dealers.values())


def spread(day: TableDay) -> tuple[int, int]:
    """The mean and the variance of the win that a day's decided bets give."""
    plays = day.plays_at_table
    mean = sum(totals.theoretical for play in plays for totals in play.dealers.values())
    return mean, sum(play.variance for play in plays)


def takings(day: TableDay, whole: TableDay | None = None) -> Takings:
    """The figures of a day, or of one shift of the `whole` day."""
    opener = closer = win = None
    openings, is_open, counts = day.openings, day.is_open, day.counts
    if openings:
        opener = in_tray(openings[0].opener)
        closer = in_tray(openings[-1].closer) if openings[-1].closer and not is_open else None
    all_counted = bool(counts) and not uncounted(day)
    cash_counted = sum(count.amount for count in counts)
    issued, repaid = day.totals.get("markers_issued", 0), day.totals.get("markers_repaid", 0)
    fills, credits = day.totals.get("fills", 0), day.totals.get("credits", 0)
    drop = cash_counted + (0 if all_counted else _cash_in_uncounted_boxes(day)) + issued - repaid
    goodwill, free_items = day.totals.get("goodwill", 0), day.totals.get("free_items", 0)
    drop += free_items
    if opener is not None and closer is not None:
        win = closer + credits + drop + goodwill - opener - fills
    play_win = _play_win(day, whole or day)
    if is_open:
        status = "open"
    elif not all_counted:
        status = "estimated"
    else:
        status = "signed" if day.is_signed else "counted"
    figures = Takings(
        opener,
        fills,
        credits,
        closer,
        sum(day.cash_in_box.values()),
        cash_counted if counts else None,
        issued,
        repaid,
        day.repaid_in_chips,
        drop,
        win,
        play_win,
        None if win is None or play_win is None else win - play_win,
        status,
        goodwill,
        free_items,
    )
    if day.has_sets:
        _add_rolling(figures, day, sends_bets=(whole or day).has_bets and not omits_bets(day))
    return figures


def _add_rolling(figures: Takings, day: TableDay, *, sends_bets: bool) -> None:
    rolling = rolling_takings(day)
    figures.rolling_opener, figures.rolling_closer = rolling.opener, rolling.closer
    figures.rolling_fills, figures.rolling_credits = rolling.fills, rolling.credits
    if figures.win is None:
        return
    figures.turnover = rolling.gain
    if sends_bets:
        figures.premium_win = rolling.gain - rolling.won
    elif rolling.gain:
        figures.premium_win, figures.premium_drop = figures.win, figures.drop


def _cash_in_uncounted_boxes(day: TableDay) -> int:
    counted, shift = _counted_shifts(day), _shifts_by_opener(day)
    return sum(cash for opener, cash in day.cash_in_box.items() if shift.get(opener) not in counted)


def has_every_bet(day: TableDay, figures: Takings) -> bool:
    """False if an opener says that bets are left out, or if money shows play and no bet does."""
    if omits_bets(day):
        return False
    was_played = figures.cash_recorded or figures.markers_issued or figures.drop or figures.win
    return not was_played or day.has_bets


def lacks_bets(snapshot: Snapshot, day: TableDay) -> bool:
    """Whether a table sent no bets, or only some. Nobody has played on a day to come."""
    return day.is_of_table and day.day <= snapshot.today and not has_every_bet(day, takings(day))


def why_unfinished(figures: Takings) -> str | None:
    """Why a table's day is not counted, if it is not."""
    if figures.opener is None:
        return "never opened"
    if figures.win is None:
        return "still open"
    return None if figures.is_counted else "not counted"


def shifts(day: TableDay) -> dict[str | None, TableDay]:
    """A day split by shift. A box that was counted for the whole day cannot be split."""
    names = list(dict.fromkeys(map(shift_of, day.openings)))
    if len(names) < 2 or any(count.detail.shift is None for count in day.counts):
        return {", ".join(filter(None, names)) or None: day}
    split = {name: TableDay(day.day, day.table) for name in (*names, None)}
    shift = _shifts_by_opener(day)
    for posting in day.postings:
        is_of_box = posting.kind in (COUNT, *BOX_PARTS)
        name = posting.detail.shift if is_of_box else shift.get(posting.opening)
        split.get(name, split[None]).add([posting])
    for opener, name in shift.items():
        split[name].plays += [part for part in day.plays if part.opening == opener]
        # Play in no opening could be any shift's, so it leaves the win of each unknown.
        split[name].plays += [_without_sums(p) for p in day.plays if p.opening == NO_OPENING]
    for part in split.values():
        part.is_signed = day.is_signed
    return {name: part for name, part in split.items() if part.is_of_table}


def _without_sums(part: ShoePlay) -> ShoePlay:
    return replace(part, ends={}, accounts={}, dealers={}, shared={}, variance=0, sets=[])
