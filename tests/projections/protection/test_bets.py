"""Leads from bets and payouts."""

from random import Random

import pytest

import projections
from ledger.baccarat.cards import VALUE, total
from ledger.errors import BadRecord, Refusal
from tests.projections.protection.measure import finds, simulated
from tests.support.records import DAY, TWO, Script, rows
from tests.support.shoes import dealt, play, shuffled, winner

WEEK = [f"2026-01-{day:02}" for day in range(5, 13)]


def leads(ledger, keys="code patrons", **options):
    return rows(ledger, "protection", keys, **options)


def favoured(hands):
    return "player" if 6 <= VALUE[hands[0][0]] <= 9 else "banker"


def backing_winners(patron):
    return lambda _, hands, __: [(patron, winner(hands), 100)] * (winner(hands) != "tie")


def test_a_sorter_is_found_by_choices_and_others_at_the_table_are_not(ledger):
    def bets(before, hands, _):
        wrong = {"player": "banker", "banker": "player"}[favoured(hands)]
        hedged = [("P3", "player", 50), ("P3", "banker", 50)]
        return [
            ("P1", wrong if len(before) % 10 == 9 else favoured(hands), 5),
            ("P2", "banker", 9),
            *hedged,
        ]

    play(ledger, "B1", [shuffled(1)], bets=bets)

    [(code, patrons, message, positions)] = leads(ledger, "code patrons message positions")
    assert (code, patrons, len(positions)) == ("card-knowledge", ["P1"], 72)
    assert "in 72 of 79 rounds" in message and "bettors watched (up to 3 a day)" in message


def test_bets_that_name_nobody_are_watched_too(ledger):
    play(ledger, "B1", [shuffled(1)], bets=lambda _, hands, __: [(None, favoured(hands), 5)])

    [(code, patrons, message)] = leads(ledger, "code patrons message")
    assert (code, patrons) == ("card-knowledge", []) and "whoever bet at B1" in message


def test_a_win_is_told_in_money_and_only_once(ledger):
    def bets(before, hands, dealer):
        return [*backing_winners("P1")(before, hands, dealer), ("P2", "tie", 1)]

    play(ledger, "B1", [shuffled(1)], bets=bets, most=30)
    won = sum({"player": 100, "banker": 95, "tie": 0}[winner(h)] for h in dealt(shuffled(1), 30))

    [(patrons, message)] = leads(ledger, "patrons message", code="improbable-win")
    assert patrons == ["P1"] and f"patron P1 won {won:,}.00 in" in message


def test_a_team_that_shares_its_win_out_is_found_by_the_shoe(ledger):
    def bets(before, hands, dealer):
        return backing_winners(f"P{len(before) % 6}")(before, hands, dealer)

    play(ledger, "B1", [shuffled(1)], bets=bets, most=36)

    assert leads(ledger, "patrons", code="improbable-win") == [([f"P{n}" for n in range(6)],)]


def test_wins_add_up_over_seven_days_and_over_linked_ids(ledger):
    for number, day in enumerate(WEEK[:4]):
        play(ledger, "B1", [shuffled(day)], day, backing_winners(f"P{number % 2}"), most=5)
    assert not leads(ledger)

    Script(ledger, None, f"{WEEK[4]}T10:00:00")("link_patron", patron="P1", same_as="P0")

    [(message,)] = leads(ledger, "message", code="improbable-win", day=WEEK[3], patron="P1")
    assert message.startswith(f"In the 7 days to {WEEK[3]}, patron P")


@pytest.mark.parametrize(("later", "found"), [("2026-02-03", 1), ("2026-02-04", 0)])
def test_bets_older_than_the_look_back_do_not_count(ledger, later, found):
    for day in (DAY, later):
        play(ledger, "B1", [shuffled(day)], day, backing_winners("P1"), most=11)

    assert len(leads(ledger, code="improbable-win")) == found


def test_a_counter_is_found_though_he_always_has_a_small_side_bet(ledger):
    def bets(before, *_):
        values = [VALUE[card] for hands in before for hand in hands for card in hand]
        running = sum(2 * (value >= 8) - (4 <= value <= 7) for value in values)
        is_high = running * 52 / (416 - len(values)) >= 4
        return [("P1", "dragon7", 100 if is_high else 5), ("P2", "dragon7", 5 + len(before))]

    play(ledger, "B1", [shuffled(seed) for seed in range(8)], bets=bets)

    assert leads(ledger) == [("side-bet-counting", ["P1"])]


def five_patrons(*_):
    return [(f"P{n}", "banker" if n == 1 else "player", 100) for n in range(1, 6)]


def overpaying(choose):
    def after(send, round, hands, bets):
        if round % 7 == 0 and send.sent[-1]["type"] == "deal":
            send("payout", bet=bets[choose(round)], net="200")

    return after


def test_overpayments_that_gather_on_one_patron_are_a_lead(ledger):
    play(ledger, "B1", [shuffled(1)], bets=five_patrons, after=overpaying(lambda _: "P2"))
    due = [{"player": 100, "banker": -100, "tie": 0}[winner(h)] for h in dealt(shuffled(1))[6::7]]

    [(code, patrons, dealers, message)] = leads(ledger, "code patrons dealers message")
    assert (code, patrons, dealers) == ("dealer-patron", ["P2"], ["D1"])
    assert f"overpaid in 11 of 79 rounds, by {11 * 200 - sum(due):,}.00 in all" in message


