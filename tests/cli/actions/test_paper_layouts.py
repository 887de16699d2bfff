"""Paperwork is read as someone who looks down the page would take it."""

from datetime import date
from io import BytesIO

import pytest
import xlsxwriter
import xlwt

from tests.support.records import rows
from tests.support.workbooks import workbook

DAY = date(2026, 3, 14)
COUNT = "Gaming Date,Table,Total Drop\n3/14/2026,B1,500\n3/14/2026,B2,700\n"
DROPS = [("2026-03-14", "B1", "500.00"), ("2026-03-14", "B2", "700.00")]
SLIP = "Gaming Date,Time,Table,Type,Slip No,Amount,{}\n3/14/2026,14:00,B1,Fill,7,900,{}\n"
CAGE = "Gaming Date,Time,Patron,Type,{}\n3/14/2026,14:00,{},Chip redemption,{}\n"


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
    assert rows(ledger, "trail", "data")[1][0]["patron"] is None


def test_a_transfer_with_no_time_follows_the_payment(imports, ledger):
    headers = "Marker,Gaming Date,Time,Table,Patron,Amount,Paid,Time Paid,Tender,Transferred"
    assert not imports(f"{headers}\nM1,3/14/2026,15:00,B1,P9,800,300,16:30,Cash,500\n").failed
    assert rows(ledger, "markers", "repaid transferred") == [("300.00", "500.00")]


@pytest.mark.parametrize(
    ("header", "cell", "options", "code"),
    [
        ("Remarks", "VOID - wrong table", {}, "cancelled"),
        ("Remarks", "replaces voided slip 6", {}, "unsure-status"),
        ("Fate", "void", {}, "cancelled"),
        ("Fate", "voided by pit", {}, "unread-column"),
        ("Fate", "voided by pit", {"columns": {"status": "Fate"}}, "cancelled"),
        ("Date", "3/16/2026", {}, "other-day"),
    ],
)
def test_what_stands_beside_a_slip_is_acted_on_or_asked(
    imports, ledger, header, cell, options, code
):
    outcome = imports(SLIP.format(header, cell), **options)
    assert ({*outcome.asked, *outcome.codes} - {"empty"}, ledger.position) == ({code}, 1)


def test_patrons_names_are_a_question(imports):
    sheet = CAGE.format("Amount", '"Quux, Zebulon"', 5)
    assert imports(sheet).asked == ["patron-name"]
    assert imports(sheet, columns={"patron": "Patron"}).counts == (1, 0, 0)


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
def test_a_row_that_is_struck_through_is_a_question(imports, ledger, save):
    book = save([line.split(",") for line in COUNT.splitlines()])
    assert (imports(book, quarantine=True).asked, ledger.position) == (["struck-through"], 1)
    imports(book, skip_row=["3"])
    assert drops(ledger) == DROPS[:1]
    imports(book, keep_row=["3"])
    assert drops(ledger) == DROPS


def test_a_formulas_error_is_no_empty_cell(imports):
    saved = BytesIO()
    with xlsxwriter.Workbook(saved) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(CAGE.format("Amount", "", 5).splitlines()):
            sheet.write_row(number, 0, row.split(","))
        sheet.write_formula("C2", "=Z9", None, "#REF!")
    for content in (
        saved.getvalue(),
        CAGE.format("Amount", "#N/A", 5),
        CAGE.format("Amount,Window", "P1", "5,#DIV/0!"),
    ):
        outcome = imports(content)
        assert outcome.failed and "is a formula's error" in outcome.said


def test_a_row_of_bare_sums_is_a_question_unless_they_are_the_totals(imports, ledger):
    assert imports(COUNT + ",,300\n").asked == ["bare-total"]
    assert imports(COUNT + ",,1200\n").said == "" and drops(ledger) == DROPS


def test_a_row_that_is_written_twice_is_a_question_until_it_is_recorded(imports):
    twice = COUNT + "3/14/2026,B2,700\n"
    assert imports(twice).asked == ["same-paper"]
    assert imports(twice, keep_row=["4"]).counts == (3, 0, 0)
    assert (imports(twice).asked, imports(twice).counts) == ([], (0, 3, 0))


