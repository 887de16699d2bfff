"""Check a casino's CTR batch against FinCEN's CTR XML Schema User Guide 1.8, beyond the XSD.

Written from the guide alone, so it shares nothing with the product. A rule that has no code
in Attachment A gets its element's nearest code, or else A1 (absent), A4 (repeated),
A20 (conflicting) or A22 (bad value). A NAICS code is checked for its form, not against a list.
"""

import datetime
import re
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import pycountry

ROOT = {  # p. 6
    "xmlns:fc2": "www.fincen.gov/base",
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:schemaLocation": "www.fincen.gov/base "
    "https://www.fincen.gov/sites/default/files/schema/base/EFL_CTRXBatchSchema.xsd",
}
WORDS = re.compile(  # p. 89; the longer phrases left out each contain one of these
    r"\b(A[./]?K[./]?A|COMPUTER[ -]+GENERATED|CUSTOMER|D[./]?B[./]?A|NONE|NOT[ -]+APPLICABLE"
    r"|OTHER|SAME|SEE[ -]+ABOVE|SIGNATURE[ -]+CARD|UNKNOWN|VARIOUS|XX)\b",
    re.IGNORECASE,
)
COUNTRIES = {country.alpha_2 for country in pycountry.countries} - {"UM"}  # p. 88
TERRITORIES = {"AS", "GU", "MP", "PR", "VI"}
STATES = {
    c: {s.code[3:] for s in pycountry.subdivisions.get(country_code=c)} for c in ("US", "CA", "MX")
} | {territory: {territory} for territory in TERRITORIES}
STATES["US"] = STATES["US"] - {"UM"} | {"AA", "AE", "AP", "FM", "MH", "PW"}  # postal, p. 28

CONTAINERS = re.compile(  # the elements that need a SeqNum even when they are empty
    "Activity(Association)?|Party(Name|Identification|OccupationBusiness|AccountAssociation)?"
    "|(Electronic)?Address|PhoneNumber|OrganizationClassificationTypeSubtype|Account"
    "|CurrencyTransactionActivity(Detail)?"
)
PEOPLE = ("50", "17", "23", "58")  # p. 61; in the tables below, "50" stands for all four
ENTITIES = ("23", "58")  # p. 18
PERSONAL = re.compile("BirthDate|Gender|FirstName|MiddleName|NameSuffix")  # not for an entity
CIRCUMSTANCES = (  # p. 12: each excuses a report that does not say who handled the cash
    "ArmoredCarService ATM MailDepositShipment NightDeposit AggregateTransaction SharedBranching"
)
ACCOUNTS = {"8": ("In", "C62"), "9": ("Out", "C63")}  # p. 46: side; the code for too many

