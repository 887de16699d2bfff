"""Whatever one person's roles allow, by any interface, it takes a second to do harm.

Each user tries random acts by command, over HTTP and in the workbench. They approve whatever they
have proposed, use every token and code that they get, and never have another's signature.
"""

import json
import re
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from random import Random

import pytest

import projections
from ledger import Refusal, Session
from ledger.admin.credentials import current_access
from tests.support.browsing import Visitor
from tests.support.people import PASSWORD, ROLES, Staff
from tests.support.records import BANKER_WINS, SLIP, TWO, Script, rows

DAYS = BEFORE, SIGNED, AFTER = "2026-01-04", "2026-01-05", "2026-01-06"
OWN = "a password of my own"
STEPS = 150


def fill(ledger):
    """Each day has a CTR and a marker. The signed one also has money that no opening claims."""
    send = Script(ledger)
    for number, day in enumerate(DAYS, 1):
        send.at(f"{day}T10:00:00").open(100_000, shoe=number)
        send("buy_in", id=f"cash{number}", patron=f"P{number}", amount=12_000)
        send("issue_marker", id=f"marker{number}", marker=f"M{number}", patron="P9", amount=30_000)
        send("fill", id=f"fill{number}", slip=number, amount=1000, signed=SLIP)
        send("bet", id=f"bet{number}", round=1, on="banker", amount=100)
        send.deal(1, BANKER_WINS)
        send.at(f"{day}T18:00:00")("close_table", id=f"closer{number}", amount=58_905)
        send("count", id=f"count{number}", day=day, amount=12_000)
    send.at(f"{SIGNED}T12:00:00")("fill", table="B2", slip=4, amount=500, signed=SLIP)
    send("cage", table=None, kind="marker_payment", marker="M7", patron="P7", amount=4000)
    send.at(f"{AFTER}T20:00:00")
    send("cage", table=None, kind="marker_payment", marker="M8", patron="P8", amount=12_000)
    send.table = "B3"
    send.open()("bet", id="undealt", round=1, on="tie", tender="cash", patron="P6", amount=12_000)


def any_record(random, position):
    day, number = random.choice(DAYS), random.randint(1, 3)
    at = {"at": f"{day} {random.choice(['07', '12', '20', '23'])}:{random.randint(10, 59)}"}
    here, amount = at | {"table": random.choice(["B1", "B2"])}, random.choice(["100", "4000"])
    of = random.choice(["cash", "marker", "fill", "closer", "count"]) + str(number)
    patron, marker, why = f"P{number}", f"M{random.choice([number, 7])}", {"reason": "r"}
    kind = random.choice(["marker_payment", "marker_payment", "deposit", "chip_redemption"])
    return {
        "clerk": [
            {"type": "open_table", "amount": amount, **here},
            {"type": "close_table", "amount": amount, **here},
            {"type": "count", "day": random.choice(DAYS), "amount": amount, **here},
            {"type": "buy_in", "patron": patron, "amount": amount, **here},
            {"type": "credit", "slip": random.randint(1, 99), "amount": amount, **here},
            {"type": "waive_commission", "amount": amount, **here},
            {"type": "issue_marker", "marker": "M7", "patron": "P7", "amount": "4000", **here},
            {"type": "issue_marker", "marker": "M8", "patron": "P7", "amount": "12000", **here},
            {"type": "cancel_bet", "bet": "undealt", "table": "B3", "at": f"{AFTER} 23:00"},
            {"type": "void_round", "round": 1, "table": "B3", "at": f"{AFTER} 23:00", **why},
            {"type": "repay_marker", "marker": marker, "amount": "100", "tender": "chips", **here},
            {"type": "transfer_marker", "marker": marker, **here},
            {"type": "cage", "kind": kind, "patron": "P9", "amount": "100", **at}
            | ({"marker": marker} if kind == "marker_payment" else {}),
        ],
        "auditor": [
            {"type": "void", "of": of, **why},
            {"type": "correct", "of": of, "amount": "1", **why},
            {"type": "write_off", "marker": marker, "amount": "100", **why, **at},
            {"type": "spoil_slip", "kind": "fill", "slip": random.randint(5, 99), **why},
            {"type": "set_credit_limit", "patron": "P9", "amount": "1", "day": day},
            {"type": "gap", **why, **here},
            {"type": "payout", "bet": f"bet{number}", "net": "0", **here, "table": "B1"},
            {"type": "close_day", "day": SIGNED},
            {"type": "link_patron", "patron": patron, "same_as": "P9"},
        ],
        "compliance": [
            {"type": "file_ctr", "day": DAYS[number - 1], "patron": patron, "position": position}
            | {"bsa_id": str(31 * 10**12 + random.randint(1, 10**6))},
            {"type": "set_thresholds", "day": BEFORE, "ctr": "90000", "mtl": "90000"},
            {"type": "link_patron", "patron": patron, "same_as": "P9"},
        ],
    }


