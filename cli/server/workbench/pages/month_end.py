"""Closing a month: how far its audit has got, its revenue and credit, and the files that go out."""

from pathlib import Path
from tempfile import TemporaryDirectory

from cli.actions.account_mapping import blank_mapping, kept_mapping, left_out, mapped, read_mapping
from cli.actions.certificate import certificate
from cli.actions.journal_files import HOW_TO_IMPORT, export_journal, journal_files
from cli.actions.month_pack import month_caution, month_facts, month_pack
from cli.render import FORMATS, JOURNAL_FORMATS, as_page, formats_of
from cli.render.archive import MEDIA_TYPE, zipped
from cli.render.general_ledger import MOST_LINES
from cli.server.workbench.act_forms import boxes_of, desk_of
from cli.server.workbench.forms import Field, Form, Typed
from cli.server.workbench.messages import PageResponse
from cli.server.workbench.pages.acts import show_form
from cli.server.workbench.sheets import Sheet
from cli.server.workbench.visit import Visit, at_one_position
from cli.server.workbench.words import label
from ledger.acting import pipeline
from ledger.acts.accounting import SetChart, as_lines
from ledger.aggregates.act import act_in, sender_of
from ledger.errors import BadRecord
from ledger.events.accounting import MonthClosed
from ledger.values.days import days_of_month
from projections import Report
from projections.books.as_of import AsOf
from projections.journal.accounts import CHART
from projections.journal.mapping import AccountMapping, whole_chart
from projections.reports import report_at
from projections.reports.todo.audit import has_more_to_post

_OF_JOURNAL = "Of the journal alone"
_KEEP_NAMES = "Keep the journal's own names for the accounts that are not mapped"
_PROGRAMS = {form: label(form) for form in JOURNAL_FORMATS} | {"xlsx": "Excel"}
_FILES = {"pack": "The whole pack"} | {
    form: f"The whole journal, for {program}" for form, program in _PROGRAMS.items()
}
_BY_ACCOUNT = Field("by", "flag", title="One entry, with the net of each account")
_FIELDS = (
    Field("what", "choice", True, choices=_FILES, title="What to save"),
    Field(
        "accounts", "file", hint="Only in place of the kept one.", title="Another chart of accounts"
    ),
    Field("keep_names", "flag", title=_KEEP_NAMES, group=_OF_JOURNAL),
    _BY_ACCOUNT._replace(group=_OF_JOURNAL),
)
_TO_POST = Field("form", "choice", True, choices=_PROGRAMS, title="Your books are in"), _BY_ACCOUNT
_CHART = Field("accounts", "file", True, "CSV or a workbook, with the headers Account and Maps to.")


@at_one_position
def month(visit: Visit) -> PageResponse:
    month, form = _month(visit), visit.form(_FIELDS, what="pack")
    if visit.is_post:
        with visit.as_of() as as_of, form.marking():
            return _saved(visit, as_of, month, form)
        if "accounts" in visit.request.uploads:
            # A browser empties the box of a file when it shows the form again.
            form.faults["accounts"] = (
                f"{form.faults.get('accounts', '')} Choose the file again.".strip()
            )
    return _page(visit, month, form=form)


def post(visit: Visit) -> PageResponse:
    """Save what is still to post."""
    month, posting = _month(visit), visit.form(_TO_POST)
    with posting.marking():
        values = posting.values()
        sender, form = sender_of(visit.user), values["form"]
        made = export_journal(
            visit.ledger, sender, visit.roles, month, form, by_account=values["by"]
        )
        return _download(visit, made.journal, form, made.name)
    with visit.as_of():
        return _page(visit, month, posting=posting)


def _month(visit: Visit) -> str:
    month = visit.asked("month") or visit.day[:7]
    days_of_month(month)
    return month


