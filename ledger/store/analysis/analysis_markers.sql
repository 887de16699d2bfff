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
    patron, nature AS kind, table_name, CAST(day AS {date}) AS day,
    issued, repaid, transferred, in_pit, paid_at_cage, written_off, from_deposit,
    transferred + brought_forward + advanced + returned - paid_at_cage - written_off - from_deposit
        AS at_cage,
    brought_forward, advanced, returned
FROM balances
WHERE issued <> 0 OR repaid <> 0 OR transferred <> 0 OR paid_at_cage <> 0 OR written_off <> 0
    OR brought_forward <> 0 OR advanced <> 0
