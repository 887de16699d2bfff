"""Each job at two sizes of its input, ten times apart. None should cost more than 12 times as much.

The work is timed within this process, in CPU time, so neither start-up nor other jobs hide growth.
"""

import gc
import json
from contextlib import ExitStack
from datetime import date, timedelta
from functools import partial
from statistics import mean, median
from time import process_time

import projections
from cli.actions.acknowledge import acknowledge
from cli.actions.ctr_batch import BatchChoices, batch_query, write_batch
from cli.readers.fincen import NamedFile
from cli.server.group_commit import Submission, commit
from cli.simulator.identities import FILER, made_up
from ledger import Actor, Ledger
from ledger.acting.desk import Desk
from ledger.identities import Vault
from ledger.importing.importer import Importer
from ledger.importing.line import Line
from ledger.runtime.processes import tune_for_bulk
from tests.support.fincen import answer_to
from tests.support.records import BANKER_WINS, DAY, SLIP, TWO, WHY, Script


def linked_patrons(log, size):
    for n in range(size):
        log("cage", table=None, kind="chip_purchase", amount=10_001, patron=f"A{n}")
        log("link_patron", table=None, patron=f"A{n}", same_as=f"P{n}")


def chain_of_links(log, size):
    for n in range(size):
        log("cage", table=None, kind="chip_purchase", amount=10_001, patron=f"P{n}")
        log("link_patron", table=None, patron=f"P{n}", same_as=f"P{n + 1}")


def ids_of_one_person(log, size):
    for n in range(size):
        log("cage", table=None, kind="chip_purchase", amount=10_001, patron=f"A{n}")
    for n in range(size):
        log("link_patron", table=None, patron=f"A{n}", same_as="P")


def due_ctrs(log, size):
    for n in range(size):
        log("cage", table=None, kind="chip_purchase", amount=10_001, patron=f"P{n}")


def outdated_filings(log, size):
    due_ctrs(log, size)
    for n in range(size):
        log("file_ctr", table=None, day=DAY, patron=f"P{n}", bsa_id=f"{n:014}", position=size + 1)
        log("cage", table=None, kind="chip_purchase", amount=5, patron=f"P{n}")


def typed_filings(log, size):
    """Each states the position at which it was typed."""
    for n in range(size):
        log("cage", table=None, kind="chip_purchase", amount=10_001, patron=f"P{n}")
        log("file_ctr", table=None, day=DAY, patron=f"P{n}", bsa_id=f"{n:014}", position=2 * n + 2)


def trips(log, size):
    """Each day five programmes open, lose their rolling chips, and are settled."""
    log("define_chip_set", table=None, name="NN", kind="rolling")
    for day in range(size):
        log.at(f"{date(2025, 1, 1) + timedelta(day)}T12:00:00").open()
        names = [f"T{day}-{n}" for n in range(5)]
        for name in names:
            log("open_program", table=None, program=name, patron=name, basis="loss", rate="0.1")
            log("buy_rolling", table=None, program=name, amount=100, tender="wire")
            log("bet", round=1, on="player", amount=100, patron=name, chip_set="NN")
        log.deal(1, BANKER_WINS)
        log("close_table", amount=1000, sets={"NN": 500})
        for name in names:
            log("settle_program", table=None, program=name, signed=TWO)


def paid_bets(log, size):
    log.open()
    bets = [log("bet", round=1, on="banker", amount=100, patron=f"P{n}") for n in range(size)]
    log.deal(1, BANKER_WINS)
    for bet in bets:
        log("payout", bet=bet, net=95)


