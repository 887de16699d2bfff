"""Opening balances, the cage's credit, front money, returned checks, and what a box holds."""

from decimal import Decimal

import pytest

import projections
from cli.render import as_bytes
from ledger import Actor, Refusal
from ledger.values.days import now
from projections.reports.accounting.receivables import credit_of
from tests.support.accounting import JUDGES, nets
from tests.support.floors import floor_in
from tests.support.month import worked_day
from tests.support.records import DAY, PLAYER_WINS, TWO, WHY, Script, rows

FEBRUARY = "2026-02-06T12:00"


@pytest.fixture
def cage(ledger):
    script = Script(ledger, table=None, start=f"{DAY}T12:00")
    # Its ids then differ from those of `send`.
    script.sent = [None] * 1000
    return script


def the_cages_worked_day(send, cage):
    """The day of the month's end, with 500 of foreign cash and 300 of coupons in its box."""
    old = {"kind": "marker", "patron": "P5", "marker": "880", "issued": "2025-11-20"}
    cage("opening_balance", id="old", at=f"{DAY}T06:00", amount=20_000, signed=TWO, **old)
    cage("cage", at=f"{DAY}T09:00", kind="deposit", patron="P2", amount=10_000)
    worked_day(send, counted=False)("count", day=DAY, amount=42_500, foreign=500, coupons=300)
    cage("cage", kind="withdrawal", patron="P2", amount=1000)
    cage("cage", kind="credit_advance", patron="P3", marker="C1", amount=4000)
    for id, amount in (("good", 6500), ("bad", 2500)):
        cage("cage", id=id, kind="marker_payment", marker="880", amount=amount, tender="check")
    cage("return_check", id="returned", of="bad")


def test_the_worked_day(ledger, send, cage):
    the_cages_worked_day(send, cage)
    figures = "win credit_issued credit_collected returned_checks gross_revenue"
    assert rows(ledger, "revenue", figures) == [
        ("12500.00", "34000.00", "19000.00", "2500.00", "-5000.00")
    ]
    assert nets(rows(ledger, "journal")) == {
        "Income:Tables:B1": -12_500,
        "Assets:Tray:B1": 60_000,
        "Assets:Cage:Cash": 42_000 + 10_000 - 1000 - 4000,
        "Assets:Cage:Other": 500,
        "Assets:Cage:Chips": -15_000,
        "Assets:Cage:Checks": 9000,
        "Assets:Bank": -2500,
        "Assets:ReturnedChecks": 2500,
        "Assets:Markers:Cage": 20_000 + 20_000 + 4000 - 9000,
        "Liabilities:FrontMoney": -(10_000 - 1000 - 5000),
        "Equity:Opening": -100_000 - 20_000,
    }
    assert rows(ledger, "deposits", "patron deposited withdrawn drawn closing") == [
        ("P2", "10000.00", "1000.00", "5000.00", "4000.00")
    ]
    assert rows(ledger, "receivables", "patron owed oldest", day=DAY) == [
        ("P1", "20000.00", DAY),
        ("P2", "0.00", None),
        ("P3", "4000.00", DAY),
        ("P5", "13500.00", "2025-11-20"),
    ]
    assert projections.verify(ledger).problems == []


def test_an_opening_balance_is_no_revenue_and_is_paid_settled_or_written_off(ledger, cage):
    for marker, kind in (("1", "marker"), ("2", "returned_check")):
        debt = {"kind": kind, "marker": marker, "issued": "2025-06-01"}
        cage("opening_balance", patron="P1", amount=150_000, signed=TWO, **debt)
    report = projections.report(ledger, "revenue")
    assert (report.totals.get("gross_revenue", 0), report.caution) == (0, None)
    assert rows(ledger, "drop") == rows(ledger, "exceptions") == []
    assert rows(ledger, "receivables", "owed age_over_90", day=DAY) == [("300000.00",) * 2]
    for marker in "12":
        cage.at(FEBRUARY)("cage", kind="marker_payment", marker=marker, amount=100_000)
        cage("write_off", marker=marker, amount=20_000, kind="settlement", **WHY)
        cage("write_off", marker=marker, amount=30_000, **WHY)
    assert rows(ledger, "revenue", "month gross_revenue", by="month") == [("2026-02", "200000.00")]
    assert nets(rows(ledger, "journal")) == {
        "Equity:Opening": -300_000,
        "Assets:Cage:Cash": 200_000,
        "Expenses:Settlements": 40_000,
        "Assets:Allowance": 60_000,
    }


