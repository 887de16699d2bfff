"""Writes the XML of a CTR batch. Elements come out in the order of this code.

Pages are those of FinCEN's CTR XML Schema User Guide 1.8.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple
from xml.etree import ElementTree

from ledger.events.compliance import FilerSet
from ledger.identities import PatronIdentity
from ledger.identities.fincen_errors import is_latin
from ledger.identities.places import TERRITORIES, WITH_STATES
from projections.compliance.cash_book import SIDES, side_of
from projections.compliance.ctr import Ctr, Party

Node = dict[str, Any]
"""Children by name. A dict is an element with a SeqNum, a list is several, and None is none."""

CODES = {
    "deposit": 55,
    "marker_payment": 46,
    "funds_transfer_in": 23,
    "instrument_purchase": 12,
    "exchange_in": 14,
    "prepaid_in": 49,
    "chip_purchase": 18,
    "wager": 21,
    "gaming_device": 25,
    "other_in": 997,
    "withdrawal": 56,
    "credit_advance": 30,
    "funds_transfer_out": 32,
    "check_cashing": 13,
    "exchange_out": 15,
    "prepaid_out": 48,
    "chip_redemption": 28,
    "wager_payment": 31,
    "complimentary": 33,
    "tournament": 34,
    "other_out": 998,
}
_FOREIGN_CODES = {"in": 53, "out": 54}
_TRANSMITTER, _ITS_CONTACT, _FILER, _OFFICE, _LOCATION = 35, 37, 30, 8, 34
_ROLES = {None: 50, "agent": 17, "principal": 23}
_ACCOUNT_SIDES = {"in": 8, "out": 9}
_SSN, _EIN, _TIN, _FOREIGN, _TCC, _OTHER = 1, 2, 4, 9, 28, 999
_DOCUMENTS = {"license": 5, "passport": 6, "alien_registration": 7}
_CASINO, _CASINOS = 1, {"state": 101, "tribal": 102, "card_club": 103}
_IRS = 7
_NEVER_SET = """AggregateTransaction ArmoredCarService ATM MailDepositShipment NightDeposit
    SharedBranching"""
_PROLOG = b'<?xml version="1.0" encoding="UTF-8"?>\n'
_NAMESPACES = {
    "xsi:schemaLocation": "www.fincen.gov/base "
    "https://www.fincen.gov/sites/default/files/schema/base/EFL_CTRXBatchSchema.xsd",
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xmlns:fc2": "www.fincen.gov/base",
}
# The word "other" is forbidden (p. 89).
_DESCRIPTIONS = {
    "other_in": "Miscellaneous currency received at the cage",
    "other_out": "Miscellaneous currency paid at the cage",
}


class Filing(NamedTuple):
    ctr: Ctr
    people: Mapping[str, PatronIdentity]
    """The identity of each of its people. One that is not known is empty."""


class BatchFile(NamedTuple):
    xml: bytes
    seq_nums: list[int]
    """Those of its activities."""
    last_seq_num: int

    @property
    def parts(self) -> list[bytes]:
        """Its start, each activity, and its end."""
        return re.split(rb"(?=  <fc2:Activity |</fc2:EFilingBatchXML>)", self.xml)


def document(filer: FilerSet, filings: Sequence[Filing], sent: str, first: int) -> BatchFile:
    """`sent` is the day on which the batch is to be transmitted, and `first` its first SeqNum."""
    days = [ctr.cash.day for ctr, _ in filings]
    coverage = {
        "EFilingCoverageBeginningDateText": _date(min(days)),
        "EFilingCoverageEndDateText": _date(max(days)),
    }
    activities = [_activity(filer, coverage, filing, sent) for filing in filings]
    counts = {
        # It adds up the foreign amounts too, unconverted (p. 6).
        "TotalAmount": str(sum(amount for ctr, _ in filings for _, amount, _, _ in _details(ctr))),
        "PartyCount": str(sum(len(activity["Party"]) for activity in activities)),
        "ActivityCount": str(len(activities)),
    }
    root, numbers = ElementTree.Element("fc2:EFilingBatchXML", counts | _NAMESPACES), count(first)
    _fill(root, {"FormTypeCode": "CTRX", "Activity": activities}, numbers)
    ElementTree.indent(root)
    xml = _PROLOG + ElementTree.tostring(root, "unicode").encode() + b"\n"
    return BatchFile(
        xml, [int(activity.attrib["SeqNum"]) for activity in root[1:]], next(numbers) - 1
    )


def _fill(parent: ElementTree.Element, node: Node, numbers: Iterator[int]) -> None:
    for name, values in node.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, dict):
                child = ElementTree.SubElement(parent, f"fc2:{name}", SeqNum=str(next(numbers)))
                _fill(child, value, numbers)
            elif value is not None:
                ElementTree.SubElement(parent, f"fc2:{name}").text = str(value)


def _activity(filer: FilerSet, coverage: Node, filing: Filing, sent: str) -> Node:
    ctr = filing.ctr
    cash_in, cash_out = _amounts(ctr.lines).values()
    people = [node for party in ctr.parties for node in _people(party, filing.people[party.patron])]
    return {
        "EFilingPriorDocumentNumber": ctr.filing and ctr.filing.bsa_id,
        "FilingDateText": _date(sent),
        "ActivityAssociation": {
            "CorrectsAmendsPriorReportIndicator": "Y" if ctr.filing else "",
            "FinCENDirectBackFileIndicator": "",
            "InitialReportIndicator": "" if ctr.filing else "Y",
        },
        "Party": [*_casino(filer, coverage, _amounts(ctr.lines)), *people],
        "CurrencyTransactionActivity": {f"{name}Indicator": "" for name in _NEVER_SET.split()}
        | {
            "TotalCashInReceiveAmountText": cash_in or "",
            "TotalCashOutAmountText": cash_out or "",
            "TransactionDateText": _date(ctr.cash.day),
            "CurrencyTransactionActivityDetail": [
                {
                    "CurrencyTransactionActivityDetailTypeCode": code,
                    "DetailTransactionAmountText": amount,
                    "OtherCurrencyTransactionActivityDetailText": description,
                    "OtherForeignCurrencyCountryText": country,
                }
                for code, amount, description, country in _details(ctr)
            ],
        },
    }


def _details(ctr: Ctr) -> Iterator[tuple[int, int, str, str]]:
    """Foreign cash is in the dollar lines, and also has its own, in its own currency (p. 101)."""
    for kind, dollars in ctr.lines.items():
        yield CODES[kind], dollars, _DESCRIPTIONS.get(kind, ""), ""
    for foreign in ctr.foreign:
        yield _FOREIGN_CODES[foreign.side], foreign.amount, "", foreign.country


def _casino(filer: FilerSet, coverage: Node, amounts: Node) -> list[Node]:
    name, office = (
        {"PartyName": {"PartyNameTypeCode": "L", "RawPartyFullName": text}}
        for text in (filer.name, filer.office)
    )
    country = filer.state if filer.state in TERRITORIES else "US"
    address = {"Address": _address(filer.street, filer.city, filer.state, filer.zip, country)}
    phone = {"PhoneNumber": {"PhoneNumberText": filer.phone}}
    kind = {"OrganizationSubtypeID": _CASINOS[filer.kind], "OrganizationTypeID": _CASINO}
    trade_name = {"PartyNameTypeCode": "DBA", "RawPartyFullName": filer.trade_name}
    is_other = filer.trade_name.casefold() not in ("", filer.name.casefold())
    institution = {
        "PrimaryRegulatorTypeCode": _IRS,
        "PartyName": [name["PartyName"], trade_name if is_other else None],
        **address,
        "PartyIdentification": _number(filer.ein, _EIN),
        "OrganizationClassificationTypeSubtype": kind,
    }
    codes = {"PartyIdentification": [_number(filer.ein, _TIN), _number(filer.tcc, _TCC)]}
    parties: dict[int, Node] = {
        _TRANSMITTER: {**coverage, **name, **address, **phone, **codes},
        _ITS_CONTACT: coverage | office,
        _FILER: institution,
        _OFFICE: {**office, **phone},
        _LOCATION: amounts | institution,
    }
    return [{"ActivityPartyTypeCode": code} | party for code, party in parties.items()]


def _amounts(lines: Mapping[str, int]) -> Node:
    sums = ([amount for kind, amount in lines.items() if side_of(kind) == side] for side in SIDES)
    cash_in, cash_out = (str(sum(amounts)) if amounts else None for amounts in sums)
    return {
        "IndividualEntityCashInAmountText": cash_in,
        "IndividualEntityCashOutAmountText": cash_out,
    }


def _people(party: Party, who: PatronIdentity) -> Iterator[Node]:
    """A company cannot act for itself (p. 96), so someone unknown did if nobody is named."""
    if who.company and party.role is None:
        yield _person(_ROLES["agent"], party, PatronIdentity())
    yield _person(_ROLES["principal" if who.company else party.role], party, who)


def _person(role: int, party: Party, who: PatronIdentity) -> Node:
    tax_kind = _FOREIGN if who.has_foreign_tax_number else _SSN
    if who.tax_kind == "ein" or (who.company and tax_kind == _SSN and not who.tax_kind):
        tax_kind = _EIN
    occupation = {"NAICSCode": who.naics or None, "OccupationBusinessText": who.occupation or None}
    return {
        "ActivityPartyTypeCode": role,
        "BirthDateUnknownIndicator": _if(not (who.birth_date or who.company)),
        "FemaleGenderIndicator": _if(who.gender == "female"),
        "IndividualBirthDateText": _date(who.birth_date) or None,
        **_amounts(party.lines),
        "MaleGenderIndicator": _if(who.gender == "male"),
        "MultipleTransactionsPersonsIndividualsIndicator": _if(party.has_several),
        "PartyAsEntityOrganizationIndicator": _if(bool(who.company)),
        "UnknownGenderIndicator": _if(not (who.gender or who.company)),
        "PartyName": list(_names(who)),
        "Address": _address(who.street, who.city, who.state, who.zip, who.country),
        "PhoneNumber": {"PhoneNumberText": who.phone} if who.phone else None,
        "PartyIdentification": [
            _number(who.tax_number, tax_kind) if who.tax_number else {"TINUnknownIndicator": "Y"},
            _papers(who),
        ],
        "PartyOccupationBusiness": occupation if who.naics or who.occupation else None,
        "ElectronicAddress": {"ElectronicAddressText": who.email} if who.email else None,
        "Account": list(_accounts(party, who)),
    }


def _names(who: PatronIdentity) -> Iterator[Node]:
    yield {
        "EntityLastNameUnknownIndicator": _if(not (who.last_name or who.company)),
        "FirstNameUnknownIndicator": _if(not (who.first_name or who.company)),
        "PartyNameTypeCode": "L",
        "RawEntityIndividualLastName": who.last_name or who.company or None,
        "RawIndividualFirstName": who.first_name or None,
        # An initial has no period (p. 90).
        "RawIndividualMiddleName": re.sub(r"^(\w)\.$", r"\1", who.middle_name) or None,
        "RawIndividualNameSuffixText": who.suffix or None,
    }
    if who.other_name and is_latin(who.other_name):
        kind = "DBA" if who.company else "AKA"
        yield {"PartyNameTypeCode": kind, "RawEntityIndividualLastName": who.other_name}


def _accounts(party: Party, who: PatronIdentity) -> Iterator[Node]:
    """An agent pays into, or draws on, the other person's deposit or credit, and not their own."""
    involved = [(side_of(kind), who.player_account) for kind in party.lines]
    for kind in () if party.role == "agent" else party.lines:
        if kind in ("deposit", "withdrawal"):
            involved.append((side_of(kind), who.deposit_account))
        elif kind in ("marker_payment", "credit_advance"):
            involved.append((side_of(kind), who.credit_account))
    for side, number in sorted({account for account in involved if account[1]}):
        association = {"PartyAccountAssociationTypeCode": _ACCOUNT_SIDES[side]}
        yield {"AccountNumberText": number, "PartyAccountAssociation": association}


