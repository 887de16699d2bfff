"""What Excel makes of our files: text stays text, in any script."""

import csv
import io
from codecs import BOM_UTF8
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest

from tests.support.people import make_token
from tests.support.records import DAY, Script

TABLE = "百家乐"


@pytest.mark.parametrize(
    "id", ["<r><t>x</t></r>", "<r></r></is><f>1+1</f><is><r></r>", "<r>&</r>", "{=1+1}"]
)
def test_an_id_that_looks_like_a_workbooks_own_xml_stays_text(pitledger, enter, id):
    enter("issue_marker", marker=id, patron=id, amount=5)
    pitledger("report", "markers", "-o", "out.xlsx")
    cells = [cell for row in openpyxl.load_workbook("out.xlsx")["markers"] for cell in row]
    assert "f" not in {cell.data_type for cell in cells}
    assert [cell.value for cell in cells].count(id) == 2


@pytest.fixture
def floor(house):
    send = Script(house, TABLE).open()
    send("buy_in", amount=5)
    send("close_table", amount=1)
    send("count", amount=5, day=DAY)


def test_saved_csv_has_the_mark_and_piped_csv_has_not(pitledger, floor):
    pitledger("report", "drop", "-o", "drop.csv")
    for where in ((), ("-o", "-")):
        piped = pitledger("report", "drop", "--format", "csv", *where).stdout_bytes
        assert piped.startswith(b"day,") and TABLE.encode() in piped
        assert Path("drop.csv").read_bytes() == BOM_UTF8 + piped


def test_downloaded_csv_has_the_mark(house, floor, serve):
    token = make_token(house, "books", ["read"])
    answer = serve(house.database.address, None).get("/v1/reports/drop", token, format="csv")
    assert answer.content.startswith(BOM_UTF8 + b"day,")


def test_every_csv_of_a_pack_that_needs_the_mark_has_it(pitledger, floor):
    pitledger("pack", "--month", "2026-01", "-o", "pack.zip")
    with ZipFile("pack.zip") as pack:
        files = [pack.read(name) for name in pack.namelist() if name.endswith(".csv")]
    assert len(files) == 4
    assert all(file.startswith(BOM_UTF8) and TABLE.encode() in file for file in files)


def test_a_plain_file_for_an_accounting_program_starts_with_its_header(pitledger, enter):
    enter.open()("close_table", amount=1)
    pitledger("report", "journal", "--format", "xero", "-o", "xero.csv")
    assert Path("xero.csv").read_bytes().startswith(b"Narration,")


def test_a_marked_mapping_is_read_back(pitledger, floor):
    pitledger("template", "accounts")
    blank = Path("accounts.csv").read_bytes()
    assert blank.startswith(BOM_UTF8)
    Path("accounts.csv").write_bytes(blank.replace(b",,,", ",收入,,".encode()))
    journal = pitledger("report", "journal", "--accounts", "accounts.csv", "--format", "csv").stdout
    assert {row["account"] for row in csv.DictReader(io.StringIO(journal))} == {"收入"}
