"""Chip sets and rebate programmes: the worked programme, the rules, and the mending."""

from decimal import Decimal

import pytest

import projections
from ledger import Refusal
from tests.support.accounting import nets
from tests.support.records import BANKER_WINS, DAY, PLAYER_WINS, SLIP, TIE, TWO, WHY, as_json, rows


@pytest.fixture
def cage(send):
    """Sends a record that is of no table. The ledger has the rolling set NN."""

    def cage(type, **fields):
        return send(type, **{"table": None} | fields)

    cage("define_chip_set", name="NN", kind="rolling")
    return cage


def open_program(cage, program="T1", **terms):
    usual = {"patron": "K1", "basis": "turnover", "rate": "0.011"}
    return cage("open_program", program=program, **usual | terms)


def buy(cage, amount, tender="wire", program="T1", **fields):
    return cage("buy_rolling", program=program, amount=amount, tender=tender, **fields)


def settle(cage, program="T1", **fields):
    return cage("settle_program", **{"program": program, "signed": TWO} | fields)


def bet(send, round, hands, amount, on="banker", patron="K1", **fields):
    id = send(
        "bet", round=round, on=on, amount=amount, patron=patron, **{"chip_set": "NN"} | fields
    )
    if hands:
        send.deal(round, hands)
    return id


def codes(ledger):
    """But for that of a table which a test leaves open."""
    return [code for (code,) in rows(ledger, "exceptions", "code") if code != "unclosed"]


def refusal(act, *arguments, **fields):
    with pytest.raises(Refusal) as refused:
        act(*arguments, **fields)
    return str(refused.value)


def worked_programme(cage, send, rebate, **terms):
    open_program(cage, **terms)
    cage("cage", kind="deposit", patron="K1", amount=1_000_000, tender="wire")
    buy(cage, 1_000_000, "front_money")
    send("open_table", amount=4_850_000)
    buy(cage, 4_200_000, "chips")
    send("close_table", amount=0, sets={"NN": 5_000_000})
    send("count", day=DAY, amount=0)
    cage("return_rolling", program="T1", amount=200_000, tender="front_money")
    cage("cage", kind="deposit", patron="K1", amount=650_000, tender="chips")
    settle(cage)
    cage("cage", kind="withdrawal", patron="K1", amount=850_000 + rebate, tender="wire")


@pytest.mark.parametrize(
    ("terms", "rebate"), [({}, 55_000), ({"basis": "loss", "rate": "0.1"}, 15_000)], ids=str
)
def test_the_worked_programme(cage, send, ledger, terms, rebate):
    worked_programme(cage, send, rebate, **terms)
    assert rows(ledger, "programs", "program patron turnover win rebate status") == [
        ("T1", "K1", "5000000.00", "150000.00", f"{rebate}.00", "settled")
    ]
    assert rows(ledger, "revenue", "gross_revenue") == [("150000.00",)]
    assert rows(ledger, "drop", "win win_over_turnover") == [("150000.00", "0.0300")]
    assert nets(rows(ledger, "journal")) == {
        "Assets:Bank": 150_000 - rebate,
        "Assets:Cage:Chips": 4_850_000,
        "Assets:Cage:RollingChips": -5_000_000,
        "Assets:RollingTray:B1": 5_000_000,
        "Equity:Opening": -4_850_000,
        "Income:Rebates": rebate,
        "Income:Tables:B1": -150_000,
    }
    assert codes(ledger) == [] and rows(ledger, "ctr") == []
    feed = [event["type"].split(".")[1] for event in as_json(projections.feed(ledger))]
    assert {"open_program", "buy_rolling", "return_rolling", "settle_program"} <= {*feed}


def test_the_worked_programme_by_its_bets_expects_what_the_odds_give(cage, send, ledger):
    open_program(cage)
    buy(cage, 6_000_000)
    send.open(9_000_000)
    bet(send, 1, PLAYER_WINS, 5_000_000)
    bet(send, 2, TIE, 1_000_000)
    bet(send, 3, BANKER_WINS, 1_000_000)
    cage("return_rolling", program="T1", amount=1_000_000, tender="wire")
    settle(cage)
    [(win, expected)] = rows(ledger, "programs", "win expected_win")
    assert win == "4050000.00" and codes(ledger) == []
    assert round(Decimal(expected)) == 118_534


def test_win_over_turnover_is_the_edge_over_the_chance_of_losing(pitledger):
    lines = (line.split() for line in pitledger("odds").stdout.splitlines() if line)
    last_column = {words[0]: words[-1] for words in lines}
    assert (last_column["banker"], last_column["player"]) == ("2.371%", "2.693%")


