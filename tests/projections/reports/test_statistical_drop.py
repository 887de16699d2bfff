"""Statistical drop is the box, plus pit credit issued, less pit payments in cash (25 CFR 542.2)."""

from decimal import Decimal
from io import BytesIO
from zipfile import ZipFile

import openpyxl
import pytest

import projections
from cli.actions.month_pack import month_pack
from projections.books.as_of import ledger_as_of
from tests.support.month import worked_day
from tests.support.records import DAY, TWO, WHY, rows

BOTH = "statistical_drop statistical_hold drop hold"


def marker_day(send, day, repaid_in_chips):
    """A marker of 100,000, and a win of 10,000."""
    send.at(f"{day}T10:00")("open_table", amount=200_000)
    send("issue_marker", marker=day, patron="P1", amount=100_000)
    if repaid_in_chips:
        send("repay_marker", marker=day, amount=repaid_in_chips, tender="chips")
    send("close_table", amount=110_000 + repaid_in_chips)
    send("count", day=day, amount=0)


@pytest.mark.parametrize("by", [None, "day", "shift", "table", "game", "month"])
@pytest.mark.parametrize("counted", [True, False])
def test_only_repayments_in_cash_are_deducted(ledger, send, by, counted):
    worked_day(send, counted)
    assert rows(ledger, "drop", BOTH, by=by) == [("75000.00", "0.1600", "67000.00", "0.1791")]
    totals = projections.report(ledger, "drop", by=by).totals
    assert (totals["statistical_drop"], totals["statistical_hold"]) == (75_000, Decimal("0.16"))
    assert (totals["repaid_in_cash"], totals["repaid_in_chips"]) == (2000, 8000)
    assert rows(ledger, "days", "statistical_drop drop") == [("75000.00", "67000.00")]


def test_the_base_period_is_compared_by_statistical_hold(ledger, send):
    marker_day(send, DAY, 50_000)
    marker_day(send, "2026-01-06", 90_000)
    options = {"day": "2026-01-06", "base_from": DAY, "base_to": DAY}
    assert rows(ledger, "drop", "hold base_hold hold_change flagged", **options) == [
        ("1.0000", "0.1000", "0.0000", False)
    ]


def test_figures_to_date_have_it_and_an_open_table_is_in_no_hold(ledger, send):
    marker_day(send, "2026-01-31", 100_000)
    marker_day(send, "2026-02-01", 90_000)
    send.at("2026-02-02T10:00")("open_table", amount=0)
    send("buy_in", amount=500)
    totals = projections.report(ledger, "drop", month="2026-02", to_date=True).totals
    spans = "", "mtd_", "ytd_"
    assert [totals[f"{span}statistical_drop"] for span in spans] == [100_500, 100_500, 200_500]
    assert [totals[f"{span}statistical_hold"] for span in spans] == [Decimal("0.1")] * 3


def test_a_corrected_tender_is_an_adjustment_of_statistical_drop_alone(ledger, send):
    worked_day(send)
    [in_cash] = [record["id"] for record in send.sent if record.get("tender") == "cash"]
    send("close_day", day=DAY, signed=TWO)
    send("correct", of=in_cash, tender="chips", **WHY)
    keys = "statistical_drop_before statistical_drop_after drop_before drop_after"
    assert rows(ledger, "adjustments", keys) == [("75000.00", "77000.00", "67000.00", "67000.00")]


def test_the_pack_leads_with_it(ledger, send):
    marker_day(send, DAY, 90_000)
    with ledger_as_of(ledger) as as_of:
        pack = ZipFile(BytesIO(month_pack(as_of, "2026-01").content))
    cover = pack.read("index.html").decode()
    assert "Statistical hold" in cover and "10.00%" in cover and "100.00%" not in cover
    for name in ("drop", "tables"):
        page = pack.read(f"pages/{name}.html").decode()
        assert 'scope="col">Statistical hold' in page and "only those repaid in cash" in page
    sheet = openpyxl.load_workbook(BytesIO(pack.read("2026-01.xlsx")))["tables"]
    assert any("statistical_hold" in row or "Statistical hold" in row for row in sheet.values)
