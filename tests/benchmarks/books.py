"""Questions about a year of paperwork: this tree against a release, each on a ledger of its own.

    make bench ARGS="--part books --on sqlite --runs 1 --keep /tmp/books --job drop --job page"

Commands are whole processes, times are by the clock, and the two sides take turns. `--keep` holds
the logs, the ledgers and the release's figures for the next run. This tree's ledgers are imported
again when `ledger/` or `projections/` has changed. As root, keep them where the user `postgres`
can reach them.
"""

import hashlib
import json
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import click
import httpx

from tests.benchmarks import paperwork
from tests.benchmarks.paperwork import OCCASIONAL, REGULAR, Shape
from tests.benchmarks.verification import EVENTS_A_DAY
from tests.support.browsing import Visitor
from tests.support.people import PASSWORD
from tests.support.postgres import Cluster, free_port
from tests.support.server import ROOT, Server, children

RELEASE = "70152da"
PLAY_EVENTS, SINGLE_RECORDS = 200_000, 2000
# Each job's report over the whole log, and how many times as quick as the release it should be.
OF_A_YEAR = {
    "drop-by-month": ("drop --by month", 8),
    **{name: (name, 8) for name in ("revenue", "receivables", "ctr", "exceptions")},
    "drop-by-day": ("drop", 4),
    **{name: (name, 4) for name in ("days", "alerts")},
}
# The reports that have a period, and are lists of paperwork.
_REPORTS = (
    *("drop", "days", "journal", "revenue", "credit", "receivables", "worksheet", "commission"),
    *("exceptions", "markers", "slips", "adjustments", "patrons", "ctr", "mtl", "filings"),
    *("alerts", "trail"),
)
# Each job's address, and what it adds to that over all days.
PAGES = {
    "page-compliance": ("/compliance?", ""),
    "page-compliance-2": ("/compliance?", "&page=2&log=2&alerts=2"),
    "page-patron": (f"/patron?id={OCCASIONAL}&", ""),
    "page-patron-regular": (f"/patron?id={REGULAR}&", ""),
    "page-exceptions-waiting": ("/exceptions?", "&page=2"),
    "page-exceptions-all": ("/exceptions?show=all&", "&page=2"),
    "page-markers-owed": ("/markers?owed=true&", "&page=2"),
    **{f"page-{name}": (f"/{name}?", "&page=2") for name in ("patrons", "markers", "slips")},
    **{f"page-report-{name}": (f"/reports/{name}?", "&page=2") for name in _REPORTS},
    "page-report-history": (f"/reports/history?patron={REGULAR}&", "&page=2"),
}
# Peaks of one server differ by this much from run to run.
SAME_MEMORY = 1.05
LOGS = "paperwork", "play"
JOBS = (
    *(f"{work}-{log}" for log in LOGS for work in ("import", "verify", "commit")),
    # Checking explanations is most of an import of paperwork, and would hide a slower fold.
    "import-unexplained",
    *("journal", *OF_A_YEAR, "credit", "history", "pack", *PAGES),
)

# These run under either side's code.
_ADD_USER = f"""import sys
from ledger import Actor, Ledger, Users
with Ledger.open(*sys.argv[1:]) as ledger:
    Users(Actor(ledger)).add("reader", ["auditor", "clerk", "compliance"], {PASSWORD!r})"""
_COMMIT = f"""import itertools, sys, time
from ledger import Ledger
records = list(itertools.islice(open(sys.argv[3], "rb"), {SINGLE_RECORDS}))
with Ledger.open(*sys.argv[1:3]) as ledger:
    start = time.perf_counter()
    for record in records:
        ledger.submit(record)
    print((time.perf_counter() - start) / len(records))"""


def _jobs(context, parameter, starts):
    for start in starts:
        if not any(job.startswith(start) for job in JOBS):
            raise click.BadParameter(f"no job starts with {start}; choose from {', '.join(JOBS)}")
    return [job for job in JOBS if job.startswith(starts or "")]


def options(command):
    """Add this part's options to a command, which passes them to `Choices`."""
    option, many = click.option, click.IntRange(1)
    folder = click.Path(file_okay=False, resolve_path=True, path_type=Path)
    for add in (
        option("--days", type=many, default=Shape.days, help="books: the days of paperwork."),
        option("--tables", type=many, default=Shape.tables, help="books: the tables."),
        option("--seed", default=Shape.seed, help="books: the seed of the logs."),
        option("--job", "jobs", multiple=True, callback=_jobs, help="books: a job, or its start."),
        option("--keep", type=folder, help="books: keep ledgers and the release's figures here."),
        option("--retime", is_flag=True, help="books: time the release again, though it is kept."),
        option("--release-only", is_flag=True, help="books: leave this tree out, to fill --keep."),
        option("--stale", is_flag=True, help="books: use ledgers that an earlier tree imported."),
    ):
        command = add(command)
    return command


