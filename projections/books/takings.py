"""A table day's drop and win. `win` comes from what people counted, `play_win` from the cards."""

from msgspec import Struct
from msgspec.structs import replace

from ledger.aggregates.opening import Opening
from ledger.events import cash
from ledger.events.play import NO_OPENING
from projections.books.table_days import TableDay, tray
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

    @property
    def statistical_drop(self) -> int:
        """The drop box, plus markers issued, less only those repaid in cash (25 CFR 542.2)."""
        return self.drop + self.repaid_in_chips

    @property
    def is_counted(self) -> bool:
        return self.status in ("counted", "signed")


def shift_of(opening: Opening | None) -> str | None:
    return opening.opener.shift if opening and opening.opener else None


def _counted_shifts(day: TableDay) -> set[str | None]:
    """The shifts whose box was counted. None is the unnamed shift, and money in no opening."""
    shifts = {shift_of(opening) for opening in day.openings} | {None}
    named = {shift for _, shift in day.counts()}
    # A count under a name that no opener used can only be of the unnamed shift.
    return shifts if None in named else {name if name in shifts else None for name in named}


def uncounted(day: TableDay) -> list[Opening]:
    """The openings whose drop box has no count."""
    counted = _counted_shifts(day)
    return [opening for opening in day.openings if shift_of(opening) not in counted]


def omits_bets(day: TableDay) -> bool:
    """Whether an opener is of another game, or says that not every bet is recorded."""
    return any(o.opener and not (o.opener.every_bet and o.rules) for o in day.openings)


def _repaid_in_chips(day: TableDay) -> int:
    repayments = (amount for amount, *_ in day.booked if amount.kind.figure == "markers_repaid")
    return sum(amount.value for amount in repayments if not amount.kind.in_drop_box)


def _play_win(day: TableDay, has_bets: bool) -> int | None:
    if day.has_unknown_play or omits_bets(day) or not has_bets:
        return None
    return day.total("commission_collected") - sum(map(paid_from_tray, day.plays))


def paid_from_tray(play: ShoePlay) -> int:
    """The patrons' net win, before the commission that was only marked."""
    return sum(totals.paid + totals.marked for totals in play.dealers.values())


def spread(day: TableDay) -> tuple[int, int]:
    """The mean and the variance of the win that a day's decided bets give."""
    mean = sum(totals.theoretical for play in day.plays for totals in play.dealers.values())
    return mean, sum(play.variance for play in day.plays)


def takings(day: TableDay, whole: TableDay | None = None) -> Takings:
    """The figures of a day, or of one shift of the `whole` day."""
    opener = closer = win = None
    is_open = any(opening.is_open for opening in day.openings)
    if day.openings:
        first, last = day.openings[0], day.openings[-1]
        opener = amount.value if (amount := tray(first, first.opener)) else None
        closer = amount.value if (amount := tray(last, last.closer)) and not is_open else None
    counts, counted = day.counts(), _counted_shifts(day)
    all_counted = bool(counts) and not uncounted(day)
    recorded = list(day.cash_in_box())
    estimate = sum(cents for cents, opening, _ in recorded if shift_of(opening) not in counted)
    cash_counted = sum(count.value for count, _ in counts)
    issued, repaid = day.total("markers_issued"), day.total("markers_repaid")
    fills, credits = day.total("fills"), day.total("credits")
    drop = cash_counted + (0 if all_counted else estimate) + issued - repaid
    if opener is not None and closer is not None:
        win = closer + credits + drop - opener - fills
    play_win = _play_win(day, any(part.has_bets for part in (whole or day).plays))
    stage = 0 if is_open else 1 if not all_counted else 2 + day.is_signed
    return Takings(
        opener,
        fills,
        credits,
        closer,
        sum(cents for cents, *_ in recorded),
        cash_counted if counts else None,
        issued,
        repaid,
        _repaid_in_chips(day),
        drop,
        win,
        play_win,
        None if win is None or play_win is None else win - play_win,
        STATUSES[stage],
    )


def shifts(day: TableDay) -> dict[str | None, TableDay]:
    """A day split by shift. A box that was counted for the whole day cannot be split."""
    names = list(dict.fromkeys(shift_of(opening) for opening in day.openings))
    counts = [shift for _, shift in day.counts()]
    if len(names) < 2 or None in counts:
        return {", ".join(filter(None, names)) or None: day}
    split = {
        name: replace(day, openings=[], booked=[], cash_bets=[], plays=[], gaps=[])
        for name in (*names, None)
    }
    for opening in day.openings:
        shift = split[shift_of(opening)]
        shift.openings.append(opening)
        shift.gaps += [gap for gap in day.gaps if gap.stream == opening.id]
        position = opening.opener and opening.opener.position
        # Play in no opening could be any shift's, so it leaves the win of each unknown.
        shift.plays += [part for part in day.plays if part.opening == position]
        shift.plays += [_without_sums(p) for p in day.plays if p.opening == NO_OPENING]
    for booked in day.booked:
        event = booked.amount.event
        name = event.shift if isinstance(event, cash.BoxCounted) else shift_of(booked.opening)
        split.get(name, split[None]).booked.append(booked)
    for bet, at in day.cash_bets:
        split.get(shift_of(at), split[None]).cash_bets.append((bet, at))
    return {name: part for name, part in split.items() if part.openings or part.booked}


def _without_sums(part: ShoePlay) -> ShoePlay:
    return replace(part, ends={}, accounts={}, dealers={}, shared={}, variance=0)
