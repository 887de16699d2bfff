"""The alerts that wait for an officer. Only the cases can tell which those are."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ledger.identities.case_store import Casebook
from ledger.identities.cases import Case, Evidence
from ledger.messages import worded
from projections.books.as_of import AsOf
from projections.reports.compliance.alerts import AlertRow

CONFIDENTIAL = (
    "Confidential. Whether a suspicious activity report exists may not be disclosed "
    "(in the US, 31 U.S.C. 5318(g)(2))."
)


class Queued(NamedTuple):
    alert: AlertRow
    case: Case | None
    status: str | None
    """None for an alert that is decided."""


def queued(as_of: AsOf, book: Casebook, alerts: Iterable[AlertRow]) -> Iterator[Queued]:
    for alert in alerts:
        message = worded(alert.message)
        seen = Evidence(alert.id, alert.code, "", alert.patrons, alert.positions, message)
        case = book.case_of(seen, as_of.links.person)
        yield Queued(alert, case, _status(case, seen))


def _status(case: Case | None, alert: Evidence) -> str | None:
    if case is None:
        return "new"
    if case.lacks(alert):
        return "new evidence"
    if case.state == "open":
        return "in review"
    # No case answers whether the ids are one person, and a CTR hangs on that.
    return "new" if alert.code == "lookalike-ids" else None