@dataclass(frozen=True)
class Choices:
    days: int
    tables: int
    seed: int
    jobs: list[str]
    keep: Path | None
    retime: bool
    release_only: bool
    stale: bool


def seconds(*command):
    start = perf_counter()
    done = subprocess.run(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    if done.returncode:
        raise RuntimeError(f"{command} exited with {done.returncode}: {done.stderr}")
    return perf_counter() - start


def digest(files):
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:8]


def made(path, make):
    """`make` writes a file or a folder, unless an earlier run finished it."""
    if not path.exists():
        make(unfinished := path.with_name(f"new-{path.name}"))
        unfinished.rename(path)
    return path


def unpack_release(folder):
    folder.mkdir(exist_ok=True)
    seconds("git", "-C", ROOT, "archive", "--output", archive := folder / "source.tar", RELEASE)
    seconds("tar", "-xf", archive, "-C", folder)
    archive.unlink()


class KeptCluster(Cluster):
    """Its databases outlast it."""

    def __init__(self, within):
        if not (folder := next(within.glob("pitledger-pg-*"), None)):
            super().__init__(within=within)
            return
        self.folder, self.data, self.port = folder, folder / "data", free_port()
        self.user = folder.owner() if folder.owner() == "postgres" else None
        with (self.data / "postgresql.conf").open("a") as conf:
            conf.write(f"port={self.port}\n")
        self.start()

    def __exit__(self, *_):
        self.stop("fast")


class Side:
    """One tree of source, and the ledgers that it has imported."""

    def __init__(self, name, source, books):
        self.name, self.books, self.key = name, books, books.folder / f"{name}.key"
        self.python = "env", "-C", str(source), f"PYTHONPATH={source}", sys.executable
        self.program = *self.python, "-m", "cli"
        seconds(*self.python, "-m", "compileall", "-q", "cli", "ledger", "projections")
        self.version = digest(
            file for part in ("ledger", "projections") for file in (source / part).rglob("*.py")
        )

    def run(self, db, *arguments):
        return seconds(*self.program, "--db", db, "--key", self.key, *arguments)

    def _database(self, use):
        return f"{self.name}_{use}_{self.books.folder.name}".replace("-", "_")

    def _place(self, use):
        if cluster := self.books.cluster:
            return cluster.url(self._database(use))
        return self.books.folder / f"{self.name}-{use}.db"

    def _stamp(self, log):
        return self.books.folder / f"{self.name}-{log}.{self.books.bench.kind}.imported"

    def _new(self, use):
        db = self._place(use)
        if cluster := self.books.cluster:
            cluster.sql(f"DROP DATABASE IF EXISTS {self._database(use)} WITH (FORCE)")
            cluster.sql(f"CREATE DATABASE {self._database(use)}")
        else:
            for file in db.parent.glob(f"{db.name}*"):
                file.unlink()
        self.run(db, "init", "--timezone", paperwork.TIMEZONE)
        return db

    def imports(self, log):
        """The ledger that this leaves serves the other jobs."""
        self._stamp(log).unlink(missing_ok=True)
        db = self._new(log)
        took = self.run(db, "import", self.books.log(log))
        seconds(*self.python, "-c", _ADD_USER, db, self.key)
        if cluster := self.books.cluster:
            # Autovacuum would have done this to a ledger of any age, and must not do it mid-job.
            cluster.sql("VACUUM ANALYZE", self._database(log))
        self._stamp(log).write_text(self.version)
        return {"seconds": took}

    def ledger(self, log="paperwork"):
        stamp = self._stamp(log)
        if not (stamp.exists() and (self.books.choices.stale or stamp.read_text() == self.version)):
            self.imports(log)
        return self._place(log)

    def commits(self, log):
        command = *self.python, "-c", _COMMIT, self._new("commits"), self.key, self.books.log(log)
        return {"seconds": float(subprocess.check_output(command))}

    def command(self, words, *more, log="paperwork"):
        return {"seconds": self.run(self.ledger(log), *words.split(), *more)}

    def pages(self, of_a_day, of_all_days):
        """A new server's seconds for each, and its peak MB while it answered."""
        with OwnServer(self) as server:
            visitor = Visitor(server, "reader")
            # The first page starts a worker, and loads code and templates.
            fetch(visitor, of_a_day)
            # Peaks come first, and from one fetch each, since a worker seldom collects its garbage.
            day, day_peak = server.cost(visitor, of_a_day)
            took, peak = server.cost(visitor, of_all_days)
            day, took = steadied(visitor, of_a_day, day), steadied(visitor, of_all_days, took)
            server.stop()
        return {"seconds": took, "peak": peak, "day": day, "day_peak": day_peak}


