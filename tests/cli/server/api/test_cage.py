"""What the cage does with a token of its own."""

import inspect

import jsonschema

from cli.simulator import cage
from cli.simulator.cage import Cage
from tests.support.month import worked_day
from tests.support.people import make_token
from tests.support.records import DAY, SLIP, TWO, WHY, Script, rows
from tests.support.server import ROOT, eventually


def test_the_cage_asks_replies_and_hears_of_it_in_the_feed(running):
    token = make_token(running.ledger, "cage", ["cage", "feed"])
    send = worked_day(Script(running.ledger))
    send("issue_marker", marker="1003", patron="P1", amount=700, signed=TWO)
    request = send("request", kind="fill", amount=500, source="pit")
    before = running.get("/v2/feeds/cage", token).json()
    send("set_credit_limit", patron="P1", amount=25_000, day=DAY)
    send("correct", of=send("write_off", marker="1001", amount=90, **WHY), amount=900, **WHY)

    credit = running.get("/v1/credit", token, patron="P1").json()
    assert (credit["owed"], credit["in_pit"], credit["available"]) == (
        "19800.00",
        "700.00",
        "5200.00",
    )
    unknown = running.get("/v1/credit", token, patron="P 1").json()
    assert (unknown["owed"], unknown["available"]) == ("0.00", None)
    assert "patron" in running.get("/v1/credit", token).json()["detail"]

    reply = {"at": f"{DAY}T12:00", "source": "cage", "request": {"source": "pit", "id": request}}
    replies = [
        reply | {"id": "a", "type": "acknowledge_request"},
        reply | {"id": "d", "type": "decline_request", "reason": "no chips"},
    ]
    assert running.post(replies, make_token(running.ledger, "table", ["write"])).status_code == 403
    assert running.post(replies, token).json()["accepted"] == 2
    for other in ("buy_in", "write_off"):
        audits = make_token(running.ledger, "cage", ["cage", "audit"])
        assert running.post(reply | {"type": other}, audits).status_code == 403

    send("close_day", day=DAY, signed=TWO)
    events = running.get("/v2/feeds/cage", token).json()
    assert [int(event["sequence"]) for event in events] == list(range(1, len(before) + 7))
    marker, _, limit, _, fix, seen, declined, closed = events[len(before) - 2 :]
    assert (marker["data"]["signed"], limit["data"]["limit"]) == (TWO, "25000.00")
    assert (fix["data"]["of_type"], fix["data"]["change"]) == ("write_off", "810.00")
    assert seen["type"] == "pitledger.acknowledge_request.v2"
    assert declined["data"].items() >= {"request": reply["request"], "table": "B1"}.items()
    totals = closed["data"]["control_totals"]
    assert totals["write_off"] == {"count": 1, "amount": "90.00", "change": "810.00"}
    schema = running.get("/v1/schemas/cage-event-v2", token).json()
    jsonschema.validate(events, schema | {"oneOf": [{"items": {"oneOf": schema["oneOf"]}}]})
    books = running.get("/v1/reports/journal", running.token, format="hledger")
    assert "= 60000.00 USD" in books.text


def test_a_consumer_of_the_first_feed_is_told_where_the_feed_is(running):
    answer = running.get("/v1/feeds/cage", running.token)
    assert answer.status_code == 404
    assert (
        "has /v2/feeds/cage; if you have upgraded, follow CHANGELOG.md" in answer.json()["detail"]
    )


def test_the_manuals_cage_sends_its_own_papers_with_its_own_token(running, consumer, tmp_path):
    day = "2026-03-02"
    send = Script(None, "B7", f"{day}T10:00")
    send("cage", table=None, kind="deposit", patron="P8", amount=9000)
    send("open_table", amount=100, every_bet=False)
    for slip in (11, 12, 13):
        send("fill", slip=slip, series="C", amount=500, signed=SLIP)
    send("issue_marker", kind="front_money", marker="F", patron="P8", amount=5000)
    send("transfer_marker", marker="F")
    send("close_table", amount=100)
    send("count", day=day, amount=0)
    running.ledger.submit([record | {"source": "pit"} for record in send.sent])
    copy = {"id": "c", "type": "cage_copy", "at": f"{day}T10:00", "table": "B7", "amount": 1}
    pit = make_token(running.ledger, "table", ["write"])
    assert running.post(copy | {"kind": "fill", "number": 1}, pit).status_code == 403
    token = make_token(running.ledger, "cage", ["cage", "feed"])
    papers = [("fill", "C", 11, "500"), ("fill", "C", 12, "50"), ("marker", "", "F", "5000")]
    with Cage(tmp_path / "cage.db").db as db:
        insert = 'INSERT INTO papers (kind, series, number, amount, "table", at) VALUES '
        db.executemany(f"{insert} (?, ?, ?, ?, 'B7', '{day}T10:00')", papers)
    consumer(running, token)
    assert eventually(lambda: rows(running.ledger, "exceptions", "code", day=day)) == [
        ("copy-mismatch",),
        ("no-cage-copy",),
    ]
    assert running.get("/v1/credit", token, patron="P8").json()["on_deposit"] == "4000.00"


def test_the_manual_prints_the_cage_that_the_demo_runs():
    assert f"```python\n{inspect.getsource(cage)}```" in (ROOT / "docs/feed.md").read_text()
