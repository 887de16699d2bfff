"""The values that identify a paper, or a sum in a table log, and the rules for comparing them."""

import re
from datetime import timedelta
from functools import lru_cache
from typing import cast

from cli.actions.known_rows.pairing import (
    BY_ID,
    COMPARED,
    MISSED,
    STANDING,
    WHOLE_DAY,
    Pairing,
    Rule,
    Values,
    Verdict,
)
from cli.actions.known_rows.times import either_way, swapped, time_values
from ledger.events import Event, cage, cash, programs, streams, tables
from ledger.events.chip_sets import CASH_CHIPS
from ledger.events.fields import marker_of, patron_of
from ledger.events.holds import RecordHeld
from ledger.values.days import Calendar, add_days, time_after
from ledger.values.lookalikes import appearance
from projections.compliance.cash_book import side_of

GOING_LIVE = "0001-01-01"
"""The day under which opening balances are compared, since one list may be dated in many ways."""
_PAPER_ID = re.compile("(opener|closer|fill|credit|count|marker|cage|copy|goodwill|balance)/")
_FORM_ID = re.compile("[a-z_]+-[0-9a-f]{12}")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_NUMBERS = "number series mark own_id"
_TIME = "time second clock"
_SHIFT = "shift shift_name shift_code"


def _alike(equal: str, may_differ: str = "", among: str = STANDING, is_weak: bool = False) -> Rule:
    """A kind, a tender or a chip set is easily misread, so none tells two papers apart."""
    return Rule(Verdict.ALIKE, equal, f"kind tender chip_sets {may_differ}", among, is_weak=is_weak)


SURE = (
    *BY_ID,
    Rule(Verdict.SAME, "day amount number"),
    Rule(Verdict.SAME, "day amount own_id"),
    Rule(Verdict.SAME, "day amount time"),
    Rule(Verdict.SAME, "day amount is_daily"),
)
_SAME_DROP = Rule(Verdict.SAME, "day table_name total is_daily", "amount", is_shared=True)
_SAME_ID = Rule(Verdict.ALIKE, "source id", COMPARED, among="is_open = 1")
# A record that says little may have gone to the wrong row, while its equal is still unpaired.
_CONTESTED = (
    "position IN (SELECT record FROM pairs WHERE verdict = 'ALIKE') AND "
    f"(gist, day, amount) IN (SELECT gist, day, amount FROM records WHERE {STANDING})"
)
_IN_DOUBT = (
    # Nothing differs, but there is no number or time to go by.
    _alike("day amount"),
    _alike("day amount", among=_CONTESTED)._replace(is_shared=True),
    _alike("date amount", "day"),
    # A number, a time or a patron agrees, and something else does not.
    _alike("day number", f"amount patron marker own_id {_TIME}"),
    _alike("time amount patron", f"side {_NUMBERS}"),
    _alike("time amount", "own_id"),
    _alike("time patron", "amount"),
    _alike("day amount patron", _TIME),
    _alike("day marker amount", _TIME),
    _alike("time marker", "amount"),
    _alike("day amount is_daily", f"own_id {_TIME}"),
    # Shift `1` may be shift `Day`, but `Day` is not `Swing`.
    _alike("day amount is_daily", "shift"),
    _alike("day is_daily", "amount")._replace(is_shared=True),
    # One list has a patron's debts by their numbers, and the other by their ages.
    _alike("day is_daily side patron", "amount mark")._replace(is_shared=True),
    # One side has a patron's cash by the day, and the other by the transaction.
    _alike("day patron side total", "amount")._replace(is_shared=True),
    # One cell was edited in a sheet that was imported before.
    *(
        _alike("day amount", edited, MISSED)
        for edited in (_NUMBERS, _TIME, "table_name", "patron", "marker", _SHIFT, "window", "side")
    ),
    _alike("time", "amount", MISSED),
    _alike("day patron", f"amount {_TIME}", MISSED),
    _alike("marker", f"amount day {_TIME}", MISSED),
    _alike("number amount", f"day {_TIME}", MISSED),
    _alike("clock amount", "day time", MISSED),
    # A whole column was read in another way: day and month swapped, or in another time zone.
    _alike("day_either_way amount", "day time", is_weak=True),
    _alike("date_either_way amount", "day time", is_weak=True),
    _alike("night_clock amount", "day time", is_weak=True),
    _alike("day amount", _TIME, is_weak=True),
    _alike("time amount", f"patron side {_NUMBERS}", is_weak=True),
    _alike("time", "amount", is_weak=True),
)
_WHOLE_SHEET = (
    "record IN (SELECT position FROM records WHERE day NOT IN "
    f"(SELECT day FROM records WHERE {STANDING}))"
)
# A table with a fixed bank has the same tray on every day, which is no sign of a misread date.
_FIXED_BANKS = (
    "SELECT gist, table_name, amount FROM rows WHERE is_daily AND (is_open = 1 OR "
    "(gist, table_name, amount, date(day, '-1 day')) IN "
    f"(SELECT gist, table_name, amount, day FROM records WHERE {STANDING}))"
)
_DAY_WITH_MORE_THAN_FIXED_BANKS = (
    "row IN (SELECT position FROM rows WHERE day IN (SELECT day FROM rows WHERE position NOT IN "
    f"(SELECT position FROM rows WHERE (gist, table_name, amount) IN ({_FIXED_BANKS}))))"
)


