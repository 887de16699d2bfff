"""The import screen, with paperwork and vendors' files."""

import re
from io import BytesIO
from pathlib import Path

import openpyxl
import pytest

from tests.support.browsing import Visitor
from tests.support.people import PASSWORD
from tests.support.records import rows

CASES = Path(__file__).parents[3] / "cases"
# How many rows each would record, after the choice that its page asks for.
NEW_ROWS = {
    "bet-codes.csv": 2,
    "bets-dropped.csv": 3,
    "cancelled.csv": 1,
    "cardp1.csv": 2,
    "denominations.csv": 2,
    "evolution.json": 2,
    "float.json": 1,
    "hand-order.csv card_order=hands": 4,
    "labelled.json": 1,
    "late-bet-2.csv": 3,
    "lost-field.json": 1,
    "newest-first-2.csv": 3,
    "paper-day.xlsx": 9,
    "register.csv": 1,
    "ten-zero.json": 3,
    "winner.csv": 3,
    "zero-crash.csv zero=either": 2,
    "zero-hidden.csv zero=either": 5,
}


@pytest.fixture(scope="module")
def user(office):
    return Visitor(office, "all")


def upload(user, name):
    return user.send(user.get("/import"), files={"file": (name, (CASES / name).read_bytes())})


@pytest.fixture
def first_user(open_office):
    """One whose ledger has none of the rows that the other tests record."""
    with open_office() as server:
        yield Visitor(server, "all")


def test_each_case_is_read_and_asks_its_question_in_plain_words(first_user):
    user = first_user
    for case, count in NEW_ROWS.items():
        name, _, choice = case.partition(" ")
        page = upload(user, name)
        assert not re.search("--[a-z]|`", page.text), name
        if choice:
            field, value = choice.split("=")
            assert f"{field} {value}" in asked(page)
            page = user.send(page, **{"answer.1": f"{field} {value}"})
        assert re.search(rf"New rows {count} ", page.text), name
    assert "E3 is a formula with no saved value" in upload(user, "formula.xlsx").text


def test_a_workbook_of_paperwork_is_recorded(user, office):
    user.send(upload(user, "paper-day.xlsx"), step="record", password=PASSWORD)
    assert rows(office.ledger, "drop", "win", day="2026-03-14") == [("5650.00",), ("3000.00",)]
    assert "Nothing to record" in upload(user, "paper-day.xlsx").text


def test_ids_that_look_alike_can_be_linked_as_the_warning_shows_them(user, office):
    checked = upload(user, "lookalike.jsonl")
    assert "'K204' and 'K204 ' look alike" in checked.text
    user.send(checked, step="record", password=PASSWORD)
    form = user.get("/acts/link_patron")
    user.sign(user.send(form, patron="'K204 '", same_as="K204", reason="A stray space"))
    [(proposal,)] = rows(office.ledger, "approvals", "proposal")[-1:]
    auditor = Visitor(office, "auditor")
    auditor.send(auditor.get(f"/approvals/{proposal}"), step="approve", password=PASSWORD)
    assert rows(office.ledger, "ctr", "patron cash_in", day="2026-05-14") == [("K204", "12000.00")]


def test_blank_paperwork_can_be_downloaded(user):
    links = [link for link in user.get("/import").links if link.startswith("/import/")]
    books = [openpyxl.load_workbook(BytesIO(user.get(link).response.content)) for link in links]
    firsts = ["Cage copies", "Goodwill", "Opening balances", "Inventory"]
    assert [book.sheetnames[0] for book in books] == firsts


LOOK_ALIKES = [
    "--dates",
    "--column at=HEADER",
    "`amount`",
    "high_roller_a",
    "ticket 20260105.01",
    "{amount}",
    "<field at>",
    "<option decimal>",
    "a; b",
    "its player is",
]


def upload_rows(user, *rows):
    text = "\n".join(",".join(f'"{cell}"' for cell in row) for row in rows)
    return user.send(user.get("/import"), files={"file": ("sheet.csv", text.encode())})


def asked(page):
    """The answers that its questions offer."""
    return re.findall(r'type="radio" name="[^"]+" value="([^"]*)"', page.response.text)


def kept(page):
    """The earlier answers that a browser would send again."""
    controls = (own for _, own in page.tags if own.keys() & {"selected", "checked"})
    return [own["value"] for own in controls if " " in own["value"]]


def test_cells_that_look_like_our_words_come_back_unchanged_and_ask_nothing(user):
    page = upload_rows(
        user,
        ("player", "banker", "on", "amount", "note"),
        *(("K-9", "2-3", "P", cell, "") for cell in LOOK_ALIKES),
        ("K-7", "2-4", "20260105.01", "5", ""),
    )
    for cell in LOOK_ALIKES:
        assert f"'{cell}' in column 'amount' is not an amount; write it like 1250.50." in page.text
    assert "'20260105.01' is not a wager" in page.text
    assert asked(page) == []


@pytest.mark.parametrize("header", [*LOOK_ALIKES, "ref 20260105.01"])
def test_a_header_that_looks_like_our_words_comes_back_unchanged(user, header):
    page = upload_rows(
        user,
        ("player", "banker", "on", "amount", "net", header),
        ("K-9", "2-3", "P", "10", "10", "$12.50"),
    )
    assert f"'{header}'" in page.text.partition("How it was read")[0]
    assert {answer.split()[0] for answer in asked(page)} <= {"column", "ignore"}
    assert 'value="at" selected' not in page.response.text


def test_a_question_offers_only_the_choices_that_fit_the_file(user):
    page = upload_rows(user, ("player", "banker", "at"), ("K-9", "2-3", "03/04/2026 10:00"))
    assert sorted(asked(page)) == ["dates dmy", "dates mdy"]


def test_each_question_is_answered_on_the_page_and_the_answers_are_remembered(user, office):
    headers = ("Gaming date", "Time", "Type", "Rated As", "Amount", "Drawer total")
    row = ("2026-06-02", "12:00", "CP", "K2", "6000", "9000")
    page = upload_rows(user, headers, row, row)
    assert "4 questions to answer" in page.text and 'value="record"' not in page.response.text
    answers = ["column patron=Rated As", "ignore Drawer total", "means CP=chip_purchase"]
    assert {*answers, "keep_row 3"} <= {*asked(page)}
    page = user.send(page, **{f"answer.{n}": answer for n, answer in enumerate(answers, 1)})
    page = user.send(page, answer=kept(page), **{"answer.1": "keep_row 3"})
    user.send(page, answer=kept(page), step="record", password=PASSWORD)
    assert rows(office.ledger, "ctr", "patron cash_in", day="2026-06-02") == [("K2", "12000.00")]
    page = upload_rows(user, headers, ("2026-06-03", *row[1:]))
    assert "New rows 1 " in page.text and "'Rated As' as the patron" in page.text
    page = user.send(page, **{"answer.1": "ignore Rated As"})
    assert any(link.startswith("/acts/void_import?import=") for link in page.links)
