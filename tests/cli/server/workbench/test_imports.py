"""A record's page names its file, sheet and row, and leads to taking the import back."""

import openpyxl

from tests.support.browsing import Visitor
from tests.support.people import PASSWORD, Staff
from tests.support.records import rows


def test_an_auditor_goes_from_a_record_to_its_import_and_takes_it_back(
    passwords, house, pitledger, serve
):
    book = openpyxl.Workbook()
    slips = book.create_sheet("Night slips")
    slips.append(["Fill and credit register"])
    slips.append(["Gaming Date", "Time", "Table", "Type", "Slip No", "Amount"])
    for time, number in (("15:00", 8), ("14:00", 7)):
        slips.append(["2026-03-14", time, "MB7", "Fill", number, 500])
    book.save("day.xlsx")
    pitledger("import", "day.xlsx")
    Staff(house)
    [(position,)] = rows(house, "trail", "position", record="fill/7")
    assert rows(house, "imports", "import", table="MB7") == [(1,)]
    assert rows(house, "imports", table="MB1") == []
    server = serve(house.database.address, None)
    auditor, second = Visitor(server, "auditor"), Visitor(server, "auditor2")
    page = auditor.get(f"/records/{position}")
    assert "day.xlsx (import 1) Sheet Night slips Row 4" in page.text
    for part in ("/imports/", "/acts/void_import"):
        page = auditor.get(next(link for link in page.links if part in link))
    review = auditor.send(page, reason="the wrong table")
    assert "from day.xlsx, for 2026-03-14: 2 fill (1,000.00)" in review.text
    auditor.sign(review)
    assert "This waits for a second person" in auditor.get("/imports/1").text
    second.send(second.get(f"/approvals/{house.position}"), step="approve", password=PASSWORD)
    assert rows(house, "slips") == []
    assert "Taken back" in auditor.get(f"/records/{position}").text
    assert "Restore it" in auditor.get("/imports/1").text
