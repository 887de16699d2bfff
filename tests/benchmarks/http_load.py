"""Five hundred tables post one record a request, at four times live pace, to a real server.

The loop is open: a request is due at a set time, and its latency counts from then, so a server
that falls behind cannot hide it by slowing the client down.
"""

import asyncio
import json
import re
from contextlib import closing, nullcontext
from itertools import count, islice
from pathlib import Path
from statistics import quantiles
from time import perf_counter, sleep

import uvloop

from ledger import Ledger
from ledger.store import connect
from tests.benchmarks import screens
from tests.support.people import make_token
from tests.support.records import BANKER_WINS, DAY, Script
from tests.support.server import Server

TABLES = 500
EVENTS_A_SECOND = 1000
_ZONE = "America/Los_Angeles"
# Rounds of four and of six cards take turns: a real shoe averages 4.94.
_HANDS = BANKER_WINS, (["2H", "3D", "4S"], ["AH", "2S", "5C"])
_LENGTH = re.compile(rb"content-length: (\d+)")
_PATIENCE_SECONDS = 60
_QUIET_SECONDS = 30
# All of them are of the day that is being played.
_BROWSED = [
    f"{screen}day={DAY}"
    for screen in ("/?", "/day?", "/table?table=T7&", "/exceptions?", "/replay?", "/patrons?")
] + ["/rounds/600", "/records/600"]


def measure(db: str, key: Path, seconds: int = 60, browsed: bool = False) -> dict:
    """`db` is an empty database of either kind. Latencies are in milliseconds."""
    # Tables start at different points of a round, and this many records in at the most.
    head_start = 18
    script = list(islice(_play(), head_start + 2 + seconds * EVENTS_A_SECOND // TABLES))
    with Ledger.scratch(_ZONE) as trial:
        weights = [-trial.position + trial.submit(record).position for record in script]

    def record(table, step):
        return script[step] | {"source": f"T{table}", "table": f"T{table}"}

    starts = [2 + table % (head_start - 2) for table in range(TABLES)]
    with Ledger.create(db, key, timezone=_ZONE) as ledger:
        token = make_token(ledger, "tables", ["write"])
        screens.add_user(ledger)
        plans, events = [[] for _ in range(TABLES)], 0
        for turn in count():
            if events >= seconds * EVENTS_A_SECOND:
                break
            table = turn % TABLES
            step = starts[table] + turn // TABLES
            plans[table].append((events / EVENTS_A_SECOND, _request(record(table, step), token)))
            events += weights[step]
        with Server(db, key) as server:
            # Opening the tables through the server leaves it as it is in the middle of a day.
            for table, start in enumerate(starts):
                opening = [record(table, step) for step in range(start)]
                server.post(opening, token).raise_for_status()
            before = ledger.position
            pages, quiet_pages = [], []
            with screens.browsing(server, _BROWSED, pages) if browsed else nullcontext():
                latencies, took = uvloop.run(_drive(server.port, plans))
            if browsed:
                # The same people open the same pages, now that no table posts.
                with screens.browsing(server, _BROWSED, quiet_pages):
                    sleep(_QUIET_SECONDS)
            server.stop()
        stored = ledger.position - before
    p50, p99 = _percentiles(latencies)
    bare_p50, bare_p99 = _percentiles(_bare_commits(db))
    requests = sum(map(len, plans))
    figures = {
        "events_a_second": round(stored / max(took, seconds)),
        "requests": requests,
        "errors": requests - len(latencies),
        "p50_ms": p50,
        "p99_ms": p99,
        "bare_commit_p50_ms": bare_p50,
        "bare_commit_p99_ms": bare_p99,
    }
    if browsed:
        figures["pages"] = len(pages)
        figures["page_p50_p99_ms"] = _percentiles(pages)
        figures["quiet_page_p50_p99_ms"] = _percentiles(quiet_pages)
    return figures


def _play():
    make = Script(None).make
    yield make("open_table", amount="900000")
    for shoe in count(1):
        yield make("shuffle", shoe=shoe, decks=8)
        for round in range(1, 17):
            for seat, on in enumerate(("banker", "player", "tie"), 1):
                yield make("bet", round=round, on=on, amount="100", patron=f"P{seat}")
            for pair in zip(*_HANDS[round % 2], strict=True):
                for hand, card in zip(("player", "banker"), pair, strict=True):
                    yield make("card", round=round, hand=hand, card=card)


def _request(record, token):
    body = json.dumps(record)
    return (
        f"POST /v1/records HTTP/1.1\r\nhost: 127.0.0.1\r\nauthorization: Bearer {token}\r\n"
        f"content-type: application/json\r\ncontent-length: {len(body)}\r\n\r\n{body}"
    ).encode()


async def _drive(port, plans):
    """The latency of each request that got a 200, and the time until the last answer."""
    connections = [await asyncio.open_connection("127.0.0.1", port) for _ in plans]
    latencies, began = [], perf_counter() + 0.5

    async def table(plan, reader, writer):
        with closing(writer):
            for due, request in plan:
                # A timer can fire up to a millisecond early.
                while (early := began + due - perf_counter()) > 0:
                    await asyncio.sleep(max(early, 0.001))
                writer.write(request)
                head = await reader.readuntil(b"\r\n\r\n")
                await reader.readexactly(int(_LENGTH.search(head)[1]))
                if head.startswith(b"HTTP/1.1 200"):
                    latencies.append(perf_counter() - began - due)

    limit = max(plan[-1][0] for plan in plans if plan) + _PATIENCE_SECONDS
    tables = [
        asyncio.wait_for(table(plan, *connection), limit)
        for plan, connection in zip(plans, connections, strict=True)
    ]
    await asyncio.gather(*tables, return_exceptions=True)
    return latencies, perf_counter() - began


def _bare_commits(url):
    """One row a commit, as durable as the ledger's, with the short pauses that live play has."""
    latencies = []
    with closing(connect(url)) as db:
        db.query("CREATE TABLE bare (position bigint PRIMARY KEY, line text NOT NULL)")
        for position in range(500):
            began = perf_counter()
            db.query("INSERT INTO bare VALUES (?, ?)", position, "x" * 300)
            latencies.append(perf_counter() - began)
            sleep(0.001)
        db.query("DROP TABLE bare")
    return latencies


def _percentiles(latencies):
    cuts = quantiles(latencies, n=100)
    return round(cuts[49] * 1000, 2), round(cuts[98] * 1000, 2)
