"""What the cage feed holds, without HTTP."""

import json
import re
import subprocess
from decimal import Decimal

import jsonschema
import pytest
from cloudevents.core.formats.json import JSONFormat
from cloudevents.core.v1.event import CloudEvent

import projections
from cli.server.api.schemas import standalone
from ledger import Ledger, Refusal, Unavailable
from projections import feed
from projections.cage_feed import schema
from projections.views import runner
from tests.support.records import BANKER_WINS, DAY, SLIP, TWO, WHY, Script
from tests.support.server import PITLEDGER, ROOT

KINDS = (
    "open_table request fill credit spoil_slip issue_marker repay_marker transfer_marker "
    "correct void close_table count close_day"
)


def a_day(ledger):
    """One record of each type that the feed carries, in the order of KINDS, among others."""
    send = Script(ledger).open(amount="1000", shift="day", rules={"min": 5})
    send("bet", round=1, on="banker", amount="100", patron="gambler")
    send.deal(1, BANKER_WINS)
    buy_in = send("buy_in", amount="300", patron="gambler")
    send("correct", of=buy_in, amount="200", **WHY)
    send("void", of=buy_in, **WHY)
    link = send("link_patron", patron="gambler", same_as="other")
    send("void", of=link, **WHY)
    send("cage", kind="deposit", amount="50", patron="gambler")
    request = send("request", kind="fill", amount="500")
    fill = send("fill", id="F", slip=1, chips={"100": 5}, signed=SLIP, request=request, by="E1")
    send("credit", slip=1, amount=70.5, series="B")
    send("spoil_slip", kind="fill", slip=2, **WHY)
    send("issue_marker", marker="M1", patron="P7", amount="400")
    send("repay_marker", marker="M1", amount="150", tender="chips")
    send("transfer_marker", marker="M1")
    send("correct", of=fill, amount="450", **WHY)
    send("void", of={"id": fill}, source="audit", table=None, **WHY)
    send("close_table", amount="900")
    send.at("2026-01-06T09:00:00")("count", day=DAY, amount="20")
    send("close_day", day=DAY, signed=TWO, table=None)
    return send


def by_kind(ledger):
    return {event["type"].split(".")[1]: event["data"] for event in feed(ledger)}


def test_it_carries_the_cages_records_in_a_gapless_sequence_and_nothing_else(ledger):
    a_day(ledger)
    events = feed(ledger)
    assert [event["type"] for event in events] == [f"pitledger.{k}.v2" for k in KINDS.split()]
    assert [event["sequence"] for event in events] == [str(n).zfill(20) for n in range(1, 14)]
    assert {event["data"]["day"] for event in events} == {DAY}
    assert not re.search("gambler|8S|banker", json.dumps(events))


def test_data_is_the_records_own_fields_under_the_records_own_names(ledger):
    a_day(ledger)
    rules = {"variant": "standard", "tie_pays": 8, "commission": "0.05", "commission_step": None}
    rules |= {"commission_due": "at-payout", "min": "5.00", "max": None}
    opener = {"game": "baccarat", "every_bet": True, "shift": "day", "rules": rules}
    fill = {"slip": 1, "series": "", "chips": {"100.00": 5}, "signed": SLIP, "request": "r11"}
    expected = {
        "open_table": {"amount": "1000.00", **opener},
        "request": {"amount": "500.00", "kind": "fill"},
        "fill": {"amount": "500.00", "by": "E1", **fill},
        "credit": {"amount": "70.50", "slip": 1, "series": "B"},
        "spoil_slip": {"kind": "fill", "slip": 2, "series": "", **WHY},
        "issue_marker": {"amount": "400.00", "marker": "M1", "patron": "P7", "kind": "credit"},
        "repay_marker": {"amount": "150.00", "marker": "M1", "tender": "chips"},
        "transfer_marker": {"amount": "250.00", "marker": "M1", "patron": "P7"},
        "correct": {"of": "F", "of_type": "fill", "amount": "450.00", "change": "-50.00", **WHY},
        "void": {"of": {"source": "", "id": "F"}, "of_type": "fill", "change": "-450.00", **WHY},
        "close_table": {"amount": "900.00"},
        "count": {"amount": "20.00"},
    }
    found = by_kind(ledger)
    assert (found["fill"]["record"], found["fill"]["at"]) == ("F", f"{DAY}T18:00:12.000000Z")
    for kind, own in expected.items():
        common = {key: found[kind][key] for key in ("record", "at", "position", "source")}
        assert found[kind] == {"day": DAY, "table": "B1"} | common | own


def test_a_day_close_totals_its_own_day_and_a_second_close_adds_the_late_entries(ledger):
    send = a_day(ledger)
    first = by_kind(ledger)["close_day"]["control_totals"]
    assert list(first["fill"].values()) == [1, "500.00", "-500.00"]
    assert list(first["transfer_marker"].values()) == [1, "250.00", "0.00"]
    assert list(first["void"].values()) == [1, "0.00", "0.00"]
    assert first["close_day"]["count"] == 0
    send("fill", slip=3, amount="9000")
    send.at(f"{DAY}T10:00:05")("fill", slip=4, amount="0.01")
    send("close_day", day=DAY, signed=TWO)
    second = by_kind(ledger)["close_day"]["control_totals"]
    assert second["fill"] == {"count": 2, "amount": "500.01", "change": "-500.00"}
    assert second["close_day"]["count"] == 1


