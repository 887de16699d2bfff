import json
import re
import shutil
from datetime import date, timedelta
from typing import get_args
from xml.etree import ElementTree

import pytest

from cli.simulator.identities import FILER
from ledger.events.cash import CashIn, CashOut
from tests.support.fincen import BATCH, lines, texts, today
from tests.support.fincen_checker import errors
from tests.support.records import DAY, WHY, rows

CASH_IN = {"55", "46", "23", "12", "14", "49", "18", "21", "25", "997"}
CASH_OUT = {"56", "30", "32", "13", "15", "48", "28", "31", "33", "34", "998"}
ABROAD = {"tax_number": "", "id_kind": "passport", "id_state": ""}
PATRONS = {
    "US": {"phone": "+1 (702) 555-0142", "middle_name": "Q.", "occupation": "Plumber"},
    "territory": {"country": "PR", "state": "", "zip": "00901", "id_country": "PR", "id_state": ""},
    "Canada": ABROAD | {"country": "CA", "state": "ON", "zip": "K1A 0B1", "id_country": "CA"},
    "Mexico": {"country": "MX", "state": "JAL", "id_country": "MX", "id_state": "JAL"},
    "Hong Kong": ABROAD
    | {"country": "HK", "state": "HK", "zip": "", "tax_number": "A123456(3)"}
    | {"id_kind": "Identity card", "id_number": "1234567(8)", "id_country": "MO"},
    "passport": {"id_kind": "passport"},
    "no state": {"state": "", "zip": ""},
    "no country": {"country": "", "id_kind": "", "birth_date": "", "first_name": ""},
}


@pytest.fixture
def everyone(pitledger, enter, vault, details):
    """A batch with each of PATRONS, and one of whom nothing is known, over two days."""
    vault.set({name: details | own for name, own in PATRONS.items()})
    for name in PATRONS:
        enter("cage", kind="other_in", amount="12000", patron=name)
    enter.at("2026-01-07T12:00:00")("cage", kind="other_out", amount="12000", patron="nobody")
    return pitledger(*BATCH, "--allow-unknown")


def test_patrons_from_anywhere_are_filed_without_an_error(everyone, checked):
    filed = dict(zip([*sorted(PATRONS), "nobody"], checked(everyone), strict=True))
    person = {name: one.findall("{*}Party")[-1] for name, one in filed.items()}
    assert texts(filed["US"], "EFilingCoverageEndDateText") == ["20260107"] * 2
    assert texts(person["US"], "PhoneNumberText") == ["7025550142"]
    assert texts(person["US"], "RawIndividualMiddleName") == ["Q"]
    assert texts(person["territory"], "RawStateCodeText") == ["PR"]
    assert texts(person["Hong Kong"], "PartyIdentificationNumberText") == ["A1234563", "12345678"]
    assert texts(person["Hong Kong"], "PartyIdentificationTypeCode") == ["9", "999"]


