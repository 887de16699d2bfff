"""`report todo`: all that is open for a reader's roles, of any age, the most urgent first."""

from collections.abc import Iterator
from itertools import chain

from ledger.events.office import ExceptionCode
from ledger.messages import Message, Text
from ledger.policy import ROLES, Permission
from ledger.runtime.batches import batches
from projections.books.as_of import AsOf
from projections.books.findings import Findings
from projections.reports.admin.approvals import approval_row
from projections.reports.compliance.queue import CONFIDENTIAL
from projections.reports.declaration import ReportKind
from projections.reports.listing import Listing
from projections.reports.query import ReportOptions
from projections.reports.rows import columns_of
from projections.reports.sheet import ReportSheet
from projections.reports.todo import audit, compliance
from projections.reports.todo.items import Section, TodoRow

_ROWS_A_BATCH = 200
_NO_REGISTER = Message(
    "No table is registered, so a table whose papers were all lost is not noticed. "
    "See <report tables>."
)


def todo(as_of: AsOf, query: ReportOptions) -> ReportSheet:
    parts = sections(as_of, query)
    dated = [section for section in parts if section.kind in ("ctr", "case")]

    def rows() -> Iterator[TodoRow]:
        yield from sorted(chain(*(part.rows() for part in dated)), key=lambda row: row.due or "9")
        for section in parts:
            yield from () if section in dated else section.rows()

    total, overdue = sum(part.size for part in parts), sum(part.overdue for part in parts)
    notes: list[Text] = [f"{total:,} open, {overdue:,} overdue." if total else "Nothing is open."]
    if Permission.READ_BOOKS.is_held_by(as_of.roles) and not as_of.register.tables:
        notes.append(_NO_REGISTER)
    if any(section.kind in ("case", "alert") for section in parts):
        notes.append(CONFIDENTIAL)
    elif _is_token(as_of) and Permission.READ_CASH.is_held_by(as_of.roles):
        notes.append("No token is told which alerts and cases are open.")
    listing = Listing(lambda: batches(rows(), _ROWS_A_BATCH))
    return ReportSheet(columns_of(TodoRow), listing, notes=notes, is_of_books=False)


def sections(as_of: AsOf, query: ReportOptions) -> list[Section]:
    """Those that have any item. A user has what they can act on, and a token what it can read."""
    if not as_of.position:
        return []
    period, roles, found = query.period(), as_of.roles, list[Section]()
    reads_books = _is_token(as_of) and Permission.READ_BOOKS.is_held_by(roles)
    if Permission.READ_CASH.is_held_by(roles):
        found.append(compliance.ctrs(as_of, query))
    cases, alerts = None, None
    if Permission.COMPLY.is_held_by(roles):
        cases, alerts = compliance.casework(as_of, query)
    found += filter(None, (cases, _approvals(as_of, query), alerts))
    if reads_books or Permission.AUDIT.is_held_by(roles):
        found.append(audit.exceptions(as_of, Findings(as_of, period, query.table)))
        found.append(audit.days(as_of, period, query.table))
        if query.table is None:
            found += audit.months(as_of, period), audit.journals(as_of, period)
    elif codes := _codes_for(as_of):
        found.append(audit.exceptions(as_of, Findings(as_of, period, query.table, codes)))
    elif Permission.COMPLY.is_held_by(roles):
        # An auditor may not even read the cage's cash that is held.
        found.append(audit.exceptions(as_of, Findings(as_of, period, "", ["held"])))
    return [section for section in found if section.size]


def _is_token(as_of: AsOf) -> bool:
    return as_of.roles is not None and ROLES.keys().isdisjoint(as_of.roles)


def _codes_for(as_of: AsOf) -> list[ExceptionCode]:
    codes: list[ExceptionCode] = []
    if Permission.ENTER_PAPERWORK.is_held_by(as_of.roles):
        codes += audit.ANSWERED_BY_PAPERS
    if "surveillance" in (as_of.roles or ()):
        codes += audit.OF_PLAY
    if codes and Permission.COMPLY.is_held_by(as_of.roles):
        codes.append("held")
    return codes


def _approvals(as_of: AsOf, query: ReportOptions) -> Section:
    rows = []
    for proposal in as_of.proposals:
        row = approval_row(as_of, proposal, as_of.roles)
        if not (row and query.period().holds(row.day) and query.table in (None, row.table)):
            continue
        is_user = as_of.roles is not None and not _is_token(as_of)
        if is_user and (row.proposer == as_of.user or {*row.needs}.isdisjoint(as_of.roles or ())):
            continue
        message = Message("{user} proposes: {what}", user=row.proposer, what=row.what)
        rows.append(
            TodoRow(
                kind="approval",
                day=row.day,
                table=row.table,
                message=message,
                position=row.proposal,
            )
        )
    return Section.of("approval", rows)


REPORT = ReportKind(
    name="todo",
    title="To do",
    about="All that is open for your roles, the most urgent first",
    permission=Permission.READ_ACCESS,
    options=ReportOptions,
    rows=[TodoRow],
    build=todo,
    rank=5,
    is_timeless=True,
    reads_cash=True,
)
