-- The tables behind the analysts' views. projections/analysis/rows.py says what their columns mean.
CREATE TABLE shoe_hours (
    shoe {text} NOT NULL,
    n bigint NOT NULL,
    day {text} NOT NULL,
    table_name {text} NOT NULL,
    hour {text} NOT NULL,
    is_hand_history boolean NOT NULL,
    has_bets boolean NOT NULL,
    is_win_unknown boolean NOT NULL,
    player bigint NOT NULL,
    banker bigint NOT NULL,
    tie bigint NOT NULL,
    void bigint NOT NULL,
    bets bigint NOT NULL,
    handle {amount} NOT NULL,
    theoretical {amount} NOT NULL,
    paid {amount} NOT NULL,
    assessed {amount} NOT NULL,
    marked {amount} NOT NULL,
    PRIMARY KEY (shoe, n)
);

CREATE INDEX shoe_hours_by_day ON shoe_hours (day, table_name);

CREATE TABLE journal_lines (
    table_name {text} NOT NULL,
    line {text} NOT NULL,
    is_at_table boolean NOT NULL,
    component {text} NOT NULL,
    memo {text} NOT NULL,
    debit {text} NOT NULL,
    credit {text} NOT NULL,
    PRIMARY KEY (table_name, line)
){without_rowid};

CREATE TABLE reach (
    position bigint PRIMARY KEY,
    recorded_at {text} NOT NULL,
    today {text} NOT NULL,
    currency {text} NOT NULL,
    decimal_places bigint NOT NULL,
    timezone {text} NOT NULL
);
