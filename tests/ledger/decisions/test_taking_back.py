"""An import can be taken back whole, and a void that was wrong can be undone."""

import json
from decimal import Decimal
from pathlib import Path
from random import Random

import pytest

import projections
from ledger import Ledger, Refusal
from ledger.importing import importer
from ledger.importing.importer import Importer, Reading
from ledger.importing.line import Line
from ledger.values.days import simulated_time
from projections.books.as_of import ledger_as_of
from projections.books.origins import origin_of
from projections.books.totals_view import Totals
from projections.views.runner import advance
from projections.views.storage import View
from tests.support import outside_verifier
from tests.support.people import Staff, refused
from tests.support.records import BANKER_WINS, DAY, PLAYER_WINS, SLIP, TWO, WHY, Script, rows
from tests.support.taking_back import (
    act,
    answers,
    disorderly_records,
    imported,
    pad,
    spoiled,
    void_with_all,
)
from tests.support.tampering import lines_of

MARKER = {"marker": "7001", "patron": "P1", "amount": 3000}


def day_of_papers(table="B1", fill=2000, day=DAY):
    """By the rules its win is 52,000 + 5,000 + 3,000 - 50,000 - the fill."""
    paper = Script(None, table, f"{day}T10:00:00")
    paper("open_table", amount=50000)
    paper("fill", slip=7, amount=fill, signed=SLIP)
    paper("issue_marker", **MARKER)
    paper("close_table", amount=52000)
    paper("count", day=day, amount=5000)
    return paper.sent


def later(type, id, **fields):
    return {"id": id, "type": type, "at": f"{DAY}T10:00:03.5", "table": "B1", **fields}


def hand(id, hands, **more):
    return {"id": id, "table": "H1", "player": hands[0], "banker": hands[1], **more}


def wins(ledger):
    return rows(ledger, "drop", "day table win")


def net_of_feed(ledger):
    """What a cage has for each type of record, once it has added up all that it heard."""
    net = {}
    for event in projections.feed(ledger):
        data = event["data"]
        kind = data.get("of_type") or event["type"].split(".")[1]
        net[kind] = net.get(kind, 0) + Decimal(data.get("change") or data["amount"])
    return net


def assert_verifies(ledger):
    projections.catch_up(ledger)
    assert projections.verify(ledger).problems == []


def test_the_mended_file_takes_the_ids_and_numbers_of_the_wrong_one(stored, db, key):
    for number, (table, fill) in enumerate([("B9", 20), ("B1", 200)], 1):
        assert imported(stored, day_of_papers(table, fill)) == number
        before = stored.position
        act(stored, "void_import", import_id=number)
        assert wins(stored) == rows(stored, "slips") == rows(stored, "markers") == []
        assert rows(stored, "drop", "win", as_of=before) == [(f"{10000 - fill}.00",)]
    imported(stored, day_of_papers())
    assert wins(stored) == [(DAY, "B1", "8000.00")]
    assert rows(stored, "slips", "slip amount status") == [(7, "2000.00", "written")]
    assert rows(stored, "imports", "import accepted status") == [
        (1, 5, "void"),
        (2, 5, "void"),
        (3, 5, "recorded"),
    ]
    assert net_of_feed(stored) == {
        **{"open_table": 50000, "fill": 2000, "issue_marker": 3000},
        **{"close_table": 52000, "count": 5000},
    }
    assert imported(stored, day_of_papers()) == 0, "the mended rows are duplicates now"
    types = [type for (type,) in rows(stored, "trail", "type", record="r2")]
    assert types == [*["slip.written.1", "events.taken_back.1"] * 2, "slip.written.1"]
    assert_verifies(stored)


def test_a_bundle_with_ids_that_were_used_again_is_restored(house, pitledger):
    imported(house, day_of_papers("B9"))
    checkpoint = pitledger("checkpoint").stdout
    act(house, "void_import", import_id=1)
    imported(house, day_of_papers())
    Path("early").write_text(checkpoint)
    pitledger("verify", "--since", "early")
    pitledger("export", "bundle")
    pitledger("--db", "copy.db", "restore", "bundle")
    pitledger("--db", "copy.db", "verify", "--public-key", "bundle/public.key")
    with Ledger.open("copy.db") as copy:
        assert wins(copy) == [(DAY, "B1", "8000.00")]


