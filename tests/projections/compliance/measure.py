"""Scores the alerts against what the simulator planted. docs/compliance.md has the command."""

import sys
from collections import Counter

import projections
from cli import simulator
from cli.simulator.guests import Guests
from ledger import Ledger

TABLES, DAYS = 4, 7


def score(seed):
    """Counts of (what, how): planted and found for each code, and honest days seen and flagged."""
    guests, counts = Guests(TABLES, DAYS, seed, simulator.FIRST_DAY), Counter()
    records = list(simulator.simulate(TABLES, DAYS, seed, shoes=1, guests=guests))
    with Ledger.scratch("America/Los_Angeles") as ledger:
        ledger.submit(records)
        alerts = projections.report(ledger, "alerts").rows
        present = {(ledger.calendar.resolve(r["at"])[1], r.get("patron")) for r in records}
    raised = {(row["code"], row["day"], tuple(row["patrons"])) for row in alerts}
    for code, day, patrons in guests.planted:
        for what in (code, "all schemes"):
            counts[what, "of"] += 1
            counts[what, "hit"] += (code, day, tuple(sorted(patrons))) in raised
    schemers = {patron for planted in guests.planted for patron in planted.patrons}
    flagged = {(row["day"], patron) for row in alerts for patron in row["patrons"]}
    for day, patron in present:
        if patron and patron not in schemers:
            for what in ["honest patron-days"] + ["of them, high rollers'"] * (patron[0] == "V"):
                counts[what, "of"] += 1
                counts[what, "hit"] += (day, patron) in flagged
    return counts


if __name__ == "__main__":
    first, last = map(int, sys.argv[1:])
    total = sum(map(score, range(first, last + 1)), Counter())
    for what in sorted({what for what, _ in total}):
        hit, of = total[what, "hit"], total[what, "of"]
        print(f"{what:24} {hit:5} of {of:5}  {hit / of:.2%}")
