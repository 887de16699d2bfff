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

INSERT INTO guesses
SELECT '', public_key, CASE WHEN locked_until = '' THEN failures ELSE 1000 END,
       CASE WHEN locked_until = '' THEN '9999' ELSE locked_until END
FROM credentials WHERE failures > 0 OR locked_until <> '';

-- The tables of the books, for both databases. projections/books/ says what their columns mean.
-- An numeric may pass 64 bits, and text COLLATE "C" is compared byte by byte.
CREATE TABLE postings (
    position bigint NOT NULL,
    n bigint NOT NULL,
    sign bigint NOT NULL,
    subject bigint NOT NULL,
    part bigint NOT NULL,
    kind text COLLATE "C" NOT NULL,
    day text COLLATE "C" NOT NULL,
    table_name text COLLATE "C" NOT NULL,
    opening bigint NOT NULL,
    own_day text COLLATE "C" NOT NULL,
    at text COLLATE "C" NOT NULL,
    amount numeric NOT NULL,
    patron text COLLATE "C" NOT NULL,
    amendments text COLLATE "C" NOT NULL,
    is_void boolean NOT NULL,
    serial text COLLATE "C" NOT NULL,
    marker text COLLATE "C" NOT NULL,
    movement text COLLATE "C" NOT NULL,
    holder text COLLATE "C" NOT NULL,
    nature text COLLATE "C" NOT NULL,
    marker_table text COLLATE "C" NOT NULL,
    detail text COLLATE "C" NOT NULL,
    PRIMARY KEY (position, n)
);

CREATE INDEX postings_by_day ON postings (day, table_name);

CREATE INDEX postings_by_own_day ON postings (own_day, day) WHERE own_day <> day;

CREATE INDEX postings_by_time ON postings (table_name, at);

CREATE INDEX postings_by_subject ON postings (subject) WHERE subject <> position;

CREATE INDEX postings_by_patron ON postings USING hash (patron) WHERE patron <> '';

CREATE INDEX postings_by_marker ON postings (marker) WHERE marker <> '';

CREATE INDEX postings_of_credit
ON postings (day, nature, movement, holder, kind, marker_table, amount) WHERE movement <> '';

CREATE INDEX postings_by_serial ON postings (serial, day) WHERE serial <> '';

CREATE TABLE table_days (
    day text COLLATE "C" NOT NULL,
    table_name text COLLATE "C" NOT NULL,
    n bigint NOT NULL,
    last_position bigint NOT NULL,
    is_live boolean NOT NULL,
    has_records boolean NOT NULL,
    is_day boolean NOT NULL,
    is_shift boolean NOT NULL,
    shift text COLLATE "C",
    game text COLLATE "C",
    pit text COLLATE "C",
    unfinished text COLLATE "C",
    signers text COLLATE "C",
    is_changed boolean NOT NULL,
    first_adjustment bigint NOT NULL,
    has_every_bet boolean NOT NULL,
    has_unknown_play boolean NOT NULL,
    missing_boxes text COLLATE "C" NOT NULL,
    commission_owed text COLLATE "C" NOT NULL,
    last_closer numeric,
    opener numeric,
    fills numeric NOT NULL,
    credits numeric NOT NULL,
    closer numeric,
    cash_recorded numeric NOT NULL,
    cash_counted numeric,
    markers_issued numeric NOT NULL,
    markers_repaid numeric NOT NULL,
    repaid_in_chips numeric NOT NULL,
    table_drop numeric NOT NULL,
    win numeric,
    play_win numeric,
    variance numeric,
    status text COLLATE "C" NOT NULL,
    expected_win numeric NOT NULL,
    win_variance numeric NOT NULL,
    commission numeric NOT NULL,
    PRIMARY KEY (day, table_name, n)
);

CREATE INDEX table_days_owing ON table_days (day) WHERE commission_owed <> '';

CREATE INDEX table_days_live ON table_days (day) WHERE is_live;

CREATE INDEX table_days_unfinished ON table_days (day) WHERE unfinished IS NOT NULL;

CREATE INDEX table_days_unsigned ON table_days (day) WHERE signers IS NULL OR is_changed;