COLUMNS = "absent extra name street city state bad_state zip bad_zip country bad_country mismatch"
CODES = {  # pp. 71-82
    kind: dict(zip(COLUMNS.split(), row.split(), strict=False))
    for kind, row in {
        "35": "H1 H2 H7 H8 H9 H10 H11 H13 H14 H15 H16 H17",
        "37": "I1 I2 I7",
        "30": "F1 F2 F7 F12 F13 F14 F15 F17 F18 F19 F20 F21",
        "8": "G1 G2 G3",
        "34": "E1 E2 E6 E12 E13 E14 E15 E17 E18 E19 E20 E21",
        "50": "C1 C3 C8 C16 C18 C20 C21 C25 C26 C28 C29 C30",
    }.items()
}
OWNERS = {  # pp. 57-58: the first pattern that fits a tag gives the parties that may carry it
    "Party$|ActivityPartyTypeCode|PartyName": "35 37 30 8 34 50",
    "RawPartyFullName": "35 37 30 8 34",
    "EFilingCoverage": "35 37",
    "Address|Raw(City|Country|State|Street|ZIP)|PartyIdentification": "35 30 34 50",
    "PhoneNumberExtension": "8 50",
    "PhoneNumber": "35 8 50",
    "PrimaryRegulator|(Other)?Organization": "30 34",
    "IndividualEntityCash|TINUnknown": "34 50",
    "": "50",
}
NINE, ALNUM = "[0-9]{9}", "[A-Za-z0-9]"
TIN = {"1": NINE, "2": NINE, "9": ALNUM + "{1,25}"}
DOCUMENT = dict.fromkeys(("5", "6", "7", "999"), ALNUM + "{1,24}")
REGISTRY = dict.fromkeys(("10", "11", "12", "13", "14"), ALNUM + "{1,10}")
NUMBERS = {  # pp. 36-38: pattern by type; unknown indicator; codes for absent, empty, invalid
    "35": [({"4": TIN["9"]}, "", "H19 H19 H18"), ({"28": f"P{ALNUM}{{7}}"}, "", "H22 H22 H22")],
    "30": [({"2": NINE}, "", "F9 F9 F8"), (REGISTRY, "", "- F35 A22")],
    "34": [({"2": NINE}, "TIN", "E8 E8 E7"), (REGISTRY, "", "- E35 A22")],
    "50": [(TIN, "TIN", "C32 C32 C33"), (DOCUMENT, "IdentificationPresent", "C56 C47 C57")],
}
PHONES = {"35": "H26 H25 H25", "8": "G5 G4 G6", "50": "- C42 C42"}  # absent, not digits, invalid
FOREIGN = {"53": "D24", "54": "D38"}  # cash in and out; the code for a bad country
SIDES = {  # pp. 53-54: total; detail types; codes for total (3), detail (2), total null, 34, 50
    "In": ("InReceive", "55 46 23 12 14 49 18 21 25 997", "D13 D14 D15 D16 D21 A23 E37 C59"),
    "Out": ("Out", "56 30 32 13 15 48 28 31 33 34 998", "D27 D28 D29 D30 D35 A24 E39 C61"),
}


def errors(xml: bytes, today: datetime.date) -> set[str]:
    """The Attachment A codes, and "WORDS", earned by a production batch sent on `today`."""
    found = set() if xml.startswith(b'<?xml version="1.0" encoding="UTF-8"?>') else {"A0"}  # p. 5
    builder, parser = TreeBuilder(), expat.ParserCreate()  # without namespaces, to see prefixes
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(xml, True)
    except expat.ExpatError:
        return found | {"A3"}
    root = builder.close()
    for element in root.iter():
        prefix, _, element.tag = element.tag.rpartition(":")
        if prefix != "fc2":
            found.add("F60")
    return found | {code for code, failed in _batch(root, today) if failed and code != "-"}


def _text(element, tag):
    return element.findtext(f".//{tag}", "")


def _has(element, tag):
    return element.find(f".//{tag}") is not None


def _kind(party):
    kind = _text(party, "ActivityPartyTypeCode")
    return "50" if kind in PEOPLE else kind


def _is_entity(party):
    marked = _text(party, "PartyAsEntityOrganizationIndicator") == "Y"
    return marked and _text(party, "ActivityPartyTypeCode") in ENTITIES


def _amount(text):
    return int(text) if re.fullmatch("0|[1-9][0-9]{0,14}", text) else None


def _is_date(text):
    try:
        return bool(re.fullmatch("[0-9]{8}", text) and datetime.date.fromisoformat(text))
    except ValueError:
        return False


def _filler(number):
    """One digit repeated, or nine or more digits that count upward (p. 37)."""
    counting = len(number) >= 9 and number in "0123456789" * 4
    return counting or re.fullmatch(r"([0-9])\1+", number)


# Each check below yields (code, whether the batch has that fault).
def _pair(element, tag, unknown, code, required=True):
    value, marked = _text(element, tag), _text(element, f"{unknown}UnknownIndicator")
    yield code, required and not value and not marked
    yield "A19", value and marked


