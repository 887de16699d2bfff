"""Records from the compliance office."""

from typing import Annotated, Literal

from msgspec import Meta

from ledger.days import read_day
from ledger.errors import BadRecord
from ledger.events import Event, compliance
from ledger.money import Currency
from ledger.records.base import Day, Money, Name, Record, Whole

US_DUE_DAYS, US_RETENTION_YEARS = 15, 5


def _like(pattern: str, example: str, most: int = 20) -> Meta:
    return Meta(pattern=f"^{pattern}$", max_length=most, examples=[example])


def _words(example: str, most: int) -> Meta:
    return _like(r"[^\x00-\x1f]*[A-Za-z0-9][^\x00-\x1f]*", example, most)


BsaId = Annotated[str, _like("[0-9]{14}", "31000012345678", 14)]


class LinkPatron(Record, tag="link_patron"):
    scope = "audit"
    patron: Name
    same_as: Name

    def proposal(self, currency: Currency) -> Event:
        return compliance.PatronLinked(str(self.patron), str(self.same_as))


class SetThresholds(Record, tag="set_thresholds"):
    scope = "audit"
    day: Day
    ctr: Money
    mtl: Money
    suspicious: Money | None = None
    large_bet: Money | None = None
    due_days: Annotated[int, Meta(ge=0, le=366)] = US_DUE_DAYS
    retention_years: Annotated[int, Meta(ge=0, le=100)] = US_RETENTION_YEARS

    def proposal(self, currency: Currency) -> Event:
        ctr, mtl = currency.unsigned(self.ctr, "ctr"), currency.unsigned(self.mtl, "mtl")
        if mtl > ctr:
            raise BadRecord(
                "conflicting-values", f"`mtl` {self.mtl} is above `ctr` {self.ctr}; swap them"
            )
        suspicious, large_bet = (
            max(ctr // share, 1) if amount is None else currency.unsigned(amount, name)
            for name, amount, share in (
                ("suspicious", self.suspicious, 2),
                ("large_bet", self.large_bet, 20),
            )
        )
        return compliance.ThresholdsSet(
            read_day(self.day), ctr, mtl, suspicious, large_bet, self.due_days, self.retention_years
        )


class SetFiler(Record, tag="set_filer"):
    scope = "audit"
    name: Annotated[str, _words("Example Casino LLC", 150)]
    ein: Annotated[str, _like("[0-9]{2}-?[0-9]{7}", "00-0000001")]
    tcc: Annotated[str, _like("[A-Z0-9]{8}", "PEXAMPLE", 8)]
    street: Annotated[str, _words("1 Example Way", 100)]
    city: Annotated[str, _words("Reno", 50)]
    state: Annotated[str, _like("[A-Z]{2}", "NV", 2)]
    zip: Annotated[str, _like("[0-9]{5}(-?[0-9]{4})?", "89501")]
    phone: Annotated[str, _like("[ ()+.-]*([0-9][ ().-]*){10,16}", "702-555-0100", 32)]
    office: Annotated[str, _words("Compliance Office", 150)] = "Compliance Office"
    kind: Literal["state", "tribal", "card_club"] = "state"

    def proposal(self, currency: Currency) -> Event:
        name, street, city, office = (
            " ".join(text.split()) for text in (self.name, self.street, self.city, self.office)
        )
        if not (name + street + city + office).isprintable():
            raise BadRecord("bad-value", "the filer's text has a hidden character; type it again")
        ein, code, phone = (
            "".join(filter(str.isdigit, text)) for text in (self.ein, self.zip, self.phone)
        )
        return compliance.FilerSet(
            name, self.kind, ein, self.tcc, street, city, self.state, code, phone, office
        )


class FileCtr(Record, tag="file_ctr"):
    scope = "audit"
    day: Day
    patron: Name
    bsa_id: BsaId
    position: Whole
    amends: BsaId | None = None

    def proposal(self, currency: Currency) -> Event:
        return compliance.CtrFiled(
            read_day(self.day), str(self.patron), self.bsa_id, self.position, self.amends
        )