def test_a_writer_learns_that_another_has_taken_an_import_back(stored, db, key):
    imported(stored, day_of_papers(fill=20))
    stored.submit(later("buy_in", "cash", amount=5))
    with Ledger.open(db, key) as other:
        act(other, "void_import", import_id=1)
    assert stored.submit(day_of_papers()).accepted == 5
    assert wins(stored) == [(DAY, "B1", "8000.00")]


def test_a_later_record_that_rests_on_the_import_is_named(ledger):
    imported(ledger, day_of_papers())
    imported(ledger, [later("repay_marker", "paid", marker="7001", amount=1, tender="cash")])
    ledger.submit(later("staff", "relief", dealer="D2"))
    with pytest.raises(Refusal, match=r"paid \(position 8, import 2\), record relief") as raised:
        act(ledger, "void_import", import_id=1)
    assert raised.value.cause == "in-the-way"
    act(ledger, "void", of="paid")
    assert void_with_all(ledger, 1) == ["relief"]
    assert wins(ledger) == []
    assert_verifies(ledger)


def test_money_from_other_files_stays_and_joins_the_mended_opening(ledger):
    opener, fill, _, closer, _ = day_of_papers()
    imported(ledger, [opener | {"amount": 5}, closer])
    imported(ledger, [fill])
    act(ledger, "void_import", import_id=1)
    assert rows(ledger, "exceptions", "code", code="no-opening") == [("no-opening",)]
    imported(ledger, [opener, closer])
    assert wins(ledger) == [(DAY, "B1", "0.00")]
    assert rows(ledger, "exceptions", code="no-opening") == []


def test_a_closer_is_taken_back_though_the_table_has_opened_since(ledger):
    opener, _, _, closer, _ = day_of_papers()
    imported(ledger, [opener])
    imported(ledger, [closer | {"amount": 5}])
    ledger.submit(opener | {"id": "next", "at": "2026-01-06T10:00", "amount": 52000})
    act(ledger, "void_import", import_id=2)
    imported(ledger, [closer])
    assert wins(ledger) == [(DAY, "B1", "2000.00"), ("2026-01-06", "B1", None)]
    assert rows(ledger, "exceptions", code="opener-mismatch") == []
    assert_verifies(ledger)


def test_a_slip_that_is_taken_back_leaves_a_gap(ledger):
    slips = [later("fill", f"F{n}", slip=n, amount=5, signed=SLIP) for n in (11, 12, 13)]
    imported(ledger, slips[::2])
    imported(ledger, slips[1:2])
    assert rows(ledger, "exceptions", code="slip-gap") == []
    act(ledger, "void_import", import_id=2)
    assert rows(ledger, "exceptions", "expected", code="slip-gap") == [("slip 12",)]


def test_a_history_keeps_the_rounds_and_the_rules_of_its_other_files(ledger):
    rules = {"rules": {"variant": "no-commission"}, "on": "banker", "amount": 100}
    imported(ledger, [hand("1", PLAYER_WINS, **rules)], hand=True)
    imported(ledger, [hand("2", BANKER_WINS, **rules)], hand=True)
    act(ledger, "void_import", import_id=1)
    imported(ledger, [hand("1", BANKER_WINS, **rules)], hand=True)
    played = rows(ledger, "replay", "winner bets")
    assert [(winner, bets[0]["net"]) for winner, bets in played] == [("banker", "100.00")] * 2
    assert rows(ledger, "exceptions") == []
    assert_verifies(ledger)