CREATE TABLE findings (
    day text COLLATE "C" NOT NULL,
    table_name text COLLATE "C" NOT NULL,
    n bigint NOT NULL,
    code text COLLATE "C" NOT NULL,
    position bigint NOT NULL,
    is_of_table boolean NOT NULL,
    is_of_floor boolean NOT NULL,
    raised_after text COLLATE "C" NOT NULL,
    is_tolerated boolean NOT NULL,
    is_explained boolean NOT NULL,
    finding text COLLATE "C" NOT NULL,
    PRIMARY KEY (day, table_name, n)
);

CREATE INDEX findings_by_position ON findings (position);

CREATE INDEX findings_unexplained ON findings (day) WHERE NOT is_explained AND NOT is_tolerated;

CREATE TABLE marker_terms (
    marker text COLLATE "C" PRIMARY KEY,
    first_position bigint NOT NULL,
    last_position bigint NOT NULL,
    first_day text COLLATE "C" NOT NULL,
    last_moved text COLLATE "C" NOT NULL,
    last_day text COLLATE "C" NOT NULL,
    is_unpaid boolean NOT NULL
);

CREATE INDEX marker_terms_by_end ON marker_terms (last_day);

CREATE INDEX marker_terms_by_position ON marker_terms (last_position);

CREATE INDEX marker_terms_unpaid ON marker_terms (first_day) WHERE is_unpaid;

-- The tables behind the analysts' views. projections/analysis/rows.py says what their columns mean.
CREATE TABLE shoe_hours (
    shoe text COLLATE "C" NOT NULL,
    n bigint NOT NULL,
    day text COLLATE "C" NOT NULL,
    table_name text COLLATE "C" NOT NULL,
    hour text COLLATE "C" NOT NULL,
    is_hand_history boolean NOT NULL,
    has_bets boolean NOT NULL,
    is_win_unknown boolean NOT NULL,
    player bigint NOT NULL,
    banker bigint NOT NULL,
    tie bigint NOT NULL,
    void bigint NOT NULL,
    bets bigint NOT NULL,
    handle numeric NOT NULL,
    theoretical numeric NOT NULL,
    paid numeric NOT NULL,
    assessed numeric NOT NULL,
    marked numeric NOT NULL,
    PRIMARY KEY (shoe, n)
);

CREATE INDEX shoe_hours_by_day ON shoe_hours (day, table_name);

CREATE TABLE journal_lines (
    table_name text COLLATE "C" NOT NULL,
    line text COLLATE "C" NOT NULL,
    is_at_table boolean NOT NULL,
    component text COLLATE "C" NOT NULL,
    memo text COLLATE "C" NOT NULL,
    debit text COLLATE "C" NOT NULL,
    credit text COLLATE "C" NOT NULL,
    PRIMARY KEY (table_name, line)
);

CREATE TABLE reach (
    position bigint PRIMARY KEY,
    recorded_at text COLLATE "C" NOT NULL,
    today text COLLATE "C" NOT NULL,
    currency text COLLATE "C" NOT NULL,
    decimal_places bigint NOT NULL,
    timezone text COLLATE "C" NOT NULL
);

ALTER TABLE table_days ADD COLUMN goodwill numeric NOT NULL DEFAULT 0;

ALTER TABLE table_days ADD COLUMN free_items numeric NOT NULL DEFAULT 0;

CREATE VIEW table_days_2 AS SELECT 1 AS present;

ALTER TABLE table_days ADD COLUMN rolling_opener numeric NOT NULL DEFAULT 0;

ALTER TABLE table_days ADD COLUMN rolling_fills numeric NOT NULL DEFAULT 0;

ALTER TABLE table_days ADD COLUMN rolling_credits numeric NOT NULL DEFAULT 0;

ALTER TABLE table_days ADD COLUMN rolling_closer numeric NOT NULL DEFAULT 0;

ALTER TABLE table_days ADD COLUMN turnover numeric NOT NULL DEFAULT 0;

ALTER TABLE table_days ADD COLUMN premium_win numeric NOT NULL DEFAULT 0;

ALTER TABLE table_days ADD COLUMN premium_drop numeric NOT NULL DEFAULT 0;

CREATE VIEW table_days_3 AS SELECT 1 AS present;

