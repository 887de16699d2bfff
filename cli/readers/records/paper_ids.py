"""Makes a record's id from what identifies its paper, so that a second import writes nothing.

Ledgers hold these ids, so the way to make them must not change.
"""

from cli.readers.columns.paper import TENDERS
from cli.readers.formats.cells import Fields
from cli.readers.records.paper_sums import Record
from cli.readers.values.labels import label, paper_number
from ledger.events.streams import name

TRAYS = {"open_table": "opener", "close_table": "closer"}
ID_NEEDS = {
    **dict.fromkeys(("fill", "credit"), "slip"),
    **dict.fromkeys(("issue_marker", "transfer_marker"), "marker"),
    **dict.fromkeys(("repay_marker", "cage", "pay_goodwill", "return_check"), "at"),
    "cage_copy": "number",
}
"""The field without which a type of record has no id, where that is not its day."""


def paper_id(record: Record, cells: Fields, part: str, day: str, has_clock: bool) -> str:
    type, table, marker = record["type"], record.get("table"), record.get("marker")
    shift, window = (label(cells.get(field, ""), field) for field in ("shift", "window"))
    box, serial, slip = (paper_number(cells.get(f, ""), f) for f in ("box", "serial", "slip"))
    shift = shift and shift.casefold()
    clock = record.get("at", "")[11:19].replace(":", "")
    moment = clock if has_clock else shift
    marks = [serial or slip] if serial or slip else [moment, record.get("patron")]
    parts: tuple[str | None, ...]
    match type:
        case "open_table" | "close_table":
            parts = TRAYS[type], table, day, shift
        case "count":
            parts = type, table, day, shift, box and box.lstrip("0")
        case "fill" | "credit":
            parts = type, record.get("series"), str(record["slip"])
        case "cage_copy":
            parts = "copy", record["kind"], record.get("series"), record["number"]
        case "repay_marker":
            parts = "marker", marker, "payment", day, clock
        case "return_check":
            parts = "marker", marker, "returned", day, clock
        case "pay_goodwill":
            parts = "goodwill", table, day, *marks
        case "cage":
            tender = record.get("tender") if part in TENDERS else None
            parts = type, day, window, *marks, record["kind"], tender
        case _:
            parts = "marker", marker, "transfer" if type == "transfer_marker" else None
    return name(*filter(None, parts))
