"""`import` and `check`, from the command line."""

import csv
import gzip
import json
import os
import random
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from ledger import Ledger

LAWFUL = "player,banker,winner\nK-9,2-3,P\nK-8,2-7,B\n"
BETS = "player,banker,on,amount,net\n"


@pytest.fixture
def run(pitledger):
    """Runs a command on a new Los Angeles ledger, and gives its JSON."""
    Ledger.create("pitledger.db", timezone="America/Los_Angeles").close()
    return lambda *arguments, **how: pitledger(*arguments, "--format", "json", **how).json()


def saved(content, name="hands.csv"):
    Path(name).write_text(content, "utf-8")
    return name


def counts(answer):
    return answer["accepted"], answer["duplicates"], [no["code"] for no in answer["refused"]]


def warned(answer):
    return [warning["code"] for warning in answer["warnings"]]


def bets(run):
    return [bet for row in run("replay")["rows"] for bet in row["bets"]]


@pytest.mark.parametrize(
    ("row", "code"),
    [
        ("4-A-J,3-A-5,,,", "card-not-due"),
        ("Q-6,A-4,,,", "card-missing"),
        ("3-5-2,K-6,,,", "card-not-due"),
        ("K-4-2,6-A,Player,,", "wrong-winner"),
        ("0-0-9,7-K,,player_pair,5", "bad-record"),
        ("K-9,2-3,,player,0.001", "bad-record"),
        ("K-9,2-3,,player,1000000000000000", "bad-record"),
    ],
)
def test_check_refuses_with_file_line_and_code_and_needs_no_ledger(pitledger, row, code):
    file = saved(f"player,banker,winner,on,amount\n{row}\n")
    result = pitledger("check", file, "--format", "json", status=1)
    [refused] = result.json()["refused"]
    assert (refused["file"], refused["line"], refused["code"]) == (file, 2, code)
    assert f"hands.csv:2: {code}: {refused['message']}" in result.stderr
    assert [path.name for path in Path().iterdir()] == [file]


def test_check_says_how_it_read_the_file(pitledger):
    Path("h.csv").write_bytes("When;PHand;BHand\n18/03/2026 10:00;K-9;2-3".encode("utf-16"))
    told = pitledger("check", "h.csv", "--column", "at=when").stdout
    for fact in ("1 accepted", "utf-16", "';'", "player=PHand", "at=When", "day, month, year"):
        assert fact in told


def test_a_file_with_a_refused_row_writes_nothing_and_the_next_file_is_unaffected(run):
    bad, good = saved(LAWFUL + "K-9,2-3,B\n", "bad.csv"), saved("p,b\n4-4,2-3\n", "good.csv")
    answer = run("import", bad, status=1)
    assert (*counts(answer), answer["position"]) == (2, 0, ["wrong-winner"], 1)
    assert [file["written"] for file in run("import", bad, good, status=1)["files"]] == [
        False,
        True,
    ]
    assert [row["table"] for row in run("replay")["rows"]] == ["good"]


def test_a_dry_run_writes_nothing(run):
    answer = run("import", "--dry-run", saved(LAWFUL))
    assert (answer["accepted"], answer["position"]) == (2, 1)


def test_a_missing_file_stops_the_whole_command(run):
    answer = run("import", saved(LAWFUL), "absent.csv", status=1)
    assert (answer["refused"][0]["file"], answer["position"]) == ("absent.csv", 1)


def test_an_ambiguous_file_is_not_quarantined(run):
    file = saved(BETS + 'K-9,2-3,P,"1,250",\n')
    answer = run("import", "--quarantine", file, status=1)
    assert (answer["refused"][0]["line"], answer["position"]) == (2, 1)
    assert "--decimal" in answer["refused"][0]["message"]


def test_two_identical_rows_are_two_rounds_and_a_file_that_grew_adds_its_new_rows(run):
    twice = "player,banker\nK-9,2-3\nK-9,2-3\n"
    assert counts(run("import", saved(twice))) == (2, 0, [])
    assert counts(run("import", saved(twice))) == (0, 2, [])
    grown = run("import", saved(twice + "K-9,2-3\n"))
    assert (counts(grown), warned(grown)) == ((1, 2, []), ["repeated-cards", "overlap"])
    assert len(run("replay")["rows"]) == 3


def test_a_mended_winner_is_recorded_after_quarantine_and_nothing_else_is(run):
    rows = "player,banker,winner\nK-9,2-3,{}\nK-8,2-7,B\n"
    first = run("import", "--quarantine", saved(rows.format("B")))
    assert (counts(first), warned(first)) == ((1, 0, ["wrong-winner"]), [])
    assert counts(run("import", saved(rows.format("P")))) == (1, 1, [])