def _page(
    visit: Visit, month: str, form: Form | None = None, posting: Form | None = None
) -> PageResponse:
    with visit.as_of() as as_of:
        facts = dict(month_facts(as_of, month, visit.report("days", month=month)))
        caution, closing = month_caution(as_of, month), as_of.closings.of(month)
        exports, has_more = as_of.exports, has_more_to_post(as_of, month)
        proposed = [
            proposal.position
            for proposal in as_of.proposals
            if isinstance(act := act_in(proposal.content), MonthClosed) and act.month >= month
        ]
    reports = {
        name: visit.report(name, month=month) for name in ("revenue", "credit", "receivables")
    }
    for report in reports.values():
        report.notes = report.other_notes()
    last = exports.saved[-1] if exports.saved else None
    usual = {"form": last.form, "by": "true" if last.by_account else ""} if last else {}
    return visit.page(
        "month",
        first=f"{month}-01",
        facts=facts,
        caution=caution,
        closing=closing,
        proposed=proposed,
        is_over=days_of_month(month)[1] < visit.today,
        marks=[mark for mark in exports.posted if mark.month == month],
        unmarked=exports.unmarked(month),
        has_more=has_more,
        how_to_import=HOW_TO_IMPORT,
        form=form or Form(_FIELDS, Typed(what="pack")),
        posting=posting or Form(_TO_POST, Typed(usual)),
        totals=reports["revenue"].totals,
        sheets={name: Sheet(visit, report, key=name) for name, report in reports.items()},
    )


def _saved(visit: Visit, as_of: AsOf, month: str, form: Form) -> PageResponse:
    values, name = form.values(), f"{month}-position-{as_of.position}"
    what, mapping = values["what"], _uploaded(visit, as_of)
    if what == "pack":
        if values["by"]:
            raise BadRecord(
                "bad-option",
                "this is the whole pack, which holds the whole journal",
                "choose a file of the journal",
                field="what",
            )
        pack = month_pack(as_of, month, mapping)
        return visit.download(f"pack-{name}.zip", pack.content, MEDIA_TYPE)
    by = "account" if values["by"] else None
    journal = report_at(as_of.for_a_file(), "journal", month=month, by=by)
    if journal.is_empty:
        raise BadRecord(
            "bad-option", "the journal of {month} has no entry", field="what", month=month
        )
    if what in MOST_LINES:
        mapping = mapping or kept_mapping(as_of)
    # A download has no place for a warning.
    unmapped = left_out(mapping, journal) if mapping or what in MOST_LINES else None
    journal = mapped(mapping, journal, what)
    if unmapped and not values["keep_names"]:
        fault = "{unmapped} Map them, or tick the box below"
        raise BadRecord("missing-field", fault, field="accounts", unmapped=unmapped)
    return _download(visit, journal, what, f"journal-{name}")


def _download(visit: Visit, journal: Report, form: str, name: str) -> PageResponse:
    files = journal_files(journal, form, name)
    if len(files) > 1:
        return visit.download(f"{name}-{form}.zip", zipped(files), MEDIA_TYPE)
    [(file, content)] = files.items()
    return visit.download(file, content, formats_of("journal")[form][1])


def _uploaded(visit: Visit, as_of: AsOf) -> AccountMapping | None:
    if (upload := visit.request.uploads.get("accounts")) is None:
        return None
    with TemporaryDirectory() as folder:
        (file := Path(folder, "accounts")).write_bytes(upload[1])
        return read_mapping(str(file), as_of.tables(), "")


def chart(visit: Visit) -> PageResponse:
    """The kept chart of accounts. A file of another fills in the form that sets it."""
    form = visit.form([_CHART])
    with visit.as_of() as as_of:
        rows = whole_chart(as_of.reader)
        if visit.is_post:
            pipeline.act_named(desk_of(visit), "set_chart")
            with form.marking():
                if (mapping := _uploaded(visit, as_of)) is None:
                    raise BadRecord("missing-field", "choose a file", field="accounts")
                typed = Typed({k: "\n".join(v) for k, v in as_lines(mapping.rows).items()})
                return show_form(visit, SetChart, Form(boxes_of(SetChart.fields()), typed))
    return visit.page("chart", rows=rows, holds=CHART, form=form, how=HOW_TO_IMPORT)


def blank(visit: Visit) -> PageResponse:
    content = blank_mapping(has_chip_sets=visit.has_chip_sets)
    return visit.download("accounts.csv", content, FORMATS["csv"][1])


def of_day(visit: Visit) -> PageResponse:
    with visit.as_of() as as_of:
        page = as_page(certificate(as_of, visit.day))
    return visit.download(f"certificate-{visit.day}.html", page, FORMATS["html"][1])
