-- Run as a superuser in the ledger's empty database, before `pitledger init` or `restore`.
-- The roles are made without passwords. Running it again changes nothing.
DO $$
DECLARE
    name text;
BEGIN
    EXECUTE format('REVOKE ALL ON DATABASE %I FROM PUBLIC', current_database());
    FOREACH name IN ARRAY ARRAY[
        'pitledger_owner', 'pitledger_writer', 'pitledger_auditor', 'pitledger_compliance',
        'pitledger_analyst'
    ] LOOP
        IF to_regrole(name) IS NULL THEN
            EXECUTE format('CREATE ROLE %I LOGIN', name);
        END IF;
        EXECUTE format('GRANT CONNECT ON DATABASE %I TO %I', current_database(), name);
    END LOOP;
END $$;

ALTER SCHEMA public OWNER TO pitledger_owner;
REVOKE ALL ON SCHEMA public FROM PUBLIC;
GRANT USAGE ON SCHEMA public
TO pitledger_writer, pitledger_auditor, pitledger_compliance, pitledger_analyst;