def test_an_opening_balance_takes_two_people_and_is_mended(ledger, cage):
    debt = {"kind": "marker", "patron": "P1", "marker": "7", "amount": 90}
    with pytest.raises(Refusal, match="two-signers"):
        cage("opening_balance", signed={"auditor": "E9"}, **debt)
    with pytest.raises(Refusal, match="after the day of this balance"):
        cage("opening_balance", signed=TWO, issued="2026-11-20", **debt)
    wrong = cage("opening_balance", signed=TWO, **debt)
    with pytest.raises(Refusal, match="marker-reused"):
        cage("opening_balance", signed=TWO, **debt)
    cage("correct", of=wrong, amount=900, patron="P2", to_day="2025-12-01", **WHY)
    assert rows(ledger, "receivables", "patron owed oldest") == [("P2", "900.00", "2025-12-01")]
    cage("void", of=wrong, **WHY)
    cage("opening_balance", signed=TWO, **debt | {"kind": "returned_check"})
    assert rows(ledger, "receivables", "patron returned_checks") == [("P1", "90.00")]


def test_the_cages_advance_is_a_debt_under_the_limit(ledger, cage):
    cage("set_credit_limit", patron="P1", amount=30_000, day=DAY)
    cage("cage", kind="credit_advance", patron="P1", marker="C1", amount=50_000)
    cage("cage", kind="marker_payment", marker="C1", amount=20_000)
    credit = credit_of(ledger, "P1")
    assert (credit["owed"], credit["available"], credit["in_pit"]) == (30_000, 0, 0)
    assert rows(ledger, "exceptions", "code expected actual") == [
        ("over-credit-limit", "30000.00", "50000.00")
    ]
    assert rows(ledger, "credit", "holder closing") == [("pit", "0.00"), ("cage", "30000.00")]
    assert rows(ledger, "drop") == []


def test_a_payment_is_applied_later_and_was_collected_when_it_came(ledger, cage):
    for marker in "AB":
        cage("cage", kind="credit_advance", patron="P1", marker=marker, amount=300)
    paid = cage("cage", kind="marker_payment", patron="P1", amount=500)
    first = cage.at(FEBRUARY)("apply_payment", of=paid, marker="A")
    with pytest.raises(Refusal, match=r"only 200\.00"):
        cage("apply_payment", of=paid, marker="B", amount=201)
    cage("apply_payment", of=paid, marker="B")
    assert rows(ledger, "receivables", "owed unmatched") == [("100.00", "0.00")]
    assert rows(ledger, "revenue", "gross_revenue", month="2026-01") == [("-100.00",)]
    assert projections.report(ledger, "revenue").totals["gross_revenue"] == -100
    assert nets(rows(ledger, "journal")) == {"Assets:Markers:Cage": 100, "Assets:Cage:Cash": -100}
    with pytest.raises(Refusal, match="applied since"):
        cage("void", of=paid, **WHY)
    cage("void", of=first, **WHY)
    assert projections.report(ledger, "receivables").totals["owed"] == 400


def test_drawing_more_than_is_there_is_raised_only_where_deposits_are_known(ledger, send, cage):
    cage("opening_balance", kind="front_money", patron="P1", amount=1000, signed=TWO)
    send.at(f"{DAY}T13:00")("open_table", amount=100, every_bet=False)
    for marker, (patron, amount) in enumerate([("P1", 600), ("P1", 401), ("P2", 5000)], 1):
        send("issue_marker", kind="front_money", marker=marker, patron=patron, amount=amount)
    assert rows(ledger, "exceptions", "expected actual", code="overdrawn") == [("400.00", "401.00")]
    assert [credit_of(ledger, id)["on_deposit"] for id in ("P1", "P2")] == [-1, None]
    cage("cage", kind="deposit", patron="P1", amount=1, tender="wire")
    assert rows(ledger, "exceptions", code="overdrawn") == []
    cage.at(FEBRUARY)("cage", kind="withdrawal", patron="P1", amount=5)
    assert rows(ledger, "exceptions", "expected actual", code="overdrawn") == [("0.00", "5.00")]