def _batch(root, today):
    yield "A7", any(root.get(name) != value for name, value in ROOT.items())
    total = sum(_amount(e.text or "") or 0 for e in root.iter("DetailTransactionAmountText"))
    for name, code, actual in (
        ("ActivityCount", "A8", len(root.findall("Activity"))),
        ("TotalAmount", "A9", total),
        ("PartyCount", "A10", len(root.findall("Activity/Party"))),
    ):
        stated = root.get(name, "")
        yield (code, int(stated) != actual) if re.fullmatch("[0-9]+", stated) else ("A7", True)
    inner = root.findall(".//*")
    yield from _sequence(inner)
    for leaf in (e for e in inner if e.text and not CONTAINERS.fullmatch(e.tag)):  # pp. 5, 89
        yield "A12", not leaf.text.isprintable()
        yield "A22", leaf.text != leaf.text.strip(" ")
        yield "WORDS", leaf.tag != "PartyNameTypeCode" and WORDS.search(leaf.text)
    days = sorted(e.text for e in root.iter("TransactionDateText") if _is_date(e.text or ""))
    for activity in root.findall("Activity"):
        yield from _activity(activity, today, days)


def _sequence(elements):
    """FinCEN rejects a SeqNum that is missing, repeated or not a number (pp. 4, 7, 69).

    It only advises a start at 1 and steps of 1. The steps are required here, which also rules
    out a repeat, and the start is free.
    """
    numbered = (e for e in elements if CONTAINERS.fullmatch(e.tag) or "SeqNum" in e.attrib)
    starts = set()
    for place, number in enumerate(e.get("SeqNum") for e in numbered):
        if number and re.fullmatch("[0-9]+", number) and int(number) < 2**63:  # an xsd:long
            starts.add(int(number) - place)
        else:
            yield "A5" if number is None else "A6", True
    yield "A6", len(starts) > 1


def _activity(activity, today, days):
    kinds = ("CorrectsAmendsPriorReport", "FinCENDirectBackFile", "InitialReport")  # pp. 8-10
    marks = [_text(activity, f"{kind}Indicator") == "Y" for kind in kinds]
    yield "B2" if any(marks) else "B1", sum(marks) != 1
    amends, prior = marks[0], activity.findtext("EFilingPriorDocumentNumber")
    yield "B5" if amends else "A20", amends == (prior is None)
    yield "B7" if prior else "B6", prior is not None and not re.fullmatch("[0-9]{14}", prior)
    filed, day = _text(activity, "FilingDateText"), _text(activity, "TransactionDateText")
    yield "F38" if filed else "F37", not _is_date(filed)
    yield "F39", _is_date(filed) and filed != f"{today:%Y%m%d}"  # p. 93
    yield "D2" if day else "D1", not _is_date(day)  # p. 52
    yield "D3", _is_date(day) and _is_date(filed) and day > filed
    yield "D4", _is_date(day) and day < "19500101"
    parties = {k: [p for p in activity.findall("Party") if _kind(p) == k] for k in CODES}
    for kind, group in parties.items():  # p. 12
        yield CODES[kind]["absent"], not group
        yield CODES[kind]["extra"], len(group) > (999 if kind in ("34", "50") else 1)
        for party in group:
            yield from _party(party, kind, day, days)
    yield from _roles(activity, parties["50"])
    yield from _amounts(activity, parties, amends)


def _roles(activity, people):  # pp. 3, 12, 48, 71
    roles = {_text(person, "ActivityPartyTypeCode") for person in people}
    conductors = roles - {"23"}
    excused = any(_text(activity, f"{name}Indicator") == "Y" for name in CIRCUMSTANCES.split())
    yield "C1", not roles & {"50", "23"}
    yield "C2", not conductors and not excused
    yield "D10", conductors and _text(activity, "AggregateTransactionIndicator")
    # Everyone is listed once for each role (p. 96), so a 50 is no partner for a 17 or a 23.
    yield "A20", {"50", "17"} <= roles and "23" not in roles
    yield "A20", roles == {"50", "23"} and not excused


