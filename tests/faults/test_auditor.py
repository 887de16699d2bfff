"""The auditor must fail on each thing that it is there to find."""

import ast
import json
import sqlite3
import sys
from contextlib import closing
from itertools import islice
from pathlib import Path

import pytest

import projections
from ledger import Ledger
from tests.faults import auditor
from tests.faults.episode import commands_on
from tests.faults.workload import requests

SENT = list(islice(requests(1, "A"), 22))
STORED = 20


class Case:
    """A sound ledger with true testimony, for a test to spoil."""

    def __init__(self, folder):
        self.db, self.key = str(folder / "ledger.db"), folder / "key"
        self.testimony = auditor.Testimony({"A": list(SENT)}, set(), [], [])
        with Ledger.create(self.db, self.key, timezone="UTC") as ledger:
            for number, records in enumerate(SENT[:STORED]):
                self.acknowledge(number, ledger.submit(records, source="A").position)
            projections.catch_up(ledger)
            seen = projections.report(ledger, "play")
        self.sighting = {"position": seen.position, "root": seen.root}
        self.testimony.sightings.append(self.sighting)

    def acknowledge(self, request, position):
        self.testimony.answers.append({"source": "A", "request": request, "position": position})

    def edit(self, sql, *parameters):
        with closing(sqlite3.connect(self.db, isolation_level=None)) as db:
            for trigger in ("events_update", "events_delete"):
                db.execute(f"DROP TRIGGER IF EXISTS {trigger}")
            return db.execute(sql, parameters).fetchall()

    def first(self, type):
        lines = self.edit("SELECT line FROM events ORDER BY position")
        return next(event for (line,) in lines if (event := json.loads(line))["type"] == type)

    def put(self, event):
        row = event["position"], event["stream"], b"", json.dumps(event).encode()
        self.edit("DELETE FROM events WHERE position = ?", event["position"])
        self.edit("INSERT INTO events VALUES (?, ?, ?, ?)", *row)

    def remove(self, type):
        self.edit("DELETE FROM events WHERE position = ?", self.first(type)["position"])

    def store_half_a_request(self):
        self.testimony.requests["A"][STORED - 1] = SENT[STORED - 1] + SENT[STORED]
        del self.testimony.requests["A"][STORED], self.testimony.answers[-1]

    def audit(self):
        return auditor.audit(self.db, self.testimony, commands_on(self.db, self.key))


BET = "bet.placed.1"
SPOILS = {
    # The log is sound in itself, as after a failover to a standby that lagged.
    "acknowledged, and is lost": lambda case: case.acknowledge(STORED, 10**6),
    "acknowledged before it was stored": lambda case: case.acknowledge(3, 2),
    "is stored 2 times": lambda case: case.put(
        case.first(BET) | {"position": case.sighting["position"] + 1}
    ),
    "the positions are not": lambda case: case.remove(BET),
    "is not what it sent": lambda case: case.put(case.first(BET) | {"amount": 1}),
    "nothing was sent from Z": lambda case: case.put(case.first(BET) | {"source": "Z"}),
    "events, not": lambda case: case.remove("request.answered.1"),
    "round 1 of": lambda case: case.remove("bet.settled.1"),
    "a request from A is half stored": Case.store_half_a_request,
    "the log seen at position 5": lambda case: case.sighting.update(position=5),
    "the export at": lambda case: case.sighting.update(lines="0"),
    "report play at": lambda case: case.sighting.update(report="play", rows="0"),
    "verify fails": lambda case: case.edit("UPDATE events SET hash = x'00' WHERE position = 9"),
}


@pytest.fixture
def case(tmp_path):
    return Case(tmp_path)


def test_a_sound_ledger_passes(case):
    assert case.audit() == []


@pytest.mark.parametrize("fault", SPOILS)
def test_a_spoiled_ledger_fails(case, fault):
    SPOILS[fault](case)
    assert fault in "\n".join(case.audit())


def test_a_wrong_view_is_found_even_if_verify_misses_it(case):
    case.edit("DELETE FROM views WHERE key = (SELECT max(key) FROM views)")
    real = commands_on(case.db, case.key)

    def lenient(*arguments):
        return (0, "") if arguments == ("verify",) else real(*arguments)

    [fault] = auditor.audit(case.db, case.testimony, lenient)
    assert "the views differ from a rebuild" in fault


def test_the_auditor_shares_no_code_with_the_ledger():
    nodes = list(ast.walk(ast.parse(Path(auditor.__file__).read_text())))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    assert modules - sys.stdlib_module_names == {"psycopg"}
