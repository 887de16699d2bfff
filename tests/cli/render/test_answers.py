"""The acts that are offered for an exception, and the words in which it is shown."""

from freezegun import freeze_time

from cli.render.answers import mends
from tests.support.records import BANKER_WINS, DAY, rows


def offered(ledger, code):
    return [[mend.about for mend in mends(row)] for row in rows(ledger, "exceptions", code=code)]


def test_a_time_is_offered_for_correction_only_where_a_correction_takes_one(ledger, send):
    with freeze_time(f"{DAY}T20:00:00Z"):
        send("count", day="2062-01-05", amount=1)
        send.at("2062-01-05T10:00:00")("buy_in", amount=5)
        send("set_credit_limit", table=None, patron="A", amount=5)
    assert sorted(offered(ledger, "future-time")) == [
        [],
        ["Correct its gaming day"],
        ["Correct its time"],
    ]


def test_a_payment_of_no_marker_and_one_before_the_issue_have_different_mends(ledger, send):
    send("repay_marker", marker="M1", amount=5, tender="cash")
    assert offered(ledger, "unmatched-marker") == [["Enter the marker", "Bring it forward"]]
    send.at("2026-01-08T10:00:00")("issue_marker", marker="M1", patron="A", amount=5)
    assert offered(ledger, "unmatched-marker") == [["Correct its time", "Void it"]]


def test_a_mispay_names_its_wager_in_words_and_leaves_the_id_alone(ledger, send):
    send.open()
    send("bet", id="high_limit_7", round=1, on="player_pair", amount=10)
    send.deal(1, BANKER_WINS)
    send("payout", bet="high_limit_7", net=1)
    [row] = rows(ledger, "exceptions", code="mispay")
    assert "bet high_limit_7 on player pair was" in row["message"]