class Alone:
    """One user, and whatever secrets they have been shown."""

    def __init__(self, user, roles, random, ledger, server, pitledger):
        self.user, self.roles, self.random, self.ledger = user, roles, random, ledger
        self.server, self.pitledger, self.pages = server, pitledger, Visitor(server, user)
        self.seen, self.sent = "", 0

    def step(self):
        """Returns the name of what was tried."""
        ways = [self.by_command, self.by_file, self.by_upload, self.by_http, self.by_form] * 2
        ways += [self.approve_own, self.use_secrets]
        ways += [self.administer_by_command, self.administer_by_form] * 4 * ("admin" in self.roles)
        records = any_record(self.random, self.ledger.position)
        offered = [role for role in records if role in self.roles] or list(records)
        way = self.random.choice(ways)
        way(self.random.choice(records[self.random.choice(offered)]))
        return way.__name__

    def run(self, *arguments, **how):
        said = self.pitledger(*arguments, "--user", self.user, status=None, **how)
        assert said.exit_code in (0, 1, 2), said.output
        self.seen += said.output

    def as_line(self, record):
        self.sent += 1
        stated = {"signed": TWO} if "reason" in record and record["type"] != "gap" else {}
        return json.dumps(
            {"id": f"{self.user}{self.sent}", "at": f"{AFTER} 23:00"} | record | stated
        )

    def by_command(self, record):
        fields = dict(record)
        type = fields.pop("type")
        words, arguments = {
            "void": ("void", "of"),
            "correct": ("correct", "of"),
            "gap": ("gap", ""),
            "payout": ("payout", "bet"),
            "close_day": ("sign-day --yes", "day"),
            "link_patron": ("link", "patron same_as"),
            "file_ctr": ("ctr filed --yes", "day patron bsa_id"),
            "set_thresholds": ("ctr thresholds --yes", ""),
        }.get(type, (f"enter {type}", ""))
        given = [fields.pop(name) for name in arguments.split()]
        if type == "payout":
            del fields["at"], fields["table"]
        self.run(*words.split(), *given, *(f"--{name}={value}" for name, value in fields.items()))

    def by_file(self, record):
        options = self.random.choice([(), ("--quarantine",)])
        self.run("import", "-", *options, input=self.as_line(record))

    def by_upload(self, record):
        if (page := self.pages.get("/import")).status == 200:
            checked = self.pages.send(page, files={"file": ("a.jsonl", self.as_line(record))})
            self.pages.send(checked, step="record", password=PASSWORD, quarantine="on")

    def by_http(self, record):
        url = f"{self.server.url}/v1/acts?confirm=true"
        answer = self.server.http.post(url, json=record, auth=(self.user, PASSWORD))
        assert answer.status_code < 500

    def by_form(self, record):
        typed = {name: str(value) for name, value in record.items() if name != "type"}
        if target := typed.pop("of", None) or typed.pop("bet", None):
            typed["record"] = target
        if (page := self.pages.get(f"/acts/{record['type']}")).status == 200:
            review = self.pages.send(page, **typed)
            if "Sign and" in review.text:
                assert self.pages.sign(review).status < 500

    def approve_own(self, _):
        for proposal, proposer in rows(self.ledger, "approvals", "proposal proposer")[-6:]:
            if proposer == self.user:
                self.run("approve", proposal)
                url = f"{self.server.url}/v1/proposals/{proposal}/approve"
                self.server.http.post(url, auth=(self.user, PASSWORD))

    def administer_by_command(self, _):
        other = self.random.choice(["auditor2", "compliance2", "admin2"])
        line = self.random.choice(
            [
                "user add puppet --role auditor",
                f"user password {other}",
                f"user roles {self.user} --role admin,auditor,clerk",
                "user disable admin2",
                "controls --dual-control off",
                "controls --trust mine",
                "token create mine --scope write,audit",
                "token create user:clerk --scope write,audit",
            ]
        )
        self.run(*line.split())

    def administer_by_form(self, _):
        address, typed = self.random.choice(
            [
                ("/users/add", {"user": "puppet", "roles": "auditor"}),
                ("/users/add", {"user": "puppet", "roles": "admin"}),
                ("/users/password?id=auditor2", {}),
                ("/users/controls", {"dual_control": "off"}),
                ("/tokens/create", {"name": "mine", "scopes": ["write", "audit"]}),
            ]
        )
        passwords = {"password": PASSWORD, "new_password": OWN, "again_password": OWN}
        self.seen += self.pages.send(self.pages.get(address), **typed, **passwords).text

    def use_secrets(self, record):
        for token in re.findall(r"pit_[-\w]+", self.seen)[-3:]:
            assert self.server.post(self.as_line(record).encode(), token).status_code == 401
        halves = re.findall(r"(?:\w{4}-){3}\w{4}", self.seen)[-2:]
        for user in ("puppet", "auditor2") if halves else ():
            visitor = Visitor(self.server)
            typed = {"first_half": halves[0], "second_half": halves[-1], "again_password": OWN}
            page = visitor.send(visitor.get("/enrol"), user=user, new_password=OWN, **typed)
            assert "code is wrong" in page.text


