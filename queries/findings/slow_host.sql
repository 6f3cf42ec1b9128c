-- ---
-- title: A slow host
-- description: >
--   A host on which tasks took clearly longer than their categories did elsewhere. The cost is the
--   saving at the pace of the others.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH evidence AS (
    SELECT sentence(
            names_text(array_agg(place), CASE
                WHEN bool_or(place IN (SELECT host FROM worker WHERE run_id = :run_id)) THEN 'host'
                ELSE 'worker'
                END),
            CASE count(*) WHEN 1 THEN ' is slow: its ' ELSE ' are slow: their ' END,
            count_text(sum(attempts), 'attempt') || ' took ',
            CASE WHEN count(*) > 1 THEN 'up to ' END,
            round(max(slowness)::numeric, 1) || ' times as long as their like elsewhere'
        ) AS message
    FROM slow_places(:run_id)
)

SELECT
    cause,
    cost_s,
    (SELECT message FROM evidence) AS message,
    'See whether it is slow in other runs too, and if so leave it out.' AS next_step,
    'hosts' AS report
FROM finding_cost
WHERE run_id = :run_id AND finding = 'slow_host' AND is_significant;
