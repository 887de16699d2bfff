"""`ctr`, `mtl` and `filings`."""

from collections.abc import Iterator, Sequence

from ledger.events.compliance import ThresholdsSet
from projections.books.as_of import AsOf, Period
from projections.compliance.alerts.alert import amount
from projections.compliance.cash_book import SIDES, CashBook, PatronDay, positions_of, side_of
from projections.compliance.identities import identities
from projections.compliance.register import Ctr, Register
from projections.compliance.thresholds import Thresholds, is_close
from projections.reports.query import ReportQuery
from projections.reports.sheet import ReportRow, ReportSheet, added, columns

_CASH = ("cash_in", "cash_out")
_WHO = "day:day patron cash_in:money cash_out:money identity"
_DETAIL = """day:day patron at:time table kind cash_in:money cash_out:money position:count record
    ~source recorded_as ~positions"""
_MOST_NAMED = 12


def ctr(snapshot: AsOf, query: ReportQuery) -> ReportSheet:
    register = Register(snapshot, query.period())
    ctrs = [ctr for ctr in register.ctrs() if is_wanted(snapshot, query, ctr.cash)]
    over = [c for c in ctrs if (on := register.thresholds.on(c.cash.day)) and c.cash.over(on.ctr)]
    notes = []
    if fallen := [c for c in ctrs if c.status == "amend" and c not in over]:
        names = [f"{ctr.cash.patron} on {ctr.cash.day}" for ctr in fallen]
        notes.append(f"Filed, and no longer listed: {_some(names)}. See `report filings`.")
    close = [
        f"{own.patron} on {own.day} ({amount(snapshot, own.total(side))} {side})"
        for own in register.book
        if own.patron and (limits := register.thresholds.on(own.day))
        if is_wanted(snapshot, query, own) and not own.over(limits.ctr)
        for side in SIDES
        if is_close(own.total(side), limits)
    ]
    if close:
        notes.append(f"Close to the threshold: {_some(close)}. See `report mtl`.")
    notes += _notes(snapshot, query, register.book, register.thresholds, "ctr")
    notes += [_as_of(snapshot)] if over else []
    title, spec = "Currency transaction reports", f"{_WHO} status due:day bsa_id ~why ~positions"
    sheet = _sheet(title, spec, [*map(_filing_row, over)], notes)
    return _opened(sheet, query, register.book, [ctr.cash for ctr in over])


def filings(snapshot: AsOf, query: ReportQuery) -> ReportSheet:
    register = Register(snapshot, query.period())
    rows = [_filing_row(c) for c in register.ctrs() if is_wanted(snapshot, query, c.cash)]
    notes = [*coverage(register.book, query.period(), register.thresholds)]
    notes += [_as_of(snapshot)] if rows else []
    spec = f"{_WHO} status due:day bsa_id filed_at:time why ~amends ~record ~positions"
    return _sheet("Register of CTRs", spec, rows, notes)


def mtl(snapshot: AsOf, query: ReportQuery) -> ReportSheet:
    book, thresholds = CashBook(snapshot, query.period()), Thresholds(snapshot)
    logged: list[tuple[PatronDay, ThresholdsSet]] = []
    for own in book:
        if limits := thresholds.on(own.day):
            own = own if own.patron else own.singly_over(limits.mtl)
            if own.over(limits.mtl) and is_wanted(snapshot, query, own):
                logged.append((own, limits))
    held = identities(snapshot, filter(None, (own.patron for own, _ in logged)))
    rows = [
        _row(own)
        | {"identity": held[own.patron].state if own.patron else "no patron"}
        | {"ctr": _nearness(own, limits)}
        for own, limits in logged
    ]
    notes = _notes(snapshot, query, book, thresholds, "mtl")
    sheet = _sheet("Multiple transaction log", f"{_WHO} ctr ~positions", rows, notes)
    return _opened(sheet, query, book, [own for own, _ in logged])


def is_wanted(snapshot: AsOf, query: ReportQuery, own: PatronDay) -> bool:
    """A table picks the people who moved cash there. It never narrows what is added up."""
    if query.patron and snapshot.person(query.patron) != snapshot.person(own.patron or ""):
        return False
    return query.table in (None, *(moved.table for moved in own.transactions))


