"""Only currency counts towards a CTR: 31 CFR 1021.311 lists transactions in currency."""

import pytest

from tests.support.records import WHY, rows


@pytest.mark.parametrize(
    ("paid", "is_cash"),
    [
        ({"amount": 15000}, True),
        ({"amount": 15000, "tender": "cash"}, True),
        ({"amount": 15000, "tender": "chips"}, False),
        ({"amount": 15000, "tender": "check"}, False),
        ({"amount": 15000, "tender": "wire"}, False),
        ({"chips": {"5000": 3}}, False),
        ({"chips": {"5000": 3}, "tender": "cash"}, True),
    ],
)
def test_a_marker_paid_at_the_cage_is_reported_only_if_paid_in_cash(ledger, send, paid, is_cash):
    send("issue_marker", marker="M1", patron="P1", amount=15000)
    send("transfer_marker", marker="M1")
    send("cage", kind="marker_payment", marker="M1", patron="P1", table=None, **paid)
    assert rows(ledger, "ctr", "patron cash_in") == [("P1", "15000.00")] * is_cash
    assert rows(ledger, "markers", "paid_at_cage at_cage") == [("15000.00", "0.00")]


def test_chips_that_are_bought_or_redeemed_are_not_the_tender(ledger, send):
    send("cage", kind="chip_redemption", patron="P1", chips={"5000": 3}, table=None)
    bought = send("cage", kind="chip_purchase", patron="P2", chips={"5000": 3}, table=None)
    send("cage", kind="deposit", patron="P3", chips={"5000": 3}, table=None)
    assert rows(ledger, "ctr", "patron") == [("P1",), ("P2",)]
    send("correct", of=bought, tender="wire", table=None, **WHY)
    assert rows(ledger, "ctr", "patron") == [("P1",)]


def test_a_spreadsheet_gives_tenders_and_corrected_times_as_people_write_them(
    pitledger, house, tmp_path
):
    (tmp_path / "cage.csv").write_text(
        "id,type,at,kind,patron,amount,tender,of,to time,reason,supervisor,signed.auditor\n"
        "a,cage,25/01/2026 10:00,deposit,P1,15000,Cheque,,,,,\n"
        "b,cage,25/01/2062 10:00,deposit,P2,15000,Cash,,,,,\n"
        "c,correct,26/01/2026 10:00,,,,,b,3/1/2026 9:15 PM,typo,E1,E2\n"
    )
    pitledger("import", "cage.csv", "--keep-row=3")
    assert rows(house, "ctr", "day patron") == [("2026-01-03", "P2")]
