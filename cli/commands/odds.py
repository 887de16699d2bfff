"""The `odds` command."""

from collections import Counter
from decimal import Decimal
from typing import get_args

import click

from cli.commands.common import format_option, say, say_json
from ledger.baccarat.odds import (
    covariance,
    edge,
    first_card_edge,
    outcomes,
    sequences,
    turnover_edge,
)
from ledger.baccarat.wagers import Variant, half_up, house_rules
from ledger.values.money import decimal_text


@click.command()
@click.option(
    "--decks", type=click.IntRange(1, 12), default=8, show_default=True, help="Decks in the shoe."
)
@click.option(
    "--variant",
    type=click.Choice(get_args(Variant)),
    default="standard",
    show_default=True,
    help="How a Banker win is paid.",
)
@click.option(
    "--tie-pays",
    type=click.IntRange(7, 9),
    default=8,
    show_default=True,
    help="What Tie pays, to 1.",
)
@click.option("--full", is_flag=True, help="Add deviations and the other edges to JSON.")
@format_option
def odds(decks: int, variant: Variant, tie_pays: int, form: str, full: bool = False) -> None:
    """Exact outcome counts, house edges and standard deviations, from the ledger's own rules."""
    rules, total = house_rules(variant, tie_pays), sequences(decks)
    wins: Counter[str] = Counter()
    for outcome, ways in outcomes(decks).items():
        wins[outcome.winner] += ways
    counts = {hand: wins[hand] for hand in ("banker", "player", "tie")}
    edges = {on: _six_places(*edge(rules, on, decks).as_integer_ratio()) for on in rules.pays}
    answer = {"total": total, **counts, "edges": edges}
    if form == "json" and not full:
        say_json(answer)
        return
    deviations = {
        on: round(_six_places(*covariance(rules, on, on, decks).as_integer_ratio()).sqrt(), 4)
        for on in rules.pays
    }
    first_card = _six_places(*first_card_edge(rules, decks).as_integer_ratio())
    on_turnover = {
        on: _six_places(*turnover_edge(rules, on, decks).as_integer_ratio()) for on in rules.pays
    }
    if form == "json":
        answer |= {"standard_deviations": deviations, "first_card_edge": first_card}
        say_json(answer | {"win_over_turnover": on_turnover})
        return
    say(f"{decks} decks, {variant}, Tie pays {tie_pays} to 1", bold=True)
    say(f"{'six-card sequences':20}{total:>24,}")
    for hand, ways in counts.items():
        say(f"{hand:20}{ways:>24,}{_six_places(ways, total):>10.4%}")
    say()
    say(
        f"{'wager':20}{'house edge':>10}{'standard deviation':>24}{'win over turnover':>21}",
        bold=True,
    )
    for on, share in edges.items():
        say(f"{on:20}{share:>10.4%}{deviations[on]:>24}{on_turnover[on]:>21.3%}")
    say()
    say(f"A patron who knows the first card has an edge of {first_card:.3%}.")


def _six_places(part: int, whole: int) -> Decimal:
    return Decimal(decimal_text(half_up(part * 10**6, whole), 6))
