"""What the owner of a database can do to it."""

import json

from ledger.evidence.bundle import batch_of
from ledger.signing.merkle import Tree
from ledger.signing.notes import Checkpoint, Signer
from ledger.store.log import Log


def drop_triggers(db):
    if db.dialect == "postgres":
        db.query("DROP FUNCTION IF EXISTS refuse_rewrite CASCADE")
    else:
        for (name,) in db.query("SELECT name FROM sqlite_master WHERE type = 'trigger'"):
            db.query(f"DROP TRIGGER {name}")


def lines_of(ledger):
    return [
        json.loads(line)
        for (line,) in ledger.database.query("SELECT line FROM events ORDER BY position")
    ]


def reseal(ledger, events, key=None):
    """Replace the whole log, with every hash, index and signature made right."""
    db, signer = ledger.database, Signer(ledger.created.origin, key or ledger.keys.read()[0])
    drop_triggers(db)
    lines = [
        json.dumps(event, separators=(",", ":"), ensure_ascii=False).encode() for event in events
    ]

    def sign(tree: Tree):
        return signer.sign(Checkpoint(signer.verifier.name, tree.size, tree.root()).text())

    with db.transaction():
        for table in ("events", "record_ids", "nodes", "views", "tracking"):
            db.query(f"DELETE FROM {table}")
        log = Log(db)
        log.append(batch_of(lines, log), sign)