def test_a_returned_check_is_owed_again_in_its_own_month(ledger, cage):
    cage("cage", kind="credit_advance", patron="P1", marker="C1", amount=900, tender="chips")
    paid = cage("cage", kind="marker_payment", marker="C1", amount=900, tender="check")
    january = rows(ledger, "journal", month="2026-01")
    returned = cage.at(FEBRUARY)("return_check", of=paid)
    with pytest.raises(Refusal, match="has been returned or applied"):
        cage("return_check", of=paid)
    assert rows(ledger, "journal", month="2026-01") == january
    assert credit_of(ledger, "P1")["owed"] == 900
    cash = cage.at("2026-03-02T12:00")("cage", kind="marker_payment", marker="C1", amount=900)
    with pytest.raises(Refusal, match="not paid by check"):
        cage("return_check", of=cash)
    assert rows(ledger, "revenue", "gross_revenue", by="month") == [
        ("0.00",),
        ("-900.00",),
        ("900.00",),
    ]
    assert nets(rows(ledger, "journal", month="2026-03")) == {
        "Assets:Cage:Cash": 900,
        "Assets:ReturnedChecks": -900,
    }
    # Without the return, the marker would have been paid twice.
    with pytest.raises(Refusal, match="over-repayment"):
        cage("void", of=returned, **WHY)


def test_free_items_are_drop_only_from_the_day_of_the_setting(ledger, send):
    for day in (DAY, "2026-01-06"):
        send.at(f"{day}T10:00")("open_table", amount=100, every_bet=False)
        send("close_table", amount=100)
        parts = {"foreign": 73, "currencies": ["CAD 100 at 0.73"], "vouchers": 27}
        send("count", day=day, amount=1000, coupons=30, promotional_chips=20, **parts)
    assert rows(ledger, "drop", "drop win") == [("1000.00", "1000.00")] * 2
    setting = send("set_free_items", table=None, day="2026-01-06", in_drop=True, signed=TWO)
    assert rows(ledger, "drop", "drop win") == [("1000.00",) * 2, ("1050.00",) * 2]
    assert rows(ledger, "boxes", "cash foreign vouchers coupons promotional_chips currencies")[
        0
    ] == (
        *("900.00", "73.00", "27.00", "30.00", "20.00"),
        ["CAD 100.00 at 0.73"],
    )
    assert nets(rows(ledger, "journal"))["Income:Tables:B1"] == -2050
    send("void", of=setting, **WHY)
    assert rows(ledger, "drop", "drop") == [("1000.00",)] * 2
    with pytest.raises(Refusal, match=r"worth 73\.00"):
        send("count", day=DAY, amount=100, foreign=100, currencies=["CAD 100 at 0.73"])


def test_goodwill_is_an_expense_and_no_loss_or_mispay_of_the_table(ledger, send):
    send.open()("pay_goodwill", amount=200, patron="P1", **WHY)
    send("bet", round=1, on="banker", amount=100)
    send.deal(1, PLAYER_WINS)
    send("close_table", amount=900)
    send("count", day=DAY, amount=0)
    assert rows(ledger, "drop", "goodwill win variance") == [("200.00", "100.00", "0.00")]
    assert rows(ledger, "exceptions") == []
    assert nets(rows(ledger, "journal")) == {
        "Expenses:Promotions": 200,
        "Assets:Tray:B1": 900,
        "Income:Tables:B1": -100,
        "Equity:Opening": -1000,
    }