def test_the_checker_catches_each_planted_fault(everyone):
    state = "<fc2:RawStateCodeText>{}</fc2:RawStateCodeText>".format
    unknown = "<fc2:StateCodeUnknownIndicator>Y</fc2:StateCodeUnknownIndicator>"
    planted = [
        ("A0", '"1.0" encoding="UTF-8"', "'1.0' encoding='UTF-8'"),
        ("A7", r' xsi:schemaLocation="[^"]*"', ""),
        ("A7", r' xmlns:xsi="[^"]*"', ""),
        ("H3 I3", r"<fc2:EFilingCoverageBeg.*", ""),
        ("H5 I5", r"<fc2:EFilingCoverageEnd.*", ""),
        ("C23", r"(>HK</fc2:RawCountryCodeText>)", rf"\1{unknown}"),
        ("C21", r"(>HK</fc2:RawCountryCodeText>)", rf"\1{state('HK')}"),
        ("H22", "PDEMO000", "XDEMO000"),
        ("H22", "PDEMO000", "TBSATEST"),
        ("C33", "000547391", "000000000"),
        ("F8 E7 H18", "000000001", "000000000"),
        ("C29", ">HK<", ">UK<"),
        ("C21", state("ON"), state("ZZZ")),
        ("C30", ">PR</fc2:RawCountry", ">US</fc2:RawCountry"),
        ("G6 H25", "7025550100", "17025550100"),
        ("WORDS", "Plumber", "UNKNOWN"),
        ("WORDS", "Miscellaneous", "Other"),
        ("F39", f"(?<=FilingDateText>){today():%Y%m%d}", "20260108"),
    ]
    for codes, old, new in planted:
        assert errors(re.sub(old, new, everyone.stdout).encode(), today()) == {*codes.split()}, old


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"tax_number": "000-00-0000"}, "C33"),
        ({"tax_number": "123-45-6789"}, "C33"),
        ({"country": "UK"}, "C29"),
        ({"country": "UM"}, "C29"),
        ({"state": "ZZZ"}, "C21"),
        ({"country": "CA"}, "C21"),
        ({"state": "PR"}, "C30"),
        ({"country": "GU"}, "C30"),
        ({"zip": "89501-0000"}, "C26"),
        ({"id_country": "UK"}, "C54"),
        ({"id_state": "ZZ"}, "C51"),
        ({"id_state": "VI"}, "C55"),
        ({"id_state": ""}, "C50"),
        ({"id_country": ""}, "C53"),
        ({"id_number": "A" + "12" * 12}, "C57"),
        ({"id_number": "9999999"}, "C57"),
        ({"phone": "000-000-0000"}, "C42"),
        ({"occupation": "Unknown"}, "instruction 15"),
        ({"last_name": "Lee aka Li"}, "instruction 15"),
        ({"id_kind": "other"}, "instruction 15"),
    ],
)
def test_a_value_is_warned_of_and_stops_a_batch_with_the_checkers_code(
    pitledger, enter, details, checked, fields, code
):
    options = [f"--{name.replace('_', '-')}={value}" for name, value in (details | fields).items()]
    assert f"(FinCEN's {code})" in pitledger("patron", "set", "A", *options).stderr
    enter("buy_in", amount="12000", patron="A")
    refused = pitledger(*BATCH, "--allow-unknown", status=1)
    assert f"(FinCEN's {code})" in refused.stderr and not refused.stdout
    assert not any(value[4:] and value in refused.stderr for value in fields.values())
    written = pitledger(*BATCH, "--allow-unknown", "--allow-warnings")
    checked(written, [code.replace("instruction 15", "WORDS")])


@pytest.mark.parametrize(
    ("fields", "codes"),
    [
        ({"tcc": "XDEMO000"}, "H22"),
        ({"ein": "00-0000000"}, "F8, E7, H18"),
        ({"zip": "89501-9999"}, "F18, E18, H14"),
        ({"state": "ZZ"}, "F15, E15, H11"),
        ({"phone": "1-702-555-0100"}, "G6"),
        ({"office": "Same as above"}, "instruction 15"),
    ],
)
def test_the_casinos_details_are_checked_too(pitledger, enter, tmp_path, fields, codes):
    own = {
        name: value for name, value in (FILER | fields).items() if name not in ("id", "type", "at")
    }
    before, options = enter.ledger.position, [f"--{name}={own[name]}" for name in own]
    assert codes in pitledger("ctr", "filer", *options, status=1).stderr
    assert enter.ledger.position == before
    pitledger("ctr", "filer", *options, "--yes")
    (tmp_path / "filer.jsonl").write_text(json.dumps(FILER | fields | {"id": "again"}))
    assert codes in pitledger("import", "filer.jsonl").output
    enter("buy_in", amount="12000", patron="A")
    assert codes in pitledger(*BATCH, "--allow-unknown", status=1).stderr
    pitledger(*BATCH, "--allow-unknown", "--allow-warnings", status=int(codes == "H22"))


def test_a_casino_in_a_territory_and_a_later_day_of_sending(pitledger, house, enter, checked):
    house.submit(FILER | {"id": "again", "state": "PR"})
    enter("buy_in", amount="12000", patron="A")
    later = today() + timedelta(2)
    [activity] = checked(pitledger(*BATCH, "--allow-unknown", "--send-on", later), sent=later)
    assert texts(activity, "RawCountryCodeText") == ["PR"] * 3
    assert "is past" in pitledger(*BATCH, "--send-on", date(2026, 1, 6), status=2).stderr
    assert "ahead" in pitledger(*BATCH, "--send-on", later + timedelta(365), status=2).stderr


