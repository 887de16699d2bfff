import json

import pytest

import projections
from ledger import Ledger
from ledger.importing import importer, parsing
from ledger.importing.importer import Importer
from ledger.importing.line import Line
from ledger.runtime.processes import Pool
from tests.support.house import House
from tests.support.records import BANKER_WINS, PLAYER_WINS, WHY, Script, rows


def run(ledger, records, written=lambda *_: None, **options):
    texts = [r if isinstance(r, bytes) else json.dumps(r).encode() for r in records]
    lines = [
        Line(n, text, hand=b'"type"' not in text and b"{" in text)
        for n, text in enumerate(texts, 1)
    ]
    with Importer(ledger, **options) as importing:
        return importing.run("day.jsonl", lines, written)


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr(importer, "_RECORDS_A_BATCH", 3)
    monkeypatch.setattr(importer, "_BATCHES_A_COMMIT", 2)


@pytest.fixture
def records():
    return House(1, [{"commission_due": "marked"}, {}]).records


def test_an_import_stores_what_one_record_at_a_time_would(stored, ledger, records):
    assert run(stored, records).accepted == len(records)
    for record in records:
        ledger.submit(record)
    assert rows(stored, "drop") == rows(ledger, "drop")
    played = "table shoe round at dealer player banker winner"
    assert rows(stored, "replay", played) == rows(ledger, "replay", played)
    assert projections.verify(stored).ok


def test_a_file_with_a_refused_last_record_writes_nothing(stored, records):
    done = run(stored, [*records, records[0] | {"amount": "1"}])
    assert [(r.line, r.code) for r in done.refused] == [(len(records) + 1, "id-reused")]
    assert (done.accepted, done.position, stored.position) == (len(records), 1, 1)


def test_a_dry_run_needs_no_key_and_sees_earlier_files(stored, db, records):
    with Ledger.open(db) as keyless, Importer(keyless, dry_run=True) as importing:
        for part in (records[:20], records[20:]):
            done = importing.run("f", [Line(1, json.dumps(record).encode()) for record in part])
            assert (done.accepted, done.refused, done.position) == (len(part), [], 1)


def test_running_again_completes_the_prefix_that_an_interruption_left(stored, records):
    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(stored, records, interrupt)
    done = run(stored, records)
    assert (done.duplicates, done.accepted) == (6, len(records) - 6)
    assert projections.verify(stored).ok


def test_an_import_goes_on_after_another_writer(stored, db, key, records):
    with Ledger.open(db, key) as other:
        cage = Script(other, None)
        done = run(stored, records, lambda *_: cage("cage", kind="deposit", amount=1, source="c"))
    assert (done.accepted, done.refused) == (len(records), [])
    assert set(rows(stored, "drop", "variance")) == {("0.00",)}
    assert projections.verify(stored).ok


def test_an_import_stops_where_another_writer_made_it_unlawful(stored, db, key):
    send = Script(None)
    for slip in range(20):
        send("fill", slip=slip, amount=1)
    with Ledger.open(db, key) as other:
        rival = Script(None).make("fill", slip=9, amount=1, source="rival")
        done = run(stored, send.sent, lambda *_: other.submit(rival))
    assert [(r.line, r.code) for r in done.refused] == [(10, "slip-reused")]
    assert not done.complete and projections.verify(stored).ok


@pytest.mark.parametrize("bad", [{"card": "ZZ"}, {"hand": "player"}, b"Jane Doe, 123-45-6789"])
@pytest.mark.parametrize("rounds_after", [0, 2])
def test_quarantine_turns_the_broken_round_into_a_misdeal_once(stored, bad, rounds_after):
    send = Script(None).open()
    send("bet", round=1, on="player", amount=5)
    for hand, card in zip(["player", "banker"] * 2, "92K3", strict=True):
        send("card", round=1, hand=hand, card=card)
    send.sent[-1] = bad if isinstance(bad, bytes) else send.sent[-1] | bad
    for number in range(2, 2 + rounds_after):
        send.deal(number, PLAYER_WINS)
    first = run(stored, send.sent, quarantine=True)
    assert [refused.line for refused in first.refused] == [7]
    # A file may end in the middle of a round, so a missing card shows only when play moves on.
    is_held = bad == {"hand": "player"}
    codes = ["misdeal"] * (is_held or rounds_after > 0) + ["quarantined"] * (not is_held)
    assert sorted(c for (c,) in rows(stored, "exceptions", "code") if c != "unclosed") == codes
    assert rows(stored, "replay", "winner") == [(None,)] + [("player",)] * rounds_after
    assert run(stored, send.sent, quarantine=True).position == first.position
    assert "Jane" not in json.dumps(rows(stored, "trail"))
    assert projections.verify(stored).ok


