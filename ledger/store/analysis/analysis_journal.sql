-- `journal_lines` has each line's memo and accounts, as projections/journal/ gives them.
WITH opened AS (
    SELECT day, table_name, unfinished, opener, last_closer, fills, credits, cash_counted,
        coalesce(lag(last_closer) OVER (PARTITION BY table_name ORDER BY day), opener) AS held
    FROM table_days
    WHERE is_day AND opener IS NOT NULL
), counted AS (
    SELECT opened.*, lag(last_closer) OVER (PARTITION BY table_name ORDER BY day) AS last_posted
    FROM opened
    WHERE unfinished IS NULL
), of_trays AS (
    SELECT day, lines.table_name, component, memo, debit, credit,
        CASE line
            WHEN 'first_inventory' THEN CASE WHEN last_posted IS NULL THEN held ELSE 0 END
            WHEN 'left_out' THEN coalesce(last_posted - held, 0)
            WHEN 'short' THEN held - opener
            WHEN 'fills' THEN fills
            WHEN 'credits' THEN credits
            WHEN 'count' THEN cash_counted
            WHEN 'closer' THEN last_closer - opener - fills + credits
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
