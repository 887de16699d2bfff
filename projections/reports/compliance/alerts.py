"""`report alerts`."""

from collections.abc import Sequence
from typing import Annotated

from ledger.messages import ByInterface, Message, Text
from ledger.policy import Permission
from projections.books.as_of import AsOf
from projections.compliance.alerts.alert import Alert, Code
from projections.compliance.alerts.same_identity import same_identity
from projections.compliance.day_reader import day_reader
from projections.compliance.day_view import ALERTS
from projections.compliance.thresholds import Thresholds, deadline
from projections.reports.compliance.cash_notes import coverage, uncompared
from projections.reports.declaration import ReportKind
from projections.reports.listing import by_days
from projections.reports.query import ONE_CODE, PatronOptions
from projections.reports.rows import (
    Cells,
    Choice,
    Day,
    Detail,
    GamingDay,
    Patron,
    Position,
    RecordSentence,
    Table,
    columns_of,
)
from projections.reports.sheet import ReportSheet

DECIDED_TOO = Message("Decided alerts are listed too. <command case queue> shows those that wait.")
_ONLY_LEADS = Message(
    "These are leads for a person to look into, not verdicts. {events}.",
    events=Message(
        ByInterface(
            "<command trail --patron ID --day DAY> shows the events", "Each links to its records"
        )
    ),
)


class AlertOptions(PatronOptions, kw_only=True):
    code: Annotated[Code | None, ONE_CODE] = None


class AlertRow(Cells, frozen=True):
    code: Choice
    day: GamingDay | None
    patrons: list[Patron]
    tables: Detail[list[Table]]
    position: Position
    message: RecordSentence
    positions: Detail[list[Position]]
    id: str
    due: Day | None
    """The deadline of the CTR that is due if its ids are one person."""


def alerts(as_of: AsOf, query: AlertOptions) -> ReportSheet:
    reader, thresholds = day_reader(as_of, query.period()), Thresholds(as_of)
    person = query.patron and as_of.links.person(query.patron)
    alike = [
        alert for alert in same_identity(as_of, reader.period) if reader.period.holds(alert.day)
    ]

    def rows_on(days: Sequence[str]) -> list[AlertRow]:
        raised = reader.alerts(days) + [alert for alert in alike if alert.day in days]
        return [
            _row(alert, thresholds)
            for alert in sorted(raised, key=lambda alert: alert.order)
            if query.code in (None, alert.code)
            and query.table in (None, *alert.tables)
            and person in (None, *alert.patrons)
        ]

    rows = by_days(sorted({*reader.days(ALERTS), *(alert.day for alert in alike)}), rows_on)
    notes: list[Text] = [
        _ONLY_LEADS,
        DECIDED_TOO,
        *coverage(reader, "chips were not redeemed"),
        *uncompared(as_of),
    ]
    return ReportSheet(columns_of(AlertRow), rows, notes=notes)


def _row(alert: Alert, thresholds: Thresholds) -> AlertRow:
    day = alert.hides_from
    limits = thresholds.on(day) if day else None
    return AlertRow(
        code=alert.code,
        day=alert.day or None,
        patrons=alert.patrons,
        tables=sorted(alert.tables - {""}),
        position=alert.positions[0],
        message=alert.message,
        positions=alert.positions,
        id=alert.id,
        due=deadline(day, limits) if day and limits else None,
    )


REPORT = ReportKind(
    name="alerts",
    title="Alerts",
    about="Patterns of cash and play that may be suspicious",
    permission=Permission.READ_CASH,
    options=AlertOptions,
    rows=[AlertRow],
    build=alerts,
    rank=200,
)