def test_each_unreadable_row_leaves_one_exception_however_often_it_is_imported(run):
    for _ in range(2):
        run("import", "--quarantine", saved(LAWFUL + "K-Z,2-3,P\n" * 2))
    assert [row["code"] for row in run("report", "exceptions")["rows"]] == ["quarantined"] * 2


@pytest.mark.parametrize("content", [LAWFUL, "id,player,banker\n1,K-9,2-3\n2,K-8,2-7\n"])
def test_a_renamed_file_holds_the_same_rows(run, content):
    run("import", saved(content, "monday.csv"))
    assert counts(run("import", saved(content, "monday (2).csv"))) == (0, 2, [])
    assert run("verify")["ok"]


def test_standard_input_may_be_gzipped(run):
    answer = run("import", "-", "--table", "B7", input=gzip.compress(LAWFUL.encode()))
    assert counts(answer) == (2, 0, [])
    assert {row["table"] for row in run("replay")["rows"]} == {"B7"}


def test_a_bet_that_lost_on_a_tie_is_a_mispay(run):
    run("import", saved(BETS + "J-6,2-4,banker,50,-50\n"))
    assert [bet["result"] for bet in bets(run)] == ["push"]
    [finding] = run("report", "exceptions")["rows"]
    assert (finding["code"], finding["amount"]) == ("mispay", "50.00")


@pytest.mark.parametrize(
    ("row", "rules", "commission", "net"),
    [
        ("K-6,2-5,banker,30.30,", [], "1.52", "28.78"),
        ("K-6,2-5,banker,12,", ["--commission-step", "0.25"], "0.75", "11.25"),
        ("K-6,2-5,banker,100,", ["--commission", "0.04"], "4.00", "96.00"),
        ("K-2-2,2-4,banker,100,", ["--variant", "no-commission"], "0.00", "50.00"),
        ("K-7,2-5,tie,10,", ["--tie-pays", "7"], "0.00", "70.00"),
        ("5-5-9,K-7,player_pair,10,", [], "0.00", "110.00"),
    ],
)
def test_a_historys_bets_are_settled_under_the_rules_given(run, row, rules, commission, net):
    run("import", saved(BETS + row), *rules)
    assert [(bet["commission"], bet["net"]) for bet in bets(run)] == [(commission, net)]


def test_a_json_number_is_read_to_the_cent(run):
    run("import", saved('{"player": "K-9", "banker": "2-3", "on": "P", "amount": 4.35}'))
    assert [bet["amount"] for bet in bets(run)] == ["4.35"]


def test_five_bets_under_one_id_are_one_round(run):
    rows = "".join(f"T1,K-9,2-3,P{n},player,5\n" for n in range(5))
    assert counts(run("import", saved("id,player,banker,patron,on,amount\n" + rows))) == (5, 0, [])
    assert [len(row["bets"]) for row in run("replay")["rows"]] == [5]


def test_a_column_that_is_no_row_id_is_named_as_the_cause(pitledger):
    told = pitledger("check", saved("id,player,banker\n1,K-9,2-3\n1,K-8,2-3\n"), status=1).stderr
    assert "hands.csv:3: id-reused" in told
    assert "--column id=" in told


def test_a_shoe_is_counted_only_when_its_decks_are_known(run):
    file = saved("shoe,player,banker\n1,KH-9S,2D-3C\n1,KH-8S,2C-3D\n")
    assert counts(run("check", file)) == (2, 0, [])
    assert counts(run("check", file, "--decks", 1, status=1)) == (1, 0, ["card-exhausted"])


def test_the_gaming_day_turns_at_its_local_start(run):
    rows = "at,player,banker\n2026-03-08T12:59:00Z,K-9,2-3\n2026-03-08T13:00:00Z,K-8,2-3\n"
    run("import", saved(rows))
    assert [row["day"] for row in run("report", "play")["rows"]] == ["2026-03-07", "2026-03-08"]


def test_check_takes_a_time_zone(run):
    file = saved("at,player,banker\n2026-03-08T02:30:00,K-9,2-3\n")
    assert counts(run("check", file)) == (1, 0, [])
    answer = run("check", file, "--timezone", "America/Los_Angeles", status=1)
    assert "did not exist" in answer["refused"][0]["message"]


def test_another_game_is_said_once_on_the_terminal_and_listed_in_full_as_json(pitledger):
    rng = random.Random(21)
    rows = [f"2-{rng.randint(6, 7)}-K,K-{rng.randint(2, 9)}\n" for _ in range(60)]
    result = pitledger("check", saved("player,banker\n" + "".join(rows)), "--format=json", status=1)
    assert len(result.json()["refused"]) == 60
    assert result.stderr.count("may not be baccarat") == 1
    assert len(result.stderr.splitlines()) <= 6