def test_a_dealer_who_overpays_everyone_alike_is_no_pair(ledger):
    anyone = overpaying(lambda round: f"P{Random(round).randint(1, 5)}")
    play(ledger, "B1", [shuffled(1), shuffled(2)], bets=five_patrons, after=anyone)
    play(ledger, "B2", [shuffled(3), shuffled(4)], bets=five_patrons, dealers=["D2"])

    assert len(rows(ledger, "exceptions", code="mispay")) == 22 and not leads(ledger)


@pytest.mark.parametrize(("voided", "found"), [(["player"], 1), (["player", "banker"], 0)])
def test_voids_are_a_lead_only_if_they_fall_on_a_patrons_losses(ledger, voided, found):
    def after(send, round, hands, _):
        if round % 2 and winner(hands) in voided:
            send("void_round", round=round, reason="a jam", signed=TWO)

    play(ledger, "B1", [shuffled(1), shuffled(2)], bets=five_patrons, after=after)

    assert leads(ledger, "patrons", code="dealer-patron") == [(["P1"],)] * found


def test_luck_with_one_dealer_alone_names_the_pair(ledger):
    def bets(before, hands, dealer):
        return (
            backing_winners("P1")(before, hands, dealer)
            if dealer == "D2"
            else [("P1", "banker", 100)]
        )

    play(ledger, "B1", [shuffled(1), shuffled(2)], bets=bets, dealers=["D1", "D2"], most=30)

    assert leads(ledger, "patrons dealers", code="dealer-patron") == [(["P1"], ["D2"])]


def test_a_filter_selects_leads_and_changes_no_chance(ledger):
    for table in ("B1", "B2"):
        play(ledger, table, [shuffled(table)], bets=backing_winners(f"at {table}"), most=25)
    everything = leads(ledger, "tables chance")

    assert leads(ledger, "tables chance", table="B2") == [e for e in everything if e[0] == ["B2"]]
    assert leads(ledger, "tables", patron="at B1") == [(["B1"],)]
    with pytest.raises(BadRecord, match="must be one of repeated-run, unshuffled"):
        leads(ledger, code="slug")
    with pytest.raises(Refusal, match="surveillance"):
        projections.report(ledger, "protection", roles=["clerk"])


def test_the_simulators_cheats_are_found_and_its_honest_players_are_not(ledger):
    kinds = "sorter", "slug", "new-decks", "peeker"
    planted = simulated(ledger, 1, kinds, tables=4, shoes=1, days=1, a_day=4)

    found = projections.report(ledger, "protection").rows

    assert [cheat.kind for cheat in planted if any(finds(x, cheat) for x in found)] == list(kinds)
    assert all(x["code"] == "unshuffled" or any(finds(x, c) for c in planted) for x in found)


@pytest.mark.parametrize(
    ("bet", "words"),
    [
        (lambda hand, _: ("banker", 2000 if hand == "banker" else 25), "raised or cut the stake"),
        (
            lambda hand, n: (hand, 2000) if n % 3 == 0 else (("player", "banker")[n % 2], 25),
            "raised stake",
        ),
    ],
)
def test_a_reader_who_shows_it_only_in_the_stake_is_found(ledger, bet, words):
    def bets(before, hands, _):
        return [("P1", *bet(favoured(hands), len(before)))]

    play(ledger, "B1", [shuffled(1), shuffled(2)], bets=bets)

    [(message,)] = leads(ledger, "message", code="card-knowledge")
    assert words in message


def test_one_misread_round_is_one_error_however_many_bets_it_overpays(ledger):
    def after(send, round, *_):
        for bet in send.sent[-5:-1] if round % 20 == 0 else ():
            send("payout", bet=bet["id"], net="5000")

    def bets(*_):
        own = [("P9", on, 10) for on in ("player", "tie", "player_pair", "banker_pair")]
        return [*five_patrons(), *own]

    play(ledger, "B1", [shuffled(1)], bets=bets, after=after)

    report = projections.report(ledger, "protection")
    assert len(rows(ledger, "exceptions", code="mispay")) == 12 and not report.rows
    assert "overpayments or voids at B1" in report.notes[-1]


def test_voids_before_the_last_card_count_as_the_cards_lay(send):
    send.open()
    for round, (player, banker) in enumerate(dealt(shuffled(1)), 1):
        send("bet", round=round, patron="P1", on="player", amount="100")
        four = [player[0], banker[0], player[1], banker[1]]
        if total(player[:2]) < total(banker[:2]) - 1:
            send("void_round", round=round, cards=four, reason="a jam", signed=TWO)
        else:
            send.deal(round, (player, banker))

    report = projections.report(send.ledger, "protection", code="dealer-patron")

    [lead] = report.rows
    assert "with the unnamed dealers of B1, patron P1 had" in lead["message"]
    assert "Rounds at B1 name no dealer" in " ".join(report.notes)


def test_a_patron_who_made_no_bet_is_not_passed_as_tested(ledger):
    play(ledger, "B1", [shuffled(1)], bets=five_patrons, most=3)

    assert "names patron 'Z'" in " ".join(
        projections.report(ledger, "protection", patron="Z").notes
    )