CREATE OR REPLACE VIEW play_postings WITH (security_barrier) AS
-- Not for analysts: what the other views need to know of the postings, to judge a day's play.
-- Added up by day and table, each column counts or sums the postings that stand.
SELECT day, table_name,
    CASE WHEN kind = 'opener' AND detail LIKE '%"has_rules":true%'
         THEN sign ELSE 0 END AS baccarat_openers,
    CASE WHEN kind = 'opener'
          AND (detail NOT LIKE '%"has_rules":true%' OR detail LIKE '%"every_bet":false%')
         THEN sign ELSE 0 END AS openers_that_omit_bets,
    CASE WHEN kind = 'gap' THEN sign ELSE 0 END AS gaps,
    CASE WHEN kind IN ('commission collected', 'commission waived') AND NOT is_void
         THEN sign ELSE 0 END AS clearings,
    CASE WHEN kind = 'commission collected' THEN amount ELSE 0 END AS collected,
    CASE WHEN kind = 'commission waived' THEN amount ELSE 0 END AS waived
FROM postings
WHERE kind IN ('opener', 'gap', 'commission collected', 'commission waived');

CREATE OR REPLACE VIEW analysis_status WITH (security_barrier) AS
-- One row. A fold that is not tracked, as during a rebuild, has reached nothing.
SELECT reach.currency, reach.decimal_places, reach.timezone,
    coalesce(reach.position, 0) AS position,
    CAST(reach.recorded_at AS timestamptz) AS recorded_at,
    head.size - coalesce(reach.position, 0) AS events_behind
FROM head
LEFT JOIN reach
    ON reach.position = (SELECT position FROM tracking WHERE name = 'analysis.4');

CREATE OR REPLACE VIEW analysis_table_days WITH (security_barrier) AS
-- The stored row of an open table has no play, so its `play_win` is added up here.
SELECT CAST(day AS date) AS day, table_name, game, status, signers,
    opener, fills, credits, closer, cash_recorded, cash_counted, markers_issued, markers_repaid,
    markers_repaid - repaid_in_chips AS repaid_in_cash,
    repaid_in_chips, table_drop, win,
    table_drop + repaid_in_chips AS statistical_drop,
    CASE WHEN status <> 'open' THEN play_win ELSE (
        SELECT CASE WHEN SUM(gaps + openers_that_omit_bets) = 0 THEN SUM(collected) END
        FROM play_postings posted
        WHERE posted.day = table_days.day AND posted.table_name = table_days.table_name
    ) - (
        SELECT CASE WHEN count(CASE WHEN has_bets THEN 1 END) > 0
                     AND count(CASE WHEN is_win_unknown THEN 1 END) = 0
                    THEN SUM(paid + marked) END
        FROM shoe_hours played
        WHERE played.day = table_days.day AND played.table_name = table_days.table_name
          AND NOT is_hand_history
    ) END AS play_win,
    variance, goodwill, free_items, turnover, premium_win
FROM table_days
WHERE is_day AND status <> '';

CREATE OR REPLACE VIEW analysis_commission WITH (security_barrier) AS
-- Commission that is not marked is collected as the bet is paid.
WITH parts AS (
    SELECT day, table_name, baccarat_openers + clearings AS reasons_to_list,
        0 AS assessed, collected, waived
    FROM play_postings
    UNION ALL
    SELECT day, table_name, 0, assessed, assessed - marked, 0
    FROM shoe_hours WHERE NOT is_hand_history
), days AS (
    SELECT day, table_name, SUM(reasons_to_list) > 0 AS is_listed,
        SUM(assessed) AS assessed, SUM(collected) AS collected, SUM(waived) AS waived,
        SUM(SUM(assessed - collected - waived))
            OVER (PARTITION BY table_name ORDER BY day) AS outstanding
    FROM parts GROUP BY day, table_name
)
SELECT CAST(day AS date) AS day, table_name, assessed, collected, waived, outstanding
FROM days
WHERE is_listed;

