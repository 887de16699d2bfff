"""Paperwork is read as someone who looks down the page would take it."""

from datetime import date
from io import BytesIO

import pytest
import xlsxwriter
import xlwt

from tests.support.records import rows

DAY = date(2026, 3, 14)
COUNT = "Gaming Date,Table,Total Drop\n3/14/2026,B1,500\n3/14/2026,B2,700\n"
DROPS = [("2026-03-14", "B1", "500.00"), ("2026-03-14", "B2", "700.00")]
SLIP = "Gaming Date,Time,Table,Type,Slip No,Amount,{}\n3/14/2026,14:00,B1,Fill,7,900,{}\n"
CAGE = "Gaming Date,Time,Patron,Type,{}\n3/14/2026,14:00,{},Chip redemption,{}\n"


def workbook(**sheets):
    saved = BytesIO()
    with xlsxwriter.Workbook(saved, {"default_date_format": "m/d/yyyy"}) as book:
        for name, own in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(own):
                sheet.write_row(number, 0, row)
    return saved.getvalue()


def drops(ledger):
    return rows(ledger, "drop", "day table drop")


BLOCK = ["$20 qty", "$100 qty", "Total Drop"]


@pytest.mark.parametrize(
    "sheet",
    [
        COUNT + "3/14/2026,All Tables,1200\nMTD,,9900\n3/14/2026,Pit 1 total drop,1200\n",
        COUNT.replace("3/14/2026,B2", '"""",B2'),
        "Gaming date: 3/14/2026\nTable,Total Drop\nB1,500\nB2,700\n",
        "Gaming Date,Table,Twenties,Hundreds,Total Cash,Coin,Total Drop\n"
        "3/14/2026,B1,5,4,500,,500\n3/14/2026,B2,4,6,680,20,700\n",
        "Gaming Date,Table,Currency,Coin,Marker Drop,Total\n"
        "3/14/2026,B1,490,10,,500\n3/14/2026,B2,700,,2000,2700\n",
        workbook(
            Count=[
                *(["Date:", DAY, "Table:", "B1"], BLOCK, [5, 4, 500], []),
                *(["Date:", DAY, "Table:", "B2"], BLOCK, [5, 6, 700]),
            ]
        ),
        workbook(
            Count=[["Date", DAY], ["Table B1"], BLOCK, [5, 4, 500], ["Table B2"], [0, 7, 700]]
        ),
        workbook(
            B1=[["Gaming date", *BLOCK], [DAY, 5, 4, 500]],
            B2=[["Gaming date", *BLOCK], [DAY, 5, 6, 700]],
        ),
        workbook(
            Count=[
                ["Gaming date", "Table", "Shift", "Drop"],
                *([DAY, "B1", "Day", 200], [DAY, "B1", "Swing", 300], [DAY, "B2", "Day", 700]),
            ],
            Recap=[["Gaming date", "Table", "Drop"], [DAY, "B1", 500], [DAY, "B2", 700]],
        ),
    ],
    ids="totals,ditto,title,words,cash,blocks,headings,sheet names,recap".split(","),  # noqa: SIM905
)
def test_a_count_gives_each_tables_drop_once(imports, ledger, sheet):
    assert imports(sheet).counts[1:] == (0, 0)
    assert drops(ledger) == DROPS
    assert imports(sheet).counts[::2] == (0, 0)


@pytest.mark.parametrize("title", ["Gaming date: 3/15/2026", "Date: 3/15/2026", "3/15/2026"])
def test_a_later_date_holds_for_the_rows_below_it(imports, ledger, title):
    imports(f"Gaming date: 3/14/2026\nTable,Total Drop\nB1,500\n{title}\nB1,700\n")
    assert drops(ledger) == [("2026-03-14", "B1", "500.00"), ("2026-03-15", "B1", "700.00")]


def test_a_recap_that_disagrees_with_its_count_is_refused(imports):
    count = [["Gaming date", "Table", "Shift", "Drop"], [DAY, "B1", "Day", 200]]
    outcome = imports(workbook(Count=count, Recap=[[*count[0][:2], "Drop"], [DAY, "B1", 250]]))
    assert outcome.failed and "250 here, and 200 in sheet 'Count'" in outcome.said


def test_an_opener_and_a_closer_may_each_head_a_group_of_columns(imports, ledger):
    headers = ",,Opener,,Closer,\nGaming date,Table,Time,Amount,Time,Amount\n"
    assert imports(f"{headers}3/14/2026,B1,10:00,900,02:00,800\n").said == ""
    assert rows(ledger, "drop", "opener closer") == [("900.00", "800.00")]


