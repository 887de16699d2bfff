-- The stored row of an open table has no play, so its `play_win` is added up here.
SELECT CAST(day AS {date}) AS day, table_name, game, status, signers,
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
WHERE is_day AND status <> ''
