"""Answers that could be taken for an all-clear, or for another figure, say what they are."""

import io
import json
import re
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

import projections
from projections.reports import REPORTS
from tests.support.records import (
    BANKER_WINS,
    DAY,
    PLAYER_WINS,
    SLIP,
    TIE,
    TWO,
    WHY,
    Script,
    as_json,
    rows,
)

FORMS = ["table", "json", "csv", "html", "xlsx"]


def shown(pitledger, form, *arguments):
    printed = pitledger(*arguments, "--format", form).stdout_bytes
    if form != "xlsx":
        return printed.decode()
    book = CalamineWorkbook.from_filelike(io.BytesIO(printed))
    return str([book.get_sheet_by_name(name).to_python() for name in book.sheet_names])


def signed_day(send):
    """It wins 11,500 + 1,000 - 10,000 = 2,500, and table B2 nothing."""
    send("open_table", amount=10000)
    send("open_table", amount=50, table="B2")
    send("buy_in", amount=1000, patron="Patron7")
    send.at(f"{DAY}T18:00:00")("close_table", amount=11500)
    send("close_table", amount=50, table="B2")
    send("count", day=DAY, amount=1000)
    send("count", day=DAY, amount=0, table="B2")
    send.at("2026-01-06T09:30:00")("close_day", day=DAY, signed=TWO, table=None)


def late_fill(send):
    return send.at(f"{DAY}T12:00:00")("fill", slip=1, amount=20000, signed=SLIP)


def test_a_signed_row_says_whether_its_figures_have_moved(ledger, send):
    def flags(**options):
        return rows(ledger, "drop", "win status changed_since_signed", **options)

    signed_day(send)
    quiet = ("0.00", "signed", False)
    assert flags() == [("2500.00", "signed", False), quiet]
    fill = late_fill(send)
    assert flags() == flags(day=DAY) == flags(by="shift") == [("-17500.00", "signed", True), quiet]
    assert flags(by="month") == [("-17500.00", "signed", True)]
    assert flags(day=DAY, as_signed=True)[0] == ("2500.00", "signed", False)
    [note] = projections.report(ledger, "drop").notes
    assert "was 2,500.00, and is now -17,500.00" in note
    send("correct", of=fill, to_table="B2", **WHY)
    assert [flag for *_, flag in flags()] == [False, True]
    send.at("2026-01-07T09:30:00")("close_day", day=DAY, signed=TWO, table=None)
    assert [flag for *_, flag in flags()] == [False, False]


@pytest.mark.parametrize("form", FORMS)
def test_every_format_shows_the_change_and_the_signing(pitledger, enter, form):
    signed_day(enter)
    late_fill(enter)
    now = shown(pitledger, form, "report", "drop", "--day", DAY)
    assert re.search("changed_since_signed|Changed", now) and "signed off by" not in now
    assert re.search(r"\b(yes|true|True)\b", now)
    then = shown(pitledger, form, "report", "drop", "--day", DAY, "--as-signed")
    assert "signed off by auditor E9 and supervisor E4 at 2026-01-06T09:30:00-08:00" in then


def notes(ledger, name, **options):
    ask = {"replay": projections.replay, "trail": projections.trail}.get(name)
    answer = ask(ledger, **options) if ask else projections.report(ledger, name, **options)
    assert list(answer.rows) == []
    return " ".join(answer.notes)


@pytest.mark.parametrize("name", [*REPORTS, "replay", "trail"])
def test_every_empty_answer_says_why(ledger, send, name):
    signed_day(send)
    mistyped, idle = notes(ledger, name, table="b1"), notes(ledger, name, day="2026-01-02")
    assert "no table 'b1'" in mistyped and "Did you mean 'B1'?" in mistyped
    assert "Its tables are B1, B2." in notes(ledger, name, table="Salon")
    of_books = f"on 2026-01-02, so nothing was examined. The nearest day with records is {DAY}"
    others = {"access": "no users", "approvals": "No proposal waits", "history": "Give --patron"}
    others |= {"todo": "Nothing is open", "tables": "This is the floor on 2026-01-02"}
    others |= {"imports": "No import is on record", "batches": "No batch holds"}
    others |= {"programs": "No programme was open", "rolling": "No rolling chips were bought"}
    assert others.get(name, of_books) in idle
    assert "exception(s)" not in mistyped + idle


