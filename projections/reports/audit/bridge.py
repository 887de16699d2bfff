"""`report bridge`: why the win of one period differs from that of another."""

from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal
from math import erfc, sqrt
from typing import Annotated, Literal, NamedTuple, get_args

from msgspec.structs import replace

from ledger.baccarat.wagers import half_up
from ledger.messages import Joined, Message, Text
from ledger.policy import Permission
from ledger.values.days import add_days, days_of_month
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.books.unfinished import caution
from projections.books.win_causes import Causes, WinCauses
from projections.play.summary import luck_margin
from projections.protection.lead import one_in
from projections.reports.declaration import ReportKind
from projections.reports.marks import SAME, MadeOf, Names
from projections.reports.query import BaseFrom, BaseTo, Option, ReportOptions, base_period
from projections.reports.rows import Cells, Detail, Money, Patron, Table, added, columns_of
from projections.reports.sheet import Chart, ReportSheet

Part = Literal["volume", "mix", "luck", "errors", "unknown"]
PARTS: tuple[Part, ...] = get_args(Part)
_MOST_NAMED = 3
_RAREST = 1e-6
_OF_PATRON = MadeOf("replay", when=lambda scope: scope.patron, patron=SAME, table=SAME)
_OfBets = Annotated[Money, _OF_PATRON, MadeOf("shoes", table=SAME)]
_OfWin = Annotated[Money, Names("patron", by="patron"), MadeOf("drop", table=SAME)]
_MEANINGS = (
    "Volume is the change in the amount staked, at the base period's edge. Mix is the change in "
    "that edge. Luck is what the cards gave beyond the edge. Errors are mispays, variances and "
    "marked commission that was not collected. Unknown is of the table days that lack some or all "
    "of their bets."
)


class BridgeOptions(ReportOptions, kw_only=True):
    base_from: BaseFrom = None
    base_to: BaseTo = None
    by: Annotated[
        Literal["table", "patron"] | None, Option("Group by table or patron.", label="Group by")
    ] = None
    part: Annotated[
        Part | None, Option("Put first those that moved this part most.", label="Order by")
    ] = None


class BridgeFigures(Cells, frozen=True):
    """From `volume` to `unknown`, they add up to `change`."""

    base_win: Money
    win: _OfWin
    change: _OfWin
    volume: _OfBets
    mix: _OfBets
    luck: _OfBets
    errors: Annotated[Money, _OF_PATRON, MadeOf("exceptions", table=SAME)]
    unknown: Annotated[Money, MadeOf("drop", table=SAME)]
    base_handle: Detail[Money]
    handle: Detail[_OfBets]
    luck_margin: Money = 0
    """Fair play keeps `luck` within this of zero, 19 times in 20."""
    unusual: bool = False


class BridgeRow(Cells, frozen=True):
    table: Table | None
    patron: Patron | None
    figures: BridgeFigures


class Periods(NamedTuple):
    base: Period
    present: Period


def periods_of(as_of: AsOf, query: BridgeOptions) -> Periods | None:
    """The base is by default the month before a month, or else as many days as came just before.

    A period with no first day starts when its base has ended.
    """
    first, last = query.period()
    if query.base_from or query.base_to:
        base = base_period(query.base_from, query.base_to)
        return Periods(base, Period(first or add_days(base.last or "", 1), last))
    if first is None:
        return None
    before = add_days(first, -1)
    present = Period(first, last or max(first, as_of.last_counted_day))
    if (first, present.last) == days_of_month(first[:7]):
        return Periods(Period(*days_of_month(before[:7])), present)
    return Periods(Period(add_days(first, -_length(present)), before), present)


def _length(period: Period) -> int:
    first, last = (date.fromisoformat(day or "") for day in period)
    return (last - first).days + 1


def bridge(as_of: AsOf, query: BridgeOptions) -> ReportSheet:
    columns = columns_of(BridgeRow, without={"table", "patron"} - {query.by or "table"})
    if (periods := periods_of(as_of, query)) is None:
        note = Message("Give the period to explain: <field month>, or <field from> and <field to>.")
        return ReportSheet(columns, [], notes=[note], is_of_books=False)
    key = WinCauses, periods, query.table
    if key not in as_of.worked_out:
        as_of.worked_out[key] = [
            WinCauses(as_of, period, query.table, other)
            for period, other in (periods, periods[::-1])
        ]
    base, present = as_of.worked_out[key]
    tables = _figures(base.tables, present.tables)
    patrons = _figures(base.patrons, present.patrons)
    variance = sum(causes.variance for side in (base, present) for causes in side.tables.values())
    totals = _with_margin(added(BridgeFigures, tables.values()), variance)
    rows = [BridgeRow(name, None, figures) for name, figures in tables.items()]
    if query.by == "patron":
        rows = [BridgeRow(None, name, figures) for name, figures in patrons.items()]
    rows.sort(key=lambda row: -abs(getattr(row.figures, query.part or "change")))
    notes: list[Text] = [*_about_periods(as_of, periods, query.table)]
    if base.has_hand_histories or present.has_hand_histories:
        notes.append("Hand histories are left out, since they are in no table's win.")
    if not rows:
        return ReportSheet(columns, [], notes=notes)
    notes += _movers(as_of, "tables", tables), _movers(as_of, "patrons", patrons)
    notes += _about_luck(as_of, totals.luck, variance), _MEANINGS
    if totals.errors:
        mispays, variances = present.mispays - base.mispays, present.variances - base.variances
        notes.append(
            f"Of the errors, {as_of.money(mispays)} is mispays, {as_of.money(variances)} "
            f"variances, and {as_of.money(totals.errors - mispays - variances)} commission."
        )
    if query.by == "patron":
        notes.append(
            "The row with no patron has the bets that name nobody, and all that is no bet."
        )
    return ReportSheet(columns, rows, totals, list(filter(None, notes)), [_waterfall(totals)])


