"""Answers are remembered for a layout of headers, and another answer is a question."""

from pathlib import Path

from cli.actions.import_files import import_files
from cli.readers import Options
from tests.support.records import rows


def cage(day, patron="K2", type="Chip purchase"):
    return f"Gaming Date,Time,Type,Rated As,Amount\n{day},12:00,{type},{patron},11000\n"


RATED = {"columns": {"patron": "Rated As"}}


def days(ledger):
    return sorted(day for (day,) in rows(ledger, "ctr", "day"))


def test_tomorrows_sheet_needs_no_answer_and_says_whose_were_used(imports, ledger):
    imports(cage("05/11/2026", type="CP"), dates="mdy", means=["CP=chip_purchase"], **RATED)
    moved = "amount,RATED AS,Type,Time,Gaming date\n11000,K3,CP,12:00,05/12/2026\n"
    [remembered] = map(str, imports(moved).remembered)
    assert "'RATED AS' as the patron" in remembered and remembered.endswith("given by test")
    assert days(ledger) == ["2026-05-11", "2026-05-12"]


def test_an_order_that_the_cells_settled_is_remembered(imports, ledger):
    imports(cage("30/04/2026"), **RATED), imports(cage("01/05/2026"))
    assert days(ledger) == ["2026-04-30", "2026-05-01"]


def test_cells_that_contradict_the_remembered_order_are_a_question(imports, ledger):
    imports(cage("05/11/2026"), dates="mdy", **RATED)
    outcome = imports(cage("13/11/2026"))
    assert outcome.asked == ["changed-answer"] and "1 row, 2026-05-11" in outcome.said
    assert imports(cage("13/11/2026"), change_answers=True).written
    assert imports(cage("01/12/2026")).written
    # The first file must not come in again under the answers that now hold.
    assert imports(cage("05/11/2026"), change_answers=True, keep_row=["all"]).failed
    assert days(ledger) == ["2026-05-11", "2026-11-13", "2026-12-01"]


def test_a_file_that_needed_no_answer_is_not_read_again_in_another_way(imports, ledger):
    sheet = cage("2026-05-11").replace("Rated As", "Patron")
    imports(sheet)
    position = ledger.position
    for options in (
        {"ignore": ["Patron"]},
        {"file_timezone": "Asia/Tokyo"},
        {"means": ["Chip purchase=deposit"]},
    ):
        outcome = imports(sheet, change_answers=True, keep_row=["all"], **options)
        assert (outcome.asked, ledger.position) == (["changed-answer"], position)


def test_an_answer_to_a_new_question_changes_nothing(imports):
    imports(cage("2026-05-11"), **RATED)
    grown = cage("2026-05-11") + "2026-05-11,13:00,FMD,K2,50\n"
    assert imports(grown).asked == ["unknown-type"]
    assert imports(grown, means=["FMD=deposit"]).counts == (1, 1, 0)


def test_a_dry_runs_files_see_the_answers_of_those_before_and_store_none(imports, ledger):
    Path("a.csv").write_text(cage("30/04/2026")), Path("b.csv").write_text(cage("01/05/2026"))
    both = import_files(ledger, ["a.csv", "b.csv"], Options(**RATED), sender="t", dry_run=True)
    assert [outcome.failed for outcome in both] == [False, False]
    assert imports(cage("01/05/2026")).asked == ["unread-column", "dates"]


def test_no_cell_is_remembered(imports, ledger):
    imports(cage("2026-05-11", "K77"), means=["Secret=deposit"], **RATED)
    [event] = ledger.reader.under("layout/")
    assert not any(cell in event.answers.lower() for cell in ("k77", "11000", "secret"))
