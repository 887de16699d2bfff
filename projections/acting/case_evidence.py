"""What the books give to a case: an alert as it stands, or a patron's cash."""

from contextlib import suppress
from secrets import token_hex

from ledger import Ledger, Refusal
from ledger.errors import BadRecord
from ledger.identities.cases import Evidence
from ledger.values.days import read_day
from projections.books.as_of import AsOf, ledger_as_of
from projections.books.period import Period
from projections.compliance.alerts.alert import Alert, day_in
from projections.compliance.alerts.same_identity import same_identity
from projections.compliance.alerts.search import alerts_on
from projections.compliance.cash_book import CashBooks, cash_of, positions_of
from projections.compliance.thresholds import Thresholds


class CaseEvidence:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def of_alert(self, id: str) -> Evidence:
        with ledger_as_of(self._ledger) as as_of, suppress(BadRecord):
            for alert in _alerts_like(as_of, id):
                if alert.id == id:
                    about = alert.code, alert.day, alert.patrons, alert.positions, alert.message
                    return Evidence(id, *about)
        raise Refusal(
            "unknown-reference",
            "there is no alert {id:quoted}, or no longer",
            "take its id from <command case queue>",
            field="alert",
            id=id,
        )

    def of_cash(self, patron: str, since: str | None, until: str | None) -> Evidence:
        """A patron's cash in a period, for a case that no alert raised."""
        with ledger_as_of(self._ledger) as as_of:
            person = as_of.links.person(patron)
            days = cash_of(as_of, [person], Period(since, until))
        positions = positions_of(moved for day in days for moved in day.transactions)
        last_day = days[-1].day if days else self._ledger.calendar.today()
        about = f"Opened by an officer, on {len(positions)} record(s) of the patron's cash"
        return Evidence(token_hex(8), "referral", last_day, [person], positions, about)

    def is_under_fincen(self) -> bool:
        with ledger_as_of(self._ledger) as as_of:
            return Thresholds(as_of).is_under_fincen(self._ledger.calendar.today())


def _alerts_like(as_of: AsOf, id: str) -> list[Alert]:
    if day := day_in(id):
        return alerts_on(CashBooks(as_of), read_day(day))
    return list(same_identity(as_of, Period()))
