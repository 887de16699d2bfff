"""On floors with late entries, voids and corrections, the month's reports tie to one another."""

from collections import Counter
from decimal import Decimal
from itertools import pairwise

import pytest

import projections
from cli.render import as_bytes
from ledger import Ledger
from tests.support.accounting import JUDGES, nets
from tests.support.month import MessyFloor
from tests.support.records import rows

MONTHS = {"month": "2026-01"}, {"month": "2026-02"}


@pytest.fixture(scope="module", params=range(3))
def floor(request):
    with Ledger.scratch("America/Los_Angeles") as ledger:
        yield MessyFloor(ledger, request.param)


def export(ledger, form, **options):
    return as_bytes(projections.report(ledger, "journal", **options), form)


def income(balances):
    return -sum(net for account, net in balances.items() if account.startswith("Income:"))


def counted_win(ledger, **options):
    found = rows(ledger, "drop", "win status", **options)
    return sum(Decimal(win) for win, status in found if win and status == "counted")


@pytest.mark.parametrize("form", JUDGES)
@pytest.mark.parametrize("period", [{}, MONTHS[1]], ids=["all days", "February"])
def test_another_program_accepts_the_journal_and_finds_the_win(floor, form, period, tmp_path):
    (file := tmp_path / "books").write_bytes(export(floor.ledger, form, **period))
    complaints, balances = JUDGES[form](file)
    assert complaints == ""
    assert income(balances) == counted_win(floor.ledger, **period) != 0


def test_each_tables_income_is_its_win_and_each_entry_balances(floor):
    for table in {table for (table,) in rows(floor.ledger, "drop", "table")}:
        own = rows(floor.ledger, "journal", table=table)
        assert income(nets(own)) == counted_win(floor.ledger, table=table)
    entries = Counter()
    for entry, debit, credit in rows(floor.ledger, "journal", "entry debit credit"):
        assert min(Decimal(debit), Decimal(credit)) == 0 < max(Decimal(debit), Decimal(credit))
        entries[entry] += Decimal(debit) - Decimal(credit)
    assert set(entries.values()) == {0}


def test_the_journals_of_the_days_make_up_the_whole(floor):
    whole = rows(floor.ledger, "journal")
    days = sorted({row["day"] for row in whole})
    assert [row for day in days for row in rows(floor.ledger, "journal", day=day)] == whole
    assert nets(rows(floor.ledger, "journal", by="account")) == nets(whole)


@pytest.mark.parametrize("period", [{}, *MONTHS], ids=str)
def test_an_export_and_the_changes_since_it_equal_a_fresh_one(floor, period):
    fresh = nets(rows(floor.ledger, "journal", **period))
    for position in floor.positions[::25]:
        then = rows(floor.ledger, "journal", as_of=position, **period)
        since = rows(floor.ledger, "journal", changed_since=position, **period)
        assert nets(then + since) == fresh
        assert not {row["entry"] for row in then} & {row["entry"] for row in since}
    assert rows(floor.ledger, "journal", changed_since=floor.ledger.position, **period) == []


@pytest.mark.parametrize("form", JUDGES)
def test_changes_appended_to_a_file_leave_its_assertions_true(floor, form, tmp_path):
    ledger, period = floor.ledger, {"since": "2026-01-30"}
    steps = [floor.positions[len(floor.positions) * n // 10] for n in (6, 8)] + [ledger.position]
    files = [export(ledger, form, as_of=steps[0], **period)]
    files += [export(ledger, form, changed_since=a, as_of=b, **period) for a, b in pairwise(steps)]
    (tmp_path / "appended").write_bytes(b"".join(files))
    (tmp_path / "fresh").write_bytes(export(ledger, form, **period))
    assert JUDGES[form](tmp_path / "appended") == ("", JUDGES[form](tmp_path / "fresh")[1])


def test_credit_rolls_forward_from_day_to_day_and_equals_the_journal(floor):
    ledger, closing = floor.ledger, Counter()
    for day in sorted({day for (day,) in rows(ledger, "credit", "day", by="day")}):
        journal = nets(rows(ledger, "journal", until=day))
        for row in projections.report(ledger, "credit", day=day).rows:
            assert row["opening"] == closing[row["account"]]
            gained = row["issued"] + row["transferred"] + row["recovered"]
            closing[row["account"]] += gained - row["collected"] - row["written_off"]
            assert row["closing"] == closing[row["account"]]
            assert row["closing"] - row["unposted"] == journal.get(row["account"], 0)
    assert len(closing) == 2
    assert closing.total() * 100 == floor.owed().total()


def test_receivables_are_what_the_records_leave_each_patron_owing(floor):
    found = projections.report(floor.ledger, "receivables").rows
    assert {row["patron"]: row["owed"] * 100 for row in found if row["owed"]} == floor.owed()


def test_each_markers_cage_balance_rolls_forward(floor):
    january, february = (
        {row["marker"]: row for row in projections.report(floor.ledger, "markers", **month).rows}
        for month in MONTHS
    )
    for marker, row in february.items():
        before = january.get(marker, {"closing": 0, "at_cage": 0})
        assert (row["opening"], row["cage_opening"]) == (before["closing"], before["at_cage"])
        cleared = row["paid_at_cage"] + row["written_off"] + row["from_deposit"]
        assert row["cage_opening"] + row["transferred"] - cleared == row["at_cage"]


def test_revenue_has_the_win_of_drop_and_every_payment_of_credit(floor):
    totals = projections.report(floor.ledger, "revenue").totals
    held = floor.held.values()
    front = {one["marker"] for one in held if one.get("kind") == "front_money"}
    issued, collected = (
        sum(
            Decimal(r["amount"])
            for r in held
            if r["type"] in types and r.get("marker") not in front
        )
        for types in (["issue_marker"], ["repay_marker", "cage"])
    )
    win = projections.report(floor.ledger, "drop").totals["win"]
    assert (totals["credit_issued"], totals["credit_collected"]) == (issued, collected)
    assert (totals["win"], totals["gross_revenue"]) == (win, win - issued + collected)
    months = [projections.report(floor.ledger, "revenue", **month).totals for month in MONTHS]
    assert sum(month["gross_revenue"] for month in months) == totals["gross_revenue"]


def test_it_verifies_and_is_as_messy_as_it_should_be(floor):
    memos = {memo for (memo,) in rows(floor.ledger, "journal", "memo")}
    assert {"Days left out", "Opener over or short", "Markers paid at the cage"} <= memos
    assert len(rows(floor.ledger, "trail", type="void,correct")) > 8
    assert projections.verify(floor.ledger).problems == []
