"""Each role's first screen: what is open for it, and what a new ledger still lacks."""

from collections.abc import Iterator
from typing import NamedTuple

from cli.server.workbench.badges import open_sections
from cli.server.workbench.messages import PageResponse
from cli.server.workbench.steps import of_alert, of_ctr_to_do
from cli.server.workbench.visit import Visit, at_one_position
from ledger.api import read_access
from ledger.events import streams
from ledger.policy import Permission
from projections.books.as_of import AsOf
from projections.books.findings import Findings
from projections.books.period import Period
from projections.books.unfinished import has_records
from projections.journal.mapping import kept_chart
from projections.reports.audit.exceptions import ExceptionRow, exception_rows
from projections.reports.rows import columns_of
from projections.reports.sheet import ReportRow, publisher
from projections.reports.todo.items import TodoRow

_ITEMS_A_PAGE = 15


class Step(NamedTuple):
    """One step of setting a ledger up."""

    what: str
    is_done: bool
    permission: Permission
    button: str
    address: str


@at_one_position
def todo(visit: Visit) -> PageResponse:
    publish_row = publisher(visit.ledger, columns_of(TodoRow), visit.wording)
    with visit.as_of() as as_of:
        sections = [
            (section, visit.paged(map(publish_row, section.rows()), _ITEMS_A_PAGE, section.kind))
            for section in open_sections(as_of)
        ]
        steps = [] if visit.is_past else list(_steps(as_of))
        shown = [row for _, page in sections for row in page.items if row["kind"] == "exception"]
        findings = _findings(visit, as_of, shown)
    is_wanted = any(visit.may(step.permission) and not step.is_done for step in steps)
    return visit.page(
        "todo",
        sections=[(section, page._replace(total=section.size)) for section, page in sections],
        findings=findings,
        of_ctr=of_ctr_to_do,
        of_alert=of_alert,
        steps=steps if is_wanted else [],
        has_register=visit.is_past or steps[1].is_done,
    )


def _findings(
    visit: Visit, as_of: AsOf, items: list[ReportRow]
) -> dict[tuple[str, int, str | None], ReportRow]:
    """The rows of `exceptions` on these items' days. They say what would answer each."""
    findings, days = Findings(as_of, Period()), {item["day"] or "" for item in items}
    waiting = [one for day in days for one in findings.on(Period.of_day(day), only_waiting=True)]
    publish_row = publisher(visit.ledger, columns_of(ExceptionRow), visit.wording)
    return {(r.code, r.position, r.day): publish_row(r) for r in exception_rows(as_of, waiting)}


def _steps(as_of: AsOf) -> Iterator[Step]:
    people = read_access(as_of.reader)
    seen = len(as_of.tables())
    yield Step(
        "Add a clerk, two auditors and a second administrator, so that nobody acts alone.",
        people.has_dual_control and len(people.holders("auditor")) > 1,
        *(Permission.ADMINISTER, "Add a user", "/users/add"),
    )
    yield Step(
        "Register the tables, so that missing papers are noticed."
        + (f" The ledger has seen {seen:,}." if seen and not as_of.register.tables else ""),
        bool(as_of.register.tables),
        *(Permission.AUDIT, "Register the tables", "/tables"),
    )
    yield Step(
        "Bring in the first day's papers.",
        has_records(as_of, Period()),
        *(Permission.ENTER_PAPERWORK, "Import", "/import"),
    )
    yield Step(
        "Give your chart of accounts, for the journal.",
        bool(kept_chart(as_of.reader)),
        *(Permission.AUDIT, "Chart of accounts", "/month/chart"),
    )
    if as_of.currency.code == "USD":
        yield Step(
            "Give the casino's details, which every CTR carries.",
            bool(as_of.reader.in_streams([streams.FILER])),
            *(Permission.COMPLY, "The casino's details", "/acts/set_filer"),
        )