def test_a_rebate_accrues_on_each_day_and_adds_up_to_what_is_paid(cage, send, ledger):
    open_program(cage, rate="0.0111")
    for day in (5, 6, 7):
        send.at(f"2026-01-0{day}T12:00:00")
        buy(cage, "100.45")
    settle(cage)
    accrued = [row for row in rows(ledger, "journal") if row["account"] == "Income:Rebates"]
    # 1.114995 a day, rounded as a running total.
    assert [row["debit"] for row in accrued] == ["1.11", "1.12", "1.11"]
    assert rows(ledger, "programs", "rebate") == [("3.34",)]
    assert rows(ledger, "deposits", "closing") == [("3.34",)]


@pytest.mark.parametrize(("bought", "rebate"), [("999.99", "0.00"), ("1000", "11.00")])
def test_below_the_least_turnover_there_is_no_rebate(cage, ledger, bought, rebate):
    open_program(cage, least_turnover=1000)
    buy(cage, bought)
    settle(cage)
    assert rows(ledger, "programs", "rebate accrued") == [(rebate, rebate)]


@pytest.mark.parametrize(
    ("tender", "cash_in"), [(None, ["10000.01"]), ("wire", []), ("chips", []), ("front_money", [])]
)
def test_only_cash_for_rolling_chips_counts_toward_a_ctr(cage, ledger, tender, cash_in):
    open_program(cage)
    cage("cage", kind="chip_purchase", patron="K1", amount=4000)
    buy(cage, "6000.01", tender)
    assert [amount for (amount,) in rows(ledger, "ctr", "cash_in")] == cash_in


def test_a_cap_holds_from_its_day(cage, send, ledger):
    open_program(cage, rate="0.013")
    settle(cage)
    cage("set_rebate_cap", rate="0.0125", day="2026-01-06", signed=TWO)
    send.at("2026-01-06T12:00:00")
    assert "1.25%" in refusal(open_program, cage, "T2", rate="0.013")
    open_program(cage, "T3", rate="0.0125")
    open_program(cage, "T4", patron="K2", basis="loss", rate="0.1")
    assert codes(ledger) == []
    cage("set_rebate_cap", rate="0.0125", day=DAY, signed=TWO)
    assert codes(ledger) == ["over-rebate-cap"]


def test_what_the_rules_refuse(cage, send):
    open_program(cage)
    buy(cage, 500)
    send.open()
    assert "1.1% is 0.011" in refusal(open_program, cage, "T2", rate="1.1")
    assert "terms already" in refusal(open_program, cage)
    assert "no programme 'T9'" in refusal(buy, cage, 5, program="T9")
    assert "0.01 more" in refusal(cage, "return_rolling", program="T1", amount="500.01")
    assert "two" in refusal(settle, cage, signed={"cashier": "E1", "auditor": "E1"})
    assert "pays on turnover" in refusal(settle, cage, loss=5)
    assert "already" in refusal(cage, "define_chip_set", name="nn", kind="promotional")
    assert "cannot name" in refusal(cage, "define_chip_set", name="Cash", kind="rolling")
    assert "did you mean 'NN'" in refusal(send, "fill", slip=1, amount=5, chip_set="nn")
    assert "no chip set 'Gold'" in refusal(send, "close_table", amount=5, sets={"Gold": 1})
    assert "cash" in refusal(bet, send, 1, None, 5, tender="cash")
    settle(cage)
    assert "is settled" in refusal(buy, cage, 5)


def test_a_settled_programme_is_mended_by_voiding_its_settlement_first(cage, ledger):
    terms, bought = open_program(cage), buy(cage, 10_000)
    settled = settle(cage)
    assert "first void" in refusal(cage, "correct", of=bought, amount=1000, **WHY).replace("`", "")
    cage("void", of=settled, **WHY)
    assert rows(ledger, "programs", "status") == [("open",)]
    cage("correct", of=bought, amount=1000, **WHY)
    cage("void", of=terms, **WHY)
    open_program(cage, rate="0.01")
    settle(cage)
    assert rows(ledger, "programs", "turnover rebate accrued") == [("1000.00", "10.00", "10.00")]
    assert nets(rows(ledger, "journal"))["Liabilities:FrontMoney"] == -10
    assert projections.verify(ledger).ok


