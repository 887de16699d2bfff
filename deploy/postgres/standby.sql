-- Run as a superuser on the primary and on each standby, once the standby is up. Either may be the
-- other after a failover. Running it again changes nothing.

-- A record is acknowledged only once a standby has it on disk. Standbys that you named stay.
SELECT $$ALTER SYSTEM SET synchronous_standby_names = '*'$$
WHERE current_setting('synchronous_standby_names') = '' \gexec

-- A long report or `verify` on the standby is never cancelled. The primary keeps the rows that it
-- reads. If a change conflicts with it all the same, the standby stores that and applies it later.
ALTER SYSTEM SET hot_standby_feedback = on;
ALTER SYSTEM SET max_standby_streaming_delay = -1;
ALTER SYSTEM SET max_standby_archive_delay = -1;

SELECT pg_reload_conf();