def coverage(
    book: CashBook, period: Period, thresholds: Thresholds, claim: str = "no CTR is due"
) -> Iterator[str]:
    """What the ledger has not seen, and so what an empty report does not prove."""
    days = sorted(filter(period.holds, book.active_days))
    if unset := [day for day in days if not thresholds.on(day)]:
        yield (
            f"Not examined, since no thresholds are in force: {_some(unset)}. "
            "Import a `set_thresholds` record."
        )
    blind = [day for day in days if day not in book.cage_days]
    if blind or not days:
        when = f" for {_some(blind)}" if blind != days else ""
        yield f"No cage data was seen{when}. The tables alone cannot show that {claim}."
    else:
        yield "Cage data was seen for every day."


def _as_of(snapshot: AsOf) -> str:
    day = snapshot.ledger.calendar.local(snapshot.now)[:10]
    return f"Status is as of {day}, when the last event was recorded."


def _nearness(own: PatronDay, limits: ThresholdsSet) -> str | None:
    if not own.patron:
        return "over" if own.singly_over(limits.ctr).transactions else None
    close = any(is_close(own.total(side), limits) for side in SIDES)
    return "over" if own.over(limits.ctr) else "close" if close else None


def _row(own: PatronDay) -> ReportRow:
    sums = {f"cash_{side}": own.total(side) for side in SIDES}
    return {
        "day": own.day,
        "patron": own.patron,
        "positions": positions_of(own.transactions),
    } | sums


def _filing_row(ctr: Ctr) -> ReportRow:
    filed = ctr.filing
    return _row(ctr.cash) | {
        "identity": ctr.identity.state if ctr.identity else "no patron",
        "status": ctr.status,
        "due": ctr.due,
        "bsa_id": filed and filed.bsa_id,
        "filed_at": filed and filed.at,
        "amends": filed and filed.amends,
        "record": filed and filed.record,
        "why": ctr.why,
    }


def _sheet(title: str, spec: str, rows: list[ReportRow], notes: list[str]) -> ReportSheet:
    return ReportSheet(title, columns(spec), rows, added(rows, _CASH), notes)


def _opened(
    sheet: ReportSheet, query: ReportQuery, book: CashBook, listed: list[PatronDay]
) -> ReportSheet:
    """The sheet as it is, or the transactions behind it if those were asked for."""
    if query.unnamed:
        listed = _unnamed(query, book)
    elif not query.detail:
        return sheet
    rows: list[ReportRow] = [
        {"day": own.day, "patron": own.patron, "cash_in": None, "cash_out": None}
        | {key: getattr(moved.event, key) for key in ("at", "position", "record", "source")}
        | {
            "table": moved.table or None,
            "kind": moved.kind,
            f"cash_{side_of(moved.kind)}": moved.amount,
            "recorded_as": None if moved.patron == own.patron else moved.patron,
            "positions": moved.positions,
        }
        for own in listed
        for moved in own.transactions
    ]
    title = "Cash with no patron" if query.unnamed else f"{sheet.title}, by transaction"
    return _sheet(title, _DETAIL, rows, sheet.notes)


def _unnamed(query: ReportQuery, book: CashBook) -> list[PatronDay]:
    return [
        PatronDay(own.day, None, [t for t in own.transactions if query.table in (None, t.table)])
        for own in book
        if not own.patron
    ]


def _notes(
    snapshot: AsOf, query: ReportQuery, book: CashBook, thresholds: Thresholds, name: str
) -> list[str]:
    notes = []
    unnamed = PatronDay("", None, [t for own in _unnamed(query, book) for t in own.transactions])
    if unnamed.transactions:
        sums = " and ".join(f"{amount(snapshot, unnamed.total(side))} {side}" for side in SIDES)
        notes.append(
            f"Cash with no patron: {sums}, in {len(unnamed.transactions)} transaction(s). "
            "--unnamed lists them."
        )
    notes += coverage(book, query.period(), thresholds)
    in_force = {getattr(on, name) for day in book.active_days if (on := thresholds.on(day))}
    if in_force:
        limits = " or ".join(amount(snapshot, limit) for limit in sorted(in_force))
        notes.append(
            f"Listed: cash in, or cash out, of more than {limits} in a gaming day, over the whole "
            "property. --detail shows the transactions."
        )
    return notes


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