@pytest.mark.parametrize(("field", "day"), [("day", "2026-03-14"), ("date", "2026-03-13")])
def test_a_plain_date_with_a_time_after_midnight_is_a_question(imports, ledger, field, day):
    sheet = "Date,Time,Table,Type,Slip No,Amount\n3/14/2026,01:30,B1,Fill,7,900\n"
    assert imports(sheet).asked == ["calendar-date"]
    imports(sheet, columns={field: "Date"})
    assert rows(ledger, "drop", "day fills") == [(day, "900.00")]


SUMMARY = ["Date", "Tbl", "Net Win", "Beg. Inv.", "Total Fills", "Ending Bank", "Cash Drop"]


@pytest.mark.parametrize("options", [{}, {"kind": "inventory"}, {"quarantine": True}])
def test_a_summary_is_never_half_read(imports, ledger, options):
    outcome = imports(",".join(SUMMARY) + "\n3/14/2026,B1,50,900,100,850,200\n", **options)
    assert "is a summary" in outcome.said and "count sheet" in outcome.said
    assert ledger.position == 1


def test_a_sheet_with_figures_that_is_not_read_is_a_question_once(imports, ledger):
    def book(day):
        return workbook(
            Count=[["Gaming date", "Table", "Drop"], [day, "B1", 500]],
            Report=[SUMMARY, [day, "B1", 50, 900, 100, 850, 500]],
            Notes=[["Read me"], ["Ask the pit"]],
        )

    outcome = imports(book(DAY))
    assert outcome.asked == ["unread-sheet"] and "'Report': it is a summary" in outcome.said
    assert imports(book(DAY), skip_sheet=["Report"]).counts == (1, 0, 0)
    assert imports(book(date(2026, 3, 15))).counts == (1, 0, 0)


def test_each_sheet_of_a_workbook_has_its_own_answers(imports, ledger):
    cage = [["Gaming date", "Type", "Amount", "Who"], [DAY, "Chip purchase", 11_000, "K2"]]
    book = workbook(
        Cage=cage, Count=[["Gaming date", "Table", "Drop", "Who"], [DAY, "B1", 5, "E1"]]
    )
    assert "--column 'patron=Cage!Who'" in imports(book).said
    assert not imports(book, columns={"patron": "Cage!Who"}, ignore=["Count!Who"]).failed
    assert rows(ledger, "ctr", "patron cash_in") == [("K2", "11000.00")]


@pytest.mark.parametrize(
    ("header", "cell", "is_asked"),
    [
        ("Notes", "at the north window", False),
        ("Patron name", "Quux Zebulon", False),
        ("Approved by", "E4", False),
        ("Running balance", "91250.75", False),
        ("Zahlart", "Scheck", True),
        ("Window", "$250.00", True),
        ("Ref 2", "4471", True),
        ("Tender", "Visa", True),
    ],
)
def test_a_column_beside_cash_is_harmless_or_a_question(imports, header, cell, is_asked):
    outcome = imports(CAGE.format(f"Amount,{header}", "P1", f"12000,{cell}"))
    assert (bool(outcome.asked), outcome.written) == (is_asked, not is_asked)


@pytest.mark.parametrize(
    ("headers", "cells", "opener"),
    [
        ("Chips,Markers,Total", "2000,30000,32000", "2000.00"),
        ("Total Chips,Markers,Total", "2000,30000,32000", "2000.00"),
        ("$25 qty,Markers,Total", "80,30000,32000", "2000.00"),
        ("Markers,Amount", "300,2000", None),
        ("Chips,IOUs,Total", "2000,30000,32000", None),
    ],
)
def test_markers_in_a_tray_are_no_chips(imports, ledger, headers, cells, opener):
    imports(f"Gaming Date,Time,Table,Type,{headers}\n3/14/2026,10:00,B1,Opener,{cells}\n")
    assert rows(ledger, "drop", "opener") == ([(opener,)] if opener else [])
