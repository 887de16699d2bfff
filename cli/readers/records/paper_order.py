"""Puts the papers of all of a file's sheets in order of time, less those that sum up others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal

import msgspec
from msgspec.structs import replace

from cli.readers.records.lines import SheetLine
from cli.readers.records.paper_sums import Record
from cli.readers.remarks import Remark, Skipped
from ledger.errors import BadRecord
from ledger.importing.line import Line
from ledger.messages import Message
from ledger.values.days import Calendar

# Among papers of one time: a shift's closer before the next opener, and a marker before its fate.
_AT_ONE_TIME = (
    *("opening_balance", "close_table", "open_table"),
    *("issue_marker", "repay_marker", "transfer_marker"),
)
_Papers = list[tuple[Line, Record]]


def in_order_of_time(items: Iterable[Line | Remark], calendar: Calendar) -> Iterator[Line | Remark]:
    def place(record: Record) -> tuple[str, int]:
        rank = (*_AT_ONE_TIME, record["type"]).index(record["type"])
        return calendar.resolve(record["at"])[0], rank

    papers: _Papers = []
    counts: dict[tuple[str | None, str], _Papers] = defaultdict(list)
    balances: dict[tuple[str | None, str], _Papers] = defaultdict(list)
    for item in items:
        if not isinstance(item, SheetLine) or item.is_void:
            yield item
        elif (record := msgspec.json.decode(item.json))["type"] == "count":
            counts[record.get("table"), record["day"]].append((item, record))
        elif record["type"] == "opening_balance":
            balances[record.get("patron"), record["kind"]].append((item, record))
        else:
            papers.append((item, record))
    for of_patron in balances.values():
        yield from _without_summaries(of_patron, papers)
    for of_table in counts.values():
        for line, record in of_table:
            if recap := [*_as_recap(line, record, of_table)]:
                yield from recap
            else:
                papers.append((line, record))
    yield from (line for line, record in sorted(papers, key=lambda paper: place(paper[1])))


def _without_summaries(balances: _Papers, kept: _Papers) -> Iterator[Line | Remark]:
    """Where several sheets give one patron's balance, keep the one that numbers most of it."""
    by_sheet: dict[str, _Papers] = defaultdict(list)
    for line, record in balances:
        by_sheet[line.sheet].append((line, record))
    detail = max(by_sheet.values(), key=lambda own: sum("marker" in record for _, record in own))
    for own in by_sheet.values():
        amount, total = (sum(Decimal(r["amount"]) for _, r in side) for side in (own, detail))
        if own is detail or all("marker" in record for _, record in own):
            kept += own
        elif amount == total:
            yield from (Skipped("totals") for _ in own)
        else:
            line, record = own[0]
            refusal = BadRecord(
                "conflicting-values",
                "{patron:quoted} has {amount} here, and {total} in sheet {sheet:quoted}",
                "make them agree, or leave one out with <option skip_sheet>",
                field="amount",
                patron=record.get("patron"),
                amount=amount,
                total=total,
                sheet=detail[0][0].sheet,
            )
            yield replace(line, refusal=refusal)


def _as_recap(line: Line, record: Record, counts: _Papers) -> Iterator[Line | Remark]:
    """What becomes of a table's count that stands beside its counts by shift or by box."""
    finer = [
        (other, count) for other, count in counts if count["id"].startswith(f"{record['id']}/")
    ]
    total = sum(Decimal(count["amount"]) for _, count in finer)
    sheets = {other.sheet for other, _ in finer} - {line.sheet}
    what = Message(
        "the count of table {table:quoted} on {day}", table=record.get("table"), day=record["day"]
    )
    if (sheets or finer[1:]) and total == Decimal(record["amount"]):
        yield Skipped("totals")
    elif sheets:
        refusal = BadRecord(
            "conflicting-values",
            "{what} is {amount} here, and {total} in sheet {sheet:quoted}",
            "make them agree, or give another box its number",
            field="amount",
            what=what,
            amount=Decimal(record["amount"]),
            total=total,
            sheet=min(sheets),
        )
        yield replace(line, refusal=refusal)
