import csv
import io
import re
import shutil
from datetime import datetime
from decimal import Decimal

import openpyxl
import pytest

from cli.render import FORMATS, roads
from ledger import Ledger
from projections.reports import REPORTS
from tests.support.printing import printed
from tests.support.records import BANKER_WINS, DAY, PLAYER_WINS, TWO, Script

HOSTILE = "=SUM(A1)<script>document.title='run'</script>[bold]\x1b]0;x\x07\x9b31m\u202e"
SPELLED = r"=SUM(A1)<script>document.title='run'</script>[bold]\x1b]0;x\x07\x9b31m\u202e"
QUESTIONS = [("report", name) for name in REPORTS] + [("replay",), ("trail",)]


@pytest.fixture
def hostile(pitledger):
    """A ledger in which every text that a user can choose is hostile."""
    with Ledger.create("pitledger.db", timezone="America/Los_Angeles", name=HOSTILE) as ledger:
        send = Script(ledger, HOSTILE).open("5000", shoe=HOSTILE, shift=HOSTILE)
        send("staff", dealer=HOSTILE)
        send("buy_in", amount="12000.50", patron=HOSTILE)
        send("issue_marker", marker=HOSTILE, patron=HOSTILE, amount=1)
        send("bet", id=HOSTILE, round=1, on="banker", amount=20, patron=HOSTILE)
        send.deal(1, BANKER_WINS)
        send.deal(2, PLAYER_WINS)
        send("void_round", round=3, reason=HOSTILE, signed=TWO | {HOSTILE: HOSTILE})
        send("close_day", day=DAY, signed=TWO)
        send("fill", slip=1, series=HOSTILE, amount=20000)
        send("close_table", amount=0)
    return pitledger


@pytest.mark.parametrize("question", QUESTIONS)
def test_every_format_states_its_root_and_leaves_text_inert(hostile, question):
    answer = hostile(*question, "--format", "json").json()
    for form in FORMATS.keys() - {"xlsx"}:
        text = hostile(*question, "--format", form).stdout
        assert not re.search("[\x00-\x09\x0b\x0c\x0e-\x1f\x7f-\x9f\u202e]", text), form
        assert answer["root"] in text or (form == "csv" and not answer["rows"])
        assert form != "html" or "<script" not in text
    table = list(csv.reader(io.StringIO(hostile(*question, "--format", "csv").stdout)))
    assert len(table) == len(answer["rows"]) + 1
    assert not any(cell.startswith("=") for row in table for cell in row)
    hostile(*question, "--output", "out.xlsx")
    cells = [cell for sheet in openpyxl.load_workbook("out.xlsx") for row in sheet for cell in row]
    assert "f" not in {cell.data_type for cell in cells}
    assert {answer["root"], SPELLED} <= {cell.value for cell in cells}


def test_json_keeps_text_whole_and_csv_keeps_losses_as_numbers(hostile):
    assert hostile("report", "drop", "--format", "json").json()["rows"][0]["table"] == HOSTILE
    [row] = csv.DictReader(io.StringIO(hostile("report", "drop", "--format", "csv").stdout))
    assert (row["table"], row["win"], row["report_period"]) == (
        "'" + SPELLED,
        "-12998.50",
        "all days",
    )
    assert "[bold]" in hostile("report", "markers").stdout


def test_a_workbook_has_real_numbers_and_dates(hostile):
    hostile("report", "drop", "-o", "drop.xlsx")
    header, first, *_ = openpyxl.load_workbook("drop.xlsx")["drop"].values
    row = dict(zip(header, first, strict=True))
    assert (row["day"], row["drop"], row["hold"]) == (datetime(2026, 1, 5), 12001.5, -1.0831)


def test_a_failed_answer_leaves_an_earlier_file_alone(hostile, tmp_path):
    (tmp_path / "kept.csv").write_text("signed copy")
    hostile("report", "drop", "--day", "tomorrow", "-o", "kept.csv", status=2)
    assert (tmp_path / "kept.csv").read_text() == "signed copy"
    assert "no folder" in hostile("report", "drop", "-o", "none/x.csv", status=2).stderr
    assert "the ledger's own" in hostile("report", "drop", "-o", "pitledger.db", status=2).stderr


def test_a_page_fetches_nothing_draws_its_charts_and_prints_within_its_width(
    hostile, browser, tmp_path
):
    hostile("report", "drop", "-o", "drop.html")
    page, fetched = browser.new_page(viewport={"width": 965, "height": 700}), []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(url := (tmp_path / "drop.html").as_uri())
    assert fetched == [url] and page.title() != "run"
    assert page.locator("tbody tr").first.locator("td").nth(1).inner_text() == SPELLED
    assert page.locator("svg rect").count() == 3
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 965


@pytest.mark.parametrize(
    "question",
    [
        "report drop --to-date --base-from 2026-01-05 --base-to 2026-01-06",
        "trail --limit 90",
        "replay --at 2026-01-11T08:14",
    ],
)
def test_a_wide_page_prints_whole_and_legible_with_its_heading_on_every_sheet(
    question, demo, pitledger, browser, tmp_path
):
    shutil.copytree(demo, tmp_path, dirs_exist_ok=True)
    asked = "--db", "ledger.db", *question.split()
    pitledger(*asked, "-o", "page.html")
    page = browser.new_page()
    page.goto((tmp_path / "page.html").as_uri())
    sheets = printed(page)
    answer = pitledger(*asked, "--format", "json").json()
    assert all(f"position {answer['position']}" in sheet for sheet in sheets)
    last = answer["rows"][-1]
    figures = [f"{Decimal(last[key]):,}" for key in ("ytd_drop", "amount") if last.get(key)]
    assert all(text in "".join(sheets) for text in (*figures, last["table"] or ""))
    assert len(sheets) > 1


def test_mispays_and_voids_are_marked_on_both_roads():
    def round(winner, paid=5):
        return {"winner": winner, "bets": [{"net": 5, "paid": paid}]}

    shoe = [round("void"), round("banker"), round("player", 6), round("player"), round("tie", 0)]
    assert [(bead.round["winner"], *bead.flags) for bead in roads.bead_plate(shoe)] == [
        *(("void",), ("banker",), ("player", "mispay"), ("player",), ("tie", "mispay"))
    ]
    assert [set(mark.flags) for mark in roads.big_road(shoe)] == [{"void"}, {"mispay"}, {"mispay"}]


def test_a_click_on_the_road_shows_that_round(hostile, browser, tmp_path):
    hostile("replay", "-o", "replay.html")
    page = browser.new_page()
    page.goto((tmp_path / "replay.html").as_uri())
    for road, place, cards in (("big", 1, "9♥ K♦ 2♣ 3♠"), ("beads", 0, "2♦ 3♥ 8♠ Q♣")):
        page.locator(f".{road} a").nth(place).click()
        assert page.locator(".card:visible").all_inner_texts() == cards.split()


def test_the_big_road_turns_right_at_the_bottom_and_under_an_earlier_tail():
    winners = {"B": "banker", "P": "player", "T": "tie"}
    marks = roads.big_road([{"winner": winners[letter]} for letter in "TBBBBBBBTTPPPPPPB"])
    assert [(mark.column, mark.row) for mark in marks] == [
        *((1, row) for row in range(1, 7)),
        (2, 6),
        *((2, row) for row in range(1, 6)),
        (3, 5),
        (3, 1),
    ]
    assert (marks[0].ties, marks[6].ties) == (1, 2)
