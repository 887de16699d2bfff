-- Run as pitledger_owner after `pitledger init`, `restore` or `upgrade`, and after roles.sql.
-- Running it again changes nothing.
BEGIN;

REVOKE ALL ON ALL TABLES IN SCHEMA public
FROM pitledger_writer, pitledger_auditor, pitledger_compliance, pitledger_analyst;

GRANT SELECT ON events, record_ids, nodes, head, views, tracking
TO pitledger_writer, pitledger_auditor, pitledger_compliance;

-- These two own nothing, so they cannot drop the triggers that let the head only grow.
GRANT INSERT ON events, record_ids, nodes TO pitledger_writer, pitledger_compliance;
GRANT UPDATE (size, edge, checkpoint) ON head TO pitledger_writer, pitledger_compliance;

-- Views are disposable, and `verify` checks them against the log.
GRANT INSERT, UPDATE, DELETE ON views, tracking TO pitledger_writer, pitledger_compliance;

-- So are the books. A posting is never updated, and is deleted only to fold the books afresh.
GRANT SELECT ON postings, table_days, findings, marker_terms
TO pitledger_writer, pitledger_auditor, pitledger_compliance;
GRANT INSERT, DELETE ON postings, table_days, findings, marker_terms
TO pitledger_writer, pitledger_compliance;

-- An analyst reads these SQL views, and nothing else. `verify` reads them to check them.
GRANT SELECT ON analysis_status, analysis_table_days, analysis_commission, analysis_markers,
    analysis_journal, analysis_play_by_hour
TO pitledger_writer, pitledger_auditor, pitledger_compliance, pitledger_analyst;
GRANT SELECT ON shoe_hours, journal_lines, reach, play_postings
TO pitledger_writer, pitledger_auditor, pitledger_compliance;
GRANT INSERT, DELETE ON shoe_hours, journal_lines, reach TO pitledger_writer, pitledger_compliance;

-- Users sign in and change their passwords. A row counts only once the log names its key.
GRANT SELECT, INSERT, DELETE ON credentials TO pitledger_writer, pitledger_compliance;

-- Wrong passwords, who is signed in, which forms were sent, and what `verify` found.
GRANT SELECT, INSERT, UPDATE, DELETE ON guesses, sessions, sent_forms
TO pitledger_writer, pitledger_compliance;
GRANT SELECT, INSERT ON verifications TO pitledger_writer, pitledger_auditor, pitledger_compliance;

-- The hashes of tokens from before they were logged. Nothing writes here.
GRANT SELECT ON tokens TO pitledger_writer, pitledger_auditor, pitledger_compliance;

-- Only compliance sees an identity, a batch or a case, even encrypted. It cannot change a case's entry.
GRANT SELECT, INSERT, DELETE ON identities, batches TO pitledger_compliance;
GRANT SELECT, INSERT ON cases TO pitledger_compliance;

COMMIT;
