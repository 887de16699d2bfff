"""A paper counts once, however its row is edited between two imports."""

import re

import pytest

from cli.actions.import_files import import_files
from cli.readers import Options
from ledger import Ledger
from tests.support.records import WHY, rows

CAGE = "Gaming Date,Time,Patron,Type,Amount{}\n"
MARKER = "Marker,Gaming Date,Time,Table,Patron,Amount,Tender,Paid,Time Paid\n"
MARKER += "M1,3/14/2026,15:00,B1,P9,800,Cash,"


def count(*boxes, marks=""):
    lines = [f"3/14/2026,B1,{box}\n" for box in boxes]
    return "".join([f"Gaming Date,Table,Total Drop{marks}\n", *lines])


def cage(*cells, marks=""):
    lines = [f"3/14/2026,{time},P1,Chip purchase,{rest}\n" for time, rest in cells]
    return "".join([CAGE.format(marks), *lines])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (count(500), count("500,17", marks=",Box")),
        (count("500,17", marks=",Box"), count(500)),
        (count(500), count("200,Day", "300,Swing", marks=",Shift")),
        (count("200,Day", "300,Swing", marks=",Shift"), count(500)),
        (count(200, 300), count(300, 200)),
        (count(500), count(500).replace("B1", "B-1")),
        (count(200, 300), count("300,1", "200,2", marks=",Box")),
        (cage(("14:00", 60)), cage(("14:00", "60,R1"), marks=",Receipt")),
        (cage(("", 60), ("", 70)), cage(("", 70), ("", 60))),
    ],
)
def test_the_same_papers_under_other_marks_are_duplicates(imports, ledger, first, second):
    assert not imports(first).failed
    position = ledger.position
    assert (imports(second).failed, ledger.position) == (False, position)


def asked(outcome):
    return [question.code for question in outcome.open_questions]


ANONYMOUS = "Gaming Date,Type,Amount\n3/14/2026,{},60\n"
RECEIPTS = ",Receipt"
SLIP = "Gaming Date,Table,Type,Slip No,Amount\n3/14/2026,B1,Fill,{},500\n"
TRAYS = "Gaming Date,Table,Type,Time,Total\n{0},B1,Opener,10:00,500\n{0},B1,Closer,03:00,{1}\n"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (count(500), count("510,17", marks=",Box")),
        (count("500,Day", marks=",Shift"), count("500,1", marks=",Shift")),
        (cage(("13:00", 20), ("14:00", 40)), "Gaming Date,Patron,Total Cash In\n3/14/2026,P1,60\n"),
        (count("500,17", "90,18", marks=",Box"), count("500,71", "90,18", marks=",Box")),
        (f"{MARKER}300,16:30\n", f"{MARKER}300,16:45\n"),
        (f"{MARKER}300,16:30\n", f"{MARKER}400,18:00\n"),
        (cage(("14:00", 60)), cage(("19:00", 60))),
        (cage(("", 60)), cage(("14:00", 60))),
        (cage(("13:00", 5), ("14:00", 60)), cage(("13:00", 5), ("14:05", 65))),
        (cage(("14:00", "60,R1"), marks=RECEIPTS), cage(("14:00", "60,R2"), marks=RECEIPTS)),
        (ANONYMOUS.format("Chip purchase"), cage(("14:00", 60))),
        (ANONYMOUS.format("Other out"), ANONYMOUS.format("Chip redemption")),
        (cage(("02:00", 60)).replace("Gaming ", "Calendar "), cage(("02:00", 60))),
        (cage(("", 60)), cage(("02:00", 60)).replace("Gaming ", "Calendar ")),
        (
            cage(("14:00", 6)).replace("3/14/2026", "2026-05-11"),
            cage(("14:00", 6)).replace("3/14/2026", "2026-11-05"),
        ),
    ],
    ids=lambda sheet: sheet[-12:],
)
def test_a_row_much_like_a_record_is_a_question(imports, ledger, first, second):
    assert not imports(first).failed
    position, outcome = ledger.position, imports(second)
    assert (asked(outcome), outcome.failed, ledger.position) == (["like-recorded"], True, position)
    row = [str(outcome.open_questions[0].line)]
    assert (imports(second, skip_row=row).failed, ledger.position) == (False, position)
    assert imports(second, keep_row=row).counts[::2] == (1, 0)
    again = imports(second)
    assert (again.counts[0], again.failed) == (0, False)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (count("500,17", marks=",Box"), count("500,18", marks=",Box")),
        (count("500,Day", marks=",Shift"), count("500,Swing", marks=",Shift")),
        (count(500), count(500).replace("B1", "B2")),
        (count(500), count(500, "90,18", marks=",Box")),
        (SLIP.format(1), SLIP.format(2)),
        (cage(("14:00", 60)), cage(("19:00", 70))),
        (cage(("14:00", 60)), cage(("14:00", 60)).replace("3/14", "3/15")),
        (cage(("", 60)), cage(("", 60)).replace("3/14", "3/15")),
        (cage(("", "60,Day"), marks=",Shift"), cage(("", "60,Swing"), marks=",Shift")),
        (cage(("14:00", "60,R1"), marks=RECEIPTS), cage(("15:00", "60,R2"), marks=RECEIPTS)),
        (cage(("", "60,R1"), marks=RECEIPTS), cage(("", "60,R2"), marks=RECEIPTS)),
        (
            cage(("14:00", "60,1,R1"), marks=",Window,Receipt"),
            cage(("15:00", "70,2,R1"), marks=",Window,Receipt"),
        ),
        (TRAYS.format("2026-05-11", 500), TRAYS.format("2026-05-12", 500)),
        (
            TRAYS.format("2026-05-11", 500).replace("03:00", "06:00"),
            TRAYS.format("2026-05-12", 500),
        ),
        (TRAYS.format("2026-05-11", 510), TRAYS.format("2026-11-05", 520)),
    ],
    ids=lambda sheet: sheet[-12:],
)
def test_another_paper_goes_in_with_no_question(imports, first, second):
    assert not imports(first).failed
    outcome = imports(second)
    assert outcome.counts[0] and not outcome.failed
    assert imports(second).counts[::2] == (0, 0)


