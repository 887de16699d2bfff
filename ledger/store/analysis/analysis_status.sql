-- One row. A fold that is not tracked, as during a rebuild, has reached nothing.
SELECT reach.currency, reach.decimal_places, reach.timezone,
    coalesce(reach.position, 0) AS position,
    CAST(reach.recorded_at AS {instant}) AS recorded_at,
    head.size - coalesce(reach.position, 0) AS events_behind
FROM head
LEFT JOIN reach
    ON reach.position = (SELECT position FROM tracking WHERE name = 'analysis.4')
