"""The inbox of proposals, and the second person's decision on one."""

from itertools import islice

from cli.server.workbench.act_forms import desk_of
from cli.server.workbench.forms import KEPT_FOR_EVER, PASSWORD, Field
from cli.server.workbench.messages import PageResponse
from cli.server.workbench.pages.errors import missing, position_in
from cli.server.workbench.pages.signing import after
from cli.server.workbench.sheets import Sheet
from cli.server.workbench.visit import ROWS_A_PAGE, Visit
from cli.server.workbench.wording import as_phrase
from ledger import Refusal
from ledger.acting.pipeline import preview_approval
from ledger.aggregates.act import act_in
from ledger.events import Event, streams
from ledger.events.access import ActProposed, ActRejected
from ledger.events.compliance import PatronLinked
from ledger.messages import Message
from projections.descriptions.sentences import data, sentence
from projections.reports.admin.approvals import ApprovalRow, approval_row
from projections.reports.rows import columns_of
from projections.reports.sheet import published
from projections.reports.surveillance.lookups import trail_rows
from projections.reports.visibility import target_of

_FOR_MACHINES = "key", "halves", "sha256", "acknowledged", "basis"
_REASON = Field("reason", "long", hint=KEPT_FOR_EVER)


def inbox(visit: Visit) -> PageResponse:
    """Paperwork, tables and opening balances come in numbers, and can be approved together."""
    report = visit.report("approvals")
    paperwork = {
        str(row["proposal"]): f"{row['proposal']:,}: {as_phrase(row['what'])}"
        + "".join(f", {as_phrase(row[key])}" for key in ("day", "table") if row[key])
        for row in report.rows
        if ("clerk" in row["needs"] or row["type"] in ("set_table", "opening_balance"))
        and row["proposer"] != visit.user
        and visit.may_decide(row["needs"])
    }
    choices = dict(islice(paperwork.items(), ROWS_A_PAGE))
    form = visit.form([Field("proposals", "checks", True, choices=choices), PASSWORD])
    if visit.is_post:
        with form.marking():
            values = form.values()
            session = visit.signer(values["password"])
            with visit.ledger.writer.appending():
                for position in sorted(map(int, values["proposals"])):
                    session.approve(position)
            return visit.done("/approvals", f"{len(values['proposals'])} approved and carried out.")
    # A narrow screen shows only the first columns.
    report.columns.sort(key=lambda column: column.key not in ("proposal", "what"))
    together = form if (len(choices) > 1 and not visit.is_past) or form.faults else None
    return visit.page("approvals", sheet=Sheet(visit, report, also=["day"]), form=together)


def _decision_in_words(visit: Visit, decision: Event, proposer: str) -> Message:
    if isinstance(decision, ActRejected) and decision.user == proposer:
        said = "{user} withdrew it: {reason}" if decision.reason else "{user} withdrew it"
        return Message(said, user=proposer, reason=decision.reason)
    return sentence(decision, visit.ledger.currency, visit.calendar)


def proposal(visit: Visit) -> PageResponse:
    position, ledger = position_in(visit), visit.ledger
    with visit.as_of() as as_of:
        events = as_of.reader.in_streams([streams.proposal(position)])
        proposed, decisions = next(iter(events), None), events[1:]
        row = isinstance(proposed, ActProposed) and approval_row(as_of, proposed, visit.roles)
        if not (row and isinstance(proposed, ActProposed)):
            raise missing("proposal that your roles may see")
        act = act_in(proposed.content)
        target = target_of(as_of.reader, act)
        amended = trail_rows(as_of, [target] if target else [])
    approving, rejecting = visit.form([PASSWORD]), visit.form([_REASON, PASSWORD])
    if visit.request.form.get("step") == "approve":
        with approving.marking():
            outcome = visit.signer(approving.values()["password"]).approve(position)
            notice = f"Proposal {position:,} is approved and carried out."
            return after(visit, outcome, "/approvals", notice)
    elif visit.request.form.get("step") == "reject":
        with rejecting.marking():
            values = rejecting.values()
            visit.signer(values["password"]).reject(position, values.get("reason", ""))
            fate = "withdrawn" if row.proposer == visit.user else "rejected"
            return visit.done("/approvals", f"Proposal {position:,} is {fate}.")
    effect, obstacle, compared = None, None, None
    if isinstance(act, PatronLinked) and not decisions:
        compared = desk_of(visit).linking.comparison(act.patron, act.same_as)
    if not decisions and visit.may_decide(row.needs) and row.proposer != visit.user:
        try:
            effect = preview_approval(desk_of(visit), position)
        except Refusal as refusal:
            obstacle = refusal.text
    return visit.page(
        "proposal",
        row=published(ledger, columns_of(ApprovalRow), row, visit.wording),
        stated={k: v for k, v in data(act, ledger.currency).items() if k not in _FOR_MACHINES},
        amended=amended,
        compared=compared,
        decisions=[(one, _decision_in_words(visit, one, row.proposer)) for one in decisions],
        preview=effect,
        obstacle=obstacle,
        approving=approving,
        rejecting=rejecting,
    )