def test_a_saved_mapping_is_used_again_and_the_command_line_wins(run):
    file = saved("links;rechts;zeit\nK-9;2-3;03/04/2026 10:00\n")
    columns = [f"--column={pair}" for pair in ("player=links", "banker=rechts", "at=zeit")]
    run("check", file, *columns, "--dates=dmy", "--commission=0.04", "--save-mapping", "m.toml")
    run("import", file, "--mapping", "m.toml", "--dates=mdy")
    assert [row["day"] for row in run("report", "play")["rows"]] == ["2026-03-04"]


@pytest.mark.parametrize(
    "option",
    [
        "--column=player",
        "--encoding=zlib",
        "--file-timezone=Mars",
        "--commission=five",
        "--commission=5",
        '--separator="',
        "--mapping=absent.toml",
        "--mapping=hands.csv",
        "--timezone=Mars",
    ],
)
def test_a_bad_option_is_wrong_usage(pitledger, option):
    assert "Error:" in pitledger("check", saved(LAWFUL), option, status=2).stderr


def test_a_files_text_does_nothing_in_a_terminal(pitledger):
    file = saved("player,banker,\x1b]0;x\x07\nK-9,2-\x1b[2J\u202e,\n", "a\x1b[31m.csv")
    for form in ("table", "json"):
        told = pitledger("check", file, "--format", form, status=1).output
        assert "2J" in told
        assert not {"\x1b", "\x07", "\u202e"} & set(told)


def test_an_empty_file_is_remarked_on(run):
    assert warned(run("import", saved(""))) == ["empty"]


def test_help_loads_no_reader():
    program = (
        "import sys; from cli.main import main; main(['--help'], standalone_mode=False); "
        "sys.exit('cli.readers' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0


def test_a_floors_log_saved_as_csv_holds_the_very_same_records(run, shared):
    log = shared / "examples/floor.jsonl"
    records = [json.loads(line, parse_float=str) for line in log.read_text().splitlines()]
    with Path("floor.csv").open("w", newline="") as file:
        sheet = csv.DictWriter(file, sorted({name for record in records for name in record}))
        sheet.writeheader()
        for record in records:
            sheet.writerow(
                {k: json.dumps(v) if isinstance(v, list | dict) else v for k, v in record.items()}
            )
    assert counts(run("import", log)) == (len(records), 0, [])
    assert counts(run("import", "floor.csv")) == (0, len(records), [])


def test_a_refusal_in_json_has_its_cause_its_field_and_its_questions(run):
    file = saved("player,banker,At\nK-9,2-3,03/04/2026 10:00\n")
    [refused] = run("import", file, status=1)["refused"]
    assert (refused["cause"], refused["field"]) == ("unreadable-file", "dates")
    assert refused["message"].endswith("; give --dates mdy or --dates dmy")
    assert refused["questions"] == [
        {"option": "dates", "choices": ["dmy", "mdy"], "field": None, "column": "At"}
    ]
    [refused] = run("import", saved(f"{BETS}K-9,2-3,P,--dates,\n"), status=1)["refused"]
    assert (refused["cause"], refused["field"]) == ("bad-amount", "amount")
    assert refused["questions"] == []


def test_a_file_lists_all_its_questions_and_their_likely_answers_take_it_in(run, pitledger):
    file = saved(
        "Gaming Date,Time,Type,Rated As,Amount,Paid With\n"
        "03/04/2026,12:00,Chip purchse,K2,11000,Cash\n"
        "03/04/2026,13:00,Chip purchase,K2,500,Chek\n"
    )
    asked = run("import", "--quarantine", file, status=1)
    assert (asked["position"], asked["files"][0]["import"]) == (1, None)
    assert [(no["question"], no["samples"]) for no in asked["refused"]] == [
        ("unread-column", ["K2"]),
        ("dates", ["03/04/2026"]),
        ("unknown-type", ["Chip purchse"]),
        ("unknown-tender", ["Chek"]),
    ]
    options = pitledger("import", file, status=1).stderr.rpartition(" with: ")[2]
    assert run("import", file, *shlex.split(options))["files"][0]["import"] == 1
    [row] = run("report", "ctr")["rows"]
    assert (row["day"], row["patron"], row["cash_in"]) == ("2026-03-04", "K2", "11000.00")


def test_at_a_terminal_the_questions_are_asked(run):
    file = saved("Gaming Date,Time,Type,Rated As,Amount\n03/04/2026,12:00,Chip purchase,K2,11000\n")
    ours, theirs = os.openpty()
    os.write(ours, b"1\nx\n2\n")
    command = [sys.executable, "-m", "cli", "import", file]
    done = subprocess.run(command, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, timeout=60)
    os.close(ours), os.close(theirs)
    assert done.returncode == 0
    assert [(row["day"], row["patron"]) for row in run("report", "ctr")["rows"]] == [
        ("2026-04-03", "K2")
    ]