def test_a_rounds_evidence_holds_after_a_void_and_is_refused_for_what_went(house, pitledger):
    rules = {"rules": {"variant": "no-commission"}, "on": "banker", "amount": 100}
    imported(house, [hand("1", PLAYER_WINS, **rules)], hand=True)
    imported(house, [hand("2", BANKER_WINS, **rules)], hand=True)
    play = Script(None).open()
    play("bet", round=1, on="banker", amount=100)
    play.deal(1, BANKER_WINS)
    imported(house, play.sent)
    Path("public").write_text(pitledger("key", "show").stdout)
    gone = rows(house, "replay", "position")[0][0]
    for number in (1, 3):
        act(house, "void_import", import_id=number)
    imported(house, play.sent)
    assert (
        "was taken back"
        in pitledger("evidence", "--position", gone, "-o", "0.html", status=1).output
    )
    for (position,) in (rounds := rows(house, "replay", "position")):
        pitledger(
            "evidence", "--position", position, "-o", f"{position}.html", "--with-other-rounds"
        )
        pitledger("check-evidence", f"{position}.html", "--public-key", "public")
    assert len(rounds) == 2


def test_a_case_keeps_its_evidence_and_a_filed_ctr_is_to_be_amended(house, vault, pitledger):
    cash = Script(None, table=None)
    for amount in (12000, 3000):
        cash("cage", kind="chip_purchase", patron="P1", amount=amount)
    for record in cash.sent:
        imported(house, [record])
    cash.ledger = house
    cash("file_ctr", day=DAY, patron="P1", bsa_id="31000012345678", position=house.position)
    officer = Staff(house).compliance
    officer.submit({"type": "open_case", "patron": "P1", "text": "a word"})
    officer.submit({"type": "report_case", "case": 1, "text": "a narrative"})
    act(house, "void_import", import_id=2)
    assert rows(house, "filings", "status cash_in") == [("amend", "12000.00")]
    summary = pitledger("case", "summary", 1, "-o", "-").stdout
    assert "000.00 for P1 (taken back)" in summary


def test_a_bet_that_joined_its_round_later_stands_in_the_way(ledger):
    bet = {"round": "9", "on": "tie", "amount": 1}
    for id in "12":
        imported(ledger, [hand(id, PLAYER_WINS, **bet)], hand=True)
    said = refused(ledger, "bad-record", lambda: act(ledger, "void_import", import_id=1))
    assert "record 2 (position" in said


def test_a_signed_day_says_that_it_lost_an_import(ledger, send):
    send("open_table", amount=100)
    play = Script(None, start=f"{DAY}T11:00")
    play("shuffle", id="s", shoe=1, decks=8)
    play("bet", id="b", round=1, on="player", amount=10)
    play.deal(1, PLAYER_WINS, id="d")
    imported(ledger, play.sent)
    send.at(f"{DAY}T12:00")("close_table", id="shut", amount=90)
    send("close_day", day=DAY, signed=TWO)
    void_with_all(ledger, 1)
    assert rows(ledger, "days", "status") == [("changed",)]
    assert rows(ledger, "adjustments", "type") == [("void_import",)]
    assert_verifies(ledger)


def test_a_ctr_that_goes_with_an_import_is_shown_as_withdrawn(ledger):
    cash = {"kind": "chip_purchase", "patron": "P1", "amount": 12000, "table": None}
    imported(ledger, [Script(None).make("cage", **cash)])
    act(ledger, "void_import", import_id=1)
    assert rows(ledger, "ctr") == []
    [(status, why)] = rows(ledger, "filings", "status why")
    assert (status, why) == ("withdrawn", "import 1 taken back (event 4): a reason")


def test_what_is_mended_in_its_own_order_stays(ledger):
    link = Script(None).make("link_patron", id="link", table=None, patron="A", same_as="B")
    imported(ledger, [link, *day_of_papers()])
    act(ledger, "void_import", import_id=1)
    [(void,)] = rows(ledger, "trail", "data", type="import.voided")
    assert (void["records"], void["staying"]) == (5, 1)
    assert ledger.submit(link).duplicates == 1