def compare(pairing: Pairing) -> None:
    pairing.apply(*SURE)
    if not pairing.has_open_rows():
        return
    # A table's drop, or a patron's cash, may be one sum in one place and several in another.
    for side in ("rows", "records"):
        counts = f"FROM {side} WHERE {STANDING} AND total NOT NULL"
        total = "sum(amount) OVER (PARTITION BY gist, table_name, day, patron, side)"
        sql = f"SELECT {total}, position {counts}"
        totals = pairing.db.execute(sql).fetchall()
        pairing.db.executemany(f"UPDATE {side} SET total = ? WHERE position = ?", totals)
    pairing.apply(_SAME_DROP, _SAME_ID)
    pairing.mark_missed()
    pairing.apply(*_IN_DOUBT)
    is_misread = f"({WHOLE_DAY} OR {_WHOLE_SHEET}) AND {_DAY_WITH_MORE_THAN_FIXED_BANKS}"
    pairing.drop_weak_pairs(unless=is_misread)


def is_paper(event: object) -> bool:
    has_amount = isinstance(event, cash.Sum) and not isinstance(event, RecordHeld)
    return has_amount or isinstance(event, cash.MarkerTransferred)


def days_to_search(paper: Event, calendar: Calendar) -> frozenset[str]:
    """A paper's own day, and those on which another reading of its date would have put it."""
    if isinstance(paper, cage.BalanceBroughtForward):
        return frozenset([GOING_LIVE])
    stated = paper.for_day if isinstance(paper, cash.BoxCounted | tables.TableOpened) else None
    return _readings(stated or paper.own_day or "", calendar.local(paper.at or "")[:10])


@lru_cache(maxsize=1024)
def _readings(day: str, date: str) -> frozenset[str]:
    """A time after midnight is in the gaming day before its date."""
    dates = {day, date, swapped(day), swapped(date)}
    return frozenset(dates | {add_days(written, -1) for written in dates})