def test_one_transaction_each_way_is_not_several(pitledger, enter, checked):
    for patron, kinds in (("A", ("deposit", "withdrawal")), ("B", ("deposit", "deposit"))):
        for kind in kinds:
            enter("cage", kind=kind, amount="11000", patron=patron)
    name = "MultipleTransactionsPersonsIndividualsIndicator"
    assert [texts(one, name) for one in checked(pitledger(*BATCH, "--allow-unknown"))] == [
        [],
        ["Y"],
    ]


def test_each_kind_is_rounded_up_and_text_stays_text(pitledger, enter, vault, details, checked):
    name = "O'Neil <b>& Søn ]]>"
    vault.set({"A": details | {"last_name": f"  {name} "}})
    enter("buy_in", amount="5000.10", patron="A")
    enter("buy_in", amount="4000.10", patron="A")
    enter("cage", kind="deposit", amount="999.81", patron="A")
    enter("cage", kind="withdrawal", amount="40", patron="A")
    [activity] = checked(pitledger(*BATCH))
    assert lines(activity) == {"18": 9001, "55": 1000}
    assert texts(activity, "TransactionDateText") == ["20260105"]
    assert texts(activity, "RawEntityIndividualLastName") == [name]
    assert texts(activity, "PartyIdentificationNumberText")[-2:] == ["000547391", "FAKE8675"]
    assert texts(activity, "PartyIdentificationTypeCode")[-2:] == ["1", "5"]
    assert rows(vault.ledger, "trail", "type")[-1] == ("identity.read.1",)


def test_every_kind_of_cash_has_its_own_code_on_its_own_side(pitledger, enter, checked):
    for patron, kinds in (("A", CashIn), ("B", CashOut)):
        for kind in get_args(kinds):
            enter("cage", kind=kind, amount="2000", patron=patron)
    cash_in, cash_out = checked(pitledger(*BATCH, "--allow-unknown"))
    assert (lines(cash_in).keys(), lines(cash_out).keys()) == (CASH_IN, CASH_OUT)


def test_a_ctr_that_is_not_ready_is_named_and_holds_no_other_back(
    pitledger, enter, vault, details, checked, tmp_path
):
    vault.set({"A": details, "B": details | {"tax_number": ""}})
    for patron in ("A", "B", "C", None):
        enter("buy_in", amount="12000", patron=patron)
    named = "B lacks tax_number", "C has no identity", "no patron is named in record r4"
    ready = pitledger(*BATCH)
    assert len(checked(ready)) == 1 and "still to be filed: 3 CTR(s)" in ready.stderr
    refused = pitledger("report", "ctr", "-o", "batch.xml", status=1)
    for said in (ready.stderr, refused.stderr):
        assert all(text in said for text in (*named, "patron set", "--allow-unknown"))
    assert not list(tmp_path.glob("*batch*"))
    written = pitledger(*BATCH, "--allow-unknown")
    assert all(text in written.stderr for text in named)
    assert [texts(one, "TINUnknownIndicator") for one in checked(written)] == [["Y"], ["Y"]]


def test_a_linked_id_lends_its_identity(pitledger, enter, vault, details, checked):
    vault.set({"A": details})
    enter("buy_in", amount="12000", patron="B")
    enter("link_patron", patron="A", same_as="B")
    assert texts(checked(pitledger(*BATCH))[0], "RawIndividualFirstName") == ["Zebulon"]


@pytest.mark.parametrize(
    ("type", "fields", "amended"),
    [("buy_in", {"amount": "1", "patron": "A"}, 12001), ("void", {"of": "r1", **WHY}, 0)],
)
def test_an_amendment_names_the_earlier_filing(
    pitledger, enter, vault, details, checked, type, fields, amended
):
    def record(result, bsa_id):
        [position] = re.findall(r"as of position (\d+)", result.stderr)
        amends = texts(ElementTree.fromstring(result.stdout_bytes), "EFilingPriorDocumentNumber")
        options = "--position", position, *(["--amends", *amends] if amends else [])
        pitledger("ctr", "filed", DAY, "A", bsa_id, *options)
        assert "no CTR is due" in pitledger(*BATCH, status=1).stderr

    vault.set({"A": details})
    enter("buy_in", amount="12000", patron="A")
    record(first := pitledger(*BATCH), "31000000000001")
    assert texts(checked(first)[0], "InitialReportIndicator") == ["Y"]
    enter(type, **fields)
    [activity] = checked(second := pitledger(*BATCH))
    assert texts(activity, "EFilingPriorDocumentNumber") == ["31000000000001"]
    assert texts(activity, "CorrectsAmendsPriorReportIndicator") == ["Y"]
    assert texts(activity, "InitialReportIndicator") == [""]
    assert lines(activity) == {"18": amended}
    record(second, "31000000000002")


