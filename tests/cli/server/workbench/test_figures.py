"""The screens tell the two drops apart, say when a win is unknown, and guess at no address."""

import pytest

from tests.support.browsing import Visitor
from tests.support.month import worked_day
from tests.support.records import Script

DAY = "2025-11-05"


@pytest.fixture(scope="module")
def auditor(office):
    send = worked_day(Script(None, "paper", f"{DAY}T10:00:00"), counted=False)
    send("count", day=DAY, amount=42_000)
    for record in send.sent:
        record["source"] = "paper"
        for field in {"marker", "patron"} & record.keys():
            record[field] = f"paper-{record[field]}"
        if "slip" in record:
            record["series"] = "paper"
    office.ledger.submit(send.sent)
    return Visitor(office, "auditor")


@pytest.mark.parametrize(
    ("address", "words"),
    [
        (f"/?day={DAY}", "Drop 67,000.00 Statistical drop 75,000.00"),
        ("/days?month=2025-11", "Drop 67,000.00 Statistical 75,000.00"),
        (f"/day?day={DAY}", "67,000.00 12,000.00 17.91% 75,000.00 16.00%"),
        (f"/table?table=paper&day={DAY}", "Statistical drop 75,000.00 − Repaid in chips 8,000.00"),
        (f"/trends?day={DAY}", "Statistical hold 16.00%"),
        ("/patron?id=paper-P1&month=2025-11", "House's win Unknown"),
        ("/patrons?month=2025-11", "Unknown"),
    ],
)
def test_a_screen_names_its_figures(auditor, address, words):
    assert words in auditor.get(address).text


@pytest.mark.parametrize(
    ("address", "words"),
    [
        (f"/day?day={DAY}&day=2026-01-05", "twice; give it once"),
        ("/reports/drop?table=paper&table=B1", "twice; give it once"),
        (f"/reports/trail?from={DAY}&to=2025-11-04", "swap them"),
    ],
)
def test_an_address_that_contradicts_itself_is_refused(auditor, address, words):
    page = auditor.get(address)
    assert page.status in (400, 422) and words in page.text
