"""Paperwork goes in as it is kept, and only once."""

from datetime import date, time
from io import BytesIO
from pathlib import Path

import openpyxl
import pytest

from ledger import Ledger
from tests.support.records import WHY, rows

INVENTORY = """Table inventory
Gaming Date,Shift,Table,Open/Close,Time,$25,$100,"$1,000",Total,Dealer,Supervisor
3/14/2026,Day,B1,Open,10:00 AM,"5,000","20,000","50,000","75,000",E1,E2
3/14/2026,Day,B1,Close,6:00 PM,"4,500","18,000","45,000","67,500",E1,E2
3/14/2026,Swing,B1,Open,6:00 PM,"4,500","18,000","45,000","67,500",E3,E4
3/14/2026,Swing,B1,Close,2:00 AM,"4,500","18,000","40,000","62,500",E3,E4
"""
REGISTER = """Slip #,Gaming Date,Time,Table #,Fill/Credit,Amount,Cashier,Security,Dealer,Supervisor,Status
1041,3/14/2026,14:10,B1,FILL,"$10,000.00",C1,S1,E1,E2,
77,3/14/2026,23:10,B1,Credit,"($2,000.00)",C1,S1,E3,E4,
1042,3/14/2026,01:10,B1,Fill,"$3,000.00",C1,S1,E3,E4,
Total,,,,,"$11,000.00"
"""  # noqa: E501
COUNT = """Gaming Date,Table,Shift,Box #,$1,$20,$100,Coin,Total Drop,Counted By,Verified By
3/14/2026,B1,Day,17,10,50,200,0.50,"21,010.50",K1,K2
3/14/2026,B1,Swing,18,0,100,80,,"10,000.00",K1,K2
"""
MARKERS = {
    "a row for each marker": """Marker No.,Gaming Date,Time,Table,Player ID,Amount,Amount Paid,\
Time Paid,Paid In,Time Transferred
M-1,3/14/2026,15:00,B1,P9,"8,000","3,000",16:30,Chips,17:55
""",
    "a row for each act": """Date,Time,Table,Marker #,Patron,Action,Amount,Method
3/14/2026,17:55,B1,M-1,P9,Transferred to cage,"$5,000",
3/14/2026,16:30,B1,M-1,P9,Redeemed,"$3,000",Chips
3/14/2026,15:00,B1,M-1,P9,Issued,"$8,000",
""",
}
CAGE = {
    "in and out": """Date,Time,Patron ID,Transaction Type,Cash In,Cash Out,Cashier
3/14/2026,20:00,00073,Chip purchase,"6,000",,C1
3/14/2026,22:00,00073,Front money deposit,"5,000",,C1
3/14/2026,23:00,00073,Chip redemption,,"1,200",C1
""",
    "one amount": """Gaming Day;Time;Account #;Type;Amount;Tender
14.03.2026;20:00;00073;Buy-in;6.000,00;Cash
14.03.2026;01:00;00073;Deposit;5.000,00;Cash
14.03.2026;01:10;00073;Cash-out;1.200,00;Cash
14.03.2026;01:30;00073;Chips redeemed;9.000,00;Check
""",
}


def data(ledger, record):
    return rows(ledger, "trail", "data", record=record)[0][0]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
def test_a_days_papers_give_its_win_in_any_order(imports, ledger, order):
    sheets = [(INVENTORY, REGISTER, COUNT)[place] for place in order]
    assert [imports(sheet).said for sheet in sheets] == [""] * 3
    # Closer + credits + drop - opener - fills.
    assert rows(ledger, "drop", "shift drop win", by="shift") == [
        ("Day", "21010.50", "3510.50"),
        ("Swing", "10000.00", "4000.00"),
    ]
    assert [imports(sheet, "renamed.txt").counts[0] for sheet in sheets] == [0] * 3


