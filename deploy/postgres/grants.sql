-- Run as pitledger_owner after `pitledger init`, `restore` or `upgrade`, and after roles.sql.
-- Running it again changes nothing.
BEGIN;

REVOKE ALL ON ALL TABLES IN SCHEMA public
FROM pitledger_writer, pitledger_auditor, pitledger_compliance;

GRANT SELECT ON events, record_ids, nodes, head, views, tracking
TO pitledger_writer, pitledger_auditor, pitledger_compliance;

-- These two own nothing, so they cannot drop the triggers that let the head only grow.
GRANT INSERT ON events, record_ids, nodes TO pitledger_writer, pitledger_compliance;
GRANT UPDATE (size, edge, checkpoint) ON head TO pitledger_writer, pitledger_compliance;

-- Views are disposable, and `verify` checks them against the log.
GRANT INSERT, UPDATE, DELETE ON views, tracking TO pitledger_writer, pitledger_compliance;

-- Users sign in and change their passwords. A row counts only once the log names its key.
DO $$ BEGIN
    -- A store that has not been upgraded has no users yet.
    IF to_regclass('credentials') IS NOT NULL THEN
        GRANT SELECT, INSERT, DELETE, UPDATE (failures, locked_until) ON credentials
        TO pitledger_writer, pitledger_compliance;
    END IF;
    -- The workbench keeps who is signed in, which forms were sent, and what `verify` found.
    IF to_regclass('sessions') IS NOT NULL THEN
        GRANT SELECT, INSERT, UPDATE, DELETE ON sessions, sent_forms
        TO pitledger_writer, pitledger_compliance;
        GRANT SELECT, INSERT ON verifications
        TO pitledger_writer, pitledger_auditor, pitledger_compliance;
    END IF;
    -- Only compliance sees a case, even encrypted, and it cannot change or remove an entry.
    IF to_regclass('cases') IS NOT NULL THEN
        GRANT SELECT, INSERT ON cases TO pitledger_compliance;
    END IF;
END $$;

-- A server checks tokens. Only the owner makes or revokes them.
GRANT SELECT ON tokens TO pitledger_writer;

GRANT SELECT, INSERT, DELETE ON identities TO pitledger_compliance;

COMMIT;