def banks(*days, closer=500):
    header, _, lines = TRAYS.partition("\n")
    return "".join([f"{header}\n", *(lines.format(f"2026-{day}", closer) for day in days)])


@pytest.mark.parametrize(
    "sheets",
    [
        [["03-05"], ["05-02"], ["05-03"]],
        [["03-05", "04-05"], ["05-02"], ["05-03", "05-04"]],
        [["03-05"], ["05-03", "05-13"]],
    ],
)
def test_a_fixed_bank_is_not_taken_for_its_day_with_day_and_month_swapped(imports, sheets):
    for days in sheets:
        outcome = imports(banks(*days))
        assert (asked(outcome), outcome.result.accepted) == ([], 2 * len(days))


def test_a_swapped_day_is_still_asked_about_where_only_its_opener_is_fixed(imports):
    assert not imports(banks("03-05", closer=470)).failed
    assert not imports(banks("05-02", closer=610)).failed
    assert set(asked(imports(banks("05-03", closer=470)))) == {"like-recorded"}


def test_the_same_cash_at_another_time_is_not_called_a_likely_duplicate(imports):
    imports(cage(("10:00", 6000)))
    [question] = imports(cage(("21:00", 6000))).open_questions
    assert not question.has_likely


def test_a_receipt_is_one_paper_however_its_number_is_shown(imports):
    for number, new in (("7001", 1), ('"7,001"', 0), ("#07001", 0)):
        assert imports(cage(("14:05", f"60,{number}"), marks=RECEIPTS)).counts == (new, 1 - new, 0)


def test_a_question_shows_both_and_says_how_to_get_the_patron_in(imports, ledger, send):
    number = imports(ANONYMOUS.format("Chip purchase"), "first.csv").result.number
    [question] = imports(cage(("14:00", 60))).open_questions
    for words in (
        "14:00:00, patron P1",
        "row 2 of 'first.csv'",
        "--patron 'P1'",
        f"import {number}",
    ):
        assert words in str(question.text)
    fix = {"patron": "P1", "to_time": "2026-03-14T14:00", "table": None}
    send("correct", of="cage/2026-03-14/chip_purchase", **fix, **WHY)
    assert imports(cage(("14:00", 60))).counts == (0, 1, 0)


def test_when_a_row_is_kept_the_next_row_like_that_record_is_asked_about(imports):
    imports(ANONYMOUS.format("Chip purchase"))
    both = cage(("14:00", 60), ("15:00", 60))
    assert [question.line for question in imports(both, keep_row=["2"]).open_questions] == [3]


def test_a_mended_row_whose_record_is_void_can_be_kept(imports, send):
    imports(cage(("14:00", 60)))
    send("void", of="cage/2026-03-14/140000/P1/chip_purchase", table=None, **WHY)
    assert imports(cage(("14:00", 60))).counts == (0, 1, 0)
    assert asked(imports(cage(("14:00", 65)))) == ["like-recorded"]
    assert imports(cage(("14:00", 65)), keep_row=["2"]).counts == (1, 0, 0)
    assert imports(cage(("14:00", 65))).counts == (0, 1, 0)


def test_a_count_that_was_entered_by_hand_is_not_doubled_by_its_boxes(imports, ledger, send):
    send.at("2026-03-15T08:00:00")("count", day="2026-03-14", amount=500)
    assert imports(count("200,1", "300,2", marks=",Box")).counts == (0, 2, 0)
    assert rows(ledger, "drop", "drop") == [("500.00",)]


def test_a_dry_run_knows_the_rows_of_its_earlier_files(ledger, tmp_path):
    files = [tmp_path / "a.csv", tmp_path / "b.csv"]
    files[0].write_text(cage(("14:00", 60)))
    files[1].write_text(cage(("14:00", "60,R1"), marks=RECEIPTS))
    outcomes = import_files(ledger, [*map(str, files)], Options(), sender="test", dry_run=True)
    assert [(one.result.accepted, one.result.duplicates) for one in outcomes] == [(1, 0), (0, 1)]


def test_a_clerk_is_not_shown_cash_that_someone_else_entered(pitledger, tmp_path):
    (tmp_path / "a.csv").write_text(cage(("14:07", 60)).replace("P1", "K204"))
    (tmp_path / "b.csv").write_text(ANONYMOUS.format("Chip purchase"))
    pitledger("init", "--timezone", "UTC")
    pitledger("import", "a.csv")
    with Ledger.open("pitledger.db") as ledger:
        [outcome] = import_files(ledger, ["b.csv"], Options(), sender="user:clerk")
    [question] = outcome.open_questions
    assert not re.search(r"K204|14:?07|a\.csv", str(question.text))
