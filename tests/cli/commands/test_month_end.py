"""The journal's files, a mapping of accounts, the certificate and the pack, from the command."""

import csv
import io
from collections import Counter
from decimal import Decimal
from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile

import pytest
from openpyxl import Workbook, load_workbook

from tests.support.accounting import JUDGES, nets
from tests.support.month import worked_day
from tests.support.people import Staff
from tests.support.printing import printed
from tests.support.records import DAY, TWO, WHY

JANUARY = "--month", "2026-01"
UNCOUNTED = "Not final: 1 table day is uncounted: 2026-01-07 B2 (not counted)."


@pytest.fixture
def month(enter):
    """The worked day, signed; a day of B2 that wins 40; and another that is not counted."""
    worked_day(enter)("close_day", day=DAY, signed=TWO)
    enter.table = "B2"
    for day in ("2026-01-06", "2026-01-07"):
        enter.at(f"{day}T10:00")("open_table", amount=500)
        enter("close_table", amount=500)
    enter("count", day="2026-01-06", amount=40)
    return enter


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


@pytest.mark.parametrize(
    ("form", "line"),
    [
        (
            "quickbooks",
            {
                "Journal No.": "T20260106-B2",
                "Journal Date": "01/06/2026",
                "Account Name": "4100",
                "Description": "Table B2: Count",
                "Debits": "",
                "Credits": "40.00",
            },
        ),
        (
            "xero",
            {
                "Narration": "Table B2 (T20260106-B2)",
                "Date": "06 Jan 2026",
                "Description": "Count",
                "AccountCode": "4100",
                "TaxRate": "No VAT",
                "Amount": "-40.00",
            },
        ),
        (
            "netsuite",
            {
                "External ID": "T20260106-B2",
                "Date": "01/06/2026",
                "Account": "4100",
                "Debit": "",
                "Credit": "40.00",
                "Memo": "Table B2",
                "Line Memo": "Count",
            },
        ),
    ],
)
def test_a_layout_has_its_programs_columns_and_names_what_is_left_out(month, pitledger, form, line):
    Path("map.csv").write_text("Account,Maps to,Tax rate\nIncome:Tables:TABLE,4100,No VAT\n")
    done = pitledger("report", "journal", "--format", form, "--accounts", "map.csv")
    assert list(read_csv(done.stdout)[-1].items()) == list(line.items())
    assert "2026-01-07 B2 (not counted)" in done.stderr and "leaves out Assets:Cage" in done.stderr


def test_a_long_journal_goes_to_xero_in_files_of_whole_entries(enter, pitledger):
    for table in range(80):
        enter.table = f"a table with a long name, number {table}"
        enter("open_table", amount=10), enter("close_table", amount=9)
        enter("count", day=DAY, amount=3)
    assert "FILE.zip for 2 files" in pitledger("report", "journal", "--format", "xero").stderr
    pitledger("report", "journal", "--format", "xero", "--output", "out.zip")
    with ZipFile("out.zip") as archive:
        parts = [read_csv(archive.read(name).decode()) for name in archive.namelist()]
    assert [len(part) for part in parts] == [294, 186]
    assert [sum(Decimal(line["Amount"]) for line in part) for part in parts] == [0, 0]
    lines = read_csv(pitledger("report", "journal", "--format", "quickbooks").stdout)
    numbers = Counter(line["Journal No."] for line in lines)
    assert (len(numbers), max(map(len, numbers))) == (80, 21)


def test_a_workbook_maps_every_table_and_one_apart(month, pitledger):
    book = Workbook()
    for row in (
        ["Our chart"],
        [],
        ["GL code", "Account"],
        [4100, " income:tables"],
        [4150, "Income:Tables:B2"],
        ["12-TABLE", "Assets:Tray:TABLE"],
        [None, "Assets:Bank"],
    ):
        book.active.append(row)
    book.save("map.xlsx")
    found = nets(
        pitledger("report", "journal", "--accounts", "map.xlsx", "--format", "json").json()["rows"]
    )
    assert [found[name] for name in ("4100", "4150", "12-B1", "12-B2")] == [
        -12_000,
        -40,
        60_000,
        500,
    ]
    book.active.append([1020.10, "Assets:Cage:Cash"])
    book.save("map.xlsx")
    refused = pitledger("report", "journal", "--accounts", "map.xlsx", status=1)
    assert "line 8: 1020.1 is stored as a number" in refused.stderr


@pytest.mark.parametrize("form", JUDGES)
def test_trays_that_share_an_account_are_asserted_together(month, pitledger, form):
    Path("map.csv").write_text("account,maps to\nAssets:Tray,Assets:Trays\n")
    pitledger("report", "journal", "--accounts", "map.csv", "--output", f"books.{form}")
    assert JUDGES[form](f"books.{form}")[0] == ""
    assert "60500.00" in Path(f"books.{form}").read_text().splitlines()[-1]
    Path("map.csv").write_text("account,maps to\nAssets:Tray,Assets:Cage:Chips\n")
    done = pitledger("report", "journal", "--accounts", "map.csv", "--output", f"books.{form}")
    assert "is not asserted" in done.stderr and JUDGES[form](f"books.{form}")[0] == ""


