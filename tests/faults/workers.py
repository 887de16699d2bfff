"""The programs that meet the faults: they send records, keep the views, and read."""

import json
from functools import partial
from hashlib import sha256
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

import projections
from ledger import Unavailable
from ledger.importing.importer import Importer
from ledger.importing.line import Line
from tests.faults.auditor import digest
from tests.faults.workload import requests
from tests.support.server import bearing

_REPORTS = ("drop", "play", "commission", "exceptions")


def writer(shift, source):
    _send_all(shift, source, lambda records: shift.ledger.submit(records, source=source).position)


def poster(shift, source):
    headers = bearing((shift.folder / "token").read_text())

    def post(records):
        body = [record | {"source": source} for record in records]
        answer = shift.request("POST", "/v1/records", json=body, headers=headers)
        return answer.raise_for_status().json()["position"]

    _send_all(shift, source, post)


def importer(shift, source):
    def load(records):
        lines = [Line(n, json.dumps(record).encode()) for n, record in enumerate(records, 1)]
        with Importer(shift.ledger, source) as importing:
            done = importing.run("log.jsonl", lines)
        if done.refused or not done.complete or done.accepted + done.duplicates != len(lines):
            raise AssertionError(f"a lawful file of {len(lines)} lines gave {done}")
        return done.position

    _send_all(shift, source, load)


def _send_all(shift, source, send):
    def acknowledged(number, records):
        return {"source": source, "request": number, "position": send(records)}

    for request in islice(enumerate(requests(shift.seed, source)), shift.resume, None):
        shift.do(acknowledged, *request)


def runner(shift):
    def fold(afresh):
        (projections.rebuild if afresh else projections.catch_up)(shift.ledger)

    while True:
        shift.do(fold, shift.random.random() < 0.2)


def reader(shift):
    def report():
        answer = projections.report(shift.ledger, name := shift.random.choice(_REPORTS))
        rows = digest(json.loads(msgspec.json.encode(answer.rows)))
        return {"position": answer.position, "root": answer.root, "report": name, "rows": rows}

    def verify(**how):
        verdict = projections.verify(shift.ledger, **how)
        if not verdict.ok:
            raise AssertionError(f"verify {how} failed: {verdict.problems}")
        if verdict.verified:
            verified.append(verdict)
        return {"position": verdict.position, "root": verdict.root}

    def verify_what_is_new():
        if not verified:
            return verify()
        if shift.ledger.position < verified[-1].position and "=standby" in shift.db:
            raise Unavailable("the standby has yet to replay what was verified before")
        return verify(since=verified[-1].verified)

    def export():
        with TemporaryDirectory(dir=shift.folder) as name:
            size, folder = shift.ledger.export(Path(name)), Path(name)
            root = (folder / "checkpoint").read_text().split("\n")[2]
            lines = sha256((folder / "events.jsonl").read_bytes()).hexdigest()
        return {"position": size, "root": root, "lines": lines}

    verified = []
    checks = verify, verify_what_is_new, partial(verify, seal_only=True)
    for operation in cycle(shift.random.sample([report, report, export, *checks], 6)):
        shift.do(operation)
