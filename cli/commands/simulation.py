"""`simulate` and `demo`."""

import shlex
import sys
from datetime import date, datetime, timedelta
from itertools import chain
from pathlib import Path
from threading import Event, Thread

import click
import msgspec

import projections
from cli import simulator
from cli.actions.demo_cage import DemoCage
from cli.actions.demo_casino import DemoCasino
from cli.commands.common import fail, say, sender
from cli.commands.evidence import show_verdict
from cli.commands.output import destination, require_replaceable, with_public_output
from cli.commands.replaceable import never
from cli.commands.serve import listen, run_server
from cli.render import render
from cli.simulator.casino import PAPER_TABLES, ZONE, local
from cli.simulator.cheats import Cheats
from cli.simulator.guests import Guests
from cli.simulator.identities import FILER, made_up
from cli.simulator.mishaps import Mishaps
from cli.simulator.paper import paper_floor
from ledger import Ledger, Unavailable
from ledger.identities import Vault
from ledger.importing.importer import Importer
from ledger.importing.line import Line
from ledger.values.days import Calendar, simulated_time

_DEMO_NAME = "Demo Casino (simulated)"
_DEMO_DAYS = 7


@click.command()
@click.option(
    "--tables", type=click.IntRange(1, 5000), default=4, show_default=True, help="How many tables."
)
@click.option(
    "--days",
    type=click.IntRange(1, 5000),
    default=1,
    show_default=True,
    help="How many gaming days.",
)
@click.option(
    "--seed", type=int, default=1, show_default=True, help="Another seed gives other play."
)
@click.option(
    "--shoes",
    type=click.IntRange(1, simulator.MOST_SHOES),
    default=2,
    show_default=True,
    help="Shoes a day at each table.",
)
@click.option(
    "--start",
    type=click.DateTime(["%Y-%m-%d"]),
    default=str(simulator.FIRST_DAY),
    metavar="DAY",
    show_default=True,
    help="The first gaming day.",
)
@click.option("--faults", is_flag=True, help="Plant faults on the last day.")
@click.option("--schemes", is_flag=True, help="Add high rollers, and schemes for `report alerts`.")
@click.option(
    "--cheats", is_flag=True, help="Add system players, and a cheat a day for `report protection`."
)
@click.option("--vip", is_flag=True, help="Add a table with rolling chips and rebate programmes.")
@click.option(
    "--mishaps",
    is_flag=True,
    help="Tables misdeal, misread, lose, repeat, delay and reorder records, go offline and have "
    "wrong clocks. Post the log, or import it with --quarantine.",
)
@with_public_output
def simulate(
    tables: int,
    days: int,
    seed: int,
    shoes: int,
    start: datetime,
    faults: bool,
    schemes: bool,
    cheats: bool = False,
    mishaps: bool = False,
    vip: bool = False,
) -> None:
    """Write a table log in dollars to standard output. The same options give the same log."""
    guests = Guests(tables, days, seed, start.date()) if schemes else None
    planted = Cheats(tables, days, seed, start.date()) if cheats else None
    first = start.date()
    records = simulator.simulate(tables, days, seed, shoes, first, faults, guests, planted, vip)
    for record in Mishaps(seed).upon(records) if mishaps else records:
        sys.stdout.buffer.write(msgspec.json.encode(record) + b"\n")


