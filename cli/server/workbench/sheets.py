"""A report as a table on a page: the text of each cell, and what it links to."""

from collections.abc import Collection
from decimal import Decimal
from html import escape
from typing import Any, NamedTuple, assert_never

from markupsafe import Markup

from cli.render.layout import fit
from cli.render.text import inert, plain, readable
from cli.server.workbench import steps
from cli.server.workbench.visit import Visit
from cli.server.workbench.words import label, sender, status
from ledger.values.days import days_of_month
from projections import Report
from projections.reports.audit.worksheet import FIGURES
from projections.reports.marks import (
    SAME,
    Link,
    MadeOf,
    Names,
    Overview,
    PartOf,
    RowScope,
    Shown,
    Subject,
    Trait,
)
from projections.reports.rows import Column
from projections.reports.sheet import ReportRow

_MOST_LINKS = 6
_STEPS = {
    Trait.STEPS_OF_CTR: steps.of_ctr,
    Trait.STEPS_OF_CASH: steps.of_cash,
    Trait.STEPS_OF_BATCH: steps.of_batch,
    Trait.STEPS_OF_ALERT: steps.of_alert,
}
_Days = dict[str, Any]
"""The parameters of an address that give its period."""


class Piece(NamedTuple):
    text: str
    link: str | None = None
    style: str = ""