def test_the_filer_and_thresholds_are_set_from_the_command_line(pitledger, enter, checked):
    place = "--street", "2 Sham Rd", "--city", "Nowhere", "--state", "NV", "--zip", "00000-0001"
    codes = "--ein", "00-0000002", "--tcc", "PEXAMPLE", "--phone", "(702) 555-0101"
    pitledger("ctr", "filer", "--name", " A & B ", "--kind", "tribal", *place, *codes)
    pitledger("ctr", "thresholds", "--day", DAY, "--ctr", "500", "--mtl", "100", "--due-days", 3)
    enter("buy_in", amount="501", patron="A")
    [activity] = checked(written := pitledger(*BATCH, "--allow-unknown"), ["D13"])
    assert "D13" in written.stderr
    assert texts(activity, "RawPartyFullName")[0] == "A & B"
    assert texts(activity, "PhoneNumberText") == ["7025550101"] * 2
    assert texts(activity, "OrganizationSubtypeID") == ["102"] * 2


def test_a_batch_needs_a_filer_and_no_cash_from_the_future(on_stored, stored):
    cash = {"type": "buy_in", "table": "B1", "amount": "12000", "patron": "A"}
    stored.submit(cash | {"id": "1", "at": "2199-01-05T12:00:00"})
    said = on_stored(*BATCH, "--allow-unknown", status=1).stderr
    assert "pitledger ctr filer" in said
    assert "dated in the future" in said


@pytest.mark.parametrize(
    "arguments",
    [("report", "mtl", "--format", "fincen-xml"), (*BATCH, "--detail"), (*BATCH, "--day", "x")],
)
def test_options_that_make_no_batch_are_wrong_usage(pitledger, house, arguments):
    assert pitledger(*arguments, status=2).stdout == ""


def test_the_demo_can_file_as_it_stands(pitledger, checked, demo):
    shutil.copytree(demo, "demo")
    db = "--db", "demo/ledger.db"
    due = pitledger("report", "ctr", "--format", "json", *db).json()["rows"]
    assert len(checked(pitledger(*BATCH, *db))) == len(due) > 0
    alerts = pitledger("report", "alerts", "--format", "json", *db).json()["rows"]
    assert len({row["code"] for row in alerts}) == 4


def test_foreign_cash_counts_at_its_worth_and_is_filed_in_its_own_currency(
    pitledger, house, enter, vault, details, checked
):
    vault.set({"P1": details})
    for amount, worth in (("7000.25", "5110.18"), ("7000.25", "5110.18")):
        enter("buy_in", patron="P1", amount=worth, foreign_currency="cad", foreign_amount=amount)
    euros = {"foreign_currency": "EUR", "foreign_amount": 100, "rate": "1.1", "country": "fr"}
    enter("cage", kind="chip_purchase", patron="P1", amount=110, **euros)
    [activity] = checked(pitledger(*BATCH))
    assert texts(activity, "TotalCashInReceiveAmountText") == ["10331"]
    details = activity.findall(".//{*}CurrencyTransactionActivityDetail")
    assert [tuple(filter(None, (cell.text for cell in detail))) for detail in details] == [
        ("18", "10331"),
        ("53", "14001", "CA"),
        ("53", "100", "FR"),
    ]
    unissued = euros | {"country": None, "foreign_amount": 10000}
    enter.at("2026-01-06T12:00:00")(
        "cage", kind="chip_purchase", patron="P1", amount=11000, **unissued
    )
    assert "D24" in pitledger(*BATCH, status=1).stderr