def test_a_file_cannot_take_an_import_back(ledger):
    imported(ledger, day_of_papers())
    void = {"id": "v", "type": "void_import", "at": f"{DAY}T12:00", "import_id": 1, **WHY}
    with Importer(ledger) as files:
        [fault] = files.run("sly.jsonl", [Line(1, json.dumps(void).encode())]).refused
    assert fault.cause == "not-sendable"
    assert "by itself" in refused(ledger, "bad-record", ledger.submit, [void, *day_of_papers()])


def test_a_long_import_that_shares_the_log_with_a_table_is_taken_back_alone(
    stored, db, key, monkeypatch
):
    monkeypatch.setattr(importer, "_RECORDS_A_BATCH", 2)
    monkeypatch.setattr(importer, "_BATCHES_A_COMMIT", 1)
    lines = [Line(n, json.dumps(r).encode()) for n, r in enumerate(day_of_papers(), 11)]
    with Ledger.open(db, key) as other, Importer(stored) as files:
        post = Script(other, "B2")
        files.run("a.csv", lines, lambda *_: post("buy_in", id=f"x{other.position}", amount=7))
    with ledger_as_of(stored) as as_of:
        origins = [origin_of(as_of, e) for e in stored.events() if e.table]
    assert [o and o.row.number for o in origins] == [11, 12, None, 13, 14, None, 15, None]
    assert rows(stored, "imports", "import accepted status") == [(1, 5, "recorded")]
    act(stored, "void_import", import_id=1)
    assert rows(stored, "drop", "table cash_recorded") == [("B2", "21.00")]
    assert_verifies(stored)


def test_an_import_stops_when_it_is_taken_back_and_is_finished_when_it_was_cut_off(
    house, monkeypatch
):
    monkeypatch.setattr(importer, "_RECORDS_A_BATCH", 2)
    monkeypatch.setattr(importer, "_BATCHES_A_COMMIT", 1)
    lines = [Line(n, json.dumps(r).encode()) for n, r in enumerate(day_of_papers(), 1)]

    def run(after_a_commit):
        with Importer(house) as files:
            return files.run("a.csv", lines, after_a_commit, lambda: Reading("the hash"))

    assert not run(lambda *_: act(house, "void_import", import_id=1)).complete
    assert wins(house) == []
    with pytest.raises(ZeroDivisionError):
        run(lambda *_: 1 / 0)
    assert rows(house, "imports", "status") == [("void",), ("incomplete",)]
    assert run(lambda *_: None).number == 2
    assert rows(house, "imports", "accepted status")[1:] == [(5, "recorded")]
    assert_verifies(house)


def test_taking_back_tells_no_role_of_cash_that_it_may_not_read(house, pitledger, passwords):
    Staff(house)
    cash = {"kind": "chip_purchase", "patron": "SECRET", "amount": 7777}
    imported(house, [later("cage", "hidden", table=None, **cash)])
    said = pitledger("void-import", 1, "--reason", "x", "--user", "auditor", "--dry-run").output
    assert "1 cage" in said and "7,777" not in said and "SECRET" not in said
    act(house, "void_import", import_id=1)
    assert rows(house, "trail", roles=["viewer"], patron="SECRET") == []
    assert len(rows(house, "trail", roles=["compliance"], patron="SECRET")) == 2


