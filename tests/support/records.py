"""A short way to write table logs in tests."""

import json
from datetime import datetime, timedelta

import msgspec

import projections

SLIP = {"cashier": "E1", "security": "E2", "dealer": "E3", "supervisor": "E4"}
TWO = {"supervisor": "E4", "auditor": "E9"}
WHY = {"reason": "a reason", "signed": TWO}
DAY = "2026-01-05"

# Player's and Banker's cards.
PLAYER_WINS = ["9H", "KD"], ["2C", "3S"]
BANKER_WINS = ["2D", "3H"], ["8S", "QC"]
TIE = ["7H", "JD"], ["3C", "4S"]


class Script:
    """Sends records to a ledger, numbering them and moving a clock on by a second for each."""

    def __init__(self, ledger, table="B1", start=f"{DAY}T10:00:00"):
        self.ledger, self.table, self.sent = ledger, table, []
        self.clock = datetime.fromisoformat(start)

    def at(self, time):
        self.clock = datetime.fromisoformat(time) - timedelta(seconds=1)
        return self

    def make(self, type, /, **fields):
        self.clock += timedelta(seconds=1)
        record = {"id": f"r{len(self.sent) + 1}", "type": type, "at": self.clock.isoformat()}
        record |= {"table": self.table} | fields
        self.sent.append({key: value for key, value in record.items() if value is not None})
        return self.sent[-1]

    def __call__(self, type, /, **fields):
        """Submit one record, and return its id."""
        record = self.make(type, **fields)
        if self.ledger:
            self.ledger.submit(record)
        return record["id"]

    def open(self, amount="1000", decks=8, shoe="1", **fields):
        self("open_table", amount=amount, **fields)
        self("shuffle", shoe=shoe, decks=decks)
        return self

    def deal(self, round, hands, **fields):
        return self("deal", round=round, player=hands[0], banker=hands[1], **fields)

    def jsonl(self):
        return "".join(json.dumps(record) + "\n" for record in self.sent)


def as_json(value):
    return json.loads(msgspec.json.encode(value))


def rows(ledger, name, keys=None, **options):
    """A report's rows as JSON gives them; with `keys`, as tuples of just those."""
    ask = {"replay": projections.replay, "trail": projections.trail}.get(name)
    answer = ask(ledger, **options) if ask else projections.report(ledger, name, **options)
    found = as_json(list(answer.rows))
    return [tuple(row[key] for key in keys.split()) for row in found] if keys else found


def holds(expected, found):
    """Whether JSON has all the expected values. It may have more keys."""
    if isinstance(expected, dict):
        return all(holds(value, found[key]) for key, value in expected.items())
    if isinstance(expected, list):
        return len(expected) == len(found) and all(map(holds, expected, found))
    return expected == found
