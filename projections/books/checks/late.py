"""Raises an exception for each record that changed a day after its last sign-off."""

from collections.abc import Iterator

from projections.books.late_entries import OF_FIGURES, late_entries
from projections.books.period import Period
from projections.books.snapshot import Snapshot
from projections.books.table_day import TableDay
from projections.finding import Finding, people
from projections.wording import named, record_type


def late_findings(snapshot: Snapshot, days: list[TableDay]) -> Iterator[tuple[TableDay, Finding]]:
    if not (days and days[0].is_signed):
        return
    [signings] = snapshot.signings(Period.of_day(days[0].day)).values()
    signing = signings[-1]
    entries = late_entries(snapshot, days, signing.position)
    # A correction can change two tables' days. It stands at the one that it posted to last.
    posted = snapshot.postings.among("position", {event.position for _, event in entries}, "true")
    last_table = {
        one.position: one.table
        for one in posted
        if one.day == days[0].day and one.kind in OF_FIGURES
    }
    for day, event in entries:
        found = Finding(
            "late-entry",
            day.day,
            day.table or None,
            event.position,
            f"Record {named(event).id} ({record_type(event) or event.type}) came after the day was "
            "signed off",
            "no change",
            "a new record",
            people(event.by, *(getattr(event, "signed", None) or {}).values()),
            [signing.position, event.position],
        )
        found.is_repeat = last_table.get(event.position, day.table) != day.table
        yield day, found