def _figures(
    base: Mapping[str | None, Causes], present: Mapping[str | None, Causes]
) -> dict[str | None, BridgeFigures]:
    """Volume is rounded as a running total, so that any grouping adds up to the same cent."""
    edge_from = base if any(causes.handle for causes in base.values()) else present
    theoretical = sum(causes.theoretical for causes in edge_from.values())
    handle = sum(causes.handle for causes in edge_from.values())
    by_name, staked_more, volume_so_far = {}, 0, 0
    for name in sorted({*base, *present}, key=lambda name: name or ""):
        was, now = base.get(name) or Causes(), present.get(name) or Causes()
        staked_more += now.handle - was.handle
        volume = (half_up(staked_more * theoretical, handle) if handle else 0) - volume_so_far
        volume_so_far += volume
        figures = BridgeFigures(
            *(was.win, now.win, now.win - was.win),
            *(volume, now.theoretical - was.theoretical - volume, now.luck - was.luck),
            *(now.errors - was.errors, now.unknown - was.unknown, was.handle, now.handle),
        )
        if name is not None or was != Causes() or now != Causes():
            by_name[name] = _with_margin(figures, was.variance + now.variance)
    return by_name


def _with_margin(figures: BridgeFigures, variance: int) -> BridgeFigures:
    margin = luck_margin(variance)
    return replace(figures, luck_margin=margin, unusual=abs(figures.luck) > margin)


def _about_periods(as_of: AsOf, periods: Periods, table: str | None) -> Iterator[str]:
    base, present = periods
    yield f"The base period is {_in_words(base)}, and the other {_in_words(present)}."
    before, now = (len(as_of.totals.days(period, table)) for period in periods)
    if not before:
        yield "The base period has no play or money, so the change is the whole win."
    elif uncounted := caution(as_of, base, table):
        yield f"The base period is not final either. {uncounted.removeprefix('Not final: ')}"
    if before and before != now:
        yield (
            f"The base period has records on {before:,} day(s), and the other on {now:,}. "
            "That is part of volume and of unknown."
        )


def _in_words(period: Period) -> str:
    first, last = period
    return (
        f"{first}" if first == last else f"{first} to {last}" if last else f"the days since {first}"
    )


def _movers(as_of: AsOf, what: str, by_name: Mapping[str | None, BridgeFigures]) -> Text:
    changes = {name: figures.change for name, figures in by_name.items() if name and figures.change}
    names = sorted(changes, key=lambda name: -abs(changes[name]))[:_MOST_NAMED]
    each = [Message("{name} by {n}", name=name, n=as_of.money(changes[name])) for name in names]
    text = "The {what} that moved it most: {names}."
    return Message(text, what=what, names=Joined("; ", list(each))) if names else ""


def _about_luck(as_of: AsOf, luck: int, variance: int) -> str:
    """By the normal curve, which few bets, or bets at long odds, do not follow closely."""
    if variance <= 0:
        return ""
    deviations = abs(luck) / sqrt(variance)
    chance = erfc(deviations / sqrt(2))
    often = f"about {chance:.0%} of the time, so it is not unusual"
    if abs(luck) > luck_margin(variance):
        about = "about" if chance > _RAREST else "less than"
        times = one_in(Decimal(f"{max(chance, _RAREST):.2g}"))
        often = f"{about} once in {times} times, so it is unusual"
    return (
        f"Luck of {as_of.money(luck)} is {deviations:.1f} standard deviations. Fair play of these "
        f"bets gives as large a swing, either way, {often}."
    )


def _waterfall(totals: BridgeFigures) -> Chart:
    steps = [totals.base_win, *(getattr(totals, part) for part in PARTS), totals.win]
    labels = ["Base win", *(part.capitalize() for part in PARTS), "Win"]
    return Chart(
        "From the base period's win to this one's", labels, {"win": steps}, shape="waterfall"
    )


REPORT = ReportKind(
    name="bridge",
    title="Change in win",
    about="Why the win changed: volume, mix, luck and errors",
    permission=Permission.READ_BOOKS,
    options=BridgeOptions,
    rows=[BridgeRow],
    build=bridge,
    rank=85,
    is_final_once_counted=True,
)
