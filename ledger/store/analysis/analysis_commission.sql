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
SELECT CAST(day AS {date}) AS day, table_name, assessed, collected, waived, outstanding
FROM days
WHERE is_listed
