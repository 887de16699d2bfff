"""`report slips`: the register of fill and credit slips, with its voids and gaps."""

from msgspec.structs import replace

from ledger.aggregates.amounts import Amount
from ledger.events import cash
from projections.books.as_of import AsOf
from projections.books.slices import Slices
from projections.books.slip_gaps import Numbered, numbered_slips, slip_gaps
from projections.books.table_days import Books
from projections.reports.query import ReportQuery
from projections.reports.rows import (
    Cells,
    Count,
    Day,
    Detail,
    Money,
    Time,
    columns_of,
)
from projections.reports.sheet import ReportSheet
from projections.spool import Spool
from projections.wording import signers


class SlipRow(Cells, frozen=True, kw_only=True):
    kind: str
    series: str
    slip: Count
    through: Count | None = None
    day: Day
    at: Detail[Time | None] = None
    table: str | None = None
    amount: Money | None = None
    status: str
    signed: dict[str, str] | None = None
    request: Detail[str | None] = None
    reason: str | None = None
    position: Count
    fills: Detail[Money | None] = None
    credits: Detail[Money | None] = None
    record: str | None = None
    source: str | None = None
    signers: str | None = None
    """Whether those who spoiled, voided or last corrected it are proven or stated."""


class SlipTotals(Cells, frozen=True):
    """`amount` is what the tables gained: fills less credits."""

    amount: Money
    fills: Money
    credits: Money


def slips(as_of: AsOf, query: ReportQuery) -> ReportSheet:
    slices = Slices.of(as_of, query.period(), query.table)
    rows = Spool(
        (row for books in slices for row in _rows(books)),
        key=lambda row: (row.kind != "fill", row.series, row.slip),
    )
    fills, credits = sum(row.fills or 0 for row in rows), sum(row.credits or 0 for row in rows)
    text = as_of.money
    notes = [
        f"Fills {text(fills)} and credits {text(credits)}; void slips are not added.",
        "The total amount is fills less credits.",
    ]
    return ReportSheet(
        "Slip register",
        columns_of(SlipRow),
        rows,
        SlipTotals(fills - credits, fills, credits),
        notes,
    )


def _rows(books: Books) -> list[SlipRow]:
    rows = [
        _spoiled(slip, day)
        for slip, day in numbered_slips(books)
        if isinstance(slip, cash.SlipSpoiled) and books.wants(day, slip.table)
    ]
    rows += [
        _written(amount.event, amount, day)
        for amount, day, _ in books.booked
        if isinstance(amount.event, cash.SlipWritten) and books.wants(day, amount.table)
    ]
    rows += [
        replace(
            _row(next_slip, day, "missing"),
            slip=first,
            through=next_slip.slip - 1,
            record=None,
            source=None,
        )
        for first, next_slip, day in slip_gaps(books)
    ]
    return rows


def _row(slip: Numbered, day: str, status: str) -> SlipRow:
    return SlipRow(
        kind=slip.kind,
        series=slip.series,
        slip=slip.slip,
        day=day,
        status=status,
        position=slip.position,
        record=slip.record,
        source=slip.source or None,
    )


def _spoiled(slip: cash.SlipSpoiled, day: str) -> SlipRow:
    row = _row(slip, day, "spoiled")
    return replace(
        row,
        at=slip.at,
        table=slip.table or None,
        signed=dict(slip.signed),
        reason=slip.reason,
        signers=signers(slip),
    )


def _written(slip: cash.SlipWritten, amount: Amount, day: str) -> SlipRow:
    return replace(
        _row(
            slip, day, "void" if amount.is_void else "corrected" if amount.amendments else "written"
        ),
        at=slip.at,
        table=amount.table,
        amount=amount.stated,
        fills=amount.value if slip.kind == "fill" else None,
        credits=amount.value if slip.kind == "credit" else None,
        signed=dict(amount.signed),
        request=str(slip.request) if slip.request else None,
        reason="; ".join(amendment.reason for amendment in amount.amendments) or None,
        signers=signers(amount.amendments[-1]) if amount.amendments else None,
    )
