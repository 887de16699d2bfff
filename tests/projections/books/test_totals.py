"""Stored totals give the answers that the postings give, wherever the views have reached."""

from random import Random

import pytest

import projections
from cli.render import as_bytes
from ledger.errors import ReadOnly
from ledger.store.database import Database
from projections.books import posting_view, totals_reader
from projections.books.totals_view import Totals
from projections.reports import REPORTS
from projections.verification.books_check import BOOKS_CHECKS
from projections.views.runner import advance
from projections.views.storage import View, delete_all_views
from tests.support.floors import cases, stored_floor
from tests.support.records import DAY, SLIP, TWO, WHY, Script, rows

CASES = cases(sqlite="messy-2 disorder-3 long-1 vip-84 cage-3", postgres="unruly-4")
QUESTIONS = [
    *((name, {}) for name in ("drop", "days", "exceptions", "adjustments", "journal", "revenue")),
    *((name, {}) for name in ("credit", "receivables", "markers", "slips", "tolerances")),
    *((name, {}) for name in ("deposits", "matching", "boxes", "programs", "trays")),
    ("revenue", {"by": "segment"}),
    ("drop", {"by": "shift"}),
    ("drop", {"by": "month"}),
    ("commission", {"by": "patron"}),
    ("exceptions", {"waiting": True}),
    ("days", {"waiting": True}),
]


@pytest.fixture(scope="module", params=CASES)
def floor(request):
    with stored_floor(request) as ledger:
        yield ledger


def record_starts(ledger):
    events = (event for page in ledger.reader.pages(0, ledger.position) for event in page)
    return [event.position for event in events if event.starts_record]


def advance_to(ledger, position):
    advance(Totals, ledger.reader, View(ledger.database, Totals.name), position)


def answers(ledger, position):
    reports = (projections.report(ledger, name, as_of=position, **own) for name, own in QUESTIONS)
    return [as_bytes(report, "json") for report in reports]


def refuse_writes(patch):
    def refuse(view):
        raise ReadOnly("this is a standby")

    patch.setattr(View, "require_writable", refuse)


