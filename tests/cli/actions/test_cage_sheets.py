"""Aged lists, the cage's copies, goodwill logs, and the cage log's checks and foreign cash."""

from datetime import date, time
from functools import partial
from io import BytesIO

import openpyxl
import pytest

from cli.actions.blank_paperwork import blank_paperwork
from cli.actions.import_upload import import_upload
from cli.readers import Options
from tests.support.people import Staff
from tests.support.records import TWO, WHY, rows
from tests.support.workbooks import workbook

AGED = """Golden Reef Casino
Aged Marker Receivables as of 1/14/2026

Acct #,Patron Name,Marker #,Issue Date,Original Amt,0-30,31-60,61-90,Over 90,Balance
P5,"Doe, Jane",880,11/20/2025,"25,000.00",,"20,000.00",,,"20,000.00"
P6,"Roe, Rick",901,6/2/2025,"150,000.00",,,,"150,000.00","150,000.00"
P6,"Roe, Rick",977,1/3/2026,"5,000.00",-,,,,0.00
Total,,,,"180,000.00",,"20,000.00",,"150,000.00","170,000.00"
"""
SLIPS = "Gaming Date,Time,Table,Type,Slip No,Amount\n2026-01-15,11:15,MB1,Fill,F-1042,{}\n"


def test_an_aged_list_brings_what_is_still_owed_and_only_once(imports, ledger):
    assert "two people" in imports(AGED).said and ledger.position == 1
    assert imports(AGED, signed=TWO).counts == (2, 0, 0)
    assert rows(ledger, "markers", "marker patron day at_cage") == [
        ("880", "P5", "2025-11-20", "20000.00"),
        ("901", "P6", "2025-06-02", "150000.00"),
    ]
    assert set(rows(ledger, "journal", "day")) == {("2026-01-14",)}
    assert imports(AGED, signed=TWO).counts == (0, 2, 0)
    assert imports(AGED.replace("1/14", "1/31"), signed=TWO).counts[0] == 0


def test_a_list_by_patron_keeps_its_ages_and_must_add_up(imports, ledger):
    sheet = "Patron,Current,31-60 days,61-90 days,90+,Total\nP8,100,200,,400,{}\n"
    assert imports(sheet.format(700), signed=TWO).asked == ["as-of"]
    assert "add up to 700" in imports(sheet.format(800), signed=TWO, day="2026-01-14").said
    assert imports(sheet.format(700), signed=TWO, day="2026-01-14").counts == (3, 0, 0)
    ages = "age_0_30 age_31_60 age_61_90 age_over_90"
    assert rows(ledger, "receivables", ages, day="2026-01-14") == [
        ("100.00", "200.00", "0.00", "400.00")
    ]


@pytest.mark.parametrize(
    "body",
    [
        "Patron,Type,Amount\nP1,Marker,7\nP1,Front money,9\nP1,NSF,3\n",
        "Patron,Amount\nMarkers,\nP1,7\nFront Money,\nP1,9\nReturned Checks,\nP1,3\n",
        "Patron ID,Markers Outstanding,Front Money,Returned Checks\nP1,7,9,3\n",
    ],
)
def test_kinds_of_balance_are_told_by_a_type_a_heading_or_a_column(imports, ledger, body):
    assert imports(f"Opening balances as at 14 Jan 2026\n{body}", signed=TWO).counts == (3, 0, 0)
    assert rows(ledger, "receivables", "owed returned_checks") == [("10.00", "3.00")]
    assert rows(ledger, "deposits", "closing") == [("9.00",)]


def test_a_deposit_that_was_typed_on_another_day_is_not_brought_forward_twice(
    imports, ledger, send
):
    send("opening_balance", table=None, kind="front_money", patron="P2", amount=500, signed=TWO)
    sheet, options = "Patron ID,Front Money Balance\nP2,{}\n", {"signed": TWO, "day": "2026-02-01"}
    assert imports(sheet.format(600), **options).asked == ["like-recorded"]
    assert imports(sheet.format(500), **options).counts[0] == 0
    assert rows(ledger, "deposits", "closing") == [("500.00",)]