@click.command()
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default="demo",
    metavar="DIR",
    show_default=True,
    help="The folder to build it in.",
)
@click.option(
    "--serve",
    "is_served",
    is_flag=True,
    help="Build a casino of the last days in DIR/casino.db instead, and open it in the workbench.",
)
@click.option(
    "--days",
    type=click.IntRange(2, 60),
    default=10,
    show_default=True,
    help="With --serve: how many days it has behind it.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8080,
    show_default=True,
    help="With --serve: the port on loopback. 0 picks a free one.",
)
def demo(out: Path, is_served: bool, days: int, port: int) -> None:
    """Build a simulated casino with planted faults in DIR/ledger.db, and show it around."""
    if is_served:
        _serve(out, days, port)
        return
    db, last = out / "ledger.db", simulator.FIRST_DAY + timedelta(_DEMO_DAYS - 1)
    _clear(db)
    with Ledger.create(db, timezone="America/Los_Angeles", name=_DEMO_NAME) as ledger:
        guests = Guests(4, _DEMO_DAYS, 1, simulator.FIRST_DAY)
        records = simulator.simulate(
            4, _DEMO_DAYS, seed=1, faults=True, guests=guests, has_vip_table=True
        )
        week = [simulator.FIRST_DAY + timedelta(number) for number in range(_DEMO_DAYS)]
        cage = DemoCage(ledger)
        records = cage.beside(chain(records, paper_floor(PAPER_TABLES, week, 1, local)))
        with Importer(ledger, sender=sender()) as importer:
            lines = (Line(n, msgspec.json.encode(record)) for n, record in enumerate(records, 1))
            done = importer.run("simulation", lines)
        say(f"Simulated {_DEMO_DAYS} days at 5 tables that send their cards, and 3 kept on paper.")
        say(f"{done.accepted:,} records, {done.position:,} events. Faults are planted on {last}.")
        cage.send_copies()
        ledger.submit(FILER, sender=sender())
        logged = (row["patron"] for row in projections.report(ledger, "mtl").rows)
        Vault(ledger, sender=sender()).set(made_up(logged))
        projections.catch_up(ledger)
        tour = {
            f"report drop --day {last}": projections.report(ledger, "drop", day=last),
            f"report commission --day {last}": projections.report(ledger, "commission", day=last),
            f"report matching --day {last}": projections.report(ledger, "matching", day=last),
            "report programs": projections.report(ledger, "programs"),
            "report exceptions": projections.report(ledger, "exceptions"),
            f"report ctr --day {last}": projections.report(ledger, "ctr", day=last),
            f"report alerts --day {last}": projections.report(ledger, "alerts", day=last),
            f"replay --day {last} --table B3 --shoe 1 --round 1": projections.replay(
                ledger, day=last, table="B3", shoe="1", round=1
            ),
        }
        for command, answer in tour.items():
            _prompt(command)
            render(answer, "table", sys.stdout.buffer)
        _prompt("verify")
        show_verdict(projections.verify(ledger))
        pages = {
            "drop.html": projections.report(ledger, "drop"),
            "replay.html": projections.replay(ledger, day=last, table="B3"),
        }
        for name, answer in pages.items():
            with destination(out / name, option="--out") as page:
                render(answer, "html", page)
    say()
    say(f"Pages to open: {', '.join(str(out / name) for name in pages)}")
    say(f"To run those commands yourself: export PITLEDGER_DB={shlex.quote(str(db))}")
    say("To work in a demo casino in your browser: make serve (or pitledger demo --serve)")


def _serve(out: Path, days: int, port: int) -> None:
    listener, db, paper = listen("127.0.0.1", port), out / "casino.db", out / "count-sheet.csv"
    if paper.exists() and not db.exists():
        require_replaceable(paper, "--out", never)
    _clear(db)
    say(f"Simulating {days} days at ten tables, afresh. This may take a minute.")
    today = date.fromisoformat(Calendar(ZONE, "06:00").today())
    with simulated_time(DemoCasino.opened_at(today, days)):
        ledger = Ledger.create(db, timezone=ZONE, name=_DEMO_NAME)
    with ledger, Ledger.open(db) as served:
        casino, stopped = DemoCasino(ledger, today, days), Event()
        casino.build(paper)
        say()
        say(f"  {'User':14}Password", bold=True)
        for user, password in casino.passwords.items():
            say(f"  {user:14}{password}")
        say()
        say(f"Each user has the role of that name. The clerk has a count to import: {paper}")
        say("The tables play on while this runs. Open the address below; Ctrl-C stops it.")
        tables = Thread(target=casino.go_on, args=[stopped])
        tables.start()
        try:
            run_server(str(db), served, listener, is_quiet=True)
        finally:
            stopped.set()
            tables.join()


def _prompt(command: str) -> None:
    say()
    say(f"$ pitledger {command}", fg="cyan", bold=True)


def _clear(db: Path) -> None:
    """Remove an earlier demo, and nothing else."""
    db.parent.mkdir(parents=True, exist_ok=True)
    if not db.exists():
        return
    try:
        with Ledger.open(db) as ledger:
            is_demo = ledger.created.name == _DEMO_NAME
    except Unavailable:
        is_demo = False
    if not is_demo:
        fail(f"{db} is not a demo, so it stays as it is; name another folder with --out", 1)
    for ending in ("", "-wal", "-shm"):
        Path(f"{db}{ending}").unlink(missing_ok=True)
