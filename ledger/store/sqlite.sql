CREATE TABLE events (
    position INTEGER PRIMARY KEY,
    stream TEXT NOT NULL,
    hash BLOB NOT NULL,
    line BLOB NOT NULL
);

CREATE INDEX events_by_stream ON events (stream);

CREATE TABLE record_ids (id BLOB PRIMARY KEY, position INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE nodes (
    level INTEGER NOT NULL,
    number INTEGER NOT NULL,
    hash BLOB NOT NULL,
    PRIMARY KEY (level, number)
) WITHOUT ROWID;

CREATE TABLE head (
    format INTEGER NOT NULL,
    size INTEGER NOT NULL,
    edge BLOB NOT NULL,
    checkpoint TEXT NOT NULL
);

CREATE TABLE views (key TEXT PRIMARY KEY, position INTEGER NOT NULL, data BLOB NOT NULL);

CREATE TABLE tracking (name TEXT PRIMARY KEY, position INTEGER NOT NULL);

-- INSERT OR REPLACE deletes without firing a delete trigger, so inserts are guarded too.
-- FAIL refuses the row as ABORT would, and spares SQLite a copy of each page that an insert changes.
CREATE TRIGGER events_insert BEFORE INSERT ON events
WHEN EXISTS (SELECT 1 FROM events WHERE position = NEW.position)
BEGIN SELECT RAISE(FAIL, 'the log is append-only'); END;

CREATE TRIGGER events_update BEFORE UPDATE ON events
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TRIGGER events_delete BEFORE DELETE ON events
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TRIGGER record_ids_insert BEFORE INSERT ON record_ids
WHEN EXISTS (SELECT 1 FROM record_ids WHERE id = NEW.id)
BEGIN SELECT RAISE(FAIL, 'the log is append-only'); END;

CREATE TRIGGER record_ids_update BEFORE UPDATE ON record_ids
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TRIGGER record_ids_delete BEFORE DELETE ON record_ids
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TRIGGER nodes_insert BEFORE INSERT ON nodes
WHEN EXISTS (SELECT 1 FROM nodes WHERE level = NEW.level AND number = NEW.number)
BEGIN SELECT RAISE(FAIL, 'the log is append-only'); END;

CREATE TRIGGER nodes_update BEFORE UPDATE ON nodes
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TRIGGER nodes_delete BEFORE DELETE ON nodes
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TRIGGER head_insert BEFORE INSERT ON head WHEN EXISTS (SELECT 1 FROM head)
BEGIN SELECT RAISE(ABORT, 'the log has one head'); END;

CREATE TRIGGER head_update BEFORE UPDATE ON head WHEN NEW.size <= OLD.size
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TRIGGER head_delete BEFORE DELETE ON head
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TABLE tokens (
    hash BLOB PRIMARY KEY,
    name TEXT NOT NULL,
    scopes TEXT NOT NULL,
    created_at TEXT NOT NULL,
    revoked_at TEXT
);

CREATE TABLE identities (patron BLOB PRIMARY KEY, sealed BLOB NOT NULL);
