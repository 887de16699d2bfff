"""Commands that open, staff and close a table, and the search for the opening that one means."""

from ledger import streams
from ledger.aggregates.opening import Opening
from ledger.aggregates.shoe import Shoe
from ledger.errors import Refusal
from ledger.events import Event, cash
from ledger.floor import Floor


def latest_opening(floor: Floor, table: str) -> Opening:
    opening = floor.openings.get(table)
    if opening is None:
        stream = floor.latest(streams.prefix("table", table))
        opening = floor.openings[table] = floor.get(Opening, stream)
    return opening


def opening_at(floor: Floor, table: str, at: str) -> Opening:
    """The last opening that began at or before `at`. It may have closed since."""
    latest = latest_opening(floor, table)
    if latest.opened_at <= at:
        return latest
    prefix = streams.prefix("table", table)
    return floor.get(Opening, floor.before(prefix, streams.end_of(f"{prefix}{at}/")))


def open_opening(floor: Floor, command: Event) -> Opening:
    """The opening in which play or a closer happens. Its day becomes the command's."""
    at, opening = command.at or "", latest_opening(floor, command.table)
    if at < opening.opened_at:
        opening = opening_at(floor, command.table, at)
    if not opening.is_open:
        # A late opening ends at the very time at which the next began.
        prefix = streams.prefix("table", command.table)
        opening = floor.get(Opening, floor.before(prefix, prefix + at))
    if not opening.is_open:
        raise Refusal(
            "table-not-open",
            f"table {command.table} is not open at that time; send its `open_table` first, "
            "or check `table` and `at`",
        )
    floor.day = opening.day
    return opening


def take_day_of_opening(floor: Floor, command: Event) -> Opening:
    """Money joins the opening that spans its time, and otherwise keeps its own day."""
    opening = opening_at(floor, command.table, command.at or "")
    if opening.spans(command.at or ""):
        floor.day = opening.day
    return opening


def open_table(floor: Floor, opener: cash.TableOpened) -> None:
    table, at = opener.table, opener.at or ""
    before = opening_at(floor, table, at)
    late = before is not latest_opening(floor, table)
    stream = streams.opening(table, at, floor.position + 1)
    opening = floor.start_under(Opening, streams.prefix("table", table), stream)
    del floor.openings[table]
    floor.day = opener.for_day or floor.day
    opening.open(opener, before, late=late)
    floor.aggregates.pop(before.id)
    if opening.shoe and opening.rules:
        floor.get(Shoe, opening.shoe).record(opening.attendance(with_rules=True))


def change_staff(floor: Floor, staff: cash.StaffChanged) -> None:
    opening = take_day_of_opening(floor, staff)
    opening.record(staff)
    if opening.shoe and opening.rules and opening.is_open:
        floor.get(Shoe, opening.shoe).record(opening.attendance(with_rules=False))


def close_table(floor: Floor, closer: cash.TableClosed) -> None:
    prefix = streams.prefix("table", closer.table)
    opening = open_opening(floor, closer)
    before = floor.before(prefix, opening.id)
    # Only an opening that was entered after this one can still be open before it.
    is_late = streams.parts(before)[-1] > streams.parts(opening.id)[-1]
    if is_late and (earlier := floor.get(Opening, before)).opener and earlier.is_open:
        if opening.opened_at != closer.at:
            raise Refusal(
                "table-already-open",
                f"the late opening {earlier.opener.record} at table {closer.table} has no closer, "
                "and this one would overlap the next opening; send that closer first, with an "
                "`at` no later than the next opener's",
            )
        opening = earlier
    floor.day = opening.day
    opening.record(closer)
    if opening.shoe and (shoe := floor.get(Shoe, opening.shoe)).unfinished():
        opening.record(cash.GapReported(f"the table closed during round {shoe.unfinished()}"))
        shoe.interrupt()