def late_records(log, size):
    log("open_table", amount=1000)
    log.at(f"{DAY}T20:00:00")("close_table", amount=1000)
    log("close_day", table=None, day=DAY, signed=TWO)
    log.at(f"{DAY}T11:00:00")
    for n in range(size // 2):
        log("correct", of=log("fill", slip=n + 1, amount=100, signed=SLIP), amount=200, **WHY)


def late_payouts(log, size):
    log("open_table", amount=1000)
    bets = []
    for n in range(size):
        if n % 25 == 0:
            log("shuffle", shoe=n + 1, decks=8)
        bets.append(log("bet", round=n % 25 + 1, on="player", amount=10, tender="cash"))
        log.deal(n % 25 + 1, (["9", "K"], ["2", "3"]))
    log("close_day", table=None, day=DAY, signed=TWO)
    for bet in bets:
        log("payout", bet=bet, net=11)


def late_openings(log, size):
    log("close_day", table=None, day=DAY, signed=TWO)
    for n in range(size // 2):
        log("open_table", table=f"T{n}", amount=1000)
        log("close_table", table=f"T{n}", amount=900)


def late_moves(log, size):
    log("open_table", amount=1000)
    fills = [log("fill", slip=n + 1, amount=100, signed=SLIP) for n in range(size // 2)]
    log("close_day", table=None, day=DAY, signed=TWO)
    for fill in fills:
        log("correct", of=fill, to_time=f"{DAY}T12:00:00", **WHY)
        log("correct", of=fill, to_table="B2", **WHY)


def corrections(log, size):
    log("open_table", amount=1000)
    slip = log("fill", slip=1, amount=100, signed=SLIP)
    for n in range(size):
        log("correct", of=slip, amount=101 + n, **WHY)


def large_bettors(log, size, rounds=1):
    """All stake alike. No two take opposite hands often enough for an alert."""
    log.open()
    for round in range(rounds):
        for n in range(size):
            on = "banker" if round < 4 and n >> round & 1 else "player"
            log("bet", round=round + 1, on=on, amount=1000, patron=f"P{n}")
        log.deal(round + 1, BANKER_WINS)


def offsetting_bettors(log, size):
    """Each backs both hands, and so has an alert."""
    log.open()
    for round in range(1, 6):
        for n in range(size):
            log("bet", round=round, on="player", amount=5000, patron=f"P{n}")
            log("bet", round=round, on="banker", amount=5000, patron=f"P{n}")
        log.deal(round, (["9", "K"], ["2", "3"]))


def days_owing(log, size, newcomers=0):
    """Each day, five patrons win and leave their commission owing."""
    for n in range(size):
        day = date(2026, 1, 1) + timedelta(n)
        log.at(f"{day}T10:00:00").open(rules={"commission_due": "marked"})
        log("buy_in", amount=500)
        for seat in range(5):
            log("bet", round=1, on="banker", amount=100, patron=f"P{n * (seat < newcomers)}-{seat}")
        log.deal(1, BANKER_WINS)
        log("close_table", amount=1000)
        log("count", day=str(day), amount=500)


def days_of_drop(log, size):
    for n in range(size):
        day = date(2026, 1, 1) + timedelta(n)
        log.at(f"{day}T10:00:00")("open_table", amount=1000)
        log("close_table", amount=900)
        log("count", day=str(day), amount=500)


def markers(log, size):
    for n in range(size):
        log("issue_marker", marker=f"M{n}", patron=f"P{n}", amount=100)


def openers(log, size):
    for n in range(size):
        log("open_table", table=f"T{n}", amount=1000)


def repaid_markers(log, size):
    markers(log, size)
    for n in range(size):
        log("repay_marker", marker=f"M{n}", amount=100, tender="chips")


def import_(ledger, records):
    with Importer(ledger) as importer:
        result = importer.run("log", (Line(n, text) for n, text in enumerate(records, 1)))
    assert not result.refused, result.refused[0]
    projections.catch_up(ledger)


def post(ledger, records):
    """What the server does with a request while other tables wait."""
    [stored] = commit(ledger, [Submission(records, "bench")])
    assert stored.receipt.accepted == len(records)


def verify(ledger):
    assert projections.verify(ledger).ok


def report(name, **options):
    return lambda ledger: list(projections.report(ledger, name, **options).rows)


def importing(ledger, records):
    return partial(import_, ledger, records)


def posting(ledger, records):
    return partial(post, ledger, records)


def batching(ledger, records):
    import_(ledger, records)
    ledger.submit(FILER)
    Vault(ledger).set(made_up([json.loads(record)["patron"] for record in records]))
    return partial(write_batch, Vault(ledger), batch_query({}), BatchChoices())


def acknowledging(ledger, records):
    answer = answer_to(batching(ledger, records)().xml.decode(), 1)
    return partial(acknowledge, Desk(Actor(ledger)), NamedFile("answer", answer.encode()))


# Each prepares a new ledger, and gives the work to be timed.
WRITES = importing, posting, batching, acknowledging
CASES = {
    "`report ctr`, linked patrons": (linked_patrons, 1000, report("ctr")),
    "`report ctr`, links in a chain": (chain_of_links, 1000, report("ctr")),
    "`report filings`, ids linked to one person": (ids_of_one_person, 100, report("filings")),
    "`report filings`, links in a chain": (chain_of_links, 100, report("filings")),
    "`report filings`, filings to amend": (outdated_filings, 100, report("filings")),
    "`report filings --patron`, others' typed filings": (
        typed_filings,
        30,
        report("filings", patron="P0"),
    ),
    "`import`, a day's filings": (outdated_filings, 300, importing),
    "`ctr batch`, CTRs of a day": (due_ctrs, 100, batching),
    "`ctr acknowledge`, CTRs of a day": (due_ctrs, 100, acknowledging),
    "`import`, paid bets in a round": (paid_bets, 400, importing),
    "`report adjustments`, records after sign-off": (late_records, 50, report("adjustments")),
    "`report adjustments`, late payouts": (late_payouts, 50, report("adjustments")),
    "`report adjustments`, late openings": (late_openings, 50, report("adjustments")),
    "`report adjustments`, amounts moved": (late_moves, 50, report("adjustments")),
    "`rebuild`, corrections of one slip": (corrections, 60, projections.rebuild),
    "`verify`, corrections of one slip": (corrections, 60, verify),
    "`report alerts`, large bettors in a round": (large_bettors, 50, report("alerts")),
    "`report alerts`, large bettors in six rounds": (
        partial(large_bettors, rounds=6),
        50,
        report("alerts"),
    ),
    "`report alerts`, bettors on both hands": (offsetting_bettors, 50, report("alerts")),
    "`report commission`, days uncollected": (days_owing, 36, report("commission")),
    "`report commission`, days with five new debtors": (
        partial(days_owing, newcomers=5),
        36,
        report("commission"),
    ),
    "`report drop --to-date`, days": (days_of_drop, 36, report("drop", to_date=True)),
    "`report programs`, days of trips": (trips, 36, report("programs")),
    "`report bridge`, days of trips": (
        trips,
        36,
        report("bridge", since="2025-01-19", until="2025-12-31"),
    ),
    "`report play --by hour`, days of trips": (trips, 36, report("play", by="hour")),
    "`rebuild`, days of trips": (trips, 36, projections.rebuild),
    "One POST, markers": (markers, 500, posting),
    "One POST, openers": (openers, 500, posting),
    "`import`, markers and then their repayments": (repaid_markers, 1000, importing),
}


def records_of(build, size):
    build(log := Script(None), size)
    return [json.dumps(record).encode() for record in log.sent]


def job(stack, create, records, work):
    """A function that does the work once, and gives its seconds. Each write has a new ledger."""

    def timed(function):
        gc.collect()
        start = process_time()
        function()
        return process_time() - start

    def write():
        with create() as ledger:
            return timed(work(ledger, records))

    if work in WRITES:
        return write
    import_(filled := stack.enter_context(create()), records)
    return partial(timed, partial(work, filled))


def compare(create, case, runs):
    """The seconds at each size. The sizes take turns, so that a busy spell slows both."""
    build, size, work = case
    with ExitStack() as stack:
        small, large = (job(stack, create, records_of(build, n), work) for n in (size, 10 * size))
        # The first call works out the odds, which a process does once.
        small()
        pairs = [(mean(small() for _ in range(3)), large()) for _ in range(runs)]
    return map(median, zip(*pairs, strict=True))


def measure(bench):
    def create():
        return Ledger.create(bench.empty(), bench.key, timezone="UTC")

    # As every command does.
    tune_for_bulk()
    for name, case in CASES.items():
        size, (few, many) = case[1], compare(create, case, bench.runs)
        ours, against = f"{many * 1000:,.0f} at {10 * size:,}", f"{few * 1000:,.1f} at {size:,}"
        bench.show(f"{name}, CPU ms", ours, against, many / few)
