"""The fault simulation: `python -m tests.faults --faults 1000 --seed 1`."""

import signal
import sys
from collections import Counter
from itertools import islice
from random import Random

import click

from tests.faults.episode import episode
from tests.faults.postgres_site import PostgresSite
from tests.faults.sqlite_site import SQLiteSite

_SITES = {site.name: site for site in (SQLiteSite, PostgresSite)}
# Enough for faults to follow one another, and few enough that a ledger stays quick to verify.
_FAULTS_AN_EPISODE = 12


def _deal(kinds, random):
    """Every kind once before any kind twice."""
    while True:
        yield from random.sample(kinds, len(kinds))


def _run(site, faults, seed, only):
    kinds = [kind for kind in site.faults if not only or kind in only]
    schedule = _deal(kinds, Random(f"{seed}/{site.name}"))
    injected, figures, found = Counter(), Counter(), 0
    for start in range(0, faults if kinds else 0, _FAULTS_AN_EPISODE):
        name = f"{seed}/{site.name}/{start}"
        some = list(islice(schedule, min(_FAULTS_AN_EPISODE, faults - start)))
        met, counted, findings = episode(site, name, some)
        injected.update(met)
        figures.update(counted)
        found += len(findings)
        for finding in findings:
            click.echo(f"FINDING in episode {name}: {finding}")
        click.echo(f"{site.name}: {injected.total()} of {faults} faults", err=True)
    click.echo(f"{site.name} (full disk by {site.disk.method})")
    table = {kind: injected[kind] for kind in kinds} | {"faults": injected.total()}
    for label, number in (table | figures | {"findings": found}).items():
        click.echo(f"  {label:<22}{number:>8}")
    return found


@click.command()
@click.option("--faults", type=click.IntRange(1), default=1000, help="Shared among the databases.")
@click.option("--seed", default=1, help="Fixes the records and the faults, but not the timing.")
@click.option("--database", "names", type=click.Choice(_SITES), multiple=True, default=[*_SITES])
@click.option("--only", multiple=True, metavar="KIND", help="Inject no other kind of fault.")
@click.option("--mount/--no-mount", default=True, help="Whether to try a tmpfs for the full disk.")
def main(faults, seed, names, only, mount):
    """Inject faults under real writers, projections and readers, and audit what is left."""
    # Unwind, so that servers are stopped and disks unmounted.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
    found = 0
    for name in names:
        with _SITES[name](mount) as site:
            found += _run(site, -(-faults // len(names)), seed, only)
    sys.exit(1 if found else 0)


if __name__ == "__main__":
    main()
