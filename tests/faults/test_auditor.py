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
from ledger import Ledger, Session, Users
from tests.faults import auditor
from tests.faults.episode import commands_on
from tests.faults.people import FIRST_PASSWORDS, appoint
from tests.faults.workload import requests
from tests.support import outside_verifier

SENT = list(islice(requests(1, "A"), 22))
STORED = 20
BET, ADDED, CHANGED = "bet.placed.1", "user.added.1", "user.password_changed.1"
YES, NO = "act.approved.1", "act.rejected.1"


class Case:
    """A sound ledger with true testimony, for a test to spoil."""

    def __init__(self, folder):
        self.db, self.key = str(folder / "ledger.db"), folder / "key"
        self.testimony = auditor.Testimony({"A": list(SENT)}, set(), [], [], [], FIRST_PASSWORDS)
        with Ledger.create(self.db, self.key, timezone="UTC") as ledger:
            for number, records in enumerate(SENT[:STORED]):
                self.acknowledge(number, ledger.submit(records, source="A").position)
            self.sign_forms(ledger)
            projections.catch_up(ledger)
            seen = projections.report(ledger, "play")
        self.sighting = {"position": seen.position, "root": seen.root}
        self.testimony.sightings.append(self.sighting)

    def sign_forms(self, ledger):
        appoint(ledger)
        clerk, admin, approver = (Session.sign_in(ledger, *own) for own in FIRST_PASSWORDS.items())
        clerk.submit({"type": "buy_in", "table": "W", "amount": 1})
        self.tell("clerk", "buy_in.taken.1", {"amount": 100})
        for user, decide, type in (("in", approver.approve, YES), ("out", approver.reject, NO)):
            proposal = Users(admin).add(user, ["viewer"]).proposal
            self.tell("admin", ADDED, {"user": user})
            decide(proposal)
            self.tell("approver", type, {"proposal": proposal})
        Users(admin).set_password("admin", "the second")
        self.tell("admin", CHANGED, {"user": "admin"}, "the second")

    def tell(self, user, type, values, password=None, answer="done"):
        form = {"user": user, "act": {"type": type, **values}, "password": password}
        self.testimony.forms.append(form | {"answer": answer})

    def form(self, type):
        return next(form for form in self.testimony.forms if form["act"]["type"] == type)

    def repeat(self, type, **changes):
        self.put(self.first(type) | {"position": self.sighting["position"] + 1} | changes)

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


SPOILS = {
    # The log is sound in itself, as after a failover to a standby that lagged.
    "acknowledged, and is lost": lambda case: case.acknowledge(STORED, 10**6),
    "acknowledged before it was stored": lambda case: case.acknowledge(3, 2),
    "is stored 2 times": lambda case: case.repeat(BET),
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
    "'amount': 200}, was acknowledged, and is lost": lambda case: case.tell(
        "clerk", "buy_in.taken.1", {"amount": 200}
    ),
    "acted 2 time(s)": lambda case: case.repeat("act.proposed.1", record="another"),
    "was answered ['refused']": lambda case: case.form(NO).update(answer="refused"),
    "no form was sent for": lambda case: case.testimony.forms.remove(case.form(NO)),
    "is decided 2 times": lambda case: case.repeat(NO, proposal=case.first(YES)["proposal"]),
    "stands without its act": lambda case: case.edit(
        "DELETE FROM events WHERE position = ?", case.first(YES)["position"] + 1
    ),
    "stands without its signature": lambda case: case.remove(YES),
    "admin cannot sign in with any of ['the third']": lambda case: case.tell(
        "admin", CHANGED, {"user": "admin"}, "the third"
    ),
    "admin cannot sign in with any of ['first of admin', 'other']": lambda case: case.form(
        CHANGED
    ).update(password="other", answer=None),
    "clerk cannot sign in": lambda case: case.edit("DELETE FROM credentials"),
}


@pytest.fixture
def case(tmp_path, passwords):
    return Case(tmp_path)


def test_a_sound_ledger_passes(case):
    assert case.audit() == []


@pytest.mark.parametrize("fault", SPOILS)
def test_a_spoiled_ledger_fails(case, fault):
    SPOILS[fault](case)
    assert fault in "\n".join(case.audit())


@pytest.mark.parametrize("type", ["act.signed.1", "act.proposed.1", YES, NO])
def test_a_signature_that_was_made_for_something_else_fails(case, type):
    other = case.first(YES if type == NO else NO)["signature"]
    case.put(case.first(type) | {"signature": other})
    assert "the signatures do not hold" in "\n".join(case.audit())


def test_a_change_of_password_that_was_cut_off_may_have_been_stored_or_not(case):
    case.form(CHANGED).update(answer=None)
    case.tell("admin", CHANGED, {"user": "admin"}, "the third", answer=None)
    assert case.audit() == []


def test_a_wrong_view_is_found_even_if_verify_misses_it(case):
    case.edit("DELETE FROM views WHERE key = (SELECT max(key) FROM views)")
    real = commands_on(case.db, case.key)

    def lenient(*arguments, **how):
        return (0, "") if arguments == ("verify",) else real(*arguments, **how)

    [fault] = auditor.audit(case.db, case.testimony, lenient)
    assert "the views differ from a rebuild" in fault


@pytest.mark.parametrize("module", [auditor, outside_verifier])
def test_the_auditor_shares_no_code_with_the_ledger(module):
    nodes = list(ast.walk(ast.parse(Path(module.__file__).read_text())))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    packages = {name.partition(".")[0] for name in modules - {outside_verifier.__name__}}
    assert packages - sys.stdlib_module_names <= {"psycopg", "cryptography"}
