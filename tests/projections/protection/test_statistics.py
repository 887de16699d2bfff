"""Each statistic against a slow, literal version of it, or against the law that it must obey."""

from itertools import product
from math import comb, exp, log, prod
from random import Random

import pytest

from cli.simulator.cheats import with_slug
from ledger.baccarat.cards import DECK, VALUE
from ledger.baccarat.wagers import house_rules
from projections.protection import counting, dealers, first_card
from projections.protection.deck_order import PATTERNS, most_ordered
from projections.protection.lead import Lead
from projections.protection.luck import Result, game_of
from projections.protection.runs import Cards, RunFinder, score
from projections.protection.sittings import Deal, Hand, Sitting, WatchedShoe
from tests.support.shoes import shuffled

GAME = game_of(house_rules(), 8)
# The published chances for eight decks.
BANKER, PLAYER, TIE = 0.458597, 0.446247, 0.095156
PAIR = 31 / 415


def shared_runs(later, earlier, least):
    """Every run that cannot be made longer, found by trying each pair of places."""
    for other in (earlier, earlier[::-1]):
        for here, there in product(range(len(later)), range(len(other))):
            if not (here and there and later[here - 1] == other[there - 1]):
                length = 0
                while later[here + length :][:1] == other[there + length :][:1] != []:
                    length += 1
                if length >= least:
                    yield range(here, here + length)


@pytest.mark.parametrize(("detail", "least"), [(2, 6), (1, 9)])
@pytest.mark.parametrize("seed", range(4))
def test_the_runs_found_are_those_of_a_search_of_every_place(seed, detail, least):
    random, earlier, later = Random(seed), shuffled(seed)[:120], shuffled(seed + 50)
    for place, length in ((0, least + 2), (40, least - 1), (80, least), (120 - least, least)):
        slug = earlier[random.randrange(100) :][:length][:: random.choice((1, -1))]
        later = later[:place] + slug + later[place + length :]
    earlier, later = ([card[:detail] for card in cards[:120]] for cards in (earlier, later))
    finder = RunFinder([Cards(later, 1)], (least - 0.5) * log(13 * 4 ** (detail - 1)))

    runs = list(finder.runs_from(Cards(earlier, 0)))

    assert {run.places for run in runs} == set(shared_runs(later, earlier, least)) != set()
    for run in runs:
        assert [later[n] for n in run.places] == [earlier[n] for n in run.earlier_places]


def test_a_run_is_scored_by_what_both_shoes_show():
    chance = exp(-score(["8S", "Q", "0", "2C"], ["8S", "QH", "KD", "2"], 8))

    assert chance == pytest.approx(8 / 416 * 32 / 415 * 128 / 414 * 32 / 413)


def test_unknown_cards_match_nothing():
    cards = ["?"] * 12 + ["|"]

    assert not list(RunFinder([Cards(cards, 1)], 1).runs_from(Cards(cards, 0)))


@pytest.mark.parametrize(("detail", "each"), [(2, 26), (1, 6.5)])
def test_each_card_in_new_deck_order_multiplies_the_odds(detail, each):
    """Two of 52 cards, or of 13 ranks, are next to any one."""
    found = most_ordered(
        [card[:detail] for card in ["KD", "3S", "4S", "5S", "6S", "7S", "8S", "9S", "2H"]]
    )

    assert (found.places, found.following) == (range(1, 8), [2, 3, 4, 5, 6, 7])
    assert found.score == pytest.approx(6 * log(0.3 + 0.7 * each))


@pytest.mark.parametrize("written", [str, lambda c: c[0], lambda c: c[0] if VALUE[c] else "0"])
def test_fair_shoes_reach_a_score_no_more_often_than_the_bound_says(written):
    bound = log(416 * len(PATTERNS) / 0.2)
    scores = [most_ordered([written(card) for card in shuffled(seed)]).score for seed in range(40)]

    assert min(scores) > 0 and sum(one > bound for one in scores) <= 0.2 * 40


def test_the_odds_of_a_round_are_the_published_ones():
    odds = GAME.odds((("banker", 100_00), ("player_pair", 10_00), ("tie", 5_00)))
    hands = {95_00 - 5_00: BANKER, -105_00: PLAYER, 40_00: TIE}
    pair = {110_00: PAIR, -10_00: 1 - PAIR}
    nets = [(a + b, p * q) for (a, p), (b, q) in product(hands.items(), pair.items())]
    mean = sum(net * p for net, p in nets)

    assert odds.mean == pytest.approx(mean, abs=0.05)
    assert odds.variance == pytest.approx(sum((net - mean) ** 2 * p for net, p in nets), 1e-4)
    assert odds.log_mgf(1e-4) == pytest.approx(
        log(sum(exp(net / 1e4) * p for net, p in nets)), 1e-4
    )