@pytest.mark.parametrize(
    ("lines", "form", "said"),
    [
        (
            "Assets:Bank,1\nIncome:Tabels,4100",
            "csv",
            "line 3: the journal has no account 'Income:Tabels'; did you mean Income:Tables:TABLE?",
        ),
        ("Assets:Tray:B7,1", "csv", "the ledger has no table 'B7'"),
        ("Assets:Bank,1\nAssets:Tray:B1,#N/A", "csv", "line 3: #N/A is a formula's error"),
        ("Assets:Tray,1\n\nAssets:Tray:TABLE,2", "csv", "line 4: Assets:Tray:TABLE is on line 2"),
        ("Assets:Bank,1-{table}", "csv", "line 2: '1-{table}' has a brace"),
        ("Assets:Bank,Cash, on hand", "csv", "line 2: the row has 3 cells"),
        (",4100", "csv", "line 2: the journal has no account"),
        ("Assets:Bank,", "csv", "maps no account"),
        ("Assets:Bank,Assets:bank", "beancount", "line 2: for beancount"),
        ("Assets:Tray,Assets:Tray {table}", "beancount", "line 2: for beancount"),
        ("Assets:Bank,(Bank)", "hledger", "line 2: for hledger"),
        ("Assets:Bank,1010 - Bank of Reno", "xero", "line 2: for xero"),
    ],
)
def test_a_bad_mapping_names_its_line_and_writes_nothing(month, pitledger, lines, form, said):
    Path("map.csv").write_text(f"Account,Maps to\n{lines}\n")
    done = pitledger(
        "report", "journal", "--accounts", "map.csv", "--format", form, "-o", "out", status=1
    )
    assert said in done.stderr and not Path("out").exists()


def test_the_blank_mapping_can_be_filled_in(month, pitledger):
    pitledger("template", "accounts")
    blank = Path("accounts.csv").read_text()
    Path("accounts.csv").write_text(blank.replace("Equity:Opening,", "Equity:Opening,3000"))
    answer = pitledger("report", "journal", "--accounts", "accounts.csv", "--format", "json")
    assert nets(answer.json()["rows"])["3000"] == -100_500


def test_a_certificate_has_the_figures_as_signed_and_says_what_came_after(month, pitledger):
    assert "not been signed off" in pitledger("certificate", "2026-01-06", status=1).stderr
    assert "No play or money has been entered" in pitledger("certificate", DAY, "-o", "-").stdout
    month("correct", of="closer", amount=59_000, **WHY)
    pitledger("certificate", DAY)
    page = Path(f"certificate-{DAY}.html").read_text()
    said = (
        "auditor E9 and supervisor E4",
        "nothing proves",
        ">60,000.00<",
        "changed its win by -1,000.00",
    )
    assert [words for words in said if words not in page] == []


def unpacked(name):
    with ZipFile(name) as archive:
        archive.extractall(folder := Path(name).with_suffix(""))
    return folder


def test_a_pack_is_of_one_position_and_is_made_again_byte_for_byte(month, pitledger, house):
    position, checkpoint = house.position, house.checkpoint()
    assert UNCOUNTED in pitledger("pack", *JANUARY, "--output", "first.zip").stderr
    folder = unpacked("first.zip")
    assert (folder / "checkpoint").read_text() == checkpoint
    pitledger(
        "verify", "--checkpoint", folder / "checkpoint", "--public-key", folder / "public.key"
    )
    for line in (folder / "SHA256SUMS").read_text().splitlines():
        assert sha256((folder / line[66:]).read_bytes()).hexdigest() == line[:64]
    assert (
        JUDGES["beancount"](folder / "journal/journal.beancount")[1]["Income:Tables:B1"] == -12_000
    )
    book = load_workbook(folder / "2026-01.xlsx")
    assert [cell.value for cell in book["revenue"][3]][1:6] == [12_000, 30_000, 10_000, 0, -8000]
    assert all(sheet["A1"].value == UNCOUNTED for sheet in book if sheet.title != "about")
    pages = [page.read_text() for page in folder.rglob("*.html")]
    assert len(pages) == 19 and all(UNCOUNTED in page for page in pages)
    assert all(f"position {position}" in page for page in pages)

    month("count", day="2026-01-07", amount=1)
    pitledger("key", "rotate")
    pitledger("pack", *JANUARY, "--output", "again.zip", "--as-of", position)
    assert Path("again.zip").read_bytes() == Path("first.zip").read_bytes()
    assert pitledger("pack", *JANUARY, "--output", "final.zip").stderr == ""
    assert "Not final" not in (unpacked("final.zip") / "index.html").read_text()
    done = pitledger("--key", "absent", "pack", *JANUARY, "-o", "read.zip", "--as-of", position)
    assert f"of the later position {house.position}" in done.stderr
    workbook = load_workbook(unpacked("read.zip") / "2026-01.xlsx")
    assert [*workbook["revenue"].values] == [*book["revenue"].values]


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        ("--month 2026-13 -o out.zip", 2, "write it like 2026-03"),
        ("--month 2026-01 -o out.zip --as-of 2020-01-31", 1, "nothing had been recorded"),
        ("--month 2026-01 -o out.pdf", 2, "end its name in .zip"),
        ("--month 2026-01 -o out.zip --accounts absent.csv", 1, "absent.csv: cannot be read"),
    ],
)
def test_a_pack_that_cannot_be_made_leaves_no_file(month, pitledger, options, status, said):
    assert said in pitledger("pack", *options.split(), status=status).stderr
    assert not list(Path().glob("out*"))


