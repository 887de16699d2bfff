-- Names are compared byte by byte, as in SQLite, because ranges of them are searched.
CREATE TABLE events (
    position bigint PRIMARY KEY,
    stream text COLLATE "C" NOT NULL,
    hash bytea NOT NULL,
    line bytea NOT NULL
);

CREATE INDEX events_by_stream ON events (stream);

CREATE TABLE record_ids (id bytea PRIMARY KEY, position bigint NOT NULL);

CREATE TABLE nodes (
    level bigint NOT NULL,
    number bigint NOT NULL,
    hash bytea NOT NULL,
    PRIMARY KEY (level, number)
);

CREATE TABLE head (
    format bigint NOT NULL,
    size bigint NOT NULL,
    edge bytea NOT NULL,
    checkpoint text NOT NULL
);

CREATE UNIQUE INDEX head_is_one_row ON head ((true));

CREATE TABLE views (
    key text COLLATE "C" PRIMARY KEY,
    position bigint NOT NULL,
    data bytea NOT NULL
);

CREATE TABLE tracking (name text PRIMARY KEY, position bigint NOT NULL);

CREATE FUNCTION refuse_rewrite() RETURNS trigger LANGUAGE plpgsql
AS $$ BEGIN RAISE EXCEPTION 'the log is append-only'; END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON events
EXECUTE FUNCTION refuse_rewrite();

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON record_ids
EXECUTE FUNCTION refuse_rewrite();

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON nodes
EXECUTE FUNCTION refuse_rewrite();

CREATE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON head
EXECUTE FUNCTION refuse_rewrite();

CREATE TRIGGER only_grows BEFORE UPDATE ON head FOR EACH ROW WHEN (NEW.size <= OLD.size)
EXECUTE FUNCTION refuse_rewrite();

CREATE TABLE tokens (
    hash bytea PRIMARY KEY,
    name text NOT NULL,
    scopes text NOT NULL,
    created_at text NOT NULL,
    revoked_at text
);

CREATE TABLE identities (patron bytea PRIMARY KEY, sealed bytea NOT NULL);

CREATE TABLE credentials (public_key text PRIMARY KEY, locked_key text NOT NULL, failures integer NOT NULL, locked_until text NOT NULL);

CREATE TABLE sessions (hash text PRIMARY KEY, user_id text NOT NULL, position bigint NOT NULL, started_at text NOT NULL, ends_at text NOT NULL);

CREATE TABLE sent_forms (hash text PRIMARY KEY, sent_at text NOT NULL, outcome text NOT NULL);

CREATE TABLE verifications (finished_at text NOT NULL, sender text NOT NULL, verdict text NOT NULL);

CREATE TABLE cases (position bigint PRIMARY KEY, sealed bytea NOT NULL);

CREATE TABLE guesses (address text, account text, failures integer NOT NULL, ends_at text NOT NULL, PRIMARY KEY (address, account));
