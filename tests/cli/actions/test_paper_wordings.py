"""Paperwork's headers and types are known as people word them."""

import pytest

from tests.support.records import rows

SLIP = "2026-04-17,21:30,B1,17,900\n"


@pytest.mark.parametrize(
    "header",
    [
        "Bus. Date,Time of Fill,Tbl #,Slip Serial No,Amt of Fill",
        "GamingDt,Time (24h),Game #,No. of Slip,Total Fills",
        "Date of Business (YYYY-MM-DD),Fill Time,Location,Slip Nbr,Amount - Fill",
    ],
)
def test_a_header_may_be_shortened_or_in_another_order(imports, ledger, header):
    assert imports(f"{header}\n{SLIP}").said == ""
    assert rows(ledger, "drop", "day table fills") == [("2026-04-17", "B1", "900.00")]


def test_a_last_resort_gives_way_to_a_column_that_names_the_field(imports, ledger):
    imports(f"Location,Gaming Date,Time,Table,Slip No,Fill\nPit 2,{SLIP}")
    assert rows(ledger, "drop", "table fills") == [("B1", "900.00")]


def test_an_inventory_under_a_title_of_as_many_words_as_its_header(imports, ledger):
    imports(
        "Silver Mesa Casino - Table Inventory Record,,,,,,\n"
        "Business Date,Game #,Open/Close,Time,Black ($100),Purple ($500),Table Total\n"
        "2026-04-17,B3,Beginning,07:00,200,60,50000\n"
        "2026-04-17,B3,Ending,14:00,180,60,48000\n"
    )
    assert rows(ledger, "drop", "table game opener closer") == [
        ("B3", "baccarat", "50000.00", "48000.00")
    ]


def test_a_description_gives_the_type(imports, ledger):
    imports(
        "Gaming Date,Time,Cust Acct #,Description,Paid In,Paid Out\n"
        "2026-04-17,19:00,55,Purchased chips,7000,\n"
        "2026-04-17,22:00,55,FM Dep,4000,\n"
        "2026-04-17,23:00,55,Safekeeping W/D,,500\n"
    )
    assert rows(ledger, "ctr", "patron cash_in cash_out") == [("55", "11000.00", "500.00")]


@pytest.mark.parametrize("type", ["Chips for cash", "Cash for chips", "Cash/Chips"])
def test_a_type_that_could_go_either_way_is_a_question(imports, type):
    done = imports(f"Gaming Date,Time,Patron,Cash In,Type\n2026-04-17,19:00,55,700,{type}\n")
    assert done.asked == ["unknown-type"]


def test_a_markers_open_balance_is_no_opener(imports, ledger):
    imports(
        "Gaming Date,Time,Table,Mkr #,Player Acct,Amount of Marker,Paid Amt,Paid In,Open Balance\n"
        "2026-04-17,20:15,B1,91,55,5000,2000,Chips,3000\n"
    )
    assert rows(ledger, "markers", "marker issued repaid") == [("91", "5000.00", "2000.00")]


def test_an_unknown_word_is_given_a_meaning_or_its_rows_are_left_out(imports, ledger):
    sheet = "Gaming Date,Time,Patron,Type,Amount,Tender\n2026-04-17,19:00,55,CP,11000,1\n"
    sheet += "2026-04-17,20:00,55,CP,900,2\n2026-04-17,21:00,55,Float,70,1\n"
    assert sorted(imports(sheet).asked) == ["unknown-tender"] * 2 + ["unknown-type"] * 2
    imports(sheet, means=["CP=chip_purchase", "Float=skip", "1=cash", "2=check"])
    assert rows(ledger, "ctr", "patron cash_in") == [("55", "11000.00")]