def test_the_evidence_of_a_win_has_a_mean_of_one_even_for_a_martingale():
    mean = 0
    for ends in product([(1, PLAYER), (-1, BANKER), (0, TIE)], repeat=4):
        stake, rounds = 100, []
        for sign, _ in ends:
            rounds.append((GAME, (("player", stake),), sign * stake))
            stake = {1: 100, -1: 2 * stake, 0: stake}[sign]
        mean += prod(chance for _, chance in ends) * exp(Result(rounds).evidence())

    assert mean == pytest.approx(1, abs=1e-4)


def test_one_long_shot_is_no_more_evidence_than_its_own_odds():
    hit = Result([(GAME, (("dragon7", 1_000_00),), 40_000_00)])

    assert hit.z > 6 and exp(hit.evidence()) < 1 / 0.02253


def test_the_evidence_of_foresight_has_a_mean_of_one():
    chances, mean = (4 / 13, 9 / 13, 0.2, 0.9, 0.5), 0
    for rights in product((True, False), repeat=len(chances)):
        made = [first_card.Choice(None, *one) for one in zip(rights, chances, strict=True)]
        likely = prod(q if is_right else 1 - q for _, is_right, q in made)
        mean += likely * exp(first_card.evidence(made))

    assert mean == pytest.approx(1)


@pytest.mark.parametrize("on", counting.SYSTEMS)
def test_a_count_is_balanced(on):
    assert sum(counting.SYSTEMS[on].tags[VALUE[card]] for card in DECK) == 0


def test_a_true_count_is_the_running_count_for_each_deck_left():
    counts = counting.SYSTEMS["dragon7"].true_counts([8, 9, 4, 0, *[1] * 22], 1)

    assert (counts[0], counts[2], counts[26]) == (0, 4 * 52 / 50, 6)


def dragon_sitting(order, is_backed):
    """Rounds of five cards, with a side bet where `is_backed(depth, true count)`."""
    values = bytes(VALUE[card] for card in order[:400])
    deals = [Deal(n, None, "B1", None, GAME, False, 5 * n, False, 0.3) for n in range(80)]
    hands = []
    for deal in deals:
        seen = values[: deal.shown]
        running = sum(2 * (value >= 8) - (4 <= value <= 7) for value in seen)
        side = (("dragon7", 5),) * is_backed(deal.shown, running * 52 / (416 - len(seen)))
        hands.append(Hand(deal, (("player", 5), *side), 0, (), ()))
    return Sitting(WatchedShoe("", 8, values, deals), hands)


def test_a_counter_gathers_evidence_and_a_late_bettor_loses_it():
    def evidence(is_backed):
        sittings = [dragon_sitting(shuffled(seed), is_backed) for seed in range(12)]
        return counting.evidence(list(counting.patterns(sittings, "dragon7")), "dragon7")

    assert evidence(lambda _, count: count >= 4) > log(1e9)
    assert evidence(lambda depth, _: depth >= 330) < 0


def test_one_shoe_is_never_more_evidence_than_there_are_shoes_to_compare():
    eights = [card for card in DECK * 8 if card[0] in "89"][:40]
    sitting = dragon_sitting(with_slug(shuffled(1), eights, 0, Random(1)), lambda _, n: n >= 4)

    assert (
        100 < exp(counting.evidence([*counting.patterns([sitting], "dragon7")], "dragon7")) <= 2001
    )


@pytest.mark.parametrize("careless", [1, 5])
def test_errors_that_fall_by_chance_are_no_evidence_on_average(careless):
    """Six errors fall on the pair, the dealer's other bets and the floor, by their numbers."""
    weights, mean = (100 * careless, 400 * careless, 2000), 0
    pair, dealer, floor = (weight / sum(weights) for weight in weights)
    for own, others in product(range(7), repeat=2):
        if (rest := 6 - own - others) >= 0:
            likely = comb(6, own) * comb(6 - own, others) * pair**own * dealer**others * floor**rest
            rates = (own, 100), (others, 400), (rest, 2000)
            found = dealers.evidence(*(dealers.Rate(*rate) for rate in rates))
            mean += likely * exp(found) * (found != 0)

    assert 0 < mean <= 1


@pytest.mark.parametrize(
    ("chance", "stated", "words"),
    [(0.000_341, "0.00035", "2,800 days"), (1e-40, "1E-12", "a trillion days")],
)
def test_a_chance_is_rounded_so_that_it_never_overstates(chance, stated, words):
    lead = Lead("unshuffled", None, "", log(chance), "Seen.", "2 shoes", *[set()] * 3, [1])

    assert str(lead.chance) == stated
    assert lead.message.endswith(f"at most once in {words}.")
