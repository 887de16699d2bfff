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
SELECT CAST(day AS {date}) AS day,
    coalesce('T' || replace(day, '-', '') || '-' || component, 'C' || replace(day, '-', ''))
        AS entry,
    table_name,
    CASE WHEN side > 0 THEN debit ELSE credit END AS account,
    CASE WHEN side * amount > 0 THEN abs(amount) ELSE 0 END AS debit,
    CASE WHEN side * amount < 0 THEN abs(amount) ELSE 0 END AS credit,
    memo
FROM pairs CROSS JOIN sides
