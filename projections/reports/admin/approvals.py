"""`report approvals`: the proposals that wait for a second person."""

from typing import Annotated

from ledger.aggregates.access import Access
from ledger.aggregates.act import act_in, amending, permission_to_approve
from ledger.api import read_access
from ledger.events import Event
from ledger.events.access import AccessEvent, ActProposed
from ledger.events.cash import BoxCounted
from ledger.events.floor import TableNotOpened
from ledger.messages import ByInterface, Message, Text
from ledger.policy import Permission, Roles
from projections.books.as_of import AsOf
from projections.descriptions.sentences import named, record_type, sentence
from projections.reports.declaration import ReportKind
from projections.reports.marks import Names, Trait
from projections.reports.query import ReportOptions
from projections.reports.rows import (
    Cells,
    Count,
    Detail,
    EventType,
    GamingDay,
    Sentence,
    Table,
    Time,
    columns_of,
)
from projections.reports.sheet import ReportSheet
from projections.reports.visibility import may_see, target_of

_SEE_EFFECT = ByInterface(
    "<command approve PROPOSAL --user ID --dry-run> shows what one would change.",
    "Open one to see its effect.",
)


class ApprovalRow(Cells, frozen=True):
    proposal: Annotated[Count, Names("proposal"), Trait.OPENS]
    proposer: str
    proposed_at: Time
    day: Detail[GamingDay | None]
    table: Table | None
    type: Detail[EventType]
    record: Detail[str]
    what: Annotated[Sentence, Names("proposal", by="proposal")]
    amends: Sentence | None
    needs: list[str]


def proposals_about(as_of: AsOf, record: Event) -> list[ApprovalRow]:
    """The voids, corrections and the like of a record that wait for a second person."""
    about = amending(as_of.proposals, named(record))
    return list(filter(None, (approval_row(as_of, proposal, as_of.roles) for proposal in about)))


def approvals(as_of: AsOf, query: ReportOptions) -> ReportSheet:
    rows = [
        row
        for row in (approval_row(as_of, proposal, as_of.roles) for proposal in as_of.proposals)
        if row and query.period().holds(row.day) and query.table in (None, row.table)
    ]
    notes: list[Text] = [Message(_SEE_EFFECT)]
    if not rows:
        notes = ["No proposal waits that matches." if query.filters() else "No proposal waits."]
    if as_of.roles is not None:
        notes.append("Only the proposals that your roles may see are listed.")
    title = "Proposals that wait"
    return ReportSheet(columns_of(ApprovalRow), rows, notes=notes, is_of_books=False, title=title)


def approval_row(as_of: AsOf, proposal: ActProposed, roles: Roles) -> ApprovalRow | None:
    """None if these roles may not see it. Whoever may approve an act may see it."""
    ledger, act = as_of.ledger, act_in(proposal.content)
    target = target_of(as_of.reader, act)
    people = read_access(as_of.reader) if isinstance(act, AccessEvent) else Access("")
    needs = permission_to_approve(act, target, proposal.user, people)
    if not (needs.is_held_by(roles) or may_see(as_of.reader, act, roles)):
        return None
    day, table = as_of.place_of(target) if target else (act.day, act.table)
    if isinstance(act, TableNotOpened | BoxCounted):
        day = act.for_day
    return ApprovalRow(
        proposal=proposal.position,
        proposer=proposal.user,
        proposed_at=proposal.recorded_at,
        day=None if isinstance(act, AccessEvent) else day,
        table=table or None,
        type=record_type(act) or act.type,
        record=act.record,
        what=sentence(act, ledger.currency, ledger.calendar, proposed=True),
        amends=sentence(target, ledger.currency, ledger.calendar) if target else None,
        needs=list(needs.roles),
    )


REPORT = ReportKind(
    name="approvals",
    title="Approvals",
    about="Proposals that wait for a second person",
    permission=Permission.READ_ACCESS,
    options=ReportOptions,
    rows=[ApprovalRow],
    build=approvals,
    rank=230,
    is_timeless=True,
)