def test_a_clean_day_says_that_it_was_examined_and_near_names_are_offered(ledger, send):
    signed_day(send)
    assert re.search(rf"on {DAY} were examined.* 0 exception", notes(ledger, "exceptions", day=DAY))
    send.at("2026-01-07T10:00:00").open(shoe="S12")
    send("staff", dealer="Dealer3")
    send("cage", kind="deposit", amount=5, patron="Quiet1", table=None)
    for name, option, near in (
        ("patrons", {"patron": "patron7"}, "Patron7"),
        ("replay", {"shoe": "s12"}, "S12"),
        ("replay", {"dealer": "Dealer33"}, "Dealer3"),
        ("trail", {"staff": "dealer3"}, "Dealer3"),
        ("mtl", {"patron": "quiet1"}, "Quiet1"),
    ):
        assert f"Did you mean '{near}'?" in notes(ledger, name, **option)
    assert "Quiet1" not in notes(ledger, "patrons", patron="quiet1")


def test_an_empty_csv_is_explained_on_the_terminal(pitledger, enter):
    signed_day(enter)
    assert "'B1'" in pitledger("report", "drop", "--table=b1", "--format=csv").stderr


@pytest.mark.parametrize(
    ("slips", "found"),
    [([2000], "2000.00"), ([20000, 20000], "40000.00"), ([20000], None), ([5000, 15000], None)],
)
def test_a_request_must_be_answered_with_what_it_asked_for(ledger, send, slips, found):
    send.open()
    request = send("request", kind="fill", amount=20000)
    for number, amount in enumerate(slips, 1):
        send.at(f"2026-01-0{4 + number}T11:00:00")
        slip = send("fill", slip=number, amount=amount, signed=SLIP, request=request)
    for period in ({}, {"day": DAY}):
        assert rows(ledger, "exceptions", "expected actual", code="request-mismatch", **period) == (
            [("20000.00", found)] if found else []
        )
    if found:
        send(
            "void" if len(slips) > 1 else "correct",
            of=slip,
            **WHY,
            amount=None if len(slips) > 1 else 20000,
        )
        assert rows(ledger, "exceptions", code="request-mismatch") == []


def test_a_request_answered_at_another_table_is_a_mismatch(ledger, send):
    request = send("request", kind="credit", amount=500)
    send("credit", slip=1, amount=500, signed=SLIP, request=request, table="B2")
    [(message,)] = rows(ledger, "exceptions", "message", code="request-mismatch")
    assert "at table B2 (slip 1)" in message


def test_the_trail_of_a_patron_has_what_a_correction_gave_them(ledger, send):
    buy_in = send("buy_in", amount=500)
    send("buy_in", amount=600)
    fix = send("correct", of=buy_in, patron="P9", **WHY)
    for period in ({}, {"day": DAY}):
        assert rows(ledger, "trail", "record", patron="P9", **period) == [(buy_in,), (fix,)]


def test_the_slip_register_keeps_fills_and_credits_apart_and_names_each_record(ledger, send):
    fill = send("fill", slip=1, amount=5000, signed=SLIP, source="cage")
    credit = send("credit", slip=1, amount=2000, signed=SLIP)
    totals = as_json(projections.report(ledger, "slips").totals)
    assert totals == {"amount": "3000.00", "fills": "5000.00", "credits": "2000.00"}
    assert rows(ledger, "slips", "record source") == [(fill, "cage"), (credit, None)]


