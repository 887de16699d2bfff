from itertools import pairwise
from random import Random

import pytest

from projections.books.as_of import Period, ledger_as_of
from projections.books.past_takings import PastTakings
from projections.books.table_days import Books
from projections.books.takings import takings
from tests.support.disorder import DAYS, disorder
from tests.support.records import BANKER_WINS, DAY, SLIP, TWO, WHY, rows


def ends_of_records(ledger):
    return [e.position + e.events - 1 for e in ledger.events() if e.starts_record]


def assert_as_the_books(ledger, day, positions):
    with ledger_as_of(ledger) as as_of:
        past = PastTakings(as_of, day, positions)
        books = {at: Books(as_of.earlier(at), Period(day, day)).days for at in positions}
        each = {at: {one.table: takings(one) for one in books[at]} for at in positions}
    tables = sorted({table for figures in each.values() for table in figures})
    assert tables
    for was, now in pairwise(positions):
        assert [past.at(table, now) for table in tables] == [*map(each[now].get, tables)], now
        assert past.changed(was, now) == [t for t in tables if each[was].get(t) != each[now].get(t)]


def test_takings_at_many_positions_are_those_of_the_books_at_each(ledger, send):
    def money(slip):
        send.at(f"{DAY}T11:00:00")
        fill = send("fill", slip=slip, amount=100, signed=SLIP)
        send("correct", of=fill, amount=250, **WHY)
        send("issue_marker", marker=slip, patron="P", amount=500)
        repaid = send("repay_marker", marker=slip, amount=50, tender="cash")
        send("correct", of=repaid, tender="chips", **WHY)
        send("collect_commission", patron="P", amount=1)
        send("void", of=send("count", day=DAY, shift="day", amount=70), **WHY)
        send("void", table=None, of=send("buy_in", table="B9", amount=30), **WHY)
        return send("buy_in", amount=40)

    send.open(shift="day", rules={"commission_due": "marked"})
    bet = send("bet", round=1, on="banker", amount=1000, patron="P", tender="cash")
    send.deal(1, BANKER_WINS)
    money(1)
    closer = send.at(f"{DAY}T20:00:00")("close_table", amount=900)
    money(2)
    send("close_day", table=None, day=DAY, signed=TWO)
    send("correct", of=money(3), to_time="2026-01-07T12:00:00", **WHY)
    send("correct", of=money(4), to_table="B2", **WHY)
    money(5)
    send("payout", bet=bet, net=990)
    money(6)
    send("correct", of=closer, to_time=f"{DAY}T10:30:00", **WHY)
    money(7)
    send.at("2026-01-06T10:00:00").open(shoe="2")
    assert_as_the_books(ledger, DAY, ends_of_records(ledger))


@pytest.mark.parametrize("seed", range(8))
def test_also_when_records_come_in_no_order(ledger, seed):
    disorder(ledger, seed)
    ends, random = ends_of_records(ledger), Random(seed)
    for day in DAYS:
        start = random.randrange(len(ends) // 2)
        assert_as_the_books(ledger, day, random.sample(ends[start:], 30))


def test_a_counted_table_is_signed_and_then_moves_to_a_distant_day(ledger, send):
    opener = send("open_table", amount=100)
    send("close_table", amount=90)
    count = send("count", day=DAY, amount=10)
    send("close_day", table=None, day=DAY, signed=TWO)
    send("void", of=count, **WHY)
    times = {"to_time": "2026-02-01T10:00:00", "closer_time": "2026-02-01T11:00:00"}
    send("correct", of=opener, **times, **WHY)
    assert_as_the_books(ledger, DAY, ends_of_records(ledger))
    assert rows(ledger, "adjustments", "win_before win_after") == [
        ("0.00", "-10.00"),
        ("-10.00", None),
    ]
