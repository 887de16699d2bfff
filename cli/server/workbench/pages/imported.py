"""One import: its file, the records that it brought, and whether it has been taken back."""

from typing import cast

from cli.server.workbench.messages import PageResponse
from cli.server.workbench.pages.errors import missing, position_in
from cli.server.workbench.visit import Visit
from ledger.aggregates.act import act_in
from ledger.events import streams
from ledger.events.imports import FileImported
from ledger.events.taking_back import ImportRestored, ImportVoided
from projections.reports.admin.approvals import approval_row
from projections.reports.audit.imports import ImportRow, import_row, records_of
from projections.reports.rows import columns_of
from projections.reports.sheet import published
from projections.reports.surveillance.lookups import trail_rows
from projections.reports.visibility import may_see


def one_import(visit: Visit) -> PageResponse:
    number = position_in(visit)
    with visit.as_of() as as_of:
        parts = cast(list[FileImported], as_of.reader.in_streams([streams.imported(number)]))
        if not parts:
            raise missing("import")
        row = published(visit.ledger, columns_of(ImportRow), import_row(as_of, parts))
        records = visit.paged(
            (place, first)
            for place, first in records_of(as_of, parts)
            if may_see(as_of.reader, first, visit.roles)
        )
        places = [place for place, _ in records.items]
        told = trail_rows(as_of, [first for _, first in records.items])
        taken_back = as_of.taken_back
        acts = taken_back.voids.get(number), taken_back.restorations.get(number)
        story = trail_rows(as_of, filter(None, acts))
        proposals = [
            approval_row(as_of, proposal, visit.roles)
            for proposal in as_of.proposals
            if isinstance(act := act_in(proposal.content), ImportVoided | ImportRestored)
            and act.import_id == number
        ]
    may_act = not (visit.is_past or proposals)
    return visit.page(
        "imported",
        row=row,
        paged=records,
        records=list(zip(places, told, strict=True)),
        story=story,
        waiting=list(filter(None, proposals)),
        may_void=may_act and not story and visit.may_do("void_import"),
        may_restore=may_act and len(story) == 1 and visit.may_do("restore_import"),
    )
