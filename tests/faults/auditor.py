"""Judges a ledger by what its users sent, were told and saw. It imports nothing of the project."""

import json
import sqlite3
import traceback
from base64 import b64encode
from collections import Counter, defaultdict
from contextlib import closing
from decimal import Decimal
from functools import cache
from hashlib import sha256
from itertools import accumulate, pairwise
from typing import NamedTuple

import psycopg

from tests.support.outside_verifier import check_people

_DECISIONS = "act.approved.1", "act.rejected.1"


class Testimony(NamedTuple):
    requests: dict
    """Each source's lists of records in order, up to one beyond any that it may have sent."""
    piecemeal: set
    """The sources whose requests are files, which an interrupted import may store in part."""
    answers: list
    """The `source`, `request` number and `position` of each acknowledgement."""
    sightings: list
    """Each `position` and `root` that a reader saw, with a digest of its `rows` or `lines`."""
    forms: list
    """Each form that a `user` signed, in order: values of its `act`, any new `password`, and its
    `answer`, which is "done", "refused" or None."""
    passwords: dict
    """The password with which each of the first users began."""


def digest(rows):
    return sha256(json.dumps(rows, sort_keys=True).encode()).hexdigest()


def audit(db, testimony, command):
    """Every fault found in a ledger that is at rest, with its views caught up.

    `command` runs pitledger on `db`, with any `password`, and gives its exit status and output.
    """
    rows = _select(db, "SELECT position, line FROM events ORDER BY position")
    lines = [bytes(line) for _, line in rows]
    events = [json.loads(line) for line in lines]
    faults = [
        *_positions(db, [position for position, _ in rows], events),
        *_whole_records(events),
        *_sent_once(events, testimony),
        *_whole_rounds(events, testimony),
        *_prefixes(db, lines, testimony.sightings),
        *_signed_once(events, testimony.forms),
        *_decided_once(events),
        *_carried_out(events),
        *_signatures(events),
        *_passwords(testimony, command),
    ]
    status, output = command("verify")
    if status:
        return [*faults, f"verify fails: {output}"]
    return [*faults, *_views(db, command, testimony.sightings)]


def _select(db, sql):
    connect = psycopg.connect if db.startswith("postgresql://") else sqlite3.connect
    with closing(connect(db)) as connection:
        return connection.execute(sql).fetchall()


def _name(event):
    return event.get("source", ""), event["record"]


def _positions(db, positions, events):
    [(size,)] = _select(db, "SELECT size FROM head")
    if not positions == [event["position"] for event in events] == list(range(1, size + 1)):
        yield f"the positions are not 1 to {size}"


def _whole_records(events):
    sizes = Counter(map(_name, events))
    stated = {_name(event): event["events"] for event in events if "events" in event}
    for name, size in sizes.items():
        if size != stated.get(name):
            yield f"record {name} has {size} events, not {stated.get(name)}"


def _sent_once(events, testimony):
    firsts = [event for event in events[1:] if "events" in event]
    for name, times in Counter(map(_name, firsts)).items():
        if times > 1:
            yield f"record {name} is stored {times} times"
    ends = {_name(event): event["position"] for event in events}
    for answer in testimony.answers:
        source = answer["source"]
        for record in testimony.requests[source][answer["request"]]:
            if (name := (source, record["id"])) not in ends:
                yield f"record {name} was acknowledged, and is lost"
            elif ends[name] > answer["position"]:
                yield f"record {name} was acknowledged before it was stored"
    parts = [event for event in firsts if event["type"] == "file.imported.1"]
    others = [event for event in firsts if not (_is_by_a_person(event) or event in parts)]
    importers = {part["sender"] for part in parts}
    for event in (event for event in others if event["sender"] in importers):
        if not any(part["first"] <= event["position"] < part["position"] for part in parts):
            yield f"record {_name(event)} was imported, and no import has it"
    for source in {event.get("source") for event in others} - testimony.requests.keys():
        yield f"nothing was sent from {source}"
    for source, requests in testimony.requests.items():
        stored = [event for event in firsts if event.get("source") == source]
        sent = [record for request in requests for record in request]
        if len(stored) > len(sent) or not all(map(_agrees, sent, stored)):
            yield f"what is stored from {source} is not what it sent, in order"
        whole = len(stored) in accumulate(map(len, requests), initial=0)
        if not whole and source not in testimony.piecemeal:
            yield f"a request from {source} is half stored"


def _is_by_a_person(event):
    is_of_access = event["stream"].partition("/")[0] in ("access", "token")
    return "proof" in event or "signature" in event or is_of_access


def _agrees(record, event):
    wanted = {key: record[key] for key in ("round", "on", "hand", "card") if key in record}
    if "amount" in record:
        wanted["amount"] = Decimal(record["amount"]) * 100
    return event["record"] == record["id"] and wanted.items() <= event.items()


