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
SELECT CAST(nullif(hours.day, '') AS {date}) AS day, hours.table_name,
    CAST(nullif(hour, '') AS {local_time}) AS hour_start,
    CAST(substr(nullif(hour, ''), 12, 2) AS integer) AS hour_of_day,
    is_hand_history,
    player_wins + banker_wins + ties AS rounds, player_wins, banker_wins, ties, void_rounds,
    bets, handle, theoretical_win,
    CASE WHEN lacking_bets.day IS NULL OR hours.day > (SELECT today FROM reach)
         THEN recorded_win END AS actual_win,
    recorded_win, assessed AS commission_assessed
FROM hours LEFT JOIN lacking_bets
    ON lacking_bets.day = hours.day AND lacking_bets.table_name = hours.table_name
