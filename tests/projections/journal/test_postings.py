"""Each kind of posting, with its figures worked out by hand."""

import pytest

import projections
from cli.render import as_bytes
from ledger import Ledger, Refusal
from tests.support.accounting import JUDGES, nets
from tests.support.month import worked_day
from tests.support.records import DAY, WHY, Script, rows

SECOND, THIRD = "2026-01-06", "2026-01-07"


def plain_day(send, day, opener, closer, box=None):
    send.at(f"{day}T10:00")("open_table", amount=opener)
    send("close_table", amount=closer)
    if box is not None:
        send("count", day=day, amount=box)


def test_the_worked_day(ledger, send):
    worked_day(send)
    assert nets(rows(ledger, "journal")) == {
        "Income:Tables:B1": -12_000,
        "Assets:Cage:Cash": 42_000,
        "Assets:Markers:Cage": 20_000,
        "Liabilities:FrontMoney": 5000,
        "Assets:Tray:B1": 60_000,
        "Assets:Cage:Chips": -15_000,
        "Equity:Opening": -100_000,
    }
    figures = "win credit_issued credit_collected gross_revenue"
    assert rows(ledger, "revenue", figures) == [("12000.00", "30000.00", "10000.00", "-8000.00")]
    send.at("2026-02-03T12:00")("cage", kind="marker_payment", marker="1001", amount=20_000)
    assert rows(ledger, "revenue", "month gross_revenue", by="month") == [
        ("2026-01", "-8000.00"),
        ("2026-02", "20000.00"),
    ]
    fills = [row for row in rows(ledger, "journal") if row["memo"] == "Fills"]
    [(position,)] = rows(ledger, "trail", "position", record="fill")
    assert [row["positions"] for row in fills] == [[position]] * 2


def test_an_opener_that_differs_goes_to_over_and_short(ledger, send):
    plain_day(send, DAY, 1000, 900, 150)
    plain_day(send, SECOND, 875, 875, 0)
    assert nets(rows(ledger, "journal", day=SECOND)) == {
        "Expenses:OverShort:B1": 25,
        "Assets:Tray:B1": -25,
    }


def test_an_uncounted_day_is_named_and_left_out_until_it_is_counted(ledger, send):
    plain_day(send, DAY, 1000, 900, 150)
    plain_day(send, SECOND, 900, 600)
    plain_day(send, THIRD, 590, 590, 0)
    export = projections.report(ledger, "journal")
    assert f"Left out until they are counted: {SECOND} B1 (not counted)." in export.notes
    # The tray lost 300 on the day that is left out, and was 10 short overnight.
    assert nets(rows(ledger, "journal", since=SECOND)) == {
        "Assets:Uncounted:B1": 300,
        "Expenses:OverShort:B1": 10,
        "Assets:Tray:B1": -310,
    }
    send("count", day=SECOND, amount=320)
    changes = rows(ledger, "journal", changed_since=export.position, post_on="2026-02-01")
    assert {row["day"] for row in changes} == {"2026-02-01"}
    assert nets(changes) == {
        "Assets:Uncounted:B1": -300,
        "Assets:Cage:Cash": 320,
        "Income:Tables:B1": -20,
    }
    assert projections.report(ledger, "journal").caution is None


def test_an_uncounted_days_markers_wait_and_the_roll_forward_says_so(ledger, send):
    worked_day(send, counted=False)
    assert rows(ledger, "journal") == []
    assert rows(ledger, "credit", "holder closing unposted") == [
        ("pit", "0.00", "0.00"),
        ("cage", "20000.00", "20000.00"),
    ]
    assert rows(ledger, "credit", "unposted", month="2026-03") == [("0.00",), ("20000.00",)]
    assert rows(ledger, "revenue", "estimated_win uncounted") == [("12000.00", 1)]


def test_a_correction_gives_only_its_difference(ledger, send):
    position = worked_day(send).ledger.position
    send("correct", of="closer", amount="60000.01", **WHY)
    assert rows(ledger, "journal", "account debit credit positions", changed_since=position) == [
        ("Assets:Tray:B1", "0.01", "0.00", [ledger.position]),
        ("Income:Tables:B1", "0.00", "0.01", [ledger.position]),
    ]
    with pytest.raises(Refusal, match="after this report's position"):
        rows(ledger, "journal", changed_since=ledger.position, as_of=position)


def test_the_cage_collects_settles_writes_off_and_recovers(ledger, send):
    worked_day(send).at("2026-02-03T12:00")
    pay = {"kind": "marker_payment", "marker": "1001"}
    send("cage", amount=4000, tender="check", **pay)
    send("write_off", marker="1001", amount=1000, kind="settlement", **WHY)
    send("write_off", marker="1001", amount=15_000, **WHY)
    send("cage", kind="marker_payment", patron="P1", amount=70)
    send.at("2026-03-03T12:00")("cage", amount=15_500, tender="wire", **pay)
    assert nets(rows(ledger, "journal", month="2026-02")) == {
        "Assets:Cage:Checks": 4000,
        "Expenses:Settlements": 1000,
        "Assets:Allowance": 15_000,
        "Assets:Markers:Cage": -20_000,
        "Assets:Cage:Cash": 70,
        "Liabilities:UnmatchedPayments": -70,
    }
    march = nets(rows(ledger, "journal", month="2026-03"))
    assert march == {
        "Assets:Bank": 15_500,
        "Assets:Allowance": -15_000,
        "Expenses:Settlements": -500,
    }
    revenue = rows(ledger, "revenue", "gross_revenue", by="month", since="2026-02-01")
    assert revenue == [("4070.00",), ("15500.00",)]


def test_the_exports_of_two_tables_share_no_entry(ledger, send):
    for table in ("B1", "B2"):
        send("issue_marker", table=table, marker=table, patron="P1", amount=9)
        send("cage", kind="marker_payment", marker=table, amount=9)
    one, other = (set(rows(ledger, "journal", "entry", table=table)) for table in ("B1", "B2"))
    assert one and other and not one & other


def test_a_count_that_is_voided_and_entered_again_can_be_appended(ledger, send, tmp_path):
    plain_day(send, DAY, 1000, 900, 150)
    plain_day(send, SECOND, 900, 700, 250)
    text = as_bytes(projections.report(ledger, "journal"), "beancount")
    count = send.sent[-1]["id"]
    for type, fields in (("void", {"of": count, **WHY}), ("count", {"day": SECOND, "amount": 260})):
        before = ledger.position
        send(type, **fields)
        text += as_bytes(projections.report(ledger, "journal", changed_since=before), "beancount")
    (tmp_path / "books").write_bytes(text)
    complaints, balances = JUDGES["beancount"](tmp_path / "books")
    assert (complaints, balances["Income:Tables:B1"]) == ("", -110)


@pytest.mark.parametrize("form", JUDGES)
@pytest.mark.parametrize(
    ("currency", "closer", "wrong"),
    [("USD", "900.00", "900.01"), ("JPY", "900", "901"), ("KWD", "1.000", "1.001")],
)
def test_an_assertion_fails_by_the_smallest_unit(form, currency, closer, wrong, tmp_path):
    with Ledger.scratch(currency=currency) as ledger:
        plain_day(Script(ledger), DAY, 1000, closer, 2000)
        text = as_bytes(projections.report(ledger, "journal"), form).decode()
    (file := tmp_path / "books").write_text(text)
    assert str(JUDGES[form](file)[1]["Assets:Tray:B1"]) == closer
    file.write_text(wrong.join(text.rsplit(closer, 1)))
    assert "alance" in JUDGES[form](file)[0]