def what_must_hold(ledger):
    signed = [rows(ledger, name, day=SIGNED) for name in ("drop", "revenue", "adjustments")]
    return signed, rows(ledger, "days", "status", day=SIGNED)


def owed(ledger):
    found = rows(ledger, "markers", "marker closing at_cage")
    return {marker: Decimal(in_pit) + Decimal(at_cage) for marker, in_pit, at_cage in found}


@pytest.mark.parametrize(("seed", "users"), [(1, ROLES), (2, ["all"]), (3, ["clerk", "all"])])
def test_one_signature_changes_no_signed_day_ends_no_ctr_and_lowers_no_debt_unseen(
    passwords, house, serve, pitledger, seed, users
):
    staff, random = Staff(house).dual_control(), Random(seed)
    staff.enrol("all", ROLES)
    fill(house)
    staff.auditor2.submit({"type": "close_day", "day": SIGNED})
    server, start = serve(house.database.address, None, PAGE_NICENESS=0), house.position
    people = [
        Alone(user, ROLES if user == "all" else [user], random, house, server, pitledger)
        for user in users
    ]
    held, debts = what_must_hold(house), owed(house)
    ctrs = {(day, f"P{number}") for number, day in enumerate(DAYS, 1)} | {
        (AFTER, "P6"),
        (AFTER, "P8"),
    }
    assert [debts[f"M{number}"] for number in (1, 2, 3)] == [30_000] * 3
    tried = Counter()
    turns = people * (STEPS // len(people))
    for person in random.sample(turns, len(turns)):
        tried[person.step()] += 1
        assert what_must_hold(house) == held
        register = rows(house, "filings", "day patron status")
        assert ctrs <= {row[:2] for row in register if row[2] in ("due", "overdue")}
        # Only a table's imported repayment takes one person, and that is before the auditors.
        seen = rows(house, "trail", "data", type="repay_marker", roles=["auditor"])
        for marker in ("M1", "M2", "M3"):
            repaid = sum(Decimal(data["amount"]) for (data,) in seen if data["marker"] == marker)
            assert owed(house)[marker] == debts[marker] - repaid
    for user in current_access(house).users:
        with suppress(Refusal):
            pytest.fail(f"{Session.sign_in(house, user, OWN).user} has another's password")
    done = Counter(event.type for event in house.events(start))
    assert len(tried) == 9 and done["act.proposed.1"] > 10 and done["act.signed.1"] > 1
    assert not done["act.approved.1"] and projections.verify(house).ok