def cover(pitledger, *options):
    """The facts on a pack's cover, as its workbook gives them."""
    pitledger("pack", *options, "-o", "cover.zip")
    [book] = unpacked("cover.zip").glob("*.xlsx")
    rows = load_workbook(book)["about"].values
    return {name.lower().replace(" ", "_"): value for name, value, *_ in rows if name}


def test_the_cover_counts_the_exceptions_of_days_with_no_table(enter, pitledger):
    enter("cage", kind="marker_payment", marker="never issued", amount=9000)
    facts = cover(pitledger, *JANUARY)
    assert (facts["unexplained_exceptions"], facts["not_signed"]) == ("1", "None")
    assert facts["days_with_no_table"] == "2026-01-01 to 2026-01-31"


def test_a_signed_day_whose_only_table_moved_away_has_changed(enter, pitledger):
    opener = enter("open_table", amount=80)
    enter("close_table", amount=70)
    count = enter("count", day=DAY, amount=15)
    enter("close_day", day=DAY, signed=TWO)
    for record in (opener, count):
        enter("correct", of=record, to_day="2026-01-06", **WHY)
    assert cover(pitledger, *JANUARY)["changed_since_signed"] == DAY
    assert "changed its win by -5.00" in pitledger("certificate", DAY, "-o", "-").stdout
    pitledger("sign-day", DAY, "--signed", "auditor=E9", "--yes")
    assert "had no table" in pitledger("certificate", DAY, "-o", "-").stdout
    assert cover(pitledger, *JANUARY)["changed_since_signed"] == "None"


def test_a_month_is_not_final_while_an_earlier_table_day_holds_its_money(enter, pitledger):
    enter.at("2026-01-31T10:00")("open_table", amount=0)
    enter.at("2026-02-02T10:00")("issue_marker", marker="1", patron="P1", amount=30_000)
    for type in ("open_table", "close_table"):
        enter(type, table="B2", amount=0)
    enter("count", table="B2", day="2026-02-02", amount=0)
    said = "table B1 has no closer for 2026-01-31"
    assert f"Not final: {said}" in cover(pitledger, "--month", "2026-02")["caution"]
    signed = pitledger("sign-day", "2026-02-02", "--signed", "auditor=E9", "--yes")
    assert said in signed.stdout + signed.stderr


def test_the_cover_lists_the_months_proposals(month, pitledger, house, passwords):
    staff = Staff(house).dual_control()
    proposal = staff.auditor.submit({"type": "correct", "of": "closer", "amount": 1, "reason": "r"})
    waits = cover(pitledger, *JANUARY)["awaiting_approval"]
    assert waits == f"proposal {proposal.proposal} (correct)"


def test_a_pack_leaves_out_a_format_that_cannot_take_the_chart(month, pitledger):
    Path("map.csv").write_text("Account,Maps to\nIncome:Tables,4100 Gaming win\n")
    done = pitledger("pack", *JANUARY, "--accounts", "map.csv", "-o", "out.zip")
    assert "no journal for xero: map.csv, line 2" in done.stderr
    names = " ".join(file.name for file in unpacked("out.zip").glob("journal/*"))
    assert "quickbooks" in names and "xero" not in names


def test_a_tables_own_row_takes_the_general_tax_rate_and_no_formulas_error(month, pitledger):
    book = Workbook()
    book.active.append(["Account", "Maps to", "Tax rate"])
    book.active.append(["Income:Tables:TABLE", "4100", "GST on Income"])
    book.active.append(["Income:Tables:B1", "4150"])
    book.save("map.xlsx")
    command = "report", "journal", "--accounts", "map.xlsx", "--format", "xero"
    lines = read_csv(pitledger(*command).stdout)
    assert {line["TaxRate"] for line in lines if line["AccountCode"] == "4150"} == {"GST on Income"}
    book.active["B3"] = "#N/A"
    book.save("map.xlsx")
    assert "line 3: #N/A is a formula's error" in pitledger(*command, status=1).stderr


def test_a_month_with_no_records_is_no_all_clear(month, pitledger):
    assert "no play or money" in pitledger("pack", "--month", "2025-01", "-o", "out.zip").stderr


def test_every_printed_sheet_says_that_the_month_is_not_final(month, pitledger, browser):
    for slip in range(2, 70):
        month("fill", slip=slip, amount=1)
    pitledger("pack", *JANUARY, "--output", "pack.zip")
    page = browser.new_page()
    page.goto((unpacked("pack.zip") / "pages/slips.html").absolute().as_uri())
    sheets = printed(page)
    assert len(sheets) > 1 and all(sheet.count("is uncounted") == 1 for sheet in sheets)