def _party(party, kind, day, days):
    for element in party.iter():
        owners = next(kinds for tag, kinds in OWNERS.items() if re.match(tag, element.tag))
        yield "A2", kind not in owners.split()
    yield from _names(party, kind)
    if kind in NUMBERS:
        address = party.find("Address")
        yield from [("A1", True)] if address is None else _address(address, kind)
        yield from _numbers(party, kind)
    if kind in PHONES:  # p. 32
        absent, letters, invalid = PHONES[kind].split()
        phone, size = _text(party, "PhoneNumberText"), "{1,16}" if kind == "50" else "{10}"
        yield absent, not phone
        yield letters, re.search("[^0-9]", phone + _text(party, "PhoneNumberExtensionText"))
        yield invalid, phone and not re.fullmatch(rf"(?!(.)\1+$)[0-9]{size}", phone)
    if letter := {"35": "H", "37": "I"}.get(kind):  # pp. 13-14, 59
        for end, number, expected in (("Beginning", 3, days[:1]), ("End", 5, days[-1:])):
            date = _text(party, f"EFilingCoverage{end}DateText")
            yield f"{letter}{number + 1 if date else number}", not _is_date(date)
            yield "A20", _is_date(date) and expected and [date] != expected
    if letter := {"30": "F", "34": "E"}.get(kind):  # pp. 18-19, 39-41
        yield f"{letter}3", not _has(party, "PrimaryRegulatorTypeCode")
        yield "F6", kind == "30" and _text(party, "PrimaryRegulatorTypeCode") == "14"
        sector, subtype = _text(party, "OrganizationTypeID"), _text(party, "OrganizationSubtypeID")
        yield f"{letter}22", not sector
        yield f"{letter}{30 if subtype else 27}", (sector == "1") != bool(subtype)
        other = party.findtext(".//OtherOrganizationSubTypeText")
        yield f"{letter}{32 if other is None else 31}", subtype == "1999" and not other
        yield "A20", subtype != "1999" and other
    if kind == "50":
        yield from _person(party, day)
        yield from _accounts(party)


def _person(party, day):  # pp. 17-18, 42-44
    mark = party.findtext("PartyAsEntityOrganizationIndicator")
    yield "A2", mark is not None and _text(party, "ActivityPartyTypeCode") not in ENTITIES
    yield "C10", mark and mark != "Y"
    if _is_entity(party):
        yield "A20", any(e.text for e in party.iter() if PERSONAL.search(e.tag))
        # Only an individual has an SSN or ITIN, while a sole proprietor may use an EIN (p. 98).
        yield "A20", any(e.text == "1" for e in party.iter("PartyIdentificationTypeCode"))
    else:
        yield from _individual(party, day)
    for work in party.findall("PartyOccupationBusiness"):
        yield "A22", not any(e.text for e in work)
        yield "A22", not re.fullmatch("([0-9]{3,6})?", _text(work, "NAICSCode"))
    for block in party.findall("ElectronicAddress"):
        email = _text(block, "ElectronicAddressText")
        yield "A22", not 1 <= len(email) <= 517
        yield "C43", email and not re.fullmatch(r"[^@\s]+@[^@\s.]+(\.[^@\s.]+)+", email)


def _individual(party, day):  # pp. 13-19
    genders = [e.text for e in party if e.tag.endswith("GenderIndicator") and e.text]
    yield "C14" if genders else "A1", len(genders) != 1
    yield "C15", any(mark != "Y" for mark in genders)
    born = party.findtext("IndividualBirthDateText")
    yield from _pair(party, "IndividualBirthDateText", "BirthDate", "C37", born is None)
    yield "C38", born == ""
    if born:  # 00 stands for an unknown month or day
        real = _is_date(born[:4] + born[4:6].replace("00", "01") + born[6:].replace("00", "01"))
        yield "C40", not real
        yield "C39", real and (born < "1900" or (_is_date(day) and born > day))


