"""Writes the XML of a CTR batch. Elements come out in the order of this code.

Pages are those of FinCEN's CTR XML Schema User Guide 1.8.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any
from xml.etree import ElementTree

from ledger.events.compliance import FilerSet
from ledger.identities import PatronIdentity
from ledger.identities.places import TERRITORIES, WITH_STATES
from projections.compliance.cash_book import SIDES, side_of
from projections.compliance.register import Ctr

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
_TRANSMITTER, _ITS_CONTACT, _FILER, _OFFICE, _LOCATION, _PATRON = 35, 37, 30, 8, 34, 50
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


def document(filer: FilerSet, ctrs: Sequence[tuple[Ctr, PatronIdentity]], sent: str) -> bytes:
    """`sent` is the day on which the batch is to be transmitted."""
    days = [ctr.cash.day for ctr, _ in ctrs]
    coverage = {
        "EFilingCoverageBeginningDateText": _date(min(days)),
        "EFilingCoverageEndDateText": _date(max(days)),
    }
    activities = [_activity(filer, coverage, ctr, identity, sent) for ctr, identity in ctrs]
    counts = {
        # It adds up the foreign amounts too, unconverted (p. 6).
        "TotalAmount": str(sum(amount for ctr, _ in ctrs for _, amount, _, _ in _details(ctr))),
        "PartyCount": str(sum(len(activity["Party"]) for activity in activities)),
        "ActivityCount": str(len(activities)),
    }
    root = ElementTree.Element("fc2:EFilingBatchXML", counts | _NAMESPACES)
    _fill(root, {"FormTypeCode": "CTRX", "Activity": activities}, count(1))
    ElementTree.indent(root)
    return _PROLOG + ElementTree.tostring(root, "unicode").encode() + b"\n"


def _fill(parent: ElementTree.Element, node: Node, numbers: Iterator[int]) -> None:
    for name, values in node.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, dict):
                child = ElementTree.SubElement(parent, f"fc2:{name}", SeqNum=str(next(numbers)))
                _fill(child, value, numbers)
            elif value is not None:
                ElementTree.SubElement(parent, f"fc2:{name}").text = str(value)


def _activity(
    filer: FilerSet, coverage: Node, ctr: Ctr, identity: PatronIdentity, sent: str
) -> Node:
    lines = {side: [n for kind, n in ctr.lines.items() if side_of(kind) == side] for side in SIDES}
    cash_in, cash_out = (str(sum(lines[side])) if lines[side] else None for side in SIDES)
    amounts = {
        "IndividualEntityCashInAmountText": cash_in,
        "IndividualEntityCashOutAmountText": cash_out,
    }
    several = any(lines[side] and len(ctr.cash.on(side)) > 1 for side in SIDES)
    return {
        "EFilingPriorDocumentNumber": ctr.filing and ctr.filing.bsa_id,
        "FilingDateText": _date(sent),
        "ActivityAssociation": {
            "CorrectsAmendsPriorReportIndicator": "Y" if ctr.filing else "",
            "FinCENDirectBackFileIndicator": "",
            "InitialReportIndicator": "" if ctr.filing else "Y",
        },
        "Party": [*_casino(filer, coverage, amounts), _patron(identity, amounts, several=several)],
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
    institution = {
        "PrimaryRegulatorTypeCode": _IRS,
        **name,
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


def _patron(who: PatronIdentity, amounts: Node, *, several: bool) -> Node:
    tax = _number(who.tax_number, _FOREIGN if who.has_foreign_tax_number else _SSN)
    occupation = {"OccupationBusinessText": who.occupation} if who.occupation else None
    return {
        "ActivityPartyTypeCode": _PATRON,
        "BirthDateUnknownIndicator": _if_unknown(who.birth_date),
        "IndividualBirthDateText": _date(who.birth_date) or None,
        **amounts,
        "MultipleTransactionsPersonsIndividualsIndicator": "Y" if several else None,
        "UnknownGenderIndicator": "Y",
        "PartyName": {
            "EntityLastNameUnknownIndicator": _if_unknown(who.last_name),
            "FirstNameUnknownIndicator": _if_unknown(who.first_name),
            "PartyNameTypeCode": "L",
            "RawEntityIndividualLastName": who.last_name or None,
            "RawIndividualFirstName": who.first_name or None,
            # An initial has no period (p. 90).
            "RawIndividualMiddleName": re.sub(r"^(\w)\.$", r"\1", who.middle_name) or None,
        },
        "Address": _address(who.street, who.city, who.state, who.zip, who.country),
        "PhoneNumber": {"PhoneNumberText": who.phone} if who.phone else None,
        "PartyIdentification": [
            tax if who.tax_number else {"TINUnknownIndicator": "Y"},
            _papers(who),
        ],
        "PartyOccupationBusiness": occupation,
    }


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
        "CityUnknownIndicator": _if_unknown(city),
        "CountryCodeUnknownIndicator": _if_unknown(country),
        "RawCityText": city or None,
        "RawCountryCodeText": country or None,
        "RawStateCodeText": _state(state, country),
        "RawStreetAddress1Text": street or None,
        "RawZIPCode": zip or None,
        "StateCodeUnknownIndicator": _if_unknown(state) if country in ("", *WITH_STATES) else None,
        "StreetAddressUnknownIndicator": _if_unknown(street),
        "ZIPCodeUnknownIndicator": _if_unknown(zip),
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


def _if_unknown(value: str) -> str | None:
    return None if value else "Y"
