"""The processes that meet the faults. Each keeps one ledger open, and retries on `Unavailable`."""

import json
import os
import signal
import time
import traceback
from functools import partial
from hashlib import sha256
from itertools import count, cycle, islice
from pathlib import Path
from random import Random
from tempfile import mkdtemp
from threading import Timer
from unittest.mock import patch

import httpx
import msgspec

import projections
from ledger import Ledger, Unavailable
from ledger.errors import Damaged
from ledger.importing.importer import Importer
from ledger.importing.line import Line
from tests.faults.auditor import digest
from tests.faults.workload import requests
from tests.support.server import bearing

# Small ledgers must still span several commits, and a short lock must outlast the wait for it.
_SCALED_DOWN = {
    "ledger.importing.importer._BATCHES_A_COMMIT": 2,
    "ledger.importing.importer._RECORDS_A_BATCH": 8,
    "ledger.store.postgres._PATIENCE": 3,
    "ledger.store.sqlite._WAIT_MS": 100,
    "projections.views.runner.EVENTS_A_COMMIT": 400,
}
_REPORTS = ("drop", "play", "commission", "exceptions")


def writer(ledger, job):
    def send(number, records):
        receipt = ledger.submit(records, source=job.source)
        return {"source": job.source, "request": number, "position": receipt.position}

    return _unsent(job, send)


def poster(ledger, job):
    url, token = (job.folder / "server").read_text().split()
    http = httpx.Client(base_url=url, headers=bearing(token), trust_env=False, timeout=60)

    def send(number, records):
        try:
            answer = http.post("/v1/records", json=[r | {"source": job.source} for r in records])
        except httpx.TransportError as error:
            raise Unavailable(f"no answer from the HTTP server: {error!r}") from None
        if answer.status_code == 503:
            raise Unavailable(answer.text)
        position = answer.raise_for_status().json()["position"]
        return {"source": job.source, "request": number, "position": position}

    return _unsent(job, send)


def importer(ledger, job):
    def send(number, records):
        lines = [Line(n, json.dumps(record).encode()) for n, record in enumerate(records, 1)]
        with Importer(ledger, job.source) as importing:
            done = importing.run("log.jsonl", lines)
        if done.refused or not done.complete or done.accepted + done.duplicates != len(lines):
            raise AssertionError(f"a lawful file of {len(lines)} lines gave {done}")
        return {"source": job.source, "request": number, "position": done.position}

    return _unsent(job, send)


def _unsent(job, send):
    numbered = enumerate(requests(job.seed, job.source))
    return (partial(send, *request) for request in islice(numbered, job.resume, None))


def runner(ledger, job):
    def fold(afresh):
        (projections.rebuild if afresh else projections.catch_up)(ledger)
        return {}

    random = Random(job.life)
    return (partial(fold, random.random() < 0.2) for _ in count())


def reader(ledger, job):
    def report():
        answer = projections.report(ledger, name := random.choice(_REPORTS))
        rows = digest(json.loads(msgspec.json.encode(answer.rows)))
        return {"position": answer.position, "root": answer.root, "report": name, "rows": rows}

    def verify():
        verdict = projections.verify(ledger)
        if not verdict.ok:
            raise AssertionError(f"verify failed: {verdict.problems}")
        return {"position": verdict.position, "root": verdict.root}

    def export():
        folder = Path(mkdtemp(dir=job.folder))
        size, root = ledger.export(folder), (folder / "checkpoint").read_text().split("\n")[2]
        lines = sha256((folder / "events.jsonl").read_bytes()).hexdigest()
        return {"position": size, "root": root, "lines": lines}

    random = Random(job.life)
    return cycle(random.sample([report, verify, export], 3))


# The seconds that each rests between operations.
_RESTS = {writer: 0.05, poster: 0.02, importer: 0.12, runner: 0.08, reader: 0.1}


def work(job, fuse, notes):
    """Each note is one short write to a pipe, so a kill cannot leave half of one."""

    def insist(operation):
        while True:
            try:
                return operation()
            except Damaged:
                raise
            except Unavailable as error:
                notes.send((job.name, "unavailable", str(error)))
                time.sleep(0.05)

    try:
        for name, value in _SCALED_DOWN.items():
            patch(name, value).start()
        ledger = insist(partial(Ledger.open, job.db, job.folder / "key"))
        _wire(fuse, ledger.database, Random(job.life))
        for operation in job.role(ledger, job):
            notes.send((job.name, "done", insist(operation)))
            time.sleep(_RESTS[job.role])
    except Exception:
        notes.send((job.name, "finding", traceback.format_exc()[-3500:]))


def _wire(fuse, db, random):
    """A kill from outside would mostly find a worker at rest, so a fuse times it from within."""
    query, die = db.query, partial(os.kill, os.getpid(), signal.SIGKILL)

    def burning(sql, *parameters):
        if fuse.statements:
            fuse.statements -= 1
            if not fuse.statements:
                Timer(random.uniform(0, 0.001), die).start()
        rows = query(sql, *parameters)
        if fuse.commits and sql == "COMMIT":
            fuse.commits -= 1
            if not fuse.commits:
                die()
        return rows

    db.query = burning
