"""A paper counts once, however its row is edited between two imports."""

import pytest

from tests.support.records import rows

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
        (count(200, 300), count("300,1", "200,2", marks=",Box")),
        (cage(("14:00", 60)), cage(("14:00", "60,R1"), marks=",Receipt")),
        (cage(("", 60), ("", 70)), cage(("", 70), ("", 60))),
    ],
)
def test_the_same_papers_under_other_marks_are_duplicates(imports, ledger, first, second):
    assert not imports(first).failed
    position = ledger.position
    assert (imports(second).failed, ledger.position) == (False, position)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (count(500), count("510,17", marks=",Box")),
        (f"{MARKER}300,16:30\n", f"{MARKER}300,16:45\n"),
        (f"{MARKER}300,16:30\n", f"{MARKER}800,18:00\n"),
    ],
)
def test_a_paper_with_a_new_id_and_new_values_is_named_as_changed(imports, first, second):
    imports(first)
    outcome = imports(second)
    assert outcome.failed and "has changed" in outcome.said


@pytest.mark.parametrize(
    ("first", "second", "said"),
    [
        (count("500,17", marks=",Box"), count("500,18", marks=",Box"), ""),
        (count("500,Day", marks=",Shift"), count("500,Swing", marks=",Shift"), ""),
        (count(500), count(500, "90,18", marks=",Box"), ""),
        (count(300, 500), count(90, 500, 300), "same marks"),
        (cage(("14:00", 60)), cage(("19:00", 70)), ""),
        (cage(("14:00", 60)), cage(("19:00", 60)), "much like"),
        (cage(("", "60,Day"), marks=",Shift"), cage(("", "60,Swing"), marks=",Shift"), "much like"),
        (
            cage(("14:00", "60,1,R1"), marks=",Window,Receipt"),
            cage(("15:00", "70,2,R1"), marks=",Window,Receipt"),
            "",
        ),
        (cage(("13:00", 5), ("14:00", 60)), cage(("13:00", 5), ("14:05", 65)), "much like"),
    ],
)
def test_another_paper_goes_in_and_is_named_if_it_may_be_the_same(imports, first, second, said):
    imports(first)
    outcome = imports(second)
    assert outcome.counts[::2] == (1, 0)
    assert said in outcome.said if said else outcome.codes <= {"overlap"}
    assert imports(second).counts[::2] == (0, 0)


def test_a_count_that_was_entered_by_hand_is_not_doubled_by_its_boxes(imports, ledger, send):
    send.at("2026-03-15T08:00:00")("count", day="2026-03-14", amount=500)
    assert "entered-before" in imports(count("200,1", "300,2", marks=",Box")).codes
    assert rows(ledger, "drop", "drop") == [("500.00",)]
