"""`report play --by hour`: the open tables and the play of each hour on the property's clock."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, Literal, get_args

from msgspec import Struct, field

from ledger.baccarat.wagers import half_up
from ledger.values.days import Calendar, time_after
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.books.table_day import TableDay, on_day
from projections.books.takings import lacks_bets
from projections.play.summary import PlayTotals
from projections.reports.marks import Names
from projections.reports.rows import Cells, Count, Detail, GamingDay, Money, Time, added, columns_of
from projections.reports.sheet import Chart, ReportSheet

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)
_HOURS_A_WEEK = 7 * 24
_HOUR = timedelta(hours=1)
_ITS_ROUNDS = Names("hour", by="hour")
_NOTE = (
    "A round counts in the hour in which it began. Open tables are the baccarat tables that were "
    "open or dealt in that hour, and their total is of table hours."
)
_LACKING = (
    "Some open tables send no bets, or only some. The figures of bets are of those recorded, and "
    "are empty for an hour that has none."
)


class HourFigures(Cells, frozen=True):
    open_tables: Count
    rounds: Count
    bets: Count
    handle: Money | None
    theoretical_win: Money | None
    commission: Money | None
    recorded_win: Detail[Money | None]
    tables_lacking_bets: Detail[Count]

    figure_links = (_ITS_ROUNDS,)


class HourRow(Cells, frozen=True):
    day: GamingDay | None
    hour: Annotated[Time | None, _ITS_ROUNDS]
    """Its start. It is null for rounds that have no time."""
    figures: HourFigures


class _Hour(Struct):
    play: PlayTotals = field(default_factory=PlayTotals)
    tables: set[str] = set()
    lacking: set[str] = set()


def by_hour(
    as_of: AsOf, period: Period, table: str | None, weekday: Weekday | None, hour: int | None
) -> ReportSheet:
    """`weekday` and `hour` go by the calendar and the clock, and not by the gaming day."""
    days = as_of.totals.days(period, table)
    rows = [row for day in days for row in _rows(as_of, day, on_day(as_of, day, table))]

    def is_chosen(row: HourRow) -> bool:
        when = _in_week(as_of.calendar, row.hour) if row.hour else (None, None)
        return weekday in (None, when[0]) and hour in (None, when[1])

    if is_narrowed := weekday is not None or hour is not None:
        rows = list(filter(is_chosen, rows))
    notes = [_NOTE] if rows else []
    if any(row.figures.tables_lacking_bets for row in rows):
        notes.append(_LACKING)
    return ReportSheet(
        columns_of(HourRow),
        rows,
        added(HourFigures, (row.figures for row in rows)),
        notes,
        lambda: [] if is_narrowed else _weeks(as_of.calendar, rows),
    )


def _rows(as_of: AsOf, gaming_day: str, days: list[TableDay]) -> Iterator[HourRow]:
    hours: dict[str, _Hour] = defaultdict(_Hour)
    for day in (day for day in days if day.plays or day.is_baccarat):
        starts = set(_hours_open(as_of, day))
        for part in day.plays:
            for quarter, totals in part.quarters.items():
                start = quarter and _hour_of(as_of.calendar, f"{quarter}:00.000000Z")
                hours[start].play += totals
                starts.add(start)
        is_lacking = lacks_bets(as_of, day)
        for start in starts:
            hours[start].tables.add(day.table)
            hours[start].lacking.update([day.table] if is_lacking else [])
    for start in sorted(hours):
        yield HourRow(gaming_day or None, start or None, _figures(hours[start]))


def _figures(hour: _Hour) -> HourFigures:
    play = hour.play
    is_known = bool(play.bets or play.paid) or hour.lacking != hour.tables
    money = [play.handle, play.theoretical, play.assessed, -play.paid]
    handle, theoretical, commission, win = (amount if is_known else None for amount in money)
    rounds = play.player + play.banker + play.tie
    return HourFigures(
        len(hour.tables), rounds, play.bets, handle, theoretical, commission, win, len(hour.lacking)
    )


def _hours_open(as_of: AsOf, day: TableDay) -> Iterator[str]:
    """An opening with no closer lasts until the last record, but for no more than 24 hours."""
    for opening in (opening for opening in day.openings if opening.opener.detail.has_rules):
        end = opening.closer.at if opening.closer else min(opening.reach, as_of.now)
        start = _hour_of(as_of.calendar, opening.opener.at)
        while start < min(end, time_after(opening.opener.at, timedelta(days=31))):
            yield start
            start = _hour_of(as_of.calendar, time_after(start, _HOUR))


@lru_cache(maxsize=4096)
def _hour_of(calendar: Calendar, at: str) -> str:
    """The instant at which an instant's hour began on the property's clock."""
    minutes = int(calendar.local(at)[14:16])
    return time_after(f"{at[:16]}:00.000000Z", timedelta(minutes=-minutes))


def _in_week(calendar: Calendar, at: str) -> tuple[Weekday, int]:
    local = calendar.local(at)
    return WEEKDAYS[date.fromisoformat(local[:10]).weekday()], int(local[11:13])


def _weeks(calendar: Calendar, rows: list[HourRow]) -> list[Chart]:
    """Each cell is the mean of such hours, from the first hour with a row to the last."""
    timed = [(row.hour, row.figures) for row in rows if row.hour]
    if not timed:
        return []
    first, last = (
        datetime.fromisoformat(calendar.local(end(hour for hour, _ in timed))[:13])
        for end in (min, max)
    )
    weeks, more = divmod((last - first) // _HOUR + 1, _HOURS_A_WEEK)
    times = [
        weeks + ((hour - 24 * first.weekday() - first.hour) % _HOURS_A_WEEK < more)
        for hour in range(_HOURS_A_WEEK)
    ]
    charts = []
    for key, title in (("handle", "Amount staked"), ("open_tables", "Open tables")):
        sums = Counter[tuple[Weekday, int]]()
        for start, figures in timed:
            sums[_in_week(calendar, start)] += getattr(figures, key) or 0
        series: dict[str, list[int | Decimal | None]] = {}
        for number, day in enumerate(WEEKDAYS):
            totals = [sums.get((day, hour)) for hour in range(24)]
            series[day] = [
                None
                if total is None
                else half_up(total, times[24 * number + hour])
                if key == "handle"
                else Decimal(half_up(10 * total, times[24 * number + hour])).scaleb(-1)
                for hour, total in enumerate(totals)
            ]
        labels = [f"{hour:02}" for hour in range(24)]
        charts.append(
            Chart(f"{title} in an average hour of the week", labels, series, shape="week")
        )
    return charts