def test_a_quarantined_card_is_not_taken_later_when_it_happens_to_fit(stored):
    send = Script(None).open()
    send("card", round=2, hand="banker", card="9")
    send("card", round=2, hand="player", card="K")
    position = run(stored, send.sent, quarantine=True).position
    assert run(stored, send.sent, quarantine=True).position == position


def test_a_mended_record_takes_its_id_and_answers_the_exception(ledger):
    record = Script(None).make("cage", kind="deposit", amount="1.234")
    run(ledger, [record], quarantine=True)
    assert rows(ledger, "exceptions", "code day") == [("quarantined", "2026-01-05")]
    assert run(ledger, [record | {"amount": "1.23"}]).accepted == 1
    assert rows(ledger, "exceptions") == []


def test_rows_of_bets_join_their_round_even_across_files(stored):
    hands = dict(zip(("player", "banker"), BANKER_WINS, strict=True))
    row = {"table": "H", "shoe": "s", "round": "7", "amount": "20", **hands}
    run(stored, [row | {"id": 1, "on": "banker", "net": "19"}])
    run(
        stored,
        [row | {"id": 2, "on": "player", "net": "0"}, row | {"id": 3, "round": "8", "on": "tie"}],
    )
    assert rows(stored, "play", "day rounds bets handle") == [(None, 2, 3, "60.00")]
    assert rows(stored, "exceptions", "code amount") == [("mispay", "-20.00")]
    assert rows(stored, "drop") == [] and projections.verify(stored).ok


def dealt(send, cards, round=1):
    for hand, card in (word.split(":") for word in cards.split()):
        send("card", round=round, hand={"P": "player", "B": "banker"}[hand], card=card)


@pytest.mark.parametrize(
    ("cards", "winner"),
    [
        ("P:4S B:?? P:AH B:2C P:5D B:5H", None),
        ("P:?? B:KC P:9H B:2C", None),
        ("P:4S P:AH B:2C P:5D B:5H", None),
        ("P:4S B:2C P:2H B:?? B:5H", None),
        ("P:9S P:9S B:2C P:KH B:3C", None),
        ("P:9S B:?? B:2C P:KH B:3C", "player"),
        ("P:4S B:2C P:2H B:2D P:9D B:3H", None),
    ],
)
@pytest.mark.parametrize("has_bet", [True, False])
def test_no_card_slides_into_the_place_of_a_quarantined_one(ledger, cards, winner, has_bet):
    send = Script(None).open()
    if has_bet:
        send("bet", round=1, on="banker", amount=5)
    dealt(send, cards)
    send.deal(2, PLAYER_WINS)
    position = run(ledger, send.sent, quarantine=True).position
    assert dict(rows(ledger, "replay", "round winner")).get(1) == winner
    assert len(rows(ledger, "exceptions", code="misdeal")) == (winner is None)
    assert rows(ledger, "replay", "winner", round=2) == [("player",)]
    assert run(ledger, send.sent, quarantine=True).position == position
    assert projections.verify(ledger).ok


def test_rounds_after_a_quarantined_shuffle_do_not_join_the_old_shoe(ledger):
    send = Script(None).open()
    send.deal(1, PLAYER_WINS)
    send("shuffle", shoe="2", decks=80)
    send.deal(1, BANKER_WINS)
    send.deal(2, BANKER_WINS)
    codes = [refused.code for refused in run(ledger, send.sent, quarantine=True).refused]
    assert codes == ["bad-record"]
    assert rows(ledger, "replay", "shoe round") == [("1", 1), ("inferred-1", 1), ("inferred-1", 2)]
    assert len(rows(ledger, "exceptions", code="inferred-shoe")) == 1


def test_a_quarantined_buy_in_leaves_the_round_in_play_alone(ledger):
    send = Script(None).open()
    send("bet", round=1, on="player", amount=5)
    send("buy_in", amount="1.234")
    run(ledger, send.sent, quarantine=True)
    send.deal(1, PLAYER_WINS)
    assert run(ledger, send.sent[-1:]).refused == []


def test_lines_that_another_process_parsed_give_the_same_ledger(ledger, records, monkeypatch):
    monkeypatch.setattr(parsing, "_SHARED_AFTER_LINES", 0)
    bad = records[0] | {"id": "bad", "amount": "1.234"}
    with Pool(1) as pool:
        done = run(ledger, [*records[:7], bad, *records[7:]], quarantine=True, pool=pool)
    assert [(refused.line, refused.code) for refused in done.refused] == [(8, "bad-record")]
    assert ledger.submit(records).duplicates == len(records)
    assert set(rows(ledger, "drop", "variance")) == {("0.00",)}


