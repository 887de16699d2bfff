-- Run as pitledger_owner after `pitledger init` or `restore`. Running it again changes nothing.
BEGIN;

REVOKE ALL ON ALL TABLES IN SCHEMA public FROM pitledger_writer, pitledger_auditor;

GRANT SELECT ON events, record_ids, nodes, head, views, tracking
TO pitledger_writer, pitledger_auditor;

-- The writer owns nothing, so it cannot drop the triggers that let the head only grow.
GRANT INSERT ON events, record_ids, nodes TO pitledger_writer;
GRANT UPDATE (size, edge, checkpoint) ON head TO pitledger_writer;

-- Views are disposable, and `verify` checks them against the log.
GRANT INSERT, UPDATE, DELETE ON views, tracking TO pitledger_writer;

-- A server checks tokens. Only the owner makes or revokes them, or reaches patrons' identities.
GRANT SELECT ON tokens TO pitledger_writer;

COMMIT;
