"""The pack of a month: its reports, journal, certificates and checkpoint, all at one position."""

from collections.abc import Iterator
from hashlib import sha256
from io import BytesIO
from typing import NamedTuple

from msgspec.structs import replace

from cli.actions.account_mapping import kept_mapping, left_out, mapped
from cli.actions.certificate import certificate
from cli.actions.journal_files import journal_files
from cli.render import JOURNAL_FORMATS, Document, as_bytes, as_page
from cli.render.archive import zipped
from cli.render.text import provenance, readable
from cli.render.workbook import write_several
from ledger import Ledger, Unavailable
from ledger.errors import BadRecord, Damaged
from ledger.signing.notes import Checkpoint
from ledger.values.days import add_days, days_of_month
from projections import Report
from projections.books.as_of import AsOf
from projections.books.period import Period
from projections.books.unfinished import caution, has_records, listed, unfinished
from projections.descriptions.controls import exceptions_to_dual_control
from projections.descriptions.sentences import signers
from projections.journal.mapping import AccountMapping
from projections.reports import report_at
from projections.reports.admin.approvals import approval_row

# Each sheet's name, its report and options, and what it holds.
_SHEETS: dict[str, tuple[str, dict[str, object], str]] = {
    "revenue": ("revenue", {}, "Gross revenue, by day"),
    "days": ("days", {}, "Each day's state and signer"),
    "tables": (
        "drop",
        {"by": "table", "to_date": True},
        "Statistical drop, win and statistical hold by table, with the year to date",
    ),
    "drop": ("drop", {}, "The master game report, by day and table"),
    "accounts": ("journal", {"by": "account"}, "The net of each account"),
    "journal": ("journal", {}, "The journal"),
    "credit": ("credit", {}, "The roll-forward of credit"),
    "receivables": ("receivables", {}, "What each patron owes, by age"),
    "markers": ("markers", {}, "Each marker's roll-forward"),
    "slips": ("slips", {}, "Fill and credit slips"),
    "matching": ("matching", {}, "Each slip and marker beside the cage's copy"),
    "deposits": ("deposits", {}, "The roll-forward of each patron's front money"),
    "boxes": ("boxes", {}, "What each drop box held"),
    "commission": ("commission", {}, "Commission"),
    "exceptions": ("exceptions", {}, "Exceptions, and their explanations"),
    "adjustments": ("adjustments", {}, "Records entered after a sign-off"),
    "access": ("access", {}, "Who could do what at the month's end"),
}
_SHEETS_OF_CHIP_SETS: dict[str, tuple[str, dict[str, object], str]] = {
    "segments": ("revenue", {"by": "segment"}, "Gross revenue of premium and of mass play"),
    "programs": ("programs", {}, "Each rebate programme's turnover and rebate"),
    "rolling": ("rolling", {}, "Each purchase and return of rolling chips"),
    "trays": ("trays", {}, "Each chip set in each tray"),
}


class Pack(NamedTuple):
    content: bytes
    warnings: list[str]


def month_caution(as_of: AsOf, month: str) -> str | None:
    """Why a month's figures are not final, in one line."""
    period = Period(*days_of_month(month))
    reasons = []
    if uncounted := caution(as_of, period):
        reasons.append(uncounted)
    if as_of.today <= (period.last or ""):
        reasons.append("The month was not over at this position.")
    if not has_records(as_of, period):
        reasons.append("The ledger has no play or money in this month.")
    return " ".join(reasons) or None


def month_facts(as_of: AsOf, month: str, days: Report) -> Iterator[tuple[str, str]]:
    """How far the month's audit has got."""
    (first, last), rows = days_of_month(month), {row["day"]: row for row in days.rows}
    every = (add_days(first, n) for n in range(int(last[8:])))
    played = [day for day in rows if rows[day]["tables"]]
    lists = {
        "not_signed": [day for day in played if not rows[day]["signed_at"]],
        "changed_since_signed": [day for day in rows if rows[day]["status"] == "changed"],
        "days_with_no_table": [day for day in every if day not in played and day < as_of.today],
    }
    yield "closed", _closed(as_of, month)
    yield "uncounted", listed(unfinished(as_of, Period(first, last))) or "None"
    yield from ((name, _runs(listed_days) or "None") for name, listed_days in lists.items())
    yield "unexplained_exceptions", str(sum(row["unexplained"] for row in rows.values()) or "None")
    yield "awaiting_approval", ", ".join(_proposals(as_of, month)) or "None"


def _closed(as_of: AsOf, month: str) -> str:
    if (closing := as_of.closings.of(month)) is None:
        return "No"
    at = readable(as_of.calendar.local(closing.at or closing.recorded_at), "time")
    said = f"By {' and '.join(closing.signed.values())} at {at} ({signers(closing)})."
    changed = as_of.postings.since(closing.position, "DISTINCT day", "amount <> 0")
    if days := sorted(day for (day,) in changed if day.startswith(month)):
        said += (
            f" Since then {_runs(days)} changed. The month's journal stays as it was closed, and "
            "its other figures follow the changes."
        )
    return said


def _proposals(as_of: AsOf, month: str) -> Iterator[str]:
    """Those that a viewer may see, so that a pack is the same whoever makes it."""
    period = Period(*days_of_month(month))
    for proposal in as_of.proposals:
        row = approval_row(as_of, proposal, ["viewer"])
        if row and period.holds(row.day):
            yield f"proposal {row.proposal} ({row.type.replace('_', ' ')})"