def test_a_users_aged_list_waits_for_an_auditor(passwords, house):
    staff = Staff(house)

    def upload():
        how = {"sender": "user:clerk", "signer": staff.clerk}
        return import_upload(house, "aged.csv", AGED.encode(), Options(), **how)[0]

    proposals = upload().proposals
    assert len(proposals) == 2 and rows(house, "receivables") == []
    for proposal in proposals:
        staff.auditor.approve(proposal)
    again = upload()
    assert (again.result.duplicates, again.proposals, again.failed) == (2, [], False)
    assert rows(house, "receivables", "owed") == [("20000.00",), ("150000.00",)]


def test_the_cages_list_is_told_from_the_pits_register_by_its_name(imports, ledger):
    imports = partial(imports, sender="cli")
    assert imports(SLIPS.format(500), "fills.csv").counts == (1, 0, 0)
    assert imports(SLIPS.format(50), "cage fills.csv").asked == ["kind"]
    assert imports(SLIPS.format(50), "cage fills.csv", kind="copies").counts == (1, 0, 0)
    assert rows(ledger, "matching", "series number pit_amount cage_amount") == [
        ("F", "1042", "500.00", "50.00")
    ]
    tomorrow = SLIPS.replace("1042", "1043").replace("-15", "-16").format(7)
    for name in ("cage fills 2.csv", "fills 2.csv"):
        assert imports(tomorrow, name).counts == (1, 0, 0)
    assert rows(ledger, "matching", "status") == [("differs",), ("matched",)]


def test_headers_that_both_sides_use_with_no_name_are_asked_about(imports, ledger):
    imports = partial(imports, sender="cli")
    imports(SLIPS.format(500))
    imports(SLIPS.format(500), kind="copies")
    tomorrow = SLIPS.replace("1042", "1043").format(7)
    assert imports(tomorrow).asked == ["kind"]
    assert imports(f"Cage copies\n{tomorrow}").counts == (1, 0, 0)
    assert rows(ledger, "drop", "fills") == [("500.00",)]


def test_a_cage_log_has_returned_checks_and_foreign_cash(imports, ledger):
    log = """Gaming Date,Time,Type,Patron,Amount,Tender,Marker,Foreign Currency,Foreign Amount,Rate
2026-01-15,10:00,Chip purchase,K1,10950,Cash,,CAD,15000,0.73
2026-01-16,10:00,Credit advance,P5,5000,Chips,C-1,,,
2026-01-20,10:00,Marker payment,P5,5000,Check,C-1,,,
2026-01-20,,NSF,P5,-5000,,C-1,,,
"""
    assert [imports(log).counts, imports(log).counts] == [(4, 0, 0), (0, 4, 0)]
    assert rows(ledger, "receivables", "owed returned_checks") == [("5000.00", "5000.00")]
    assert rows(ledger, "ctr", "cash_in foreign_cash", detail=True) == [
        ("10950.00", "CAD 15000.00 at 0.73")
    ]
    assert "worth 10,950.00" in imports(log.replace("10950", "15000").replace("K1", "K2")).said


@pytest.mark.parametrize(
    ("columns", "amount"),
    [("Coupons,Total\n2026-01-15,B1,30,530", 500), ("Total,Coupons\n2026-01-15,B1,500,30", 500)],
)
def test_a_total_holds_the_coupons_that_stand_before_it(imports, ledger, columns, amount):
    imports(f"Count sheet\nGaming Date,Table,{columns}\n")
    assert rows(ledger, "boxes", "counted coupons") == [(f"{amount}.00", "30.00")]


