"""`import` and `verify` of a floor that reports card by card, against stock `eventsourcing`.

Both are whole processes, on a ledger with users and dual control. The tables' records are
interleaved in order of time.
"""

from concurrent.futures import ThreadPoolExecutor
from statistics import median
from time import perf_counter, sleep

from ledger import Ledger
from tests.benchmarks import baseline
from tests.benchmarks.processes import PITLEDGER, timed

# Each gives a little over a million events.
FLOORS = {20: ("--shoes=4", "--days=12"), 500: ("--shoes=2", "--days=1")}
BASELINE_EVENTS = 250_000
LIVE_PAUSE_SECONDS = 0.2


def log_of(bench, tables):
    path = bench.folder / f"{tables}-tables.jsonl"
    if not path.exists():
        timed(PITLEDGER, "simulate", f"--tables={tables}", *FLOORS[tables], "--output", path)
    return path


def imported(bench, tables):
    """A ledger of one floor, its size, and the events that were imported a second."""
    db = bench.staffed()
    seconds, _ = bench.run(db, "import", log_of(bench, tables))
    with Ledger.open(db) as ledger:
        return db, ledger.position, ledger.position / seconds


def live_waits(bench):
    """The seconds that each record of a live writer took, while an import was being committed."""
    db, waits = bench.staffed(), []
    cash = {"type": "cage", "at": "2026-01-05T20:00:00Z", "kind": "deposit", "amount": 5}
    with Ledger.open(db, bench.key) as ledger, ThreadPoolExecutor(1) as thread:
        before = ledger.position
        importing = thread.submit(bench.run, db, "import", log_of(bench, 20))
        while not importing.done():
            sleep(LIVE_PAUSE_SECONDS)
            if waits or ledger.position > before:
                start = perf_counter()
                ledger.submit(cash | {"id": len(waits)}, source="live")
                waits.append(perf_counter() - start)
        importing.result()
    return waits


def measure(bench):
    samples = []
    for _ in range(bench.runs):
        db, size, rate = imported(bench, 20)
        ours = rate, size / bench.run(db, "verify")[0]
        with Ledger.open(db) as ledger:
            calls = baseline.calls_for(ledger.events(0, BASELINE_EVENTS))
            lines = [row[3] for page in ledger.log.stored(0, BASELINE_EVENTS) for row in page]
        stock = baseline.stock_save_and_read(theirs := bench.empty(), calls)
        bare = baseline.bare_save_and_read(bench.empty(), lines)
        samples.append((*ours, *stock, *bare, imported(bench, 500)[2]))
    *rates, wide = (median(column) for column in zip(*samples, strict=True))
    for place, work in enumerate(("`import`", "`verify`")):
        ours, stock, bare = rates[place::2]
        against = f"stock {stock:,.0f}; bare rows {bare:,.0f}"
        bench.show(f"{work} of 20 tables, events a second", f"{ours:,.0f}", against, ours / stock)
    against = f"{rates[0]:,.0f} at 20 tables"
    bench.show("`import` of 500 tables, events a second", f"{wide:,.0f}", against, wide / rates[0])
    ours, stock = bench.size_on_disk(db) / size, bench.size_on_disk(theirs) / len(calls)
    bench.show("Bytes on disk for an event", f"{ours:.0f}", f"stock {stock:.0f}", ours / stock)
    waits = live_waits(bench)
    figures = f"median {median(waits) * 1000:.0f}, longest {max(waits) * 1000:.0f}, of {len(waits)}"
    bench.show("A live record during an import, ms", figures)