CREATE OR REPLACE VIEW analysis_markers WITH (security_barrier) AS
-- A reversal has its amount negated, so only the issue's own facts need the posting that stands.
WITH moved AS (
    SELECT marker,
        SUM(CASE WHEN movement = 'issued' AND holder = 'pit' THEN amount ELSE 0 END) AS issued,
        SUM(CASE WHEN holder <> 'pit' THEN 0 WHEN movement = 'paid' THEN amount
                 WHEN movement IN ('cleared', 'returned') THEN -amount ELSE 0 END) AS repaid,
        SUM(CASE WHEN movement = 'transferred' THEN amount ELSE 0 END) AS transferred,
        SUM(CASE WHEN movement = 'paid' AND holder = 'cage' THEN amount
                 WHEN movement = 'cleared' AND holder = 'pit' THEN amount ELSE 0 END) AS paid_at_cage,
        SUM(CASE WHEN movement = 'brought_forward' THEN amount ELSE 0 END) AS brought_forward,
        SUM(CASE WHEN movement = 'issued' AND holder = 'cage' THEN amount ELSE 0 END) AS advanced,
        SUM(CASE WHEN movement = 'returned' AND holder <> 'pit' THEN amount ELSE 0 END) AS returned,
        SUM(CASE movement WHEN 'written_off' THEN amount WHEN 'recovered' THEN -amount ELSE 0 END)
            AS written_off
    FROM postings
    WHERE movement <> '' AND marker LIKE 'marker/%'
    GROUP BY marker
), issues AS (
    SELECT marker, patron, nature, nullif(marker_table, '') AS table_name, sign,
        CASE WHEN detail LIKE '_"issued":%' THEN substr(detail, 12, 10) ELSE day END AS day,
        row_number() OVER (PARTITION BY marker ORDER BY subject DESC, position DESC, n DESC) AS age
    FROM postings
    WHERE movement <> '' AND movement IN ('issued', 'brought_forward') AND marker <> ''
), balances AS (
    SELECT moved.*, patron, nature, table_name, day,
        issued - repaid - transferred AS in_pit,
        CASE WHEN nature = 'front_money' THEN transferred + returned - paid_at_cage - written_off
             ELSE 0 END AS from_deposit
    FROM moved LEFT JOIN issues ON issues.marker = moved.marker AND age = 1 AND sign > 0
)
SELECT replace(replace(substr(marker, 8), '%2F', '/'), '%25', '%') AS marker,
    patron, nature AS kind, table_name, CAST(day AS date) AS day,
    issued, repaid, transferred, in_pit, paid_at_cage, written_off, from_deposit,
    transferred + brought_forward + advanced + returned - paid_at_cage - written_off - from_deposit
        AS at_cage,
    brought_forward, advanced, returned
FROM balances
WHERE issued <> 0 OR repaid <> 0 OR transferred <> 0 OR paid_at_cage <> 0 OR written_off <> 0
    OR brought_forward <> 0 OR advanced <> 0;

