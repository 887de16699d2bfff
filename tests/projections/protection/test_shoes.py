"""Leads from the cards alone."""

from random import Random

import pytest

import projections
from cli.actions.import_files import import_files
from cli.readers import Options
from cli.simulator.cheats import with_slug
from ledger import Ledger
from ledger.baccarat.cards import RANKS, VALUE
from ledger.baccarat.drawing import dealing_order
from tests.support.records import DAY, rows
from tests.support.shoes import dealt, play, shuffled

NEW_DECKS = [rank + suit for suit in "SDCH" for rank in RANKS] * 8


def leads(ledger, keys="code day tables", **options):
    return rows(ledger, "protection", keys, **options)


def test_the_same_shoe_at_two_tables_is_one_lead(stored):
    play(stored, "B1", [shuffled(1)], dealers=["D1"])
    before = stored.position
    play(stored, "B2", [shuffled(1)], dealers=["D2"], bets=lambda *_: [("P7", "tie", 5)])
    cards = sum(len(player + banker) for player, banker in dealt(shuffled(1)))

    [lead] = rows(stored, "protection")

    assert list(lead)[:8] == [
        "code",
        "day",
        "tables",
        "patrons",
        "dealers",
        "chance",
        "message",
        "positions",
    ]
    assert list(lead.values())[:6] == [
        "repeated-run",
        DAY,
        ["B1", "B2"],
        ["P7"],
        ["D1", "D2"],
        "1E-12",
    ]
    assert lead["message"].startswith(f"{cards} cards in rounds 1 to 79 of shoe 1 at B2 (")
    assert "rounds 1 to 79 of shoe 1 at B1, in the same order." in lead["message"]
    assert lead["positions"] == [at for (at,) in rows(stored, "replay", "position")]
    assert not leads(stored, as_of=before)


def test_fair_shoes_give_no_lead(ledger):
    for table in range(3):
        play(ledger, f"B{table}", [shuffled(f"{table} {shoe}") for shoe in range(3)])

    assert not leads(ledger)


@pytest.mark.parametrize(("step", "words"), [(1, "in the same order"), (-1, "in reverse")])
def test_a_slug_of_twelve_is_found_either_way(ledger, step, words):
    slug = shuffled(1)[100:112][::step]
    play(ledger, "B1", [shuffled(1)])
    play(ledger, "B2", [with_slug(shuffled(2), slug, 150, Random(1))], "2026-01-06")

    [(day, message)] = leads(ledger, "day message")

    assert day == "2026-01-06" and not leads(ledger, day=DAY)
    assert f"({' '.join(slug)})" in message and f"on {DAY}, {words}." in message


def test_a_slug_in_the_order_of_discard_is_found_two_shoes_back(ledger):
    slug = [card for player, banker in dealt(shuffled(1))[20:24] for card in banker + player]
    play(ledger, "B1", [shuffled(1), shuffled(2), with_slug(shuffled(3), slug, 50, Random(1))])

    [(message,)] = leads(ledger, "message")

    assert "of shoe 3 at B1" in message and "may have been discarded" in message


@pytest.mark.parametrize(("day", "found"), [("2026-02-03", 1), ("2026-02-04", 0)])
def test_cards_are_compared_over_thirty_days(ledger, day, found):
    play(ledger, "B1", [shuffled(1)], day, most=10)
    play(ledger, "B2", [shuffled(1)], DAY, most=10)

    assert leads(ledger, "day") == leads(ledger, "day", day=day) == [(day,)] * found


@pytest.mark.parametrize(
    "order",
    [
        NEW_DECKS,
        (NEW_DECKS[30:] + NEW_DECKS[:30])[::-1],
        sorted(NEW_DECKS[:52], key=lambda card: card[0]) * 8,
        with_slug(shuffled(1), NEW_DECKS[:26], 200, Random(1)),
        [NEW_DECKS[n + (1, -1)[n % 2]] for n in range(416)],
        Random(1).sample(NEW_DECKS[:52], 52) * 8,
    ],
    ids=["new", "cut", "by rank", "half a deck", "neighbours swapped", "another maker's order"],
)
def test_a_shoe_in_or_near_new_deck_order_is_one_lead(ledger, order):
    play(ledger, "B1", [order])

    assert leads(ledger) == [("unshuffled", DAY, ["B1"])]


