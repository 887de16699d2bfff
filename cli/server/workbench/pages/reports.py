"""Every report, with its filters and downloads."""

from collections.abc import Iterable, Iterator
from typing import Any

from cli.render import FORMATS
from cli.server import limits
from cli.server.problems import HttpProblem
from cli.server.workbench.forms import Field, Kind
from cli.server.workbench.messages import PageResponse
from cli.server.workbench.pages.errors import missing
from cli.server.workbench.sheets import Sheet
from cli.server.workbench.visit import IDS, PERIOD, Visit, at_one_position
from cli.server.workbench.words import OF_CHIP_SETS, label
from cli.server.workers import rendered
from projections.reports import DECLARATIONS, REPORTS
from projections.reports.declaration import Declaration
from projections.reports.query import OptionKind, Parameter
from projections.reports.sheet import ReportRow

DOWNLOADS = {"xlsx": "Excel", "csv": "CSV", "html": "Page", "json": "JSON"}
_FIELD_KINDS: dict[OptionKind, Kind] = {
    "text": "text",
    "number": "text",
    "day": "day",
    "time": "time",
    "whole": "whole",
    "flag": "flag",
    "choice": "choice",
}


def menu(visit: Visit) -> PageResponse:
    kinds = (DECLARATIONS[name] for name in visit.offered(DECLARATIONS))
    abouts = {kind.name: kind.about for kind in kinds if visit.may(kind.permission)}
    return visit.page("reports", reports=abouts)


def _fields(visit: Visit, kind: Declaration[Any]) -> list[Field]:
    fields = [_field(visit, parameter) for parameter in kind.form_parameters()]
    return sorted(fields, key=lambda field: field.kind == "flag")


def _field(visit: Visit, parameter: Parameter) -> Field:
    name, option, asked = parameter.name, parameter.option, visit.asked(parameter.name)
    field = Field(
        name,
        _FIELD_KINDS[parameter.kind],
        hint=option.hint,
        choices=parameter.choices if asked in OF_CHIP_SETS else visit.offered(parameter.choices),
        title=option.label,
    )
    if not option.offered:
        return field
    choices = {value: label(value) for value in sorted(visit.offered(option.offered), key=label)}
    if asked:
        # A link may give a value that the form does not offer.
        choices.setdefault(asked, label(asked.replace(".", "_").replace(",", ", ")))
    return field._replace(kind="choice", choices=choices)


def _bounded(rows: Iterable[ReportRow]) -> Iterator[ReportRow]:
    for number, row in enumerate(rows):
        if number == limits.DOWNLOAD_ROWS:
            detail = f"a download holds at most {number:,} rows; ask for one day or one table"
            raise HttpProblem(400, "too-large", detail)
        yield row


@at_one_position
def report(visit: Visit) -> PageResponse:
    name, form_of_file = visit.request.parts["name"], visit.asked("format")
    if name not in DECLARATIONS or form_of_file not in ("", *DOWNLOADS):
        raise missing("report")
    kind = DECLARATIONS[name]
    kind.permission.require(visit.roles, "this report")
    form, sheet = visit.form(_fields(visit, kind)), None
    is_timeless = kind.is_timeless and not any(map(visit.asked, PERIOD))
    scope: dict[str, Any] = {"table": visit.scope["table"]} if is_timeless else visit.scope
    with form.marking():
        options = {option: value for option, value in form.values().items() if value is not False}
        options |= {option: visit.asked(option) for option in options if option in IDS}
        answer = visit.listing(name, **scope, **options)
        if form_of_file:
            answer.rows = answer.rows if name in REPORTS else _bounded(answer.rows)
            days = "-to-".join(dict.fromkeys(filter(None, answer.period.values()))) or "all-days"
            file = f"{name}-{days}-position-{answer.position}.{form_of_file}"
            return visit.download(file, rendered(answer, form_of_file), FORMATS[form_of_file][1])
        answer.notes = answer.other_notes()
        every = [column.key for column in answer.columns] if visit.asked("columns") else ()
        sheet = Sheet(visit, answer, also=every)
    return visit.page(
        "one_report",
        name=name,
        form=form,
        sheet=sheet,
        downloads=DOWNLOADS,
        is_timeless=is_timeless,
        caution=sheet and sheet.report.caution,
    )
