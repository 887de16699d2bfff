"""Files that stand for kinds of misreading, from the command line and as an upload."""

from pathlib import Path

import pytest

import projections
from cli.actions.import_upload import import_upload
from cli.commands.questions import question_as_json
from cli.readers import Options
from ledger import Ledger
from ledger.identities import Vault
from tests.support.records import rows

CASES = Path(__file__).parents[2] / "cases"


@pytest.fixture
def books(pitledger):
    with Ledger.create("pitledger.db", timezone="UTC") as ledger:
        yield ledger


@pytest.fixture(params=["command", "upload"])
def run(request, books, pitledger):
    """Imports a case. Gives the rows accepted, each refusal's line and code, and all messages."""

    def command(name, **options):
        flags = [
            f"--column={field}={header}" for field, header in options.pop("columns", {}).items()
        ]
        flags += [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        done = pitledger("import", CASES / name, *flags, "--format=json", status=None)
        refused = [(no["line"], no["code"]) for no in done.json()["refused"]]
        assert done.exit_code == bool(refused)
        return done.json()["accepted"], refused, done.stderr

    def upload(name, **options):
        content = (CASES / name).read_bytes()
        outcome, _ = import_upload(books, name, content, Options(**options), sender="test")
        asked = [question_as_json(outcome, question) for question in outcome.open_questions]
        refused = [(no["line"], no["code"]) for no in asked]
        refused += [(no.line, no.code) for no in outcome.result.refused]
        said = [*(no["message"] for no in asked), *outcome.refusals(), *outcome.warnings()]
        return outcome.result.accepted, refused, " ".join(map(str, said))

    return command if request.param == "command" else upload


def played(ledger):
    """Each round's table, and the nets of its bets."""
    return [(row["table"], [bet["net"] for bet in row["bets"]]) for row in rows(ledger, "replay")]


@pytest.mark.parametrize(
    ("names", "options", "rounds"),
    [
        ("bets-dropped.csv", {"table": "B1"}, [("B1", ["300.00", "-100.00"]), ("B1", ["190.00"])]),
        ("cancelled.csv", {}, [("B1", ["-100.00"])]),
        ("newest-first-1.csv newest-first-2.csv", {"table": "B1"}, [("B1", [])] * 3),
        ("lost-field.json", {}, [("915", [])]),
        ("late-bet-1.csv late-bet-2.csv", {}, [("B1", ["-100.00", "70.00"]), ("B1", ["95.00"])]),
        ("zero-hidden.csv", {"zero": "either"}, [("zero-hidden", [])] * 5),
        ("hand-order.csv", {"card_order": "hands"}, [("hand-order", [])] * 4),
        ("ten-zero.json", {}, [("ten-zero", [])] * 3),
        ("evolution.json", {}, [("tbl9", ["-40.00", "-5.00"])]),
        ("bet-codes.csv", {}, [("bet-codes", ["-40.00"]), ("bet-codes", ["110.00"])]),
        ("labelled.json", {}, [("3", ["20.00"])]),
        ("winner.csv", {}, [("winner", [])] * 3),
        ("float.json", {}, [("float", ["2.85"])]),
        ("cardp1.csv", {}, [("cardp1", [])] * 2),
        ("flat-bets.csv", {}, [("flat-bets", ["25.00"]), ("flat-bets", ["-60.00"])]),
        ("no-commission.csv", {}, [("T2", ["500.00"]), ("T2", ["200.00"])]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_history_gives_its_rounds_and_bets_once(run, books, names, options, rounds):
    for name in names.split():
        _, refused, said = run(name, **options)
        assert refused == [] and "--source" not in said
    assert played(books) == rounds
    assert rows(books, "exceptions", code="mispay") == []
    assert {run(name, **options)[0] for name in names.split()} == {0}


def test_labelled_hands_go_to_their_sides(run, books):
    run("labelled.json")
    assert rows(books, "replay", "player banker") == [(["8S", "QH"], ["2C", "5D"])]


def test_a_bet_takes_its_participants_id(run, books):
    assert run("evolution.json") == (2, [], "")
    assert [bet["patron"] for bet in rows(books, "replay")[0]["bets"]] == ["u7", "u7"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("formula.xlsx", "E3 is a formula with no saved value"),
        ("zero-hidden.csv", "--zero either"),
        ("zero-crash.csv", "--zero either"),
        ("hand-order.csv", "--card-order hands"),
        ("rated-as.csv", "--column 'patron=Rated As'"),
        ("cash-desk.csv", "--column 'amount=Original Amount'"),
        ("cash-desk.csv", "column 'Badge' is not read"),
        ("master-game-report.csv", "is a summary"),
        ("card-codes.json", "numeric codes"),
    ],
)
def test_a_refusal_names_its_cause(run, books, name, words):
    _, refused, said = run(name)
    assert refused and words in said and "swapped" not in said
    assert books.position == 1


def test_a_card_that_no_reading_of_zero_explains_is_refused_alone(run):
    assert run("zero-crash.csv", zero="either")[:2] == (2, [(3, "card-not-due")])


def test_a_sum_under_a_denomination_is_a_value(run, books):
    run("denominations.csv")
    assert rows(books, "drop", "opener closer") == [("101000.00", "98400.00")]


def test_a_time_after_midnight_is_on_the_date_after_its_gaming_date(run, books):
    run("register.csv")
    assert rows(books, "trail", "day at", record="g") == [
        ("2026-03-14", "2026-03-15T01:15:00+00:00")
    ]


def test_an_id_is_as_its_cell_shows_it(run, books):
    run("sheet-id.xlsx")
    assert rows(books, "ctr", "patron cash_in") == [("00073", "11000.00")]


def test_ids_that_look_alike_are_named_until_they_are_linked(run, books, pitledger):
    assert "'K204' and 'K204 ' look alike" in run("lookalike.jsonl")[2]
    [note] = [n for n in pitledger("report", "ctr", "--format=json").json()["notes"] if "K204" in n]
    assert "'K204' and 'K204 '" in note and "12,000.00" in note
    link = {"type": "link_patron", "patron": "K204 ", "same_as": "K204"}
    assert books.submit([{"id": "l", "at": "2026-05-15T12:00:00"} | link]).accepted == 1
    linked = pitledger("report", "ctr", "--format=json").json()
    assert [row["cash_in"] for row in linked["rows"]] == ["12000.00"]
    assert "look alike" not in str(linked["notes"])


def test_a_days_three_sheets_go_in_at_once_and_once_only(run, books):
    assert run("paper-day.xlsx")[1:] == ([], "")
    assert rows(books, "drop", "day table drop win") == [
        ("2026-03-14", "MB1", "16250.00", "5650.00"),
        ("2026-03-14", "MB2", "18000.00", "3000.00"),
    ]
    position = books.position
    assert (run("paper-day.xlsx"), books.position) == ((0, [], ""), position)


def test_a_log_may_run_newest_first(run):
    assert run("log-reversed.csv") == (3, [], "")


def test_one_birth_date_settles_the_order_of_the_others(books, pitledger):
    pitledger("patron", "load", CASES / "birth.csv")
    assert Vault(books).read(["P1"])["P1"].birth_date == "1971-06-05"


@pytest.mark.parametrize(
    ("names", "options", "report", "keys", "right"),
    [
        (
            "marker-kind.csv",
            {},
            "markers",
            "marker kind",
            [("7001", "front_money"), ("7002", "credit")],
        ),
        (
            "rated-as.csv",
            {"columns": {"patron": "Rated As"}},
            "ctr",
            "patron cash_in",
            [("K2", "12000.00")],
        ),
        ("cage-headers.csv", {}, "ctr", "patron cash_in", [("C-31", "11000.00")]),
        ("receipt-1.csv receipt-2.csv", {}, "ctr", "patron", []),
        ("markers-on-slip.csv", {}, "drop", "credits", [("2000.00",)]),
        ("box-contents.csv", {}, "drop", "drop", [("8500.00",)]),
    ],
    ids=lambda value: value if str(value).endswith("csv") else "",
)
def test_paperwork_gives_the_right_books(run, books, names, options, report, keys, right):
    assert [run(name, **options)[1] for name in names.split()] == [[]] * len(names.split())
    assert rows(books, report, keys) == right


def test_cash_out_beside_a_buy_in_is_a_redemption(run, books):
    run("cash-out.csv")
    kinds = [data.get("kind") for (data,) in rows(books, "trail", "data")]
    assert [*filter(None, kinds)] == ["chip_purchase", "chip_redemption"]


def test_naming_the_columns_afterwards_records_nothing_twice(run, books):
    run("read-again.csv")
    assert run("read-again.csv", columns={"patron": "patron_uuid", "at": "occurred_at"})[:2] == (
        0,
        [],
    )
    assert rows(books, "ctr", "patron cash_in cash_out") == [("a71", "12000.00", "2800.00")]


def test_another_order_of_dates_offers_to_take_the_first_import_back(run, books, pitledger):
    run("two-orders.csv", dates="mdy")
    accepted, _, said = run("two-orders.csv", dates="dmy")
    assert accepted == 0 and "void-import 1" in said and "2 rows, 2026-05-11" in said
    assert rows(books, "drop", "day") == [("2026-05-11",)]
    signed = "--signed=supervisor=E1", "--signed=auditor=E2"
    pitledger("void-import", "1", "--reason=Day and month were swapped", *signed)
    assert "--dates dmy" in run("two-orders.csv")[2]
    assert run("two-orders.csv", dates="dmy")[0] == 2
    assert rows(books, "drop", "day win") == [("2026-11-05", "4000.00")]


SIGNED = {"signed": {"controller": "E1", "auditor": "E9"}}


def test_a_marker_from_before_the_ledger_is_revenue_only_when_it_is_paid(run, books):
    old = {"kind": "marker", "patron": "P5", "marker": "880", "issued": "2025-11-20"}
    balance = {"id": "old", "type": "opening_balance", "at": "2026-01-05T06:00", "amount": 20_000}
    books.submit(balance | old | SIGNED)
    assert run("go-live.csv")[:2] == (4, [])
    assert rows(books, "receivables", "owed") == [("15000.00",)]
    assert rows(books, "revenue", "month gross_revenue", by="month") == [("2026-01", "7000.00")]
    assert projections.report(books, "revenue").caution is None


def test_a_returned_check_leaves_its_payments_month_as_it_was(run, books):
    assert run("returned-check.csv")[:2] == (6, [])
    books.submit({"id": "back", "type": "return_check", "at": "2026-02-06T12:00", "of": "pay"})
    assert rows(books, "revenue", "gross_revenue", by="month") == [("10000.00",), ("-10000.00",)]
    assert rows(books, "receivables", "patron owed") == [("P1", "10000.00")]


def test_each_thing_in_a_box_is_kept_apart(run, books):
    assert run("box-contents.csv")[:2] == (1, [])
    assert rows(books, "boxes", "cash foreign coupons promotional_chips in_drop") == [
        ("8000.00", "500.00", "300.00", "200.00", "8500.00")
    ]