def test_the_cage_hears_of_each_new_record(ledger, send, cage):
    the_cages_worked_day(send, cage)
    cage("void", of="returned", **WHY)
    heard = {event["type"].split(".")[1]: event["data"] for event in projections.feed(ledger)}
    assert heard["opening_balance"].items() >= {"marker": "880", "issued": "2025-11-20"}.items()
    assert (str(heard["return_check"]["amount"]), heard["return_check"]["patron"]) == (
        "2500.00",
        "P5",
    )
    assert (str(heard["count"]["foreign"]), str(heard["count"]["coupons"])) == ("500.00", "300.00")
    assert (heard["void"]["of_type"], str(heard["void"]["change"])) == ("return_check", "-2500.00")


@pytest.mark.parametrize(("form", "seed"), [("beancount", 1), ("hledger", 2)])
def test_other_programs_find_the_reports_balances_in_the_journal(form, seed, tmp_path):
    with floor_in(tmp_path / "ledger.db", tmp_path / "key", "cage", seed) as ledger:
        (file := tmp_path / "books").write_bytes(
            as_bytes(projections.report(ledger, "journal"), form)
        )
        complaints, balances = JUDGES[form](file)
        due = {
            row["account"]: row["closing"] - row["unposted"]
            for row in projections.report(ledger, "credit").rows
        }
        deposits = projections.report(ledger, "deposits").totals
        due["Liabilities:FrontMoney"] = deposits["unposted"] - deposits["closing"]
        owed = projections.report(ledger, "receivables").totals["owed"]
        assert owed == projections.report(ledger, "credit").totals["closing"]
    assert complaints == "" and due["Assets:Markers:Cage"]
    assert {account: balances.get(account, Decimal(0)) for account in due} == due


def test_a_payment_before_its_opening_balance_is_raised_unless_that_had_no_date(ledger, cage):
    debt = {"kind": "marker", "patron": "P1", "amount": 600, "signed": TWO}
    cage("opening_balance", marker="1", **debt)
    Actor(ledger).submit({"type": "opening_balance", "marker": "2", "at": now(), **debt})
    for marker in "12":
        cage("cage", at="2025-12-20T12:00", kind="marker_payment", marker=marker, amount=400)
    [(code, message)] = rows(ledger, "exceptions", "code message")
    assert code == "unmatched-marker" and "marker 1 is dated before its opening" in message


def test_the_shortfall_of_a_deposit_whose_check_came_back_can_be_made_a_debt(ledger, cage):
    deposit = cage("cage", kind="deposit", patron="P1", amount=1000, tender="check")
    cage("cage", kind="withdrawal", patron="P1", amount=800, tender="chips")
    cage.at(FEBRUARY)("return_check", of=deposit)
    assert rows(ledger, "exceptions", "code") == [("overdrawn",)]
    shortfall = {"at": "2026-02-06T11:00", "patron": "P1", "amount": 800, "tender": "chips"}
    with pytest.raises(Refusal, match="names no patron"):
        cage("cage", kind="credit_advance", marker="R1", **shortfall | {"patron": None})
    cage("cage", kind="credit_advance", marker="R1", **shortfall)
    cage("cage", kind="deposit", **shortfall)
    assert (rows(ledger, "exceptions"), credit_of(ledger, "P1")["owed"]) == ([], 800)
    assert rows(ledger, "revenue", "month gross_revenue", by="month") == [("2026-02", "-800.00")]


def test_a_person_is_asked_before_a_second_equal_balance_or_anothers_payment(house, pitledger):
    def enter(*words, status=0):
        return pitledger("enter", *words, status=status)

    two = "--signed", "a=E1", "--signed", "b=E2"
    balance = "opening_balance", "--kind", "front_money", "--patron", "P1", "--amount", "5", *two
    enter(*balance)
    assert "already" in enter(*balance, status=1).stderr
    send = Script(house, table=None)
    send("cage", kind="credit_advance", patron="P1", marker="C1", amount=9)
    paid = send("cage", kind="marker_payment", patron="P2", amount=9)
    assert "not P1's" in enter("apply_payment", "--of", paid, "--marker", "C1", status=1).stderr
    enter("apply_payment", "--of", paid, "--marker", "C1", "--yes")
    assert credit_of(house, "P1")["owed"] == 0
