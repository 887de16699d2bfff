"""`report slips`: the register of fill and credit slips, with its voids and gaps."""

from collections.abc import Iterator, Sequence
from typing import Annotated, cast

from msgspec.structs import replace

from ledger.aggregates.amounts import Amount
from ledger.events import cash, streams
from ledger.policy import Permission
from projections.books.as_of import AsOf
from projections.books.checks.slips import Numbered, split_serial, unused_before
from projections.books.period import Period
from projections.books.postings import standing
from projections.books.totals import DAY_TOTALS
from projections.descriptions.sentences import signers
from projections.reports.declaration import ReportKind
from projections.reports.listing import Listing, growing
from projections.reports.marks import Shown
from projections.reports.query import ReportOptions
from projections.reports.rows import (
    ITS_RECORD,
    Cells,
    Choice,
    Count,
    Detail,
    GamingDay,
    Money,
    OfChipSets,
    Position,
    Sentence,
    Status,
    Table,
    Time,
    columns_of,
)
from projections.reports.sheet import ReportSheet


class SlipRow(Cells, frozen=True, kw_only=True):
    kind: Choice
    series: str
    slip: Annotated[Count, Shown.SERIAL]
    through: Annotated[Count | None, Shown.SERIAL] = None
    day: GamingDay
    at: Detail[Time | None] = None
    table: Table | None = None
    amount: Money | None = None
    chip_set: OfChipSets[str | None] = None
    status: Status
    signed: dict[str, str] | None = None
    request: Detail[str | None] = None
    reason: Sentence | None = None
    position: Position
    fills: Detail[Money | None] = None
    credits: Detail[Money | None] = None
    record: str | None = None
    source: str | None = None
    signers: str | None = None
    """Whether those who spoiled, voided or last corrected it are proven or stated."""

    figure_links = (ITS_RECORD,)


class SlipTotals(Cells, frozen=True):
    """`amount` is what the tables gained: fills less credits."""

    amount: Money
    fills: Money
    credits: Money


def slips(as_of: AsOf, query: ReportOptions) -> ReportSheet:
    period = query.period()

    def batches() -> Iterator[list[SlipRow]]:
        for series in _series(as_of):
            for serials in growing(as_of.postings.serials(period, series), 250, 2000):
                yield _rows(as_of, serials, period, query.table)

    rows = Listing(batches)
    sums = as_of.totals.query(DAY_TOTALS, "SUM(fills), SUM(credits)", period, query.table, "is_day")
    fills, credits = (sum(filter(None, amounts)) for amounts in zip(*sums, strict=True))
    text = as_of.money
    notes = [
        f"Fills {text(fills)} and credits {text(credits)}; void slips are not added.",
        "The total amount is fills less credits.",
    ]
    if as_of.has_chip_sets:
        notes.append("Rolling chips are added at face value, and promotional chips are not.")
    return ReportSheet(
        columns_of(SlipRow),
        rows,
        SlipTotals(fills - credits, fills, credits),
        notes,
    )


def _series(as_of: AsOf) -> list[str]:
    """The start of the serials of each series: fills, and then credits."""
    starts, after = [], "slip/"
    while serial := as_of.postings.serial_after("slip/", after):
        starts.append(split_serial(serial)[0])
        after = streams.end_of(starts[-1])
    return sorted(
        starts, key=lambda start: (not start.startswith("slip/fill/"), streams.parts(start))
    )


def _rows(as_of: AsOf, serials: Sequence[str], period: Period, table: str | None) -> list[SlipRow]:
    postings = standing(as_of.postings.among("serial", serials, "serial <> ''"))
    postings = [slip for slip in postings if period.holds(slip.day) and table in (None, slip.table)]
    amounts, rows = as_of.amounts(postings), []
    events = {at: amount.event for at, amount in amounts.items()}
    slips = cast(
        dict[int, Numbered], as_of.events_at({s.subject for s in postings} - events.keys()) | events
    )
    for posting in postings:
        slip = slips[posting.subject]
        if isinstance(slip, cash.SlipSpoiled):
            rows.append(_spoiled(slip, posting.day))
        else:
            rows.append(_written(slip, amounts[slip.position], posting.day))
    for first, last, before in () if table else unused_before(as_of, postings):
        missing = _row(slips[before.subject], before.day, "missing")
        rows.append(replace(missing, slip=first, through=last, record=None, source=None))
    return sorted(rows, key=lambda row: row.slip)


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
    worth = 0 if slip.set_kind == "promotional" else amount.value
    return replace(
        _row(
            slip, day, "void" if amount.is_void else "corrected" if amount.amendments else "written"
        ),
        at=slip.at,
        table=amount.table,
        amount=amount.stated,
        chip_set=slip.chip_set,
        fills=worth if slip.kind == "fill" else None,
        credits=worth if slip.kind == "credit" else None,
        signed=dict(amount.signed),
        request=str(slip.request) if slip.request else None,
        reason="; ".join(amendment.reason for amendment in amount.amendments) or None,
        signers=signers(amount.amendments[-1]) if amount.amendments else None,
    )


REPORT = ReportKind(
    name="slips",
    title="Slip register",
    about="Fill and credit slips, and missing numbers",
    permission=Permission.READ_BOOKS,
    options=ReportOptions,
    rows=[SlipRow],
    build=slips,
    rank=130,
)