def test_denominations_and_signers_are_kept(imports, ledger):
    imports(INVENTORY), imports(COUNT)
    closer = data(ledger, "closer/B1/2026-03-14/swing")
    assert closer["chips"] == {"25.00": 180, "100.00": 180, "1000.00": 40}
    assert closer["signed"] == {"dealer": "E3", "supervisor": "E4"}
    count = data(ledger, "count/B1/2026-03-14/day/17")
    assert count["chips"] == {"1.00": 10, "20.00": 50, "100.00": 200}
    assert (count["amount"], count["signed"]) == ("21010.50", {"verifier": "K2"})


@pytest.mark.parametrize("layout", MARKERS)
def test_a_marker_log_issues_repays_and_transfers(imports, ledger, layout):
    imports(INVENTORY)
    assert imports(MARKERS[layout]).counts == (3, 0, 0)
    assert rows(ledger, "markers", "patron issued repaid transferred") == [
        ("P9", "8000.00", "3000.00", "5000.00")
    ]
    assert [imports(log).counts for log in MARKERS.values()] == [(0, 3, 0)] * 2


@pytest.mark.parametrize("layout", CAGE)
def test_a_cage_log_counts_towards_a_ctr(imports, ledger, layout):
    assert imports(CAGE[layout]).said == ""
    assert rows(ledger, "ctr", "day patron cash_in cash_out") == [
        ("2026-03-14", "00073", "11000.00", "1200.00")
    ]


def test_an_opener_and_its_closer_may_share_a_row_and_the_drop_beside_them_is_a_question(
    imports, ledger
):
    sheet = "Gaming date,Table,Opener,Closer,Drop\n2026-03-16,B2,1000,950,200\n"
    assert imports(sheet).asked == ["unread-column"]
    imports(sheet, ignore=["Drop"])
    assert rows(ledger, "drop", "day opener closer") == [("2026-03-16", "1000.00", "950.00")]


@pytest.mark.parametrize(
    ("headers", "cells", "options", "opener"),
    [
        ("$25,$100,Total", "100,200,300", {}, "300.00"),
        ("$25,$100,Total", "100,200,22500", {}, "22500.00"),
        ("25,100", "$100,$200", {}, "300.00"),
        ("$25,$100", "7,200", {}, "20175.00"),
        ("$25 qty,$100 qty", "100,200", {}, "22500.00"),
        ("$25,$100", "100,200", {"denominations": "values"}, "300.00"),
        ("$25,$100", "100,200", {}, "--denominations pieces or --denominations values"),
        ("$25,$100,Total", "7,200,20000", {}, "add up to 20,175, and the total is 20,000"),
    ],
)
def test_denominations_hold_values_or_pieces(imports, ledger, headers, cells, options, opener):
    sheet = f"Gaming date,Time,Table,Type,{headers}\n2026-03-14,10:00,B1,Opener,{cells}\n"
    outcome = imports(sheet, **options)
    assert opener in (outcome.said if outcome.failed else rows(ledger, "drop", "opener")[0])


@pytest.mark.parametrize(
    ("sheet", "old", "new", "shown"),
    [
        (REGISTER, "$3,000.00", "$3,500.00", "3,500.00"),
        (REGISTER, "01:10,B1", "01:10,B2", "B2"),
        (REGISTER, "1042,", "1043,", "1043"),
        (INVENTORY, "2:00 AM", "3:00 AM", "03:00"),
        (CAGE["in and out"], "22:00", "22:05", "22:05"),
        (CAGE["in and out"], "23:00,00073", "23:00,00074", "00074"),
    ],
    ids=lambda value: value[:9],
)
def test_a_changed_row_is_refused_or_asked_about(imports, ledger, sheet, old, new, shown):
    imports(sheet)
    position, again = ledger.position, imports(sheet.replace(old, new))
    [text] = [*again.refusals(), *(question.text for question in again.open_questions)]
    assert shown in str(text) and "--source" not in str(text) and ledger.position == position


def test_a_row_and_its_record_that_were_both_mended_agree(imports, ledger, send):
    imports(REGISTER)
    send("correct", of="fill/1042", amount=3500, **WHY)
    for sheet in (REGISTER, REGISTER.replace("$3,000.00", "$3,500.00")):
        assert imports(sheet).counts == (0, 3, 0)


