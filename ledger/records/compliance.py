"""Records from the compliance office."""

from ledger.events import Event, compliance
from ledger.money import Currency
from ledger.records.base import Name, Record


class LinkPatron(Record, tag="link_patron"):
    patron: Name
    same_as: Name

    def command(self, currency: Currency) -> Event:
        return compliance.PatronLinked(str(self.patron), str(self.same_as))