class Sheet:
    """One page of a report's rows. Minor and empty columns are left out, unless asked for."""

    def __init__(
        self,
        visit: Visit,
        report: Report,
        *,
        without: Collection[str] = (),
        also: Collection[str] = (),
        key: str = "page",
    ) -> None:
        self.visit, self.report = visit, report
        self.paged = visit.paged(report.rows, key=key)
        rows = self.paged.items
        self._row_links: dict[tuple[int, Link], str | None] = {}
        self._reads_books = visit.may_open("/day")
        self._overrides = [
            c.key for c in report.columns if Trait.OVERRIDES_STATUS in c.marks.traits
        ]
        self.totals = {} if self.paged.after else dict(report.totals)
        columns = [
            column
            for column in report.columns
            if column.key not in without and (not column.minor or column.key in also)
            if Trait.FOR_PROGRAMS not in column.marks.traits
            if column.kind in ("money", "ratio") or any(self.cell(row, column) for row in rows)
        ]
        under = [c for c in columns if Trait.UNDER_ITS_ROW in c.marks.traits]
        self.layout = fit([c for c in columns if c not in under], [*rows, self.totals])
        self.layout.under.extend(under)

    def html(self, row: ReportRow, column: Column) -> Markup:
        """A cell's content. A template would take three times as long to draw it."""
        html, is_prose = "", column.marks.shown is Shown.SENTENCE
        for number, (text, link, style) in enumerate(self.cell(row, column)):
            if number:
                html += " " if style == "act" else " · "
            if link:
                html += f'<a class="figure {style}" href="{escape(link)}">{escape(text)}</a>'
            elif style:
                html += f'<span class="{style}">{escape(text)}</span>'
            else:
                html += escape(text)
        return Markup(html.replace("\n", "<br>") if is_prose else html)

    def cell(self, row: ReportRow, column: Column) -> list[Piece]:
        value, marks = row.get(column.key), column.marks
        if value is None:
            return (
                [Piece("Unknown", None, "faint")] if Trait.NULL_IS_UNKNOWN in marks.traits else []
            )
        if value in ("", {}, []) or column.key in self._overrides:
            return []
        if marks.shown is Shown.STATUS:
            return self._status(row, column, value)
        if marks.shown is Shown.WARNING:
            return [Piece(label(column.key), None, "pill bad")] if value else []
        if isinstance(value, list):
            return self._items(row, column, value)
        style = "loss" if isinstance(value, Decimal) and value < 0 else ""
        piece = Piece(_text(column, value), self._link(row, column, value), style)
        if not marks.traits:
            return [piece]
        if Trait.OPENS in marks.traits:
            return [piece, Piece("Open", piece.link, "act")]
        return [piece, *self._steps(row, column)]

    def _items(self, row: ReportRow, column: Column, items: list[Any]) -> list[Piece]:
        if column.marks.links:
            pieces = [
                Piece(_text(column, item), self._link(row, column, item))
                for item in items[:_MOST_LINKS]
            ]
            if len(items) > _MOST_LINKS:
                pieces.append(Piece(f"and {len(items) - _MOST_LINKS} more"))
            return pieces
        match column.marks.shown:
            case None:
                return [Piece(plain(items))]
            case Shown.WITH_COMMAS:
                return [Piece(", ".join(map(plain, items)))]
            case Shown.BETS:
                return [Piece(", ".join(f"{label(bet['on'])} {bet['amount']:,}" for bet in items))]
        return [Piece(_text(column, item)) for item in items]

    def _status(self, row: ReportRow, column: Column, value: str) -> list[Piece]:
        text, colour = status("changed" if any(map(row.get, self._overrides)) else value)
        pill = Piece(text, self._link(row, column, value), f"pill {colour}")
        return [pill, *self._steps(row, column)]

    def _steps(self, row: ReportRow, column: Column) -> list[Piece]:
        if self.visit.is_past:
            return []
        return [
            Piece(*step, "act")
            for trait in column.marks.traits & _STEPS.keys()
            for step in _STEPS[trait](self.visit, row)
        ]

    def _link(self, row: ReportRow, column: Column, value: Any) -> str | None:
        """The address of the first of a column's links that applies to this row."""
        if column.kind == "money" and isinstance(value, str):
            # Words in place of an amount are made of nothing.
            return None
        for link in column.marks.links:
            applies = link.when is None or link.when(self._scope(row))
            if applies and (address := self._address(link, row, column.key, value)):
                return address
        return None

    def _address(self, link: Link, row: ReportRow, key: str, value: Any) -> str | None:
        if isinstance(link, PartOf):
            return self._of_overview(link.overview, row, key)
        if isinstance(link, Names) and not link.by:
            return self._of_subject(link.subject, value, row)
        # The rest are the same for every cell of a row, and most figures of a row share one.
        if (place := (id(row), link)) not in self._row_links:
            self._row_links[place] = self._of_whole_row(link, row)
        return self._row_links[place]

    def _of_whole_row(self, link: Link, row: ReportRow) -> str | None:
        if isinstance(link, Names):
            return self._of_subject(link.subject, row.get(link.by), row)
        return self._of_report(link, row) if isinstance(link, MadeOf) else None

    def _of_subject(self, subject: Subject, id: Any, row: ReportRow) -> str | None:
        url = self.visit.url
        if not id or not (self._reads_books or subject == "proposal"):
            return None
        match subject:
            case "record":
                return url(f"/records/{id}")
            case "round":
                return url(f"/rounds/{id}")
            case "day":
                return url("/day", day=id)
            case "month":
                return url("/days", month=id)
            case "table":
                days = self._days(row)
                return url("/table" if "day" in days else "/reports/drop", table=id, **days)
            case "patron":
                return url("/patron", id=id, **self._days(row))
            case "patrons_file":
                return url("/compliance/patron", patron=id)
            case "identity":
                return url("/identity", patron=id)
            case "dealer":
                days = self._days(row)
                one_day: _Days = days if "day" in days else {"period": "all"}
                return url("/replay", dealer=id, table=None, **one_day)
            case "marker":
                return url("/marker", id=id)
            case "program":
                return url("/program", id=id)
            case "hour":
                times = {"from": id, "to": f"{id[:14]}59:59{id[19:]}"}
                return url("/replay", table=self._of_row(row, "table"), **times)
            case "proposal":
                return url(f"/approvals/{id}")
            case "import":
                return url(f"/imports/{id}")
            case "case":
                return url("/case", id=id)
            case "lead":
                return url("/protection", id=id, table=None, **self._days(row))
        assert_never(subject)

    def _of_overview(self, overview: Overview, row: ReportRow, key: str) -> str | None:
        url, days = self.visit.url, self._days(row)
        match overview:
            case "worksheet":
                table = self._scope(row).table
                anchor = key if key in FIGURES else ""
                return (
                    url("/table", anchor, table=table, **days) if table and "day" in days else None
                )
            case "day":
                return url("/day", **days) if "day" in days else None
            case "exceptions":
                return url("/exceptions", show="all", **days)
            case "waiting_exceptions":
                return url("/exceptions", **days)
        assert_never(overview)

    def _of_report(self, link: MadeOf, row: ReportRow) -> str:
        options: dict[str, Any] = {}
        for name, value in link.options.items():
            if value is SAME:
                options[name] = self._of_row(row, name)
            else:
                options[name] = "true" if value is True else value
        name = link.report or self.report.report
        return self.visit.url(f"/reports/{name}", **options, **self._days(row))

    def _scope(self, row: ReportRow) -> RowScope:
        table, patron = self._of_row(row, "table"), self._of_row(row, "patron")
        return RowScope(row, table, patron, row is self.totals)

    def _of_row(self, row: ReportRow, key: str) -> Any:
        """A row's table or patron; if it has none, the one that its report is narrowed to."""
        return row.get(key) or self.report.filters.get(key)

    def _days(self, row: ReportRow) -> _Days:
        """The days that a row stands for. For a row of totals, those of the report."""
        if row.get("day"):
            return {"day": row["day"]}
        period = dict(self.report.period)
        if row.get("month"):
            first, last = days_of_month(row["month"])
            period = {
                "from": max(first, period["from"] or ""),
                "to": min(last, period["to"] or "9"),
            }
        if period["from"] and period["from"] == period["to"]:
            return {"day": period["from"]}
        return period if any(period.values()) else {"period": "all"}


def _text(column: Column, value: Any) -> str:
    """Of a cell, or of one item of its list."""
    match column.marks.shown:
        case Shown.CHOICE:
            return label(value)
        case Shown.SENTENCE:
            return "\n".join(map(inert, value.split("\n")))
        case Shown.SENDER:
            return sender(value)
        case Shown.EVENT_TYPE:
            return label(value.rsplit(".", 1)[0].replace(".", "_"))
        case Shown.CASE:
            return f"Case {value}"
        case Shown.SERIAL:
            return plain(value)
    if type(value) is int:
        return f"{value:,}"
    if isinstance(value, dict):
        return ", ".join(f"{plain(name)}: {plain(value[name])}" for name in value)
    return readable(value, column.kind)