class TestUndoing:
    def test_a_restored_import_has_its_corrections_and_its_rows(self, ledger):
        imported(ledger, day_of_papers())
        act(ledger, "correct", of="r2", amount=1500)
        heard = net_of_feed(ledger)
        act(ledger, "void_import", import_id=1)
        assert set(net_of_feed(ledger).values()) == {0}
        act(ledger, "restore_import", import_id=1)
        assert (wins(ledger), net_of_feed(ledger)) == ([(DAY, "B1", "8500.00")], heard)
        assert rows(ledger, "imports", "import accepted restores") == [(1, 5, None), (2, 5, 1)]
        with ledger_as_of(ledger) as as_of:
            [*_, fill] = (event for event in ledger.events() if event.record == "r2")
            assert origin_of(as_of, fill).row.number == 2
        refused(ledger, "bad-record", lambda: act(ledger, "restore_import", import_id=1))
        assert_verifies(ledger)

    def test_an_import_is_not_restored_beside_its_mended_form(self, ledger):
        imported(ledger, day_of_papers(fill=20))
        act(ledger, "void_import", import_id=1)
        imported(ledger, day_of_papers()[1:2])
        said = refused(ledger, "bad-record", lambda: act(ledger, "restore_import", import_id=1))
        assert "record r2 has been recorded again" in said

    @pytest.mark.parametrize("named", ["r2", "void-7"])
    def test_a_voided_slip_counts_again(self, ledger, named):
        imported(ledger, day_of_papers())
        act(ledger, "void", of="r2")
        act(ledger, "undo_void", of=named)
        assert (wins(ledger), net_of_feed(ledger)["fill"]) == ([(DAY, "B1", "8000.00")], 2000)
        assert rows(ledger, "slips", "status") == [("written",)]
        refused(ledger, "bad-record", lambda: act(ledger, "undo_void", of="r2"))
        act(ledger, "void", of="r2")
        assert net_of_feed(ledger)["fill"] == 0
        assert_verifies(ledger)

    def test_a_payment_does_not_count_again_beside_the_one_that_replaced_it(self, ledger):
        imported(ledger, day_of_papers())
        payment = {"marker": "7001", "amount": 3000, "tender": "cash"}
        ledger.submit(later("repay_marker", "first", **payment))
        act(ledger, "void", of="first")
        ledger.submit(later("repay_marker", "second", **payment))
        said = refused(ledger, "bad-record", lambda: act(ledger, "undo_void", of="first"))
        assert "record second" in said

    @pytest.mark.parametrize("then", ["void", "void_import"])
    def test_a_transfer_does_not_count_again_once_its_marker_is_gone(self, ledger, then):
        imported(ledger, day_of_papers())
        ledger.submit(later("transfer_marker", "passed", marker="7001"))
        act(ledger, "void", of="passed")
        act(ledger, then, **{"of": "r3"} if then == "void" else {"import_id": 1})
        said = refused(ledger, "bad-record", lambda: act(ledger, "undo_void", of="passed"))
        assert "stands in the way" in said

    def test_a_restored_day_must_be_signed_again(self, ledger):
        imported(ledger, [*day_of_papers(), later("close_day", "signed", day=DAY, signed=TWO)])
        ledger.submit(later("buy_in", "late", amount=9))
        act(ledger, "void_import", import_id=1)
        act(ledger, "restore_import", import_id=1)
        assert rows(ledger, "days", "status") == [("counted",)]

    @pytest.mark.parametrize(("answer", "repaid"), [("release", "500.00"), ("dismiss", "0.00")])
    def test_a_held_row_is_restored_as_it_was_answered(self, ledger, answer, repaid):
        payment = later("repay_marker", "paid", marker="7001", amount=500, tender="chips")
        small = [p | {"amount": 100} if p["id"] == "r3" else p for p in day_of_papers()]
        imported(ledger, [*small, payment], quarantine=True)
        act(ledger, "correct", of="r3", amount=3000)
        act(ledger, answer, of="paid")
        act(ledger, "void_import", import_id=1)
        act(ledger, "restore_import", import_id=1)
        assert rows(ledger, "drop", "markers_repaid") == [(repaid,)]
        assert rows(ledger, "exceptions", code="held") == []
        assert_verifies(ledger)

    def test_restoring_asks_about_a_paper_that_was_typed_since(self, house, pitledger):
        imported(house, day_of_papers())
        act(house, "void_import", import_id=1)
        house.submit(later("count", "typed", day=DAY, amount=5000))
        signed = "--signed", "a=E1", "--signed", "b=E2"
        said = pitledger("restore-import", 1, "--reason", "x", *signed, status=1).output
        assert f"position {house.position} came since" in said

    def test_a_file_of_corrections_is_taken_back(self, ledger):
        imported(ledger, day_of_papers())
        heard = net_of_feed(ledger)
        fixes = [
            later("correct", "c", of="r2", amount=1, **WHY),
            later("void", "v", of="r5", **WHY),
        ]
        imported(ledger, fixes)
        act(ledger, "void_import", import_id=2)
        assert (wins(ledger), net_of_feed(ledger)) == ([(DAY, "B1", "8000.00")], heard)
        assert_verifies(ledger)