def month_pack(as_of: AsOf, month: str, mapping: AccountMapping | None = None) -> Pack:
    if not as_of.position:
        raise BadRecord(
            "bad-option",
            "nothing had been recorded by <field as_of>, which goes by when records came in",
            "leave it out, or give an earlier pack's position",
            field="as_of",
        )
    as_of, warning = as_of.for_a_file(), month_caution(as_of, month)
    is_given, mapping = mapping is not None, mapping or kept_mapping(as_of)

    def report(kind: str, /, **options: object) -> Report:
        """The month's caution takes the place of the report's own."""
        answer = report_at(as_of, kind, month=month, **options)
        answer.notes, answer.caution = answer.other_notes(), None
        answer.warn(warning)
        return answer

    sheets = _SHEETS | (_SHEETS_OF_CHIP_SETS if as_of.has_chip_sets else {})
    reports = {name: report(kind, **options) for name, (kind, options, _) in sheets.items()}
    journals, unfit = _journals(reports["journal"], mapping)
    unmapped = left_out(mapping, reports["journal"])
    warnings = [warning, unmapped if mapping else None]
    warnings += [f"The pack has no journal for {form}: {fault}." for form, fault in unfit.items()]
    reports |= {name: mapped(mapping, reports[name], "xlsx") for name in ("accounts", "journal")}
    certificates = dict(_certificates(as_of, reports["days"], warning))
    note, sealed = _checkpoint(as_of.ledger, as_of.position)
    if Checkpoint.parse(note).size != as_of.position:
        warnings.append(sealed)
    again = f"pitledger pack --month {month} --as-of {as_of.position} --output FILE.zip"
    facts = [
        *month_facts(as_of, month, reports["days"]),
        *(("left_out", f"The journal for {form}: the mapping does not suit it.") for form in unfit),
        *([("accounts", unmapped)] if unmapped else []),
        ("dual_control", exceptions_to_dual_control(as_of.reader)),
        ("checkpoint", sealed),
        ("to_make_it_again", f"{again} --accounts FILE" if is_given else again),
    ]
    head = replace(reports["revenue"], title=f"Month end, {month}", notes=[])
    # Each file's content, and its line on the cover.
    files = {
        f"{month}.xlsx": (_workbook(head, facts, reports), "The workbook: a sheet for each page"),
        **{
            f"pages/{name}.html": (as_bytes(reports[name], "html"), about)
            for name, (*_, about) in sheets.items()
        },
        **{name: (content, "The journal") for name, content in journals.items()},
        **{name: (content, "A signed day") for name, content in certificates.items()},
        "checkpoint": (note.encode(), "The ledger's signed checkpoint"),
        "public.key": (f"{as_of.ledger.created.key}\n".encode(), "The ledger's first public key"),
    }
    summaries = [
        replace(report("revenue", by="month"), totals={}),
        _statistics(report("drop", by="game")),
        reports["credit"],
    ]
    cover = Document(head, facts, summaries, {name: about for name, (_, about) in files.items()})
    contents = {"index.html": as_page(cover)} | {
        name: content for name, (content, _) in files.items()
    }
    sums = "".join(f"{sha256(content).hexdigest()}  {name}\n" for name, content in contents.items())
    return Pack(zipped(contents | {"SHA256SUMS": sums.encode()}), list(filter(None, warnings)))


def _statistics(by_game: Report) -> Report:
    """What 25 CFR 542.19(b)(3) asks for each type of table game."""
    columns = {column.key: column for column in by_game.columns}
    shown = [columns[key] for key in ("game", "statistical_drop", "win", "statistical_hold")]
    return replace(by_game, title="Statistical drop and hold", columns=shown)


def _journals(
    journal: Report, mapping: AccountMapping | None
) -> tuple[dict[str, bytes], dict[str, str]]:
    """The files, and why a format has none: one chart need not suit every program.

    Beancount and hledger are there to check the books, and keep the journal's own accounts.
    """
    files, unfit = dict[str, bytes](), {}
    for form in ("csv", *JOURNAL_FORMATS):
        try:
            named = mapped(None if form in ("beancount", "hledger") else mapping, journal, form)
        except BadRecord as refusal:
            unfit[form] = refusal.message
        else:
            files |= journal_files(named, form, "journal/journal")
    return files, unfit


def _certificates(as_of: AsOf, days: Report, warning: str | None) -> Iterator[tuple[str, bytes]]:
    for day in (row["day"] for row in days.rows if row["signed_at"]):
        document = certificate(as_of, day)
        # The section of drop has the day's own caution, which may be all of the month's.
        if warning and warning != document.sections[0].caution:
            of_day = document.head.caution or ""
            document.head.caution = f"{of_day} This day's month: {warning}".strip()
        yield f"certificates/{day}.html", as_page(document)


def _runs(days: list[str]) -> str:
    """Days that follow one another are given as the first and the last."""
    starts = [day for day in days if add_days(day, -1) not in days]
    ends = [day for day in days if add_days(day, 1) not in days]
    return ", ".join(a if a == b else f"{a} to {b}" for a, b in zip(starts, ends, strict=True))


def _checkpoint(ledger: Ledger, position: int) -> tuple[str, str]:
    """A checkpoint that covers the position, and a sentence about it."""
    try:
        return ledger.checkpoint_at(position), f"It is of position {position}, as every figure is."
    except Damaged:
        raise
    except Unavailable:
        note = ledger.checkpoint()
    return note, (
        f"The checkpoint is of the later position {Checkpoint.parse(note).size}, since signing "
        f"one for position {position} needs the ledger's key."
    )


def _workbook(head: Report, facts: list[tuple[str, str]], reports: dict[str, Report]) -> bytes:
    about = [("report", head.title)]
    if head.caution:
        about.append(("caution", head.caution))
    about += [*provenance(head).items(), *facts]
    about += [
        (name, note)
        for name, report in reports.items()
        for note in report.notes
        if note != head.caution
    ]
    out = BytesIO()
    write_several(reports, about, out)
    return out.getvalue()