def test_each_advance_leaves_what_working_everything_out_again_gives(floor):
    delete_all_views(floor.database)
    random, position = Random(floor.position), 0
    while position < floor.position:
        # Steps end anywhere, even inside a record.
        position = min(floor.position, position + random.choice([1, 2, floor.position // 25]))
        advance_to(floor, position)
        assert [problem for check in BOOKS_CHECKS for problem in check(floor.log, 0)] == []


def test_an_answer_is_the_same_wherever_the_views_have_reached(floor, monkeypatch):
    starts = record_starts(floor)
    asked = starts[len(starts) * 3 // 4] - 1
    delete_all_views(floor.database)
    right = answers(floor, asked)
    assert View(floor.database, Totals.name).position() == asked
    delete_all_views(floor.database)
    monkeypatch.setattr(posting_view, "EVENTS_A_BATCH", 97)
    for reached in (0, asked // 2, asked - 9, asked + 9, floor.position):
        advance_to(floor, reached)
        with monkeypatch.context() as patch:
            refuse_writes(patch)
            assert answers(floor, asked) == right, reached
        assert View(floor.database, Totals.name).position() == reached
    monkeypatch.setattr(totals_reader, "MOST_EVENTS_BETWEEN", 0)
    assert answers(floor, asked) == right


def test_the_open_items_are_those_of_the_whole_lists_that_wait(floor):
    def listed(name, **options):
        return projections.report(floor, name, **options).rows

    assert listed("exceptions", waiting=True) == [
        r for r in listed("exceptions") if not r["explained"]
    ]
    waiting = [r for r in listed("days") if r["status"] not in ("signed", "no table")]
    assert listed("days", waiting=True) == waiting != []


def some_days(ledger, count):
    """Each has a short box. All but the first are explained and signed."""
    send = Script(ledger)
    for number in range(count):
        day = f"2025-{number // 28 + 1:02}-{number % 28 + 1:02}"
        send.at(f"{day}T10:00:00")("open_table", amount=100)
        send("buy_in", amount=50)
        send("fill", slip=number + 1, amount=10, signed=SLIP)
        send("close_table", amount=100)
        send("count", day=day, amount=40)
        if number:
            send("explain", table=None, code="cash-variance", position=ledger.position, **WHY)
            send("close_day", table=None, day=day, signed=TWO)
    projections.catch_up(ledger)
    return send


def rows_read(monkeypatch, db: Database, work):
    """How many rows the database returns for some work."""
    counts, query = [], db.query

    def counting(*arguments):
        counts.append(len(found := query(*arguments)))
        return found

    with monkeypatch.context() as patch:
        patch.setattr(db, "query", counting)
        work()
    return sum(counts)


def test_open_items_and_an_advance_read_no_more_rows_than_they_concern(stored, monkeypatch):
    send = some_days(stored, 300)

    def open_items():
        assert rows(stored, "exceptions", "day code", waiting=True) == [
            ("2025-01-01", "cash-variance")
        ]
        assert rows(stored, "days", "day status", waiting=True) == [("2025-01-01", "counted")]

    def one_more():
        send("fill", slip=301, amount=10, signed=SLIP)
        projections.catch_up(stored)

    # A report's root takes up to a block of events.
    monkeypatch.setattr(stored.reader.__class__, "root", lambda *_: b"")
    assert rows_read(monkeypatch, stored.database, open_items) < 100
    assert rows_read(monkeypatch, stored.database, one_more) < 150


def test_sums_beyond_64_bits_keep_every_cent(stored):
    most, send = "999999999999999.99", Script(stored)
    send("open_table", amount=0)
    stored.submit([send.make("buy_in", amount=most) for _ in range(100)])
    for number in range(100):
        send("issue_marker", marker=number, patron="P", amount=most)
    send("close_table", amount=0)
    send.at("2026-01-06T10:00:00")("buy_in", amount="0.01")
    each, both = "99999999999999999.00", "199999999999999998.01"
    assert rows(stored, "drop", "cash_recorded markers_issued", day="2026-01-05") == [(each, each)]
    assert rows(stored, "drop", "drop", by="month") == [(both,)]
    assert rows(stored, "credit", "holder closing")[0] == ("pit", each)
    assert rows(stored, "revenue", "credit_issued", by="month") == [(each,)]
    assert projections.verify(stored).ok


def test_names_keep_every_character_in_both_databases(stored):
    names = "B\0", "B\1", "B\1\1", "B%00", "B?"
    for name in names:
        send = Script(stored, name)
        send("open_table", id=f"open{name}", amount=1, shift=name, game=name)
        send("issue_marker", id=f"marker{name}", marker=name, patron=name, amount=5)
    found = projections.report(stored, "drop", by="shift").rows
    assert [(row["table"], row["shift"], row["game"]) for row in found] == [(n,) * 3 for n in names]
    for name in names:
        [marker] = projections.report(stored, "markers", patron=name, table=name).rows
        assert (marker["marker"], marker["patron"]) == (name, name)
    for name in REPORTS:
        projections.report(stored, name, table=names[0])
    assert projections.verify(stored).ok


def test_the_void_of_a_link_leaves_earlier_answers_as_they_were(stored):
    send = Script(stored)
    send("open_table", amount=1000)
    send("issue_marker", marker="1", patron="A", amount=500)
    send("transfer_marker", marker="1")
    send("close_table", amount=500)
    send("count", day=DAY, amount=0)
    send("close_day", table=None, day=DAY, signed=TWO)
    send.at("2026-01-08T10:00:00")
    send("set_credit_limit", table=None, patron="B", amount=100, day="2026-01-01")
    limit = stored.position
    link = send("link_patron", table=None, patron="A", same_as="B")
    send("void", table=None, of=link, **WHY)
    projections.catch_up(stored)
    answers = [rows(stored, "adjustments", "day position", as_of=limit + n) for n in range(3)]
    assert answers == [[], [(DAY, limit)], []]