def test_it_is_the_same_however_it_was_folded_and_after_rebuild_and_restore(
    stored, new_db, tmp_path, monkeypatch
):
    a_day(stored)
    unstored = feed(stored)
    monkeypatch.setattr(runner, "EVENTS_A_COMMIT", 1)
    projections.catch_up(stored)
    monkeypatch.undo()
    assert feed(stored) == unstored
    assert projections.verify(stored).ok
    projections.rebuild(stored)
    assert feed(stored) == unstored
    stored.export(tmp_path / "bundle")
    copy = new_db("sqlite")
    assert projections.verify_bundle(tmp_path / "bundle", restore_to=copy).ok
    with Ledger.open(copy) as restored:
        assert feed(restored, unstored[4]["id"]) == unstored[5:]


def test_pages_join_up_across_stored_rows_and_the_unstored_tail(ledger, send):
    ledger.submit(send.make("fill", slip=slip, amount=1) for slip in range(1100))
    assert len(feed(ledger)) == 1000
    ledger.submit(send.make("fill", slip=slip, amount=1) for slip in range(1100, 1110))
    slips, cursor = [], None
    while events := feed(ledger, cursor, 221):
        slips += [event["data"]["slip"] for event in events]
        cursor = events[-1]["id"]
    assert slips == list(range(1110))


def test_a_cursor_from_another_history_is_refused(ledger):
    a_day(ledger)
    with Ledger.scratch("America/Los_Angeles") as other:
        a_day(other)
        foreign = feed(other)[2]["id"]
    for cursor in (foreign, "99" + foreign, "3", "nonsense", 14, -1):
        with pytest.raises(Refusal, match="unknown-reference"):
            feed(ledger, cursor)


def test_verify_finds_an_edited_feed_and_a_lost_row_is_never_skipped(ledger):
    a_day(ledger)
    projections.catch_up(ledger)
    ledger.database.query("DELETE FROM views WHERE key = ?", f"cage-v2.1/event/{3:020}")
    assert [problem.kind for problem in projections.verify(ledger).problems] == ["view"]
    with pytest.raises(Unavailable, match="rebuild"):
        feed(ledger)


def test_the_cloudevents_package_and_both_schemas_accept_it(ledger, shared):
    a_day(ledger)
    official = json.loads((shared / "vectors/cloudevents.schema.json").read_text())
    example = re.search(r"```json\n(.*?)```", (ROOT / "docs/feed.md").read_text(), re.DOTALL)[1]
    ours = jsonschema.Draft202012Validator(standalone("cage-event-v2"))
    for event in [*feed(ledger), json.loads(example)]:
        jsonschema.validate(event, official)
        ours.validate(event)
        read = JSONFormat().read(CloudEvent, json.dumps(event))
        assert (read.get_id(), read.get_data()) == (event["id"], event["data"])
        assert read.get_extension("sequence") == event["sequence"]
    assert not ours.is_valid(event | {"type": "pitledger.issue_marker.v2"})
    assert ours.is_valid(event | {"type": "pitledger.cage_copy.v2"})
    assert not ours.is_valid(event | {"type": "pitledger.cage_copy.v2", "data": {}})


def test_a_type_that_is_added_later_changes_no_event_that_was_published(ledger, monkeypatch):
    send = a_day(ledger)
    projections.catch_up(ledger)
    published = feed(ledger)
    monkeypatch.setitem(schema.SHAPES, "waive_commission", schema.SumData)
    assert projections.verify(ledger).ok
    send.at(f"{DAY}T11:00")("open_table", amount=900, rules={"commission_due": "marked"})
    send("shuffle", shoe="2", decks=8)
    send("bet", round=1, on="banker", amount=100)
    send.deal(1, BANKER_WINS)
    send("waive_commission", amount=5)
    send("close_day", day=DAY, signed=TWO)
    *earlier, _, added, closed = feed(ledger)
    assert (earlier, added["type"]) == (published, "pitledger.waive_commission.v2")
    assert closed["data"]["control_totals"]["waive_commission"]["amount"] == "5.00"


def test_control_totals_agree_with_a_simulated_floors_own_books(ledger, shared):
    lines = (shared / "examples/floor.jsonl").read_text().splitlines()
    records = jsonschema.Draft202012Validator(standalone("record"))
    for record in {record["type"]: record for record in map(json.loads, lines)}.values():
        records.validate(record)
    assert not records.is_valid(record | {"typo": 1})
    ledger.submit(lines)
    drop = json.loads((shared / "examples/floor.expected.json").read_text())["drop"]
    for day in sorted({row["day"] for row in drop}):
        Script(ledger)("close_day", id=day, day=day, signed=TWO)
        totals = by_kind(ledger)["close_day"]["control_totals"]
        for kind, key in (("fill", "fills"), ("credit", "credits")):
            booked = sum(Decimal(row[key]) for row in drop if row["day"] == day)
            assert Decimal(totals[kind]["amount"]) + Decimal(totals[kind]["change"]) == booked


def test_the_command_prints_lines_after_an_id_or_a_sequence(stored, on_stored):
    a_day(stored)
    events = list(map(json.loads, on_stored("feed").stdout.splitlines()))
    assert [event["type"].split(".")[1] for event in events] == KINDS.split()
    for after in (events[10]["id"], events[10]["sequence"], "11"):
        lines = on_stored("feed", "--after", after).stdout.splitlines()
        assert list(map(json.loads, lines)) == events[11:]
    assert "has no event 'x'" in on_stored("feed", "--after", "x", status=1).stderr


def test_follow_prints_what_is_recorded_later(stored, db):
    send = Script(stored).open()
    command = [*PITLEDGER, "feed", "--db", db, "--follow"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as follower:
        try:
            assert json.loads(follower.stdout.readline())["data"]["record"] == "r1"
            fill = send("fill", slip=1, amount="5")
            assert json.loads(follower.stdout.readline())["data"]["record"] == fill
        finally:
            follower.kill()
