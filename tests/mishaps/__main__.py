"""Judges many seeds: `python -m tests.mishaps FIRST LAST [KIND...]`. Exits 1 if any has a fault."""

import sys
from collections import Counter

from ledger import Ledger
from tests.mishaps.trial import trial


def main(first, last, *kinds):
    totals = Counter()
    for seed in range(int(first), int(last) + 1):
        with Ledger.scratch("America/Los_Angeles") as ledger:
            faults, counts = trial(ledger, seed, kinds or None)
        totals += counts + Counter(seeds=1, faults=len(faults), faulty_seeds=bool(faults))
        if faults:
            print(f"seed {seed}: {len(faults)} faults: {'; '.join(faults[:3])}", flush=True)
    print(", ".join(f"{name} {count:,}" for name, count in sorted(totals.items())))
    return bool(totals["faults"])


sys.exit(main(*sys.argv[1:]))