def test_a_void_slip_is_not_recorded_and_one_voided_since_is_named(imports, ledger):
    voided = REGISTER.replace("E1,E2,", "E1,E2,VOID")
    assert (imports(voided).counts, rows(ledger, "drop", "fills")) == ((2, 0, 0), [("3000.00",)])
    imports(REGISTER)
    assert "fill/1041" in str(imports(voided).open_questions[0].text)


def test_a_status_that_is_not_acted_on_is_a_question(imports):
    assert "'Pending' in column 'Status'" in imports(REGISTER.replace("E2,", "E2,Pending")).said
    log = "Marker #,Gaming Date,Time,Table,Patron,Amount,Status\n1,3/14/2026,19:00,B1,P9,80,{}\n"
    assert [imports(log.format(word)).asked for word in ("Paid", "Outstanding")] == [
        ["unsure-status"],
        [],
    ]


def test_a_paper_that_was_entered_by_hand_counts_once(imports, ledger, send):
    send.at("2026-03-14T14:10:00")("fill", slip=1041, amount=10_000)
    outcome = imports(REGISTER)
    assert outcome.counts == (2, 1, 0)
    assert rows(ledger, "drop", "fills") == [("13000.00",)]


def test_a_sheet_in_another_currency_is_refused_with_no_way_to_book_it(imports):
    for sheet in (REGISTER.replace("Amount", "Amount (HKD)"), REGISTER.replace("$", "€")):
        outcome = imports(sheet)
        assert outcome.failed and "not in the ledger's currency" in outcome.said
        assert "--column" not in outcome.said


def test_the_blank_workbook_checks_its_cells_and_imports_once_filled_in(pitledger):
    pitledger("template", "all")
    book, day = openpyxl.load_workbook("all.xlsx"), date(2026, 3, 14)
    opened = {"Table": "B1", "Dealer": "E1", "Supervisor": "E2"}
    typed = {
        "Inventory": [
            opened | {"Time": time(10), "Type": "Opener", "100 qty": 500},
            opened | {"Time": time(2), "Type": "Closer", "100 qty": 400, "Total": 40_000},
        ],
        "Fills and credits": [opened | {"Type": "Fill", "Slip no": "7", "Amount": 5000}],
        "Count": [{"Time": None, "Table": "B1", "100 qty": 200, "Other": 0.5, "Counted by": "K"}],
        "Markers": [
            {"Table": "B1", "Type": "Issue", "Marker no": "9", "Patron id": "007", "Amount": 900}
        ],
        "Cage": [{"Type": "Chip redemption", "Patron id": "007", "Amount": 10_000.01}],
    }
    for name, own in typed.items():
        headers = [cell.value for cell in book[name][1]]
        assert len(book[name].data_validations.dataValidation) == len(headers)
        for row in own:
            row = {"Gaming date": day, "Time": time(21)} | row
            assert row.keys() <= {*headers}
            book[name].append([row.get(header) for header in headers])
    book.save("all.xlsx")
    with Ledger.create("pitledger.db", timezone="UTC") as ledger:
        assert pitledger("import", "all.xlsx").stderr == ""
        assert rows(ledger, "drop", "drop win") == [("20900.50", "5900.50")]
        assert rows(ledger, "ctr", "patron cash_out") == [("007", "10000.01")]
    filled = Path("all.xlsx").read_bytes()
    assert "may be filled in" in pitledger("template", "all", status=2).stderr
    assert Path("all.xlsx").read_bytes() == filled


def test_every_choice_that_a_blank_cage_log_offers_is_read(pitledger, imports):
    pitledger("template", "cage")
    book, saved = openpyxl.load_workbook("cage.xlsx"), BytesIO()
    *types, _, _, _, _ = (cell.value for cell in book["Lists"]["A"])
    for number, type in enumerate(types):
        is_of_marker = type in ("Marker payment", "Returned check")
        paid = ["Check", "M1"] if is_of_marker else ["Cash"]
        book["Cage"].append([date(2026, 3, 14), time(21), f"R{number}", type, "P1", 5, *paid])
    book.save(saved)
    assert len(types) > 10 and imports(saved.getvalue()).counts == (len(types), 0, 0)