def test_a_patrons_replay_draws_the_roads_of_the_whole_shoe(pitledger, enter):
    enter.open()
    for round, hands in enumerate([BANKER_WINS, PLAYER_WINS, TIE, BANKER_WINS], 1):
        enter("bet", round=round, on="banker", amount=5, patron="P1" if round % 3 == 1 else "P2")
        enter.deal(round, hands)

    def big_road(*options):
        page = shown(pitledger, "html", "replay", *options).split("road big")[1].split("</svg>")[0]
        return re.findall(r'<g class="(\w+)[^>]*translate\((\d+ \d+)', page)

    expected = [("banker", "10 10"), ("player", "30 10"), ("banker", "50 10")]
    assert big_road("--patron", "P1") == big_road("--round", "4") == big_road() == expected


def test_repeated_types_add_up_and_another_repeated_option_is_refused(pitledger, enter):
    signed_day(enter)
    asked = "trail", "--type", "buy_in", "--type", "day.closed", "--format", "json"
    assert [row["record"] for row in pitledger(*asked).json()["rows"]] == ["r3", "r8"]
    assert "twice" in pitledger("report", "drop", "--table=B1", "--table=B2", status=2).stderr


@pytest.mark.parametrize("how", [[], ["--dry-run"], ["--quarantine"]])
def test_import_refuses_records_that_mean_nothing(pitledger, enter, tmp_path, how):
    signed_day(enter)
    enter("request", kind="fill", amount=5)
    [(at,)] = rows(enter.ledger, "exceptions", "position", code="open-request")
    records = [
        enter.make("explain", code="open-request", position=at, **WHY),
        enter.make("explain", code="mispay", position=at, **WHY),
        enter.make("close_day", day=DAY, signed=TWO),
        enter.make("close_day", day="2025-01-05", signed=TWO),
        enter.make("close_day", day="2062-01-05", signed=TWO),
        enter.make("buy_in", amount=5, at="2062-01-05T10:00"),
        enter.make("buy_in", amount=5, at="2026-01-03T10:00"),
        enter.make("close_day", day="2026-01-03", signed=TWO),
    ]
    (tmp_path / "day.jsonl").write_text("\n".join(map(json.dumps, records)))
    before = enter.ledger.position
    said = pitledger("import", "day.jsonl", "--format=json", *how, status=1).json()
    assert sorted(one["line"] for one in said["refused"]) == [2, 4, 5]
    assert enter.ledger.position == before
    (tmp_path / "day.jsonl").write_text("\n".join(json.dumps(records[n]) for n in (0, 2, 5, 6, 7)))
    [warning] = pitledger("import", "day.jsonl", "--format=json", *how).json()["warnings"]
    assert warning["code"] == "future-time"


@pytest.mark.parametrize("how", [[], ["--dry-run"]])
def test_an_import_may_answer_what_it_or_the_file_before_it_raises(pitledger, house, how):
    script = Script(None)
    request = script("request", kind="fill", amount=5)
    Path("first.jsonl").write_text(script.jsonl())
    script("fill", slip=1, amount=5)
    for code, later in (("open-request", 1), ("missing-signature", 3)):
        script("explain", code=code, position=house.position + later, **WHY)
    script("void", of=request, **WHY)
    script("close_day", day=DAY, signed=TWO)
    Path("second.jsonl").write_text(script.jsonl())
    pitledger("import", "first.jsonl", "second.jsonl", *how)


def test_the_nearest_day_is_one_with_play_or_money(ledger, send):
    send("buy_in", amount=5)
    send("close_day", day="2026-01-03", signed=WHY["signed"], table=None)
    notes = projections.report(ledger, "drop", day="2026-01-02").notes
    assert f"The nearest day with records is {DAY}." in notes


def test_a_corrected_time_is_told_on_the_propertys_clock(ledger, send):
    fix = send("correct", of=send("buy_in", amount=5), to_time=f"{DAY}T18:00", **WHY)
    [(summary,)] = rows(ledger, "trail", "summary", record=fix)
    assert f"time {DAY}T18:00:00-08:00" in summary