def test_a_line_refused_in_another_process_gives_its_neighbours_their_own_ids(ledger, monkeypatch):
    monkeypatch.setattr(parsing, "_SHARED_AFTER_LINES", 0)
    first, second = (Script(None).make("fill", id=f"f{n}", slip=n, amount=5) for n in (1, 2))
    ledger.submit(first)
    with Pool(1) as pool:
        bad = first | {"id": "bad", "amount": "1.234"}
        done = run(ledger, [bad, second, first, second], quarantine=True, pool=pool)
    assert (done.accepted, done.duplicates, [one.line for one in done.refused]) == (1, 2, [1])
    assert projections.verify(ledger).ok


def slips(*numbers):
    send = Script(None)
    return [send.make("fill", slip=number, amount=5) for number in numbers]


def test_a_held_row_is_refused_again_until_it_is_mended(ledger):
    run(ledger, slips(1, 1), quarantine=True)
    assert [code for (code,) in rows(ledger, "exceptions", "code")].count("held") == 1
    position = ledger.position
    for quarantine in (False, True):
        again = run(ledger, slips(1, 1), quarantine=quarantine)
        assert ([no.code for no in again.refused], again.position) == (["slip-reused"], position)
    assert run(ledger, slips(1, 2)).accepted == 1
    assert rows(ledger, "exceptions", code="held") == []
    assert run(ledger, slips(1, 2)).duplicates == 2 and projections.verify(ledger).ok


def test_held_cash_counts_once_when_a_later_import_lets_its_record_in(ledger):
    send = Script(ledger).open()
    send("issue_marker", marker="M", patron="P1", amount="9000")
    paid = send.make("repay_marker", marker="M", amount="12000", tender="cash")
    run(ledger, [paid], quarantine=True)
    assert rows(ledger, "ctr", "patron cash_in") == [("P1", "12000.00")]
    send("correct", of="r3", amount="19000", **WHY)
    assert run(ledger, [paid]).accepted == 1
    assert rows(ledger, "ctr", "patron cash_in") == [("P1", "12000.00")]
    assert rows(ledger, "drop", "cash_recorded markers_repaid") == [("12000.00", "12000.00")]


def test_another_row_of_the_same_file_does_not_take_a_held_rows_id(ledger):
    first, held = slips(1, 1)
    done = run(ledger, [first, held, held | {"slip": 2}], quarantine=True)
    assert [refused.code for refused in done.refused] == ["slip-reused", "id-reused"]
    assert len(rows(ledger, "exceptions", code="held")) == 1


def test_a_row_is_held_afresh_if_another_writer_comes_first(stored, db, key):
    send = Script(None).open()
    for number in range(1, 9):
        send("bet", round=number, on="player", amount=5)
        send.deal(number, (["4S", "AH"], ["KC", "4D"]) if number == 7 else PLAYER_WINS)
    send("fill", slip=9, amount=1)
    with Ledger.open(db, key) as other:
        rival = Script(None).make("fill", slip=9, amount=1, source="rival")
        done = run(stored, send.sent, lambda *_: other.submit(rival), quarantine=True)
    assert [refused.code for refused in done.refused] == ["card-missing", "slip-reused"]
    assert (done.complete, done.accepted) == (True, len(send.sent) - 2)
    assert rows(stored, "replay", "status").count(("decided",)) == 7
    assert projections.verify(stored).ok


@pytest.mark.parametrize(
    "change", [{"amount": "400"}, {"tender": "chips"}, {"marker": "N"}, {"type": "transfer_marker"}]
)
def test_an_import_cannot_take_held_cash_away(ledger, change):
    send = Script(ledger).open()
    send("issue_marker", marker="M", patron="P1", amount="500")
    send("issue_marker", marker="N", patron="P2", amount="50000")
    paid = send.make("repay_marker", marker="M", amount="12000", tender="cash")
    run(ledger, [paid], quarantine=True)
    other = {k: v for k, v in (paid | change).items() if "type" not in change or k not in SUMS}
    assert run(ledger, [other]).refused
    assert rows(ledger, "ctr", "patron cash_in") == [("P1", "12000.00")]


SUMS = "amount", "tender"


def test_a_log_that_is_given_its_opener_plays_on_past_its_misdeal(ledger):
    send = Script(None).open()
    for round, hands in enumerate([(["4S", "AH"], ["KC", "4D"]), PLAYER_WINS], 1):
        send("bet", round=round, on="player", amount=5)
        send.deal(round, hands)
    run(ledger, send.sent[2:], quarantine=True)
    assert len(run(ledger, send.sent, quarantine=True).refused) == 1
    assert rows(ledger, "replay", "status") == [("misdeal",), ("decided",)]
    assert projections.verify(ledger).ok


def test_a_malformed_row_that_is_mended_and_then_held_has_one_exception(ledger):
    first, second = slips(1, 1)
    run(ledger, [first, second | {"amount": "5,OOO"}], quarantine=True)
    run(ledger, [first, second], quarantine=True)
    assert rows(ledger, "exceptions", code="quarantined") == []