def values_of(paper: Event, first: Event, calendar: Calendar) -> Values:
    """`paper` is as it stands after its corrections, and `first` as it was when it got its id."""
    is_from_paper = bool(_PAPER_ID.match(paper.record))
    is_typed = bool(_FORM_ID.fullmatch(paper.record))
    day, times = paper.own_day or "", time_values(paper, calendar)
    names: dict[str, str | None] = {"table_name": paper.table, "patron": patron_of(paper)}
    names["own_id"] = None if is_from_paper or is_typed else paper.record
    values: Values = {"amount": paper.amount if isinstance(paper, cash.Sum) else 0}
    match paper:
        case tables.TableOpened():
            day, names["shift"], values["is_daily"] = paper.for_day or day, paper.shift, 1
        case tables.TableClosed():
            # It may be timed at, or just after, the start of the next gaming day.
            stated = streams.parts(without_number(paper.record))[2:] if is_from_paper else []
            day = (
                stated[0] if stated and _DAY.fullmatch(stated[0]) else _day_before(paper, calendar)
            )
            names["shift"], values["is_daily"] = "".join(stated[1:]), 1
        case cash.BoxCounted():
            day, times = paper.for_day, {}
            names |= {"shift": paper.shift, "number": cast(cash.BoxCounted, first).box}
            values |= {"is_daily": 1, "total": paper.amount}
        case cash.SlipWritten() if re.fullmatch(r"\d+,", paper.series):
            # The reader takes `7,001` for slip 1 of the series `7,`.
            names |= {"side": paper.kind, "number": f"{paper.series}{paper.slip:03}"}
        case cash.SlipWritten():
            names |= {"side": paper.kind, "number": str(paper.slip), "series": paper.series}
        case cash.ChipsRequested():
            names["side"] = paper.kind
        case cash.MarkerIssued():
            names |= {"number": paper.marker, "kind": paper.kind}
        case cash.MarkerTransferred():
            names |= {"number": paper.marker, "patron": None}
        case cash.MarkerRepaid():
            names |= {"marker": paper.marker, "tender": paper.tender}
        case cash.CageCash():
            names |= {"side": side_of(paper.kind), "kind": paper.kind, "tender": paper.paid_in}
            values["total"] = paper.amount
            names |= {"marker": paper.marker} | (_marks(first, calendar) if is_from_paper else {})
        case cage.CopyReceived():
            names |= {"side": paper.kind, "number": paper.number, "series": paper.series}
        case cage.BalanceBroughtForward():
            day, times, values["is_daily"] = GOING_LIVE, {}, 1
            number = None if paper.marker == paper.record else paper.marker
            names |= {"side": paper.kind, "number": number, "mark": paper.issued}
        case programs.RollingMoved():
            names |= {"side": paper.kind, "marker": paper.program, "tender": paper.tender}
        case _:
            names["marker"] = marker_of(paper)
    if isinstance(paper, tables.TableOpened | tables.TableClosed):
        sets = sorted((paper.sets or {}).items())
        values["chip_sets"] = str([(name, count.amount) for name, count in sets if count.amount])
    elif isinstance(paper, cash.SlipWritten | cash.ChipsRequested | cage.CopyReceived):
        values["chip_sets"] = paper.chip_set or CASH_CHIPS
    date = str(times.get("date") or day)
    if "is_daily" in values:
        times.pop("night_clock", None)
    if shift := names.get("shift"):
        names["shift_name" if shift[1:] and shift.isalpha() else "shift_code"] = shift
    values |= times | {name: _plain(text) for name, text in names.items() if text}
    values |= {"type": paper.type, "gist": paper.type, "day": day, "date": date}
    values |= {"day_either_way": either_way(day), "date_either_way": either_way(date)}
    values["base_id"] = without_number(paper.record) if is_from_paper else paper.record
    return values | {"sheet": None if is_typed else f"{paper.type} {day}"}


def _day_before(closer: Event, calendar: Calendar) -> str:
    """The gaming day of the moment before a closer."""
    return calendar.resolve(time_after(closer.at or "", timedelta(seconds=-1)))[1]


def without_number(id: str) -> str:
    """An id without the `#2` that a second row with the same marks is given."""
    return re.sub(r"(?<!/)#\d+$", "", id)


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    """A name or a number however a spreadsheet shows it: `7,001` and `#07001` are `7001`."""
    digits = re.sub(r"^#|[.,]00?$|(?<=\d)[,.'\s](?=\d{3}(?!\d))", "", name)
    return appearance(digits)


def _marks(first: Event, calendar: Calendar) -> dict[str, str | None]:
    """The window, receipt and shift of a cage row, which only its id holds.

    The id is `cage/DAY/WINDOW/RECEIPT/KIND`, less what the sheet lacked. With no receipt,
    `TIME/PATRON` or `SHIFT/PATRON` is in its place. A part that may be any of these is a `mark`.
    """
    parts = streams.parts(without_number(first.record))[2:]
    kind = first.kind if isinstance(first, cash.CageCash) else ""
    parts = parts[: parts.index(kind)] if kind in parts else []
    has_patron = parts[-1:] == [patron_of(first)]
    parts = parts[:-1] if has_patron else parts
    if not parts:
        return {}
    last, window = parts[-1], "".join(parts[:-1])
    if last == calendar.local(first.at or "")[11:19].replace(":", ""):
        return {"window": window}
    digits = sum(map(str.isdigit, last))
    if time_values(first, calendar) or (not has_patron and digits >= (1 if window else 3)):
        return {"window": window, "number": last}
    return {"window": window, "shift": last} if window else {"mark": last}