def test_under_dual_control_each_step_takes_two_users(house, pitledger, passwords):
    staff = Staff(house).dual_control()
    payment = later("cage", "pay", table=None, kind="marker_payment", marker="7001", amount=9)
    Path("day.jsonl").write_text("\n".join(map(json.dumps, [*day_of_papers(), payment])))

    def import_as_clerk():
        done = pitledger("import", "day.jsonl", "--user", "clerk", "--format=json").json()
        return done["proposals"][0]

    def by_two(type, **fields):
        proposed = staff.auditor.submit({"type": type, "reason": "a reason", **fields})
        refused(house, "own-act", staff.auditor.approve, proposed.proposal)
        staff.auditor2.approve(proposed.proposal)

    waiting = import_as_clerk()
    void = {"type": "void_import", "import_id": 1, "reason": "a reason"}
    assert f"proposal {waiting}" in refused(house, "bad-record", staff.auditor.submit, void)
    refused(house, "approval-required", lambda: act(house, "void_import", import_id=1))
    staff.auditor.approve(waiting)
    by_two("correct", of="r2", amount=1500)
    by_two("void_import", import_id=1)
    assert rows(house, "markers") == wins(house) == []
    by_two("restore_import", import_id=1)
    assert (wins(house), rows(house, "receivables", "owed")) == (
        [(DAY, "B1", "8500.00")],
        [("2991.00",)],
    )
    by_two("void_import", import_id=2)
    staff.auditor.approve(import_as_clerk())
    assert rows(house, "receivables", "owed") == [("2991.00",)]
    outside_verifier.check_people(lines_of(house))
    assert_verifies(house)


@pytest.mark.parametrize(
    ("kind", "seed"), [("sqlite", 1), ("sqlite", 101), ("sqlite", 4), ("postgres", 13)]
)
def test_the_reports_are_those_of_a_ledger_that_only_had_the_mended_file(kind, seed, new_db, key):
    """The file is part of a disorderly floor's log, with play, held rows, voids and settings."""
    with simulated_time("2026-02-04T20:00:00.000000Z"):
        random, records = Random(seed), disorderly_records(seed)
        start = random.randrange(len(records) // 2)
        earlier, mended = as_two_files(records[:start], records[start : start + 120])
        with (
            Ledger.create(new_db(kind), key, timezone="America/Los_Angeles") as taken_back,
            Ledger.scratch("America/Los_Angeles") as never_had,
        ):
            for ledger in (taken_back, never_had):
                imported(ledger, earlier, quarantine=True)
            number = imported(taken_back, spoiled(mended, seed), quarantine=True)
            wrong_at = taken_back.position
            wrong = answers(taken_back, as_of=wrong_at)
            act(taken_back, "void_import", import_id=number)
            midway = (wrong_at + taken_back.position) // 2
            advance(Totals, taken_back.reader, View(taken_back.database, Totals.name), midway)
            pad(never_had, taken_back.position)
            for ledger in (taken_back, never_had):
                imported(ledger, mended, quarantine=True)
            assert answers(taken_back) == answers(never_had) != wrong
            assert answers(taken_back, as_of=wrong_at) == wrong
            assert_verifies(taken_back)
            assert outside_verifier.check_play(lines_of(taken_back)) == outside_verifier.check_play(
                lines_of(never_had)
            )


def as_two_files(earlier, later):
    """Without what a void leaves in place, or what tells of it: closings, sign-offs and links."""
    ids = {record["id"] for record in later}
    links = {record["id"] for record in earlier + later if record["type"] == "link_patron"}
    return [record for record in earlier if record["type"] not in ("close_day", "close_month")], [
        record
        for record in later
        if record["type"] != "close_month"
        if links.isdisjoint([record["id"], record.get("of")])
        if record.get("of") in ids or not (record.get("to_time") or record.get("to_day"))
    ]
