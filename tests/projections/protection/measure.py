"""Scores the leads against what the simulator planted. docs/protection.md has the commands."""

import sys
from collections import Counter

import projections
from cli import simulator
from cli.simulator.cheats import CHEATS, Cheats
from ledger import Ledger

TABLES, SHOES, DAYS = 4, 4, 7


def without_suits(record):
    if record["type"] in ("card", "burn"):
        cards = (
            {"card": record["card"][0]} if "card" in record else {"cards": [record["cards"][0][0]]}
        )
        return record | cards
    return record


def simulated(ledger, seed, kinds, tables=TABLES, shoes=SHOES, days=DAYS, a_day=1, change=dict):
    """Fills a ledger, and returns what was planted."""
    cheats = Cheats(tables, days, seed, simulator.FIRST_DAY, kinds, a_day)
    ledger.submit([change(r) for r in simulator.simulate(tables, days, seed, shoes, cheats=cheats)])
    return cheats.planted


def finds(lead, cheat):
    return (
        (lead["code"], lead["day"]) == (CHEATS[cheat.kind], cheat.day)
        and cheat.table in lead["tables"]
        and cheat.patron in (None, *lead["patrons"])
    )


def power(seed, change=dict):
    """A week with a cheat at each table each day, which is each kind four times."""
    with Ledger.scratch("America/Los_Angeles") as ledger:
        planted = simulated(ledger, seed, tuple(CHEATS), a_day=TABLES, change=change)
        leads = projections.report(ledger, "protection").rows
    counts = Counter((cheat.kind, "of") for cheat in planted)
    return counts + Counter((c.kind, "hit") for c in planted if any(finds(x, c) for x in leads))


def honest(seed):
    """A week with no cheat. Each day is looked at when half of it is played, and at its end."""
    with Ledger.scratch("America/Los_Angeles") as ledger:
        simulated(ledger, seed, ())
        leads = {row["id"]: row for row in projections.report(ledger, "protection").rows}
        shuffles = list(projections.trail(ledger, type="shuffle").rows)
        for row in shuffles[TABLES * SHOES // 2 :: TABLES * SHOES]:
            early = projections.report(ledger, "protection", day=row["day"], as_of=row["position"])
            leads |= {row["id"]: row for row in early.rows}
    for lead in leads.values():
        print(seed, lead["code"], lead["message"], file=sys.stderr)
    return Counter(
        {("leads in honest days", "of"): DAYS, ("leads in honest days", "hit"): len(leads)}
    )


SCORES = {"power": power, "ranks": lambda seed: power(seed, without_suits), "honest": honest}

if __name__ == "__main__":
    score, (first, last) = SCORES[sys.argv[1]], map(int, sys.argv[2:])
    total = sum(map(score, range(first, last + 1)), Counter())
    for what in sorted({what for what, _ in total}):
        hit, of = total[what, "hit"], total[what, "of"]
        print(f"{what:24} {hit:5} of {of:5}  {hit / of:.2%}")