CREATE OR REPLACE VIEW analysis_journal WITH (security_barrier) AS
-- `journal_lines` has each line's memo and accounts, as projections/journal/ gives them.
WITH trays AS (
    SELECT day, table_name, '' AS tray, unfinished, opener - rolling_opener AS opener,
        last_closer - rolling_closer AS last_closer, fills - rolling_fills AS fills,
        credits - rolling_credits AS credits, cash_counted
    FROM table_days
    WHERE is_day AND opener IS NOT NULL
    UNION ALL
    SELECT day, table_name, 'rolling_', unfinished, rolling_opener,
        CASE WHEN last_closer IS NOT NULL THEN rolling_closer END, rolling_fills, rolling_credits, 0
    FROM table_days
    WHERE is_day AND opener IS NOT NULL AND table_name IN (
        SELECT table_name FROM table_days
        WHERE rolling_opener <> 0 OR rolling_closer <> 0 OR rolling_fills <> 0
            OR rolling_credits <> 0
    )
), opened AS (
    SELECT trays.*,
        coalesce(lag(last_closer) OVER (PARTITION BY table_name, tray ORDER BY day), opener) AS held
    FROM trays
), counted AS (
    SELECT opened.*,
        lag(last_closer) OVER (PARTITION BY table_name, tray ORDER BY day) AS last_posted
    FROM opened
    WHERE unfinished IS NULL
), of_trays AS (
    SELECT day, lines.table_name, component, memo, debit, credit,
        CASE line
            WHEN tray || 'first_inventory' THEN CASE WHEN last_posted IS NULL THEN held ELSE 0 END
            WHEN tray || 'left_out' THEN coalesce(last_posted - held, 0)
            WHEN tray || 'short' THEN held - opener
            WHEN tray || 'fills' THEN fills
            WHEN tray || 'credits' THEN credits
            WHEN tray || 'count' THEN cash_counted
            WHEN tray || 'closer' THEN last_closer - opener - fills + credits
            ELSE 0
        END AS amount
    FROM counted JOIN journal_lines lines ON lines.table_name = counted.table_name
), of_markers AS (
    -- A movement at a table waits for that day's count. The others are in the cage's entry.
    SELECT day, CASE WHEN is_at_table THEN lines.table_name END AS table_name,
        CASE WHEN is_at_table THEN component END AS component, memo, debit, credit, amount
    FROM postings JOIN journal_lines lines
        ON lines.table_name = marker_table
        AND line = kind || '/' || nature || '/' || movement || '/' || holder
    WHERE movement <> '' AND NOT (is_at_table AND EXISTS (
        SELECT 1 FROM table_days waiting
        WHERE waiting.day = postings.day AND waiting.table_name = postings.table_name
          AND is_day AND unfinished IS NOT NULL
    ))
), pairs AS (
    SELECT * FROM of_trays WHERE amount <> 0
    UNION ALL
    SELECT day, table_name, component, memo, debit, credit, SUM(amount)
    FROM of_markers
    GROUP BY day, table_name, component, memo, debit, credit
    HAVING SUM(amount) <> 0
), sides (side) AS (VALUES (1), (-1))
SELECT CAST(day AS date) AS day,
    coalesce('T' || replace(day, '-', '') || '-' || component, 'C' || replace(day, '-', ''))
        AS entry,
    table_name,
    CASE WHEN side > 0 THEN debit ELSE credit END AS account,
    CASE WHEN side * amount > 0 THEN abs(amount) ELSE 0 END AS debit,
    CASE WHEN side * amount < 0 THEN abs(amount) ELSE 0 END AS credit,
    memo
FROM pairs CROSS JOIN sides;

CREATE OR REPLACE VIEW analysis_play_by_hour WITH (security_barrier) AS
-- The actual win is unknown on a day when a table sent only some bets, or had money and no bet.
WITH lacking_bets AS (
    SELECT day, table_name FROM play_postings
    GROUP BY day, table_name HAVING SUM(openers_that_omit_bets) > 0
    UNION
    SELECT day, table_name FROM table_days
    WHERE is_day AND (cash_recorded <> 0 OR markers_issued <> 0 OR table_drop <> 0 OR win <> 0)
      AND NOT EXISTS (
        SELECT 1 FROM shoe_hours played
        WHERE played.day = table_days.day AND played.table_name = table_days.table_name
          AND has_bets AND NOT is_hand_history
    )
), hours AS (
    SELECT day, table_name, hour, is_hand_history,
        CAST(SUM(player) AS bigint) AS player_wins, CAST(SUM(banker) AS bigint) AS banker_wins,
        CAST(SUM(tie) AS bigint) AS ties, CAST(SUM(void) AS bigint) AS void_rounds,
        CAST(SUM(bets) AS bigint) AS bets, SUM(handle) AS handle,
        SUM(theoretical) AS theoretical_win, -SUM(paid) AS recorded_win, SUM(assessed) AS assessed
    FROM shoe_hours
    GROUP BY day, table_name, hour, is_hand_history
)
SELECT CAST(nullif(hours.day, '') AS date) AS day, hours.table_name,
    CAST(nullif(hour, '') AS timestamp) AS hour_start,
    CAST(substr(nullif(hour, ''), 12, 2) AS integer) AS hour_of_day,
    is_hand_history,
    player_wins + banker_wins + ties AS rounds, player_wins, banker_wins, ties, void_rounds,
    bets, handle, theoretical_win,
    CASE WHEN lacking_bets.day IS NULL OR hours.day > (SELECT today FROM reach)
         THEN recorded_win END AS actual_win,
    recorded_win, assessed AS commission_assessed
FROM hours LEFT JOIN lacking_bets
    ON lacking_bets.day = hours.day AND lacking_bets.table_name = hours.table_name;

CREATE OR REPLACE VIEW sql_views_4 WITH (security_barrier) AS
SELECT 1 AS present;

CREATE TABLE batches (position bigint, part integer, sealed bytea NOT NULL, PRIMARY KEY (position, part));