def _accounts(party):  # pp. 44-46, 99-100
    accounts = [
        (account.findtext("*/PartyAccountAssociationTypeCode"), _text(account, "AccountNumberText"))
        for account in party.findall("Account")
    ]
    yield "A4", len(set(accounts)) < len(accounts)  # p. 5
    for form, number in accounts:
        yield "A3" if form is None else "A22", form not in ACCOUNTS
        yield "A22", not re.fullmatch(ALNUM + "{1,40}", number)
    for wanted, (side, too_many) in ACCOUNTS.items():
        count = sum(form == wanted for form, _ in accounts)
        yield too_many, count > 99  # for each party, as on p. 44; p. 74 says for each report
        yield "A20", count and not _text(party, f"IndividualEntityCash{side}AmountText")


def _names(party, kind):  # pp. 19-24
    legal = party.findall("PartyName[PartyNameTypeCode='L']")
    aliases = [name for name in party.findall("PartyName") if name not in legal]
    tag = "RawEntityIndividualLastName" if kind == "50" else "RawPartyFullName"
    yield "A4", len(legal) > 1 or len(aliases) > 1
    yield "A18", aliases and kind in ("35", "37", "8")
    for form in (name.findtext("PartyNameTypeCode") for name in aliases):
        yield "A3" if form is None else "A22", form not in ("AKA", "DBA")  # either suits anyone
    individual = kind == "50" and not _is_entity(party)
    for name in legal or [Element("PartyName")]:
        yield from _pair(name, tag, "EntityLastName", CODES[kind]["name"])
        yield from _pair(name, "RawIndividualFirstName", "FirstName", "C11", individual)
        yield "A22", re.fullmatch(r"\w\.", _text(name, "RawIndividualMiddleName"))  # p. 90
        parts = ("RawIndividualFirstName", "RawIndividualMiddleName", tag)
        whole = " ".join(_text(name, part) for part in (*parts, "RawIndividualNameSuffixText"))
        words = whole.casefold().split()
        for alias in aliases:  # pp. 92, 94, 97: an alternate name differs from the legal one
            yield "A20", words and _text(alias, tag).casefold().split() == words
    for name in aliases:
        yield CODES[kind]["name"], not _text(name, tag)
        yield "A20", any(e.text for e in name if e.tag not in (tag, "PartyNameTypeCode"))


def _region(country, state, bad_country, bad_state, mismatch):  # pp. 27-28, 35, 88
    yield bad_country, country and country not in COUNTRIES
    if state and country and {country, state} & TERRITORIES:
        yield mismatch, country != state
    elif state:
        valid = STATES.get(country, ()) if country else set().union(*STATES.values())
        yield bad_state, state not in valid


def _address(address, kind):  # pp. 24-31
    codes = CODES[kind]
    country, state = _text(address, "RawCountryCodeText"), _text(address, "RawStateCodeText")
    yield from _pair(address, "RawStreetAddress1Text", "StreetAddress", codes["street"])
    yield from _pair(address, "RawCityText", "City", codes["city"])
    yield from _pair(address, "RawStateCodeText", "StateCode", codes["state"], country in STATES)
    yield from _pair(address, "RawZIPCode", "ZIPCode", codes["zip"])
    yield from _pair(address, "RawCountryCodeText", "CountryCode", codes["country"])
    yield from _region(country, state, codes["bad_country"], codes["bad_state"], codes["mismatch"])
    elsewhere, domestic = country and country not in STATES, country in {"US", *TERRITORIES}
    yield codes["bad_state"], elsewhere and _has(address, "RawStateCodeText")
    yield "C23", elsewhere and _has(address, "StateCodeUnknownIndicator")
    yield "C23", country in TERRITORIES and _text(address, "StateCodeUnknownIndicator")  # p. 72
    yield codes["bad_country"], kind in ("30", "34") and country and not domestic  # pp. 92, 95
    postal = _text(address, "RawZIPCode")
    pattern = "[0-9]{5}((?!0000|9999)[0-9]{4})?" if domestic else ALNUM + "{1,9}"
    yield codes["bad_zip"], postal and not re.fullmatch(pattern, postal)