def fetch(visitor, address):
    start = perf_counter()
    visitor.http.get(address, timeout=None).raise_for_status()
    return perf_counter() - start


def steadied(visitor, address, first):
    """The median of up to five fetches, if the page is quick."""
    times = [first]
    while sum(times) < 0.5 and len(times) < 5:
        times.append(fetch(visitor, address))
    return median(times)


class OwnServer(Server):
    def __init__(self, side):
        self._python = side.python
        # At their usual niceness, pages would be timed by whatever else the machine is doing.
        super().__init__(side.ledger(), side.key, PAGE_NICENESS=0)

    def start(self):
        self.program = [*self._python, *self.program[-2:]]
        super().start()

    def _processes(self):
        found = [self.process.pid]
        for pid in found:
            found += children(pid)
        return [Path(f"/proc/{pid}") for pid in found]

    def cost(self, visitor, address):
        """One fetch's seconds, and the sum of the processes' peak MB."""
        for process in self._processes():
            # Forget the peak so far: checking a password takes more memory than a page does.
            with suppress(FileNotFoundError, ProcessLookupError):
                (process / "clear_refs").write_text("5")
        took = fetch(visitor, address)
        states = "".join((process / "status").read_text() for process in self._processes())
        return took, sum(map(int, re.findall(r"VmHWM:\s*(\d+)", states))) / 1000


