"""Imports records, takes them back, and compares the result with a ledger that never had them."""

import json
from random import Random

import projections
from ledger import Ledger, Refusal
from ledger.decisions.handlers import decide_own
from ledger.decisions.imports import of_import
from ledger.events.imports import AnswersGiven
from ledger.importing.importer import Importer
from ledger.importing.line import Line
from projections.reports import REPORTS
from tests.support.floors import CageFloor, RegisteredFloor, UnrulyFloor
from tests.support.records import WHY, as_json

# These tell of the log's own history, in which a wrong import stays.
OF_HISTORY = {"imports", "adjustments", "access"}
ASKED = [
    *((name, {}) for name in REPORTS if name not in {*OF_HISTORY, "history"}),
    *(("history", {"patron": patron}) for patron in ("P1", "P2")),
    ("drop", {"by": "shift"}),
    ("commission", {"by": "patron"}),
]


def imported(ledger, records, quarantine=False, file="a.jsonl", hand=False):
    lines = [Line(n, json.dumps(record).encode(), hand) for n, record in enumerate(records, 1)]
    with Importer(ledger, quarantine=quarantine) as importer:
        result = importer.run(file, lines)
    assert quarantine or not result.refused, result.refused
    return result.number


def act(ledger, type, **fields):
    id = f"{type}-{ledger.position}"
    ledger.submit({"id": id, "type": type, "at": "2026-02-04T12:00", **WHY, **fields})


def void_with_all(ledger, number):
    """Take an import back, with each later record that stands in the way. Returns their ids."""
    also = []
    while True:
        try:
            act(ledger, "void_import", import_id=number, also=also)
        except Refusal as refusal:
            more = [ref.id for ref in refusal.values.get("in_the_way", ())]
            if set(more) <= set(also):
                raise
            also += more
        else:
            return also


def pad(ledger, position):
    """Add events that mean nothing, so that the next records get the positions of another log."""
    with ledger.writer.appending() as work:
        while work.position < position:
            decide_own(work, of_import(work, AnswersGiven("none", "{}"), "test"))


def answers(ledger, **options):
    """Every report of the books, with its rows, totals and notes."""
    found = {}
    for name, own in ASKED:
        report = projections.report(ledger, name, **own, **options)
        rows, rest = list(report.rows), [report.totals, list(report.notes)]
        if name in ("filings", "history"):
            # Compliance is told of a CTR that was due and has ceased to be.
            rows, rest = [row for row in rows if "withdrawn" not in str(row)], []
        found[f"{name} {own}"] = as_json([rows, *rest])
    found["replay"] = as_json(list(projections.replay(ledger, **options).rows))
    return found


def disorderly_records(seed):
    """Those of a floor that sends everything in little order, lawful or not."""
    with Ledger.scratch("America/Los_Angeles") as ledger:
        floor = CageFloor if seed >= 100 else RegisteredFloor if seed % 2 else UnrulyFloor
        return floor(ledger, seed).post.sent


def spoiled(records, seed):
    """The same file with mistakes: wrong amounts, tables, days and numbers, and rows left out."""
    random, wrong = Random(seed), []
    for record in records:
        field, value = random.choice(
            [
                *[(None, None)] * 6,
                ("amount", random.randint(1, 20_000)),
                ("table", random.choice(["B1", "B2", "B9"])),
                ("at", record["at"].replace("2026-0", "2025-0")),
                ("slip", random.randint(1, 99)),
                ("patron", "P7"),
            ]
        )
        if random.random() < 0.9:
            wrong.append(record | {field: value} if field in record else record)
    return wrong