def _numbers(party, kind):  # pp. 33-39
    blocks = [
        (b, _text(b, "PartyIdentificationTypeCode"), _text(b, "PartyIdentificationNumberText"))
        for b in party.findall("PartyIdentification")
    ]
    for patterns, unknown, codes in NUMBERS[kind]:
        absent, empty, invalid = codes.split()
        marked = unknown and any(e.text for e in party.iter(f"{unknown}UnknownIndicator"))
        given = [(form, number) for _, form, number in blocks if form in patterns]
        yield absent, not given and not marked
        yield "A4", len(given) > 1
        for form, number in given:
            yield "A19", marked and (number or form in DOCUMENT)
            yield empty, not number and not marked and form != "999"
            yield invalid, number and (_filler(number) or not re.fullmatch(patterns[form], number))
    for block, form, number in blocks:
        yield "A21", number and not form
        yield "A18", form and not any(form in patterns for patterns, _, _ in NUMBERS[kind])
        country, state = (_text(block, f"OtherIssuer{part}Text") for part in ("Country", "State"))
        other = _text(block, "OtherPartyIdentificationTypeText")
        yield from _region(country, state, "C54", "C51", "C55")
        yield "C48", form == "999" and not other
        yield "C50", form == "5" and country in STATES and not state
        yield "C53", state and not country
        misplaced = "A19" if _text(block, "IdentificationPresentUnknownIndicator") else "A20"
        for value, forms in ((country, DOCUMENT), (state, ("5", "999")), (other, ("999",))):
            yield misplaced, value and form not in forms


def _amounts(activity, parties, amends):  # pp. 15-16, 51-55
    details = [
        (_text(d, "CurrencyTransactionActivityDetailTypeCode"), d)
        for d in activity.iter("CurrencyTransactionActivityDetail")
    ]
    in_dollars = [form for form, _ in details if form not in FOREIGN]
    yield "D40", len(set(in_dollars)) < len(in_dollars)
    for form, detail in details:
        country = _text(detail, "OtherForeignCurrencyCountryText")
        if form in FOREIGN:  # p. 55
            yield FOREIGN[form], not re.fullmatch("[A-Z]{2}", country)
            yield "A22", not _amount(_text(detail, "DetailTransactionAmountText"))
        else:
            yield "A20", country
    blank = not any(_text(activity, f"TotalCash{tag}AmountText") for tag, _, _ in SIDES.values())
    yield from (("D12", blank), ("D26", blank))
    for kind, code in (("34", "E36"), ("50", "C58")):
        for party in parties[kind]:
            yield code, not any(e.text for e in party if e.tag.startswith("IndividualEntityCash"))
    for side, (tag, types, codes) in SIDES.items():
        small, bad_total, bad_sum, bad_part, undescribed, no_total, *bad_share = codes.split()
        stated = _text(activity, f"TotalCash{tag}AmountText")
        total, parts = _amount(stated or "0"), []
        yield bad_total, total is None
        yield small, stated and total is not None and total <= 10_000 and not amends
        for form, detail in (pair for pair in details if pair[0] in types.split()):
            parts.append(_amount(_text(detail, "DetailTransactionAmountText")))
            yield bad_part, parts[-1] is None
            yield "A22", parts[-1] == 0 and not amends
            described = bool(_text(detail, "OtherCurrencyTransactionActivityDetailText"))
            yield "A20" if described else undescribed, described != (form in ("997", "998"))
        yield bad_sum, None not in (total, *parts) and sum(parts) != total
        for kind, code in zip(("34", "50"), bad_share, strict=True):
            texts = [_text(p, f"IndividualEntityCash{side}AmountText") for p in parties[kind]]
            shares = [_amount(text) for text in texts if text]
            yield code, None in shares
            yield "A22", 0 in shares and not amends
            yield no_total, shares and not stated
            if stated and texts and None not in (total, *shares):
                yield "A20", max(shares, default=0) > total
                # Rounding each of n figures up moves their sum by less than n dollars.
                slack = max(len(parts), len(texts))
                yield "A20", kind == "34" and abs(sum(shares) - total) >= slack
