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
WHERE kind IN ('opener', 'gap', 'commission collected', 'commission waived')