def _papers(who: PatronIdentity) -> Node:
    if not (who.id_kind and who.id_number):
        return {"IdentificationPresentUnknownIndicator": "Y"}
    is_a_states = who.issuing_state or who.id_kind == "license"
    return {
        "OtherIssuerCountryText": who.id_country or None,
        "OtherIssuerStateText": _state(who.issuing_state, who.id_country) if is_a_states else None,
        "OtherPartyIdentificationTypeText": None if who.id_kind in _DOCUMENTS else who.id_kind,
    } | _number(who.id_number, _DOCUMENTS.get(who.id_kind, _OTHER))


def _address(street: str, city: str, state: str, zip: str, country: str) -> Node:
    return {
        "CityUnknownIndicator": _if(not city),
        "CountryCodeUnknownIndicator": _if(not country),
        "RawCityText": city or None,
        "RawCountryCodeText": country or None,
        "RawStateCodeText": _state(state, country),
        "RawStreetAddress1Text": street or None,
        "RawZIPCode": zip or None,
        "StateCodeUnknownIndicator": _if(not state) if country in ("", *WITH_STATES) else None,
        "StreetAddressUnknownIndicator": _if(not street),
        "ZIPCodeUnknownIndicator": _if(not zip),
    }


def _state(state: str, country: str) -> str | None:
    """A territory is its own state, and most countries have none (p. 88)."""
    if country in TERRITORIES:
        return state or country
    return state or None if country in ("", *WITH_STATES) else None


def _date(day: str) -> str:
    return day.replace("-", "")


def _number(number: str, kind: int) -> Node:
    return {"PartyIdentificationNumberText": number, "PartyIdentificationTypeCode": kind}


def _if(is_so: bool) -> str | None:
    return "Y" if is_so else None