def _whole_rounds(events, testimony):
    """A round's last card brings its result and every settlement, and nothing else brings any."""
    last_cards = {
        (source, record["id"])
        for source, requests in testimony.requests.items()
        for record, following in pairwise(record for request in requests for record in request)
        if record["type"] == "card" and following["type"] != "card"
    }
    rounds = defaultdict(lambda: defaultdict(list))
    for event in events:
        if "round" in event:
            rounds[event["stream"], event["round"]][event["type"]].append(event)
    for (shoe, number), parts in rounds.items():
        finished = any(_name(card) in last_cards for card in parts["card.dealt.1"])
        due = [bet["position"] for bet in parts["bet.placed.1"]] if finished else []
        settled = sorted(settlement["bet"] for settlement in parts["bet.settled.1"])
        if len(parts["round.decided.1"]) != int(finished) or settled != due:
            yield f"round {number} of {shoe} is half stored"


def _signed_once(events, forms):
    """Each signature comes from a form, and each form that was answered gave one or none."""
    signed = Counter()
    for event in (event for event in events if "signature" in event):
        act = json.loads(event["content"]) if "content" in event else event
        own = [form for form in forms if form["user"] == event["user"] and _does(form, act)]
        signed.update(map(_deed, own[:1]))
        if not own:
            yield f"no form was sent for the signature at {event['position']}"
    answers = defaultdict(list)
    for form in forms:
        answers[_deed(form)].append(form["answer"])
    for deed, own in answers.items():
        if signed[deed] < own.count("done"):
            yield f"the form of {deed} was acknowledged, and is lost"
        elif signed[deed] > len(own) - own.count("refused"):
            yield f"the form of {deed} acted {signed[deed]} time(s), and was answered {own}"


def _does(form, act):
    return form["act"].items() <= act.items()


def _deed(form):
    """Only a user's changes of their own password are alike."""
    return f"{form['user']}, {form['act']},"


def _decided_once(events):
    decided = Counter(event["proposal"] for event in events if event["type"] in _DECISIONS)
    for proposal, times in decided.items():
        if times > 1:
            yield f"proposal {proposal} is decided {times} times"


def _carried_out(events):
    """An act comes straight after its approval or its only signature, and nowhere else."""
    for event, following in pairwise([*events, {}]):
        proofs = {"act.signed.1": event["position"], "act.approved.1": event.get("proposal")}
        due, given = proofs.get(event["type"]), following.get("proof")
        if due and given != due:
            yield f"the signature at {event['position']} stands without its act"
        elif given != due:
            yield f"the act at {following['position']} stands without its signature"


def _signatures(events):
    try:
        check_people(events)
    except Exception:
        yield f"the signatures do not hold: {traceback.format_exc(-1)}"


def _passwords(testimony, command):
    """A password holds once its change is acknowledged."""
    possible = {user: [password] for user, password in testimony.passwords.items()}
    for form in (form for form in testimony.forms if form["password"]):
        user = form["act"]["user"]
        if form["answer"] is None:
            possible[user].append(form["password"])
        elif form["answer"] == "done":
            possible[user] = [form["password"]]
    for user, passwords in possible.items():
        sign_in = "report", "approvals", "--user", user
        if all(command(*sign_in, password=password)[0] for password in reversed(passwords)):
            yield f"{user} cannot sign in with any of {passwords}"


def _prefixes(db, lines, sightings):
    @cache
    def tree(low, high):
        """RFC 6962, section 2.1."""
        if high - low == 1:
            return sha256(b"\0" + lines[low]).digest()
        middle = low + (1 << (high - low - 1).bit_length() - 1)
        return sha256(b"\1" + tree(low, middle) + tree(middle, high)).digest()

    [(checkpoint,)] = _select(db, "SELECT checkpoint FROM head")
    _, size, root, *_ = checkpoint.split("\n")
    for seen in [*sightings, {"position": int(size), "root": root}]:
        size = seen["position"]
        if size > len(lines) or seen["root"] != b64encode(tree(0, size)).decode():
            yield f"the log seen at position {size} is no prefix of the final one"
        elif "lines" in seen:
            exported = sha256(b"".join(line + b"\n" for line in lines[:size])).hexdigest()
            if seen["lines"] != exported:
                yield f"the export at position {size} is no prefix of the final log"


def _views(db, command, sightings):
    def stored():
        tables = "views ORDER BY key", "tracking ORDER BY name"
        return [_select(db, f"SELECT * FROM {table}") for table in tables]

    before = stored()
    status, output = command("rebuild")
    if status or stored() != before:
        yield f"the views differ from a rebuild: {output}"
    reports = {(s["report"], s["position"], s["rows"]) for s in sightings if "report" in s}
    for name, position, rows in sorted(reports):
        status, output = command("report", name, "--as-of", str(position), "--format", "json")
        if status or digest(json.loads(output)["rows"]) != rows:
            yield f"report {name} at position {position} differs after a rebuild"