class Books:
    def __init__(self, bench, home, cluster):
        self.bench, self.cluster, self.choices = bench, cluster, bench.choices
        self.shape = shape = Shape(self.choices.days, self.choices.tables, self.choices.seed)
        generator = digest([Path(paperwork.__file__)])
        self.folder = home / f"{shape.days}-{shape.tables}-{shape.seed}-{generator}"
        self.folder.mkdir(exist_ok=True)
        self.ours = Side("tree", ROOT, self)
        self.release = Side("release", made(home / RELEASE, unpack_release), self)
        self.file = self.folder / f"{RELEASE}.json"
        self.kept = json.loads(self.file.read_text()) if self.file.exists() else {}
        self.year = f"--from {shape.day(0)} --to {shape.day(shape.days - 1)}"
        # A late day that is signed, since what depends on the ledger's age costs most there.
        self.day = shape.day(max(shape.days - 10, 0))

    def log(self, name):
        def of_paperwork(path):
            with path.open("w") as file:
                file.writelines(paperwork.Floor(self.shape, name != "unexplained").lines())

        def of_play(path):
            days = -(-self.shape.scaled(PLAY_EVENTS) // EVENTS_A_DAY)
            floor = "--tables=10", "--shoes=4", f"--days={days}", f"--seed={self.shape.seed}"
            seconds(*self.release.program, "simulate", *floor, "--output", path)

        return made(self.folder / f"{name}.jsonl", of_play if name == "play" else of_paperwork)

    def turns(self, key, ours, theirs):
        """Each one's medians, and a remark if theirs are from an earlier run."""
        runs, kept = self.bench.runs, [] if self.choices.retime else self.kept.get(key, [])
        own, others = [], list(kept)
        for _ in range(runs):
            if not self.choices.release_only:
                own.append(ours())
            if len(others) < runs:
                others.append(theirs())
        self.kept[key] = others
        self.file.write_text(json.dumps(self.kept, indent=1))
        own, others = (
            {name: median(sample[name] for sample in samples) for name in samples[0]}
            for samples in (own or others, others)
        )
        return own, others, " (kept)" * bool(kept)

    def both(self, job, work):
        sides = (partial(work, side) for side in (self.ours, self.release))
        return self.turns(f"{job} on {self.bench.kind}", *sides)

    def show(self, work, ours, against, ratio, least=None, most=None):
        if self.choices.release_only:
            self.bench.show(work, "", against[against.index("release") :])
            return
        is_met = ratio >= least if least else ratio <= most
        aim = f"at least {least}x" if least else f"at most {most}x"
        self.bench.show(work, ours, against, ratio, f"aim {aim}" + ": **short**" * (not is_met))

    def quicker(self, job, title, work, aim, unit="s"):
        ours, theirs, remark = self.both(job, work)
        ours, theirs = (one["seconds"] * (1000 if unit == "ms" else 1) for one in (ours, theirs))
        against = f"release {theirs:.2f}{remark}"
        self.show(f"{title}, {unit}", f"{ours:.2f}", against, theirs / ours, least=aim)

    def journal(self):
        words = f"report journal --by account {self.year}"
        readers = {"beancount": (Path(sys.executable).with_name("bean-check"), "--no-cache")}
        if hledger := shutil.which("hledger"):
            readers["hledger"] = hledger, "balance", "-f"

        def read():
            return {form: seconds(*reader, exported(form)) for form, reader in readers.items()}

        def exported(form):
            write = partial(self.release.command, f"report journal {self.year} --output")
            return made(self.folder / f"journal.{form}", write)

        ours, release, remark = self.both("journal", lambda side: side.command(words))
        _, others, their_remark = self.turns(" and ".join(readers), dict, read)
        against = [
            f"release {release['seconds']:.2f}{remark}",
            *(f"{name} {took:.2f}{their_remark}" for name, took in others.items()),
            *["hledger is not installed"] * (not hledger),
        ]
        title = "A year's `journal --by account`, against the quicker reader, s"
        ratio = min(others.values()) / ours["seconds"]
        self.show(title, f"{ours['seconds']:.2f}", "; ".join(against), ratio, least=10)

    def as_a_days_drop(self, job, title, words):
        def work(side):
            drop = side.command(f"report drop --day {self.day}")
            return side.command(words) | {"drop": drop["seconds"]}

        ours, theirs, remark = self.both(job, work)
        against = (
            f"a day's `drop` {ours['drop']:.2f}; "
            f"release {theirs['seconds']:.2f} and {theirs['drop']:.2f}{remark}"
        )
        ratio = ours["seconds"] / ours["drop"]
        self.show(f"{title}, s", f"{ours['seconds']:.2f}", against, ratio, most=1.5)

    def page(self, job):
        start, more = PAGES[job]
        # A day on which the patron came, so that the page has something to show.
        day = self.shape.day(self.shape.days * 3 // 4) if OCCASIONAL in start else self.day
        address = f"{start}period=all{more}"
        try:
            ours, theirs, remark = self.both(
                job, lambda side: side.pages(f"{start}day={day}", address)
            )
        except httpx.HTTPStatusError as error:
            self.bench.show(f"`{address}`", f"**status {error.response.status_code}**")
            return
        for unit, scale, whole, part, aim in (
            ("ms", 1000, "seconds", "day", 3),
            ("peak MB", 1, "peak", "day_peak", SAME_MEMORY),
        ):
            own, of_a_day, old, old_day = (
                f"{side[name] * scale:,.0f}" for side in (ours, theirs) for name in (whole, part)
            )
            against = f"a day {of_a_day}; release {old} and {old_day}{remark}"
            self.show(f"`{address}`, {unit}", own, against, ours[whole] / ours[part], most=aim)

    def pack(self, side):
        (file := self.folder / "pack.zip").unlink(missing_ok=True)
        return side.command(f"pack --month {self.day:%Y-%m} --output", file)

    def measure(self, job):
        work, _, log = job.partition("-")
        if job in PAGES:
            self.page(job)
        elif job in OF_A_YEAR:
            words, aim = OF_A_YEAR[job]
            command = f"report {words} {self.year}"
            self.quicker(job, f"A year's `{words}`", lambda side: side.command(command), aim)
        elif work == "journal":
            self.journal()
        elif work == "credit":
            self.as_a_days_drop(job, "A day's `credit`", f"report credit --day {self.day}")
        elif work == "history":
            words = f"report history --patron {OCCASIONAL}"
            self.as_a_days_drop(job, "One patron's `history`", words)
        elif work == "pack":
            self.quicker(job, "A month's `pack`", self.pack, 4)
        elif work == "import":
            title = f"`import` of {log}" + " paperwork" * (log == "unexplained")
            self.quicker(job, title, lambda side: side.imports(log), 1)
        elif work == "verify":
            self.quicker(job, f"`verify` of {log}", lambda side: side.command(work, log=log), 1)
        else:
            self.quicker(job, f"One record of {log} a commit", lambda s: s.commits(log), 1, "ms")


def measure(bench):
    home = bench.choices.keep or bench.folder
    home.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        cluster = None
        if bench.kind == "postgres":
            cluster = (
                stack.enter_context(KeptCluster(home)) if bench.choices.keep else bench.cluster
            )
        books = Books(bench, home, cluster)
        for job in bench.choices.jobs:
            books.measure(job)
