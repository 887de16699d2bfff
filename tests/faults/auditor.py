"""Judges a ledger by what its users sent, were told and saw. It imports nothing of the project."""

import json
import sqlite3
from base64 import b64encode
from collections import Counter, defaultdict
from contextlib import closing
from decimal import Decimal
from functools import cache
from hashlib import sha256
from itertools import accumulate, pairwise
from typing import NamedTuple

import psycopg


class Testimony(NamedTuple):
    requests: dict
    """Each source's lists of records in order, up to one beyond any that it may have sent."""
    piecemeal: set
    """The sources whose requests are files, which an interrupted import may store in part."""
    answers: list
    """The `source`, `request` number and `position` of each acknowledgement."""
    sightings: list
    """Each `position` and `root` that a reader saw, with a digest of its `rows` or `lines`."""


def digest(rows):
    return sha256(json.dumps(rows, sort_keys=True).encode()).hexdigest()


def audit(db, testimony, command):
    """Every fault found in a ledger that is at rest, with its views caught up.

    `command` runs pitledger on `db`, and gives its exit status and output.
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
    for source in {event.get("source") for event in firsts} - testimony.requests.keys():
        yield f"nothing was sent from {source}"
    for source, requests in testimony.requests.items():
        stored = [event for event in firsts if event.get("source") == source]
        sent = [record for request in requests for record in request]
        if len(stored) > len(sent) or not all(map(_agrees, sent, stored)):
            yield f"what is stored from {source} is not what it sent, in order"
        whole = len(stored) in accumulate(map(len, requests), initial=0)
        if not whole and source not in testimony.piecemeal:
            yield f"a request from {source} is half stored"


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
