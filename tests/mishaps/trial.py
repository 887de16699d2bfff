"""One seed's floor of unreliable tables, posted to a ledger and judged."""

from collections import Counter

import projections
from cli.simulator import simulate
from cli.simulator.mishaps import CHANCES, Mishaps
from tests.support import mishap_oracle as oracle
from tests.support import outside_verifier
from tests.support.posting import post_each
from tests.support.records import rows
from tests.support.tampering import lines_of


def floor(seed, kinds=None, tables=2, days=2, shoes=2):
    """What the tables meant to send, and what arrived."""
    mishaps = Mishaps(seed, CHANCES if kinds is None else kinds)
    arrived = list(mishaps.upon(simulate(tables, days, seed, shoes)))
    return mishaps.meant, arrived


def trial(ledger, seed, kinds=None, **size):
    """The faults that the oracle and `verify` find, and counts of what was tried."""
    meant, arrived = floor(seed, kinds, **size)
    ledger.submit(oracle.LOG_ALL_CASH)
    statuses = post_each(ledger, arrived)
    faults = oracle.faults(meant, arrived, statuses, lambda name: rows(ledger, name))
    faults += map(str, projections.verify(ledger).problems)
    outside_verifier.check_play(lines_of(ledger))
    rounds = oracle.true_rounds(meant, {record["id"]: record for record in arrived}.values())
    counts = Counter(code for (code,) in rows(ledger, "exceptions", "code"))
    whole = sum(round.is_whole for round in rounds)
    return faults, counts + Counter(records=len(arrived), rounds=len(rounds), whole_rounds=whole)