def test_turnover_must_be_the_rolling_bets_that_lost(cage, send, ledger):
    open_program(cage)
    buy(cage, 1000)
    send.open()
    bet(send, 1, PLAYER_WINS, 300)
    bet(send, 2, BANKER_WINS, 300)
    misnamed = bet(send, 3, PLAYER_WINS, 200, chip_set=None)
    assert codes(ledger) == []
    cage("return_rolling", program="T1", amount=500, tender="wire")
    settle(cage)
    assert rows(ledger, "exceptions", "expected actual", code="turnover-mismatch") == [
        ("300.00", "500.00")
    ]
    cage("correct", of=misnamed, chip_set="NN", **WHY)
    assert codes(ledger) == []


def paper_day(send, rolling, win, table="V2"):
    send("open_table", table=table, amount=1_000_000)
    send("close_table", table=table, amount=1_000_000 + win - rolling, sets={"NN": rolling})
    send("count", table=table, day=send.clock.date().isoformat(), amount=0)


@pytest.mark.parametrize(("second", "found"), [(200, []), (500, ["turnover-mismatch"])])
@pytest.mark.parametrize("in_turn", [False, True], ids=["together", "in turn"])
def test_a_trays_chips_are_the_turnover_of_only_one_programme(
    cage, send, ledger, second, found, in_turn
):
    send("open_table", table="V2", amount=1000)
    open_program(cage)
    buy(cage, 300)
    if in_turn:
        settle(cage)
    open_program(cage, "T2", patron="K2")
    buy(cage, second, program="T2")
    if not in_turn:
        settle(cage)
    settle(cage, "T2")
    assert codes(ledger) == []
    send("close_table", table="V2", amount=600, sets={"NN": 500})
    send("count", table="V2", day=DAY, amount=0)
    assert codes(ledger) == found
    assert rows(ledger, "programs", "win") == [(None,), (None,)]


def test_a_bet_is_the_turnover_of_only_one_of_a_patrons_programmes(cage, send, ledger):
    for name in ("T1", "T2"):
        open_program(cage, name)
        buy(cage, 200, program=name)
    send.open()
    bet(send, 1, PLAYER_WINS, 200)
    settle(cage)
    assert codes(ledger) == []
    settle(cage, "T2")
    assert codes(ledger) == ["turnover-mismatch"]


def test_a_loss_that_is_rebated_twice_is_an_exception(cage, ledger):
    for name in ("T1", "T2"):
        open_program(cage, name, basis="loss", rate="0.1")
    for name in ("T1", "T2"):
        settle(cage, name, loss=200)
    assert codes(ledger) == ["rebate-mismatch"]


def test_rolling_chips_that_no_tray_shows_are_no_clean_day(cage, send, ledger):
    open_program(cage)
    buy(cage, 900)
    settle(cage)
    assert codes(ledger) == [] and rows(ledger, "programs", "checked") == [(False,)]
    send("open_table", amount=1000, at=f"{DAY}T09:00:00")
    closer = send("close_table", amount=200)
    send("count", day=DAY, amount=0)
    assert codes(ledger) == ["turnover-mismatch"]
    cage("correct", of=closer, sets={"NN": 900}, **WHY)
    assert codes(ledger) == []


def test_a_loss_is_not_known_once_a_player_buys_in_where_bets_are_not_sent(cage, send, ledger):
    open_program(cage, basis="loss", rate="0.1")
    buy(cage, 200)
    send.open()
    bet(send, 1, PLAYER_WINS, 200)
    assert rows(ledger, "programs", "rebate") == [("20.00",)]
    send("open_table", table="MB1", amount=1000)
    send("buy_in", table="MB1", patron="K1", amount=50)
    assert rows(ledger, "programs", "rebate") == [(None,)]
    settle(cage, loss=50)
    assert rows(ledger, "programs", "rebate") == [("5.00",)] and codes(ledger) == []


@pytest.mark.parametrize("sets", [{"NN": 0}, None], ids=str)
def test_a_loss_is_not_known_if_a_private_table_only_paid_out(cage, send, ledger, sets):
    open_program(cage, basis="loss", rate="0.1")
    buy(cage, 500)
    paper_day(send, 500, 500)
    assert rows(ledger, "programs", "rebate") == [("50.00",)]
    send.at("2026-01-06T10:00:00")("open_table", amount=1000)
    send("close_table", amount=600, sets=sets)
    send("count", day="2026-01-06", amount=0)
    assert rows(ledger, "programs", "rebate") == [(None,)]


