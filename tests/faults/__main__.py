"""The fault simulation: `python -m tests.faults --faults 1000 --seed 1`."""

import sys
import time
from collections import Counter
from itertools import islice
from multiprocessing.connection import wait
from random import Random

import click

from tests.faults.forks import FORKS
from tests.faults.job import SITES, job, unwind_on_signals

# Enough for faults to follow one another, and few enough that a ledger stays quick to verify.
_FAULTS_AN_EPISODE = 12


class _Tally:
    """What the audited episodes of one database add up to."""

    def __init__(self, name, only):
        self.name, self.disk = name, "nothing"
        self.kinds = [kind for kind in SITES[name].faults if not only or kind in only]
        self.injected, self.figures, self.found = Counter(), Counter(), 0

    def add(self, seed, disk, injected, figures, findings):
        self.disk = disk
        self.injected.update(injected)
        self.figures.update(figures)
        self.found += len(findings)
        for finding in findings:
            click.echo(f"FINDING in episode {seed}: {finding}")

    def line(self):
        figures = {"faults": self.injected.total(), **self.figures, "findings": self.found}
        return f"{self.name}: " + ", ".join(f"{n} {label}" for label, n in figures.items())

    def print(self):
        click.echo(f"{self.name} (full disk by {self.disk})")
        table = {kind: self.injected[kind] for kind in self.kinds}
        table |= {"faults": self.injected.total(), **self.figures, "findings": self.found}
        for label, number in table.items():
            click.echo(f"  {label:<24}{number:>8}")


def _deal(kinds, random):
    """Every kind once before any kind twice."""
    while kinds:
        yield from random.sample(kinds, len(kinds))


def _episodes(seed, kinds, faults):
    schedule = list(islice(_deal(kinds, Random(seed)), faults))
    starts = range(0, len(schedule), _FAULTS_AN_EPISODE)
    return [(f"{seed}/{start}", schedule[start : start + _FAULTS_AN_EPISODE]) for start in starts]


def _follow(inboxes):
    began = time.monotonic()
    while inboxes:
        for inbox in wait(inboxes):
            try:
                inboxes[inbox].add(*inbox.recv())
                click.echo(f"{time.monotonic() - began:.0f} s, {inboxes[inbox].line()}", err=True)
            except EOFError:
                del inboxes[inbox]


@click.command()
@click.option("--faults", type=click.IntRange(1), default=1000, help="Shared among the databases.")
@click.option("--seed", default=1, help="Fixes the records and the faults, but not the timing.")
@click.option("--database", "names", type=click.Choice(SITES), multiple=True, default=[*SITES])
@click.option("--only", multiple=True, metavar="KIND", help="Inject no other kind of fault.")
@click.option("--mount/--no-mount", default=True, help="Whether to try a tmpfs for the full disk.")
@click.option("--jobs", type=click.IntRange(1), default=1, help="Episodes at once, per database.")
def main(faults, seed, names, only, mount, jobs):
    """Inject faults under real writers, projections, readers and people, and audit what is left."""
    unwind_on_signals()
    tallies, processes, inboxes = [_Tally(name, only) for name in names], [], {}
    try:
        for tally in tallies:
            episodes = _episodes(f"{seed}/{tally.name}", tally.kinds, -(-faults // len(names)))
            for first in range(min(jobs, len(episodes))):
                inbox, outbox = FORKS.Pipe(duplex=False)
                with outbox:
                    own = tally.name, mount, episodes[first::jobs], outbox
                    process = FORKS.Process(target=job, args=own)
                    process.start()
                processes.append(process)
                inboxes[inbox] = tally
        _follow(inboxes)
    except BaseException:
        for process in processes:
            process.terminate()
        raise
    finally:
        for tally in tallies:
            tally.print()
        for process in processes:
            process.join()
    has_failed = any(process.exitcode for process in processes)
    sys.exit(1 if has_failed or any(tally.found for tally in tallies) else 0)


if __name__ == "__main__":
    main()
