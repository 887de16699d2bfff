"""A history's rows are known again, however the file was ordered, cut or grown."""

import json
import random
from collections import Counter

import pytest

import projections
from tests.support.records import rows

FIELDS = {
    "cards alone": "player banker",
    "dates": "date player banker",
    "round numbers": "round player banker",
    "shoes and rounds": "shoe round player banker",
    "bets with times": "at patron on amount player banker",
    "bets with rounds": "shoe round patron on amount player banker",
    "bets with their own ids": "id round at patron on amount player banker",
}


def history(seed, has_bets):
    """Thirty naturals, which are lawful whatever the other hand, with up to three bets each."""
    rng = random.Random(seed)

    def hand(*ranks):
        return " ".join(rng.choice(own) + rng.choice("SHDC") for own in ranks)

    found = []
    for number in range(1, 31):
        round = {"shoe": 1, "round": number, "date": f"2026-03-{14 + number // 20}"}
        round |= {"at": f"2026-03-14 20:{number:02}", "player": hand("89", "TJQK")}
        round |= {"banker": hand("A23456789TJQK", "A23456789TJQK")}
        for _ in range(rng.randint(1, 3) if has_bets else 1):
            bet = {"patron": rng.choice("AB"), "on": rng.choice("PB"), "amount": rng.choice("57")}
            found.append(round | bet | {"id": f"b{len(found)}"})
    return found


def file(fields, own):
    return "\n".join(",".join(str(row.get(f, f)) for f in fields.split()) for row in [{}, *own])


def held(ledger):
    """The cards of each round, and of each bet with its patron and stake."""
    rounds = [(" ".join(r["player"] + r["banker"]), r["bets"]) for r in rows(ledger, "replay")]
    bets = [(cards, b["patron"], b["amount"][0]) for cards, own in rounds for b in own]
    return sorted(cards for cards, _ in rounds), Counter(bets)


def expected(own, has_bets):
    cards = {row["round"]: f"{row['player']} {row['banker']}" for row in own}
    bets = [(cards[row["round"]], row["patron"], row["amount"]) for row in own if has_bets]
    return sorted(cards.values()), Counter(bets)


@pytest.mark.parametrize("layout", FIELDS)
def test_a_file_that_grows_at_either_end_or_is_reordered_counts_once(imports, ledger, layout):
    fields, has_bets = FIELDS[layout], "bets" in layout
    whole = history(layout, has_bets)
    shuffled = random.Random(1).sample(whole, len(whole))
    parts = [[row for row in whole if row["round"] in own] for own in (range(9, 20), range(20))]
    for own in (*parts, whole[::-1], shuffled, whole[5:]):
        assert not imports(file(fields, own), table="B1").failed
    assert held(ledger) == expected(whole, has_bets)


@pytest.mark.parametrize("layout", [name for name in FIELDS if "bets" in name])
def test_late_bets_join_their_rounds_and_the_ledger_verifies(imports, ledger, layout):
    whole = history(layout, True)
    for own in (whole[1::2], whole):
        assert not imports(file(FIELDS[layout], own), table="B1").failed
    assert held(ledger) == expected(whole, True)
    assert projections.verify(ledger).problems == []


def test_rows_that_cannot_be_told_from_held_ones_are_questions(imports, ledger):
    first, other = history(1, False), history(2, False)
    imports(file("player banker", first))
    other[5], other[15] = first[3], first[20]
    position, outcome = ledger.position, imports(file("player banker", other))
    assert [question.line for question in outcome.open_questions] == [7, 17]
    assert ledger.position == position
    assert imports(file("player banker", other), keep_row=["7"], skip_row=["17"]).counts == (
        29,
        1,
        0,
    )


def test_a_number_that_starts_again_does_not_make_two_rounds_one(imports):
    first, other = history(1, False), history(2, False)
    other[5] = first[5]
    for own in (first, other):
        outcome = imports(
            file("round player banker", [row | {"round": row["round"] % 3} for row in own])
        )
    assert [question.line for question in outcome.open_questions] == [7]


def test_a_bet_that_was_settled_under_other_rules_is_no_mere_duplicate(imports):
    bets = "id,on,amount,player,banker\n1,B,5,2D 3C,KH 9S\n"
    imports(bets)
    [question] = imports(bets, name="again.csv", rules={"variant": "no-commission"}).open_questions
    assert "no-commission rules" in str(question.text) and "standard rules" in str(question.text)
    assert imports(bets, rules={"variant": "no-commission"}, keep_row=["all"]).counts[0] == 0


def test_a_changed_stake_is_named_and_never_a_second_bet(imports):
    bets = "shoe,round,patron,on,amount,player,banker\n1,1,A,P,{},KH 9S,2D 3C\n"
    imports(bets.format(50))
    changed = imports(bets.format(70))
    assert changed.counts == (0, 0, 1) and "70.00" in changed.said
    assert "--source" not in changed.said


def test_a_bet_that_was_cancelled_after_it_was_imported_is_named(imports):
    bets = "id,on,amount,player,banker,status\n1,P,5,KH 9S,2D 3C,{}\n"
    imports(bets.format("Settled"))
    [question] = imports(bets.format("Refunded")).open_questions
    assert question.code == "cancelled-since"
    assert not imports(bets.format("Refunded"), keep_row=["2"]).failed


def test_an_envelope_gives_its_values_to_rounds_and_they_to_their_bets(imports, ledger):
    seats = [
        {"userId": "u1", "bets": [{"betCode": "BAC_Player", "stake": 10}]},
        {"userId": "u2", "bets": []},
        {"userId": "u3", "bets": [{"betCode": "Tie", "stake": 7, "status": "Cancelled"}]},
        {"userId": "u4", "bets": [{"betCode": "BankerPair", "stake": 2}]},
    ]
    game = {"id": "g1", "playerCards": ["KH", "9S"], "bankerCards": ["2D", "2C"], "seats": seats}
    export = {"id": "export-1", "data": [{"date": "2026-03-14", "games": [game]}], "tableId": 9}
    assert imports(json.dumps(export)).counts == (2, 0, 0)
    [(table, day, bets)] = rows(ledger, "replay", "table day bets")
    assert (table, day) == ("9", "2026-03-14")
    assert [(bet["patron"], bet["net"]) for bet in bets] == [("u1", "10.00"), ("u4", "22.00")]