def test_a_rebate_on_loss_accrues_at_month_end_while_chips_are_in_hand(cage, send, ledger):
    open_program(cage, basis="loss", rate="0.1")
    buy(cage, 1000)
    paper_day(send, 900, 500)
    send.at("2026-02-01T10:00:00")
    cage("close_month", month="2026-01", signed=TWO)
    assert nets(rows(ledger, "journal", month="2026-01"))["Income:Rebates"] == 50
    cage("return_rolling", program="T1", amount=100, tender="wire")
    settle(cage, loss=300)
    assert nets(rows(ledger, "journal", month="2026-02"))["Income:Rebates"] == -20


def test_chips_with_void_terms_or_from_no_deposit_are_exceptions(cage, ledger):
    terms, bought = open_program(cage), buy(cage, 500, "front_money")
    assert codes(ledger) == ["overdrawn"]
    cage("correct", of=bought, tender="wire", **WHY)
    cage("void", of=terms, **WHY)
    assert codes(ledger) == ["turnover-mismatch"]
    cage("void", of=bought, **WHY)
    assert codes(ledger) == [] and projections.verify(ledger).ok


def test_each_set_is_checked_from_closer_to_opener(cage, send, ledger):
    send("open_table", amount=1000)
    send("close_table", amount=700, sets={"NN": 400})
    send("count", day=DAY, amount=0)
    opener = send.at("2026-01-06T10:00:00")("open_table", amount=800, sets={"NN": 300})
    found = rows(ledger, "exceptions", "amount", code="opener-mismatch")
    assert sorted(found) == [("-100.00",), ("100.00",)]
    cage("correct", of=opener, amount=700, sets={"NN": {"100": 4}}, **WHY)
    assert codes(ledger) == []


def test_a_closer_that_forgets_a_set_is_no_clean_day(cage, send, ledger):
    send("open_table", amount=1000, sets={"NN": 400})
    send("close_table", amount=700)
    send("count", day=DAY, amount=0)
    assert codes(ledger) == ["uncounted-set"]


def test_promotional_chips_are_in_no_win_but_what_they_win_is(cage, send, ledger):
    cage("define_chip_set", name="Free", kind="promotional")
    send.open(1000)
    send("fill", slip=1, amount=50, chip_set="Free", signed=SLIP)
    bet(send, 1, PLAYER_WINS, 25, chip_set="Free")
    bet(send, 2, PLAYER_WINS, 10, "player", chip_set="Free")
    send("close_table", amount=990, sets={"Free": 75})
    send("count", day=DAY, amount=0)
    assert rows(ledger, "drop", "win variance") == [("-10.00", "0.00")] and codes(ledger) == []


def both_hands(cage, send, other, hand, rounds=12, stake=1000):
    open_program(cage, players=["K2"])
    send.open(900_000)
    for round in range(1, rounds + 1):
        bet(send, round, None, 1000)
        bet(send, round, [PLAYER_WINS, BANKER_WINS][round % 2], stake, hand, other)


@pytest.mark.parametrize(
    ("other", "hand", "how", "leads"),
    [
        ("K2", "player", {}, [["K1", "K2"]]),
        ("K1", "player", {}, [["K1"]]),
        ("K9", "player", {}, [["K1", "K9"]]),
        ("K9", "player", {"rounds": 6}, []),
        ("K2", "banker", {}, []),
        ("K2", "player", {"stake": 100}, []),
    ],
)
def test_players_who_back_both_hands_give_a_lead(cage, send, ledger, other, hand, how, leads):
    both_hands(cage, send, other, hand, **how)
    found = rows(ledger, "protection", "code patrons")
    assert [patrons for code, patrons in found if code == "both-hands"] == leads


@pytest.mark.parametrize(("brought_back", "alerts"), [(19_000, []), (9_000, ["2026-01-08"])])
def test_a_partys_chips_are_added_up_when_it_settles(cage, send, ledger, brought_back, alerts):
    open_program(cage, players=["K2"])
    for day in (5, 6, 7, 8):
        send.at(f"2026-01-0{day}T12:00:00").open(900_000)
        cage("cage", kind="chip_purchase", patron="M1", amount=5)
        if day == 5:
            buy(cage, 40_000)
        bet(send, 1, PLAYER_WINS, 10_000, patron="K2")
        bet(send, 2, PLAYER_WINS, 4_750, "player", patron="K2")
        send("close_table", amount=0)
    cage("cage", kind="deposit", patron="K1", amount=brought_back, tender="chips")
    assert rows(ledger, "alerts") == []
    settle(cage)
    assert rows(ledger, "alerts", "day code") == [(day, "chip-walking") for day in alerts]
    assert projections.verify(ledger).ok