@pytest.mark.parametrize(
    ("headers", "cells", "cash_out"),
    [
        ("Amount,Paid By", "12000,Check", []),
        ("Amount,Paid By", "12000,Cash", [("12000.00",)]),
        ("Amount,Paid By", "12000,E7", [("12000.00",)]),
        ("Cash,Check,Chips,Total", "4000,8000,12000,12000", []),
        ("Cash,Check,Chips,Total", "11000,8000,19000,19000", [("11000.00",)]),
    ],
)
def test_only_cash_counts_towards_a_ctr(imports, ledger, headers, cells, cash_out):
    assert not imports(CAGE.format(headers, "P1", cells)).failed
    assert rows(ledger, "ctr", "cash_out") == cash_out


@pytest.mark.parametrize("word", ["Unknown", "REFUSED", "No card"])
def test_a_word_for_nobody_is_no_patron(imports, ledger, word):
    imports(CAGE.format("Amount", word, 5))
    assert rows(ledger, "trail", "data")[-1][0]["patron"] is None


def test_a_transfer_with_no_time_follows_the_payment(imports, ledger):
    headers = "Marker,Gaming Date,Time,Table,Patron,Amount,Paid,Time Paid,Tender,Transferred"
    assert not imports(f"{headers}\nM1,3/14/2026,15:00,B1,P9,800,300,16:30,Cash,500\n").failed
    assert rows(ledger, "markers", "repaid transferred") == [("300.00", "500.00")]


@pytest.mark.parametrize(
    ("header", "cell", "options", "recorded", "code"),
    [
        ("Remarks", "VOID - wrong table", {}, 0, "cancelled"),
        ("Remarks", "replaces voided slip 6", {}, 1, "unknown-status"),
        ("Fate", "void", {}, 0, "cancelled"),
        ("Fate", "voided by pit", {}, 1, "left-out"),
        ("Fate", "voided by pit", {"columns": {"status": "Fate"}}, 0, "cancelled"),
        ("Date", "3/16/2026", {}, 1, "other-day"),
    ],
)
def test_what_stands_beside_a_slip_is_acted_on_or_named(
    imports, header, cell, options, recorded, code
):
    outcome = imports(SLIP.format(header, cell), **options)
    assert (outcome.counts[0], outcome.codes - {"empty"}) == (recorded, {code})


def test_a_patrons_name_gets_a_warning(imports):
    assert imports(CAGE.format("Amount", '"Quux, Zebulon"', 5)).codes == {"patron-name"}


@pytest.mark.parametrize(
    ("title", "words"),
    [
        ("All amounts in HK$", "not in the ledger's currency"),
        ("Soft count (MOP)", "not in the ledger's currency"),
        ("Drop in thousands", "write them in full"),
        ("In USD (converted from HKD)", ""),
        ("SOFT COUNT (ALL PITS)", ""),
    ],
)
def test_a_title_may_put_the_sums_in_another_unit(imports, title, words):
    outcome = imports(f"{title}\n{COUNT}")
    assert outcome.failed == bool(words) and words in outcome.said


@pytest.mark.parametrize(
    ("columns", "words"),
    [({"fill": "Total Drop"}, "kind count has no field"), ({"box": "Bin"}, "no column 'Bin'")],
)
def test_a_choice_of_column_that_would_do_nothing_is_refused(imports, columns, words):
    outcome = imports(COUNT, kind="count", columns=columns)
    assert outcome.failed and words in outcome.said


def struck_xlsx(cells):
    saved = BytesIO()
    with xlsxwriter.Workbook(saved) as book:
        sheet, struck = book.add_worksheet(), book.add_format({"font_strikeout": True})
        for number, row in enumerate(cells):
            sheet.write_row(number, 0, row, struck if number == 2 else None)
    return saved.getvalue()


def struck_xls(cells):
    book, saved = xlwt.Workbook(), BytesIO()
    sheet = book.add_sheet("Sheet1")
    for number, row in enumerate(cells):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell, xlwt.easyxf(f"font: struck_out {number == 2}"))
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("save", [struck_xlsx, struck_xls])
def test_a_row_that_is_struck_through_is_named(imports, save):
    said = imports(save([line.split(",") for line in COUNT.splitlines()])).said
    assert "struck through were read like any other, as A3 of" in said
