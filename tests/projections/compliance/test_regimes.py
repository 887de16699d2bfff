"""Cash reporting outside the US. The rules are those of the manual's table of regimes."""

import pytest

import projections
from ledger import Ledger, Refusal
from tests.support.fincen import BATCH
from tests.support.records import DAY, WHY, Script, rows


@pytest.fixture
def under(send):
    def under(regime, **more):
        send("set_thresholds", day="2026-01-01", regime=regime, **more)
        return lambda amount, kind="deposit", patron="A", **fields: send(
            "cage", kind=kind, amount=str(amount), patron=patron, **fields
        )

    return under


@pytest.mark.parametrize(
    ("regime", "patrons"),
    [("us", "C"), ("canada", "ACD"), ("singapore", "ACD"), ("australia", "AC")],
)
def test_who_is_reported(ledger, under, regime, patrons):
    cage = under(regime)
    for patron, amounts in {
        "A": [10000],
        "B": ["9999.99"],
        "C": ["10000.01"],
        "D": [5000] * 2,
    }.items():
        for amount in amounts:
            cage(amount, patron=patron)
    assert rows(ledger, "ctr", "patron") == [(patron,) for patron in patrons]
    over = [patron for patron, ctr in rows(ledger, "mtl", "patron ctr") if ctr == "over"]
    assert over == [*patrons]


@pytest.mark.parametrize(("regime", "found"), [("canada", [("0.00", "10000.00")]), ("us", [])])
def test_canada_counts_payouts_by_any_means_but_chips(ledger, under, regime, found):
    cage = under(regime)
    cage(4000, "chip_redemption", tender="check")
    cage(3000, "withdrawal", tender="wire")
    cage(3000, "chip_redemption")
    cage(9000, "withdrawal", tender="chips")
    cage(20000, "deposit", tender="wire")
    assert rows(ledger, "ctr", "cash_in cash_out") == found


@pytest.mark.parametrize(("regime", "patrons"), [("canada", "B"), ("singapore", "AB")])
def test_canadas_window_is_never_over_24_hours(ledger, send, under, regime, patrons):
    """The gaming day of 31 October 2026 starts at 13:00 UTC, and ends 25 hours later."""
    cage = under(regime)
    for patron, last in (("A", "13:00:00"), ("B", "12:59:59")):
        cage(6000, patron=patron, at="2026-10-31T13:00:00Z")
        cage(6000, patron=patron, at=f"2026-11-01T{last}Z")
    assert rows(ledger, "ctr", "day patron") == [("2026-10-31", patron) for patron in patrons]
    assert rows(ledger, "alerts", "code patrons") == [("structuring", ["A"])] * (regime == "canada")


def test_a_split_after_the_25th_hour_is_an_alert_though_the_day_is_reported(ledger, under):
    cage = under("canada")
    for amount, at in ((11000, "10-31T20:00"), (6000, "11-01T13:30"), (6000, "11-01T14:30")):
        cage(amount, at=f"2026-{at}:00Z")
    assert rows(ledger, "ctr", "cash_in") == [("11000.00",)]
    assert rows(ledger, "alerts", "code day") == [("structuring", "2026-11-01")]


def test_australia_reports_each_transaction_within_ten_business_days(ledger, send, under):
    cage = under("australia")
    send.at("2026-01-10T12:00:00")
    for amount in (10000, 6000, 15000, 6000):
        cage(amount)
    # From Saturday 10 January, the tenth weekday is Friday the 23rd.
    assert rows(ledger, "ctr", "cash_in due") == [
        ("10000.00", "2026-01-23"),
        ("15000.00", "2026-01-23"),
    ]
    assert "12,000.00 was split" in rows(ledger, "alerts", code="structuring")[0]["message"]


def test_a_regime_holds_from_its_day_and_a_field_overrules_it(ledger, send, under):
    cage = under("singapore")
    send("set_thresholds", day="2026-01-06", regime="singapore", comparator="over", due_days=2)
    cage(10000)
    cage(10000, at="2026-01-06T12:00:00")
    cage(10001, at="2026-01-07T12:00:00")
    assert rows(ledger, "ctr", "day due") == [(DAY, "2026-01-20"), ("2026-01-07", "2026-01-09")]
    with pytest.raises(Refusal, match="`ctr` is missing"):
        send("set_thresholds", day=DAY)


def test_each_report_takes_its_regulators_reference(pitledger, tmp_path):
    with Ledger.create(
        tmp_path / "pitledger.db", timezone="America/Toronto", currency="CAD"
    ) as own:
        assert not pitledger("ctr", "thresholds", "--day", DAY, "--regime", "canada").stderr
        send = Script(own)
        send("buy_in", amount="10000", patron="A")
        paid = send("cage", kind="chip_redemption", amount="12000.10", tender="check", patron="A")
        filed = "ctr", "filed", DAY, "A", "--position", own.position
        assert "(in, out); give --part" in pitledger(*filed, "LCTR-1", status=1).stderr
        pitledger(*filed, "LCTR-1", "--part", "in", "--sent", "2026-01-20")
        assert rows(own, "filings", "part status late") == [
            ("in", "filed", False),
            ("out", "overdue", None),
        ]
        pitledger(*filed, "CDR/2026/7", "--sent", "2026-01-21")
        send("correct", of=paid, amount="12000.20", **WHY)
        assert rows(own, "filings", "status bsa_id late") == [
            ("filed", "LCTR-1", False),
            ("amend", "CDR/2026/7", True),
        ]
        assert projections.verify(own).ok


def test_another_regime_gives_no_batch_for_fincen(pitledger, enter):
    said = pitledger("ctr", "thresholds", "--day", DAY, "--regime", "singapore", "-y").stderr
    assert "reports in SGD" in said
    plain = pitledger(
        "ctr", "thresholds", "--day", "2026-02-01", "--ctr", 9, "--mtl", 1, status=1
    ).stderr
    assert "does not keep the rules of singapore" in plain
    enter("buy_in", amount="12000", patron="A")
    assert "own regulator" in pitledger(*BATCH, "--allow-unknown", status=1).stderr


def test_an_exchange_with_one_side_is_pointed_out(ledger, under):
    cage = under("us")
    for patron, kind in (("A", "exchange_in"), ("B", "exchange_in"), ("B", "exchange_out")):
        cage(500, kind, patron)
    assert any(
        f"recorded for A on {DAY}." in note for note in projections.report(ledger, "ctr").notes
    )


@pytest.mark.parametrize(
    ("day", "holidays", "due"),
    [
        # Ten business days from Tuesday 20 January pass over Australia Day, Monday the 26th.
        ("2026-01-20", None, "2026-02-04"),
        # New South Wales has the King's Birthday on Monday 8 June. Western Australia has not.
        ("2026-06-02", "AU-NSW", "2026-06-17"),
        ("2026-06-02", "AU-WA", "2026-06-16"),
    ],
)
def test_business_days_leave_out_public_holidays(ledger, send, day, holidays, due):
    send("set_thresholds", day=DAY, regime="australia", holidays=holidays)
    send("cage", table=None, kind="chip_purchase", amount=10_000, patron="A", at=f"{day}T12:00")
    assert rows(ledger, "ctr", "due") == [(due,)]
    with pytest.raises(Refusal, match="AU-NSW"):
        send("set_thresholds", day=DAY, regime="australia", holidays="AU-XX")
