from projections.books.as_of import Period, ledger_as_of
from projections.books.past_takings import takings_at
from projections.books.table_days import Books
from projections.books.takings import takings
from tests.support.records import BANKER_WINS, DAY, SLIP, TWO, WHY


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
    ends = [e.position + e.events - 1 for e in ledger.events() if e.starts_record]
    with ledger_as_of(ledger) as as_of:
        each = {at: Books(as_of.earlier(at), Period(DAY, DAY)).days for at in ends}
        assert takings_at(as_of, DAY, ends) == {
            at: {table.table: takings(table) for table in tables} for at, tables in each.items()
        }