@pytest.mark.parametrize(
    "written",
    [lambda card: card[0], lambda card: card[0] if VALUE[card] else "0"],
    ids=["ranks", "values"],
)
def test_undated_hand_histories_without_suits_give_leads(pitledger, tmp_path, written):
    slug = shuffled(1)[7:27]
    orders = {"A": shuffled(1), "B": with_slug(shuffled(2), slug, 90, Random(1)), "C": NEW_DECKS}
    lines = [
        f"B1,{shoe},{' '.join(map(written, player))},{' '.join(map(written, banker))}"
        for shoe, order in orders.items()
        for player, banker in dealt(order)
    ]
    (tmp_path / "hands.csv").write_text("\n".join(["table,shoe,player,banker", *lines]))
    pitledger("init", "--timezone", "UTC")
    pitledger("import", "hands.csv")

    with Ledger.open(tmp_path / "pitledger.db") as ledger:
        found = dict(leads(ledger, "code message"))

    assert found.keys() == {"repeated-run", "unshuffled"}
    assert "of shoe B at B1" in found["repeated-run"] and "of shoe A" in found["repeated-run"]
    assert "of shoe C at B1" in found["unshuffled"]
    assert "only cards were tested" in pitledger("report", "protection").output


def test_a_round_that_a_file_repeats_is_no_lead(send):
    hands = next(hands for hands in dealt(shuffled(1)) if len(dealing_order(*hands)) == 6)
    send.open()
    for round in (1, 2, 3):
        send.deal(round, hands)

    assert not leads(send.ledger)


def test_real_rounds_give_no_lead(pitledger, shared):
    columns = "cards=pk", "id=rs", "at=updated_at", "winner=transformationResult"
    pitledger("init", "--timezone", "UTC")
    named = (f"--column={column}" for column in columns)
    pitledger("import", str(shared / "real/live-rounds.csv"), "--quarantine", *named)

    answer = pitledger("report", "protection").output

    assert "Nothing to show" in answer and "Rounds tested: 3,306." in answer


@pytest.fixture
def history(ledger, tmp_path):
    def load(header, lines):
        (file := tmp_path / "B1.csv").write_text("\n".join([f"{header},player,banker", *lines]))
        list(import_files(ledger, [str(file)], Options(), sender="test"))
        return projections.report(ledger, "protection")

    return load


def cells(hands):
    return ",".join(map(" ".join, hands))


def test_a_history_with_a_row_for_each_bet_and_no_round_is_dealt_once(history):
    lines = [
        f"1,P{n},banker,10,{cells(hands)}" for hands in dealt(shuffled(6), 35) for n in range(7)
    ]

    assert not history("shoe,patron,bet,amount", lines).rows


def test_a_history_in_any_order_is_read_by_its_round_numbers(history):
    orders = shuffled(1), with_slug(shuffled(2), shuffled(1)[61:49:-1], 150, Random(1))
    lines = [f"{s},{n},{cells(h)}" for s in (0, 1) for n, h in enumerate(dealt(orders[s]), 1)]

    [lead] = history("shoe,round", Random(1).sample(lines, len(lines))).rows

    assert lead["message"].startswith("12 cards") and "in reverse" in lead["message"]


def test_a_shoe_that_the_table_and_a_vendor_both_sent_is_no_repeat(ledger, history):
    play(ledger, "B1", [shuffled(1)], most=20)

    report = history("table,date,shoe", [f"B1,{DAY},1,{cells(h)}" for h in dealt(shuffled(1), 20)])

    assert not report.rows and "Rounds tested: 20." in report.notes[1]
    assert "also sent by another system" in report.notes[-1]


def test_a_history_with_no_shoes_has_repeats_but_no_count(history):
    report = history("bet,amount", [f"tie,5,{cells(hands)}" for hands in dealt(shuffled(1)) * 2])

    assert {lead["code"] for lead in report.rows} == {"repeated-run"}
    assert "counting was not tested" in " ".join(report.notes)