@pytest.mark.parametrize(
    ("kind", "cells", "report", "keys", "right"),
    [
        ("copies", [time(9), "B1", "Marker", "M-7", 5], "matching", "number", "M-7"),
        ("goodwill", [time(9), "B1", "P1", 5, "a dispute", "E1", "E2"], "drop", "goodwill", "5.00"),
        (
            "balances",
            ["Marker", "P1", "7", date(2025, 1, 2), 5, "E1", "E2"],
            "receivables",
            "oldest",
            "2025-01-02",
        ),
    ],
)
def test_a_blank_workbook_is_filled_in_and_read(imports, ledger, kind, cells, report, keys, right):
    book, saved = openpyxl.load_workbook(BytesIO(blank_paperwork([kind]))), BytesIO()
    book.active.append([date(2026, 1, 14), *cells])
    book.save(saved)
    outcome = imports(saved.getvalue(), "filled.xlsx")
    assert (outcome.counts, outcome.said) == ((1, 0, 0), "")
    assert rows(ledger, report, keys) == [(right,)]


def test_an_aged_list_is_taken_back_and_imported_mended(imports, ledger):
    imports(AGED.replace("P6", "P9"), signed=TWO)
    ledger.submit(
        {"id": "back", "type": "void_import", "at": "2026-02-01T12:00", "import_id": 1} | WHY
    )
    assert imports(AGED, signed=TWO).counts == (2, 0, 0)
    assert rows(ledger, "receivables", "patron") == [("P5",), ("P6",)]


def aged_lists(**sheets):
    titled = {name: ["Balances as of 2026-01-14", *lines] for name, lines in sheets.items()}
    return workbook(**{name: [line.split(",") for line in titled[name]] for name in titled})


def test_a_summary_by_age_is_never_added_to_its_detail(imports, ledger):
    detail = ["Patron,Marker No,Issue Date,Balance", "P1,7,2026-01-02,100", "P1,8,2025-12-02,200"]
    ages = "Patron,0-30,31-60"
    wrong = imports(aged_lists(Summary=[ages, "P1,100,250"], Detail=detail), "a.xlsx", signed=TWO)
    assert wrong.failed and "has 350 here, and 300 in sheet 'Detail'" in wrong.said
    imports(aged_lists(Summary=[ages, "P1,100,200"], Detail=detail), "a.xlsx", signed=TWO)
    assert imports(f"{ages}\nP1,110,190\n", signed=TWO, day="2026-01-15").failed
    assert rows(ledger, "markers", "marker at_cage") == [("7", "100.00"), ("8", "200.00")]


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("Patron,Marker No,Amount,Paid\nP1,7,100,40\n", "unread-column"),
        ("Patron,Marker No,Balance,Status\nP1,7,100,Open\nP1,8,5,Paid\n", "unsure-status"),
        ("Patron,Marker No,Balance\nP1,7,100\nWritten off,,\nP1,8,5\n", "unsure-status"),
        ("Bad debts\nPatron,Marker No,Balance\nP1,7,100\n", "unsure-status"),
        ("Patron,Marker No,Balance\nP1,7,100\nTotal,,900\n", "bare-total"),
        ("Front money\nPatron,Opening Balance,Closing Balance\nP1,70,100\n", "unread-column"),
    ],
)
def test_what_may_not_be_owed_is_asked_about(imports, ledger, body, code):
    assert imports(f"Balances as of 2026-01-14\n{body}", signed=TWO).asked == [code]


def test_foreign_cash_in_a_box_is_converted_at_its_rate(imports, ledger):
    head = "Gaming Date,Table,Cash,Foreign Currency,Foreign Amount,Rate"
    imports(f"{head}\n2026-01-15,B1,1000,CAD,400.50,0.73\n")
    assert rows(ledger, "boxes", "foreign counted") == [("292.37", "1292.37")]


def test_a_cage_log_of_nothing_but_marker_payments_is_the_cages(imports):
    log = "Gaming Date,Time,Type,Patron,Marker No,Tender,Amount\n2026-01-20,12:00,{},P1,1,Check,4\n"
    assert imports(log.format("Marker payment"), "cage-log.csv").counts == (1, 0, 0)
