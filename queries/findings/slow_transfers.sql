-- ---
-- title: Slow transfers
-- description: >
--   Time in which files were moved, except for the first copy of a shared input, with the file that
--   took longest.
-- needs: [transfer]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH by_file AS MATERIALIZED (
    SELECT
        file_id,
        sum(end_s - start_s) AS seconds,
        count(*) AS copies,
        count(*) FILTER (WHERE route = 'from_manager') AS sends,
        count(*) FILTER (WHERE route = 'to_manager') AS fetches,
        max(size_bytes) AS size_bytes
    FROM transfer
    WHERE run_id = :run_id AND end_s IS NOT NULL
    GROUP BY file_id
),

total AS (
    SELECT
        sum(copies) AS all_copies,
        sum(copies * size_bytes)::float8 AS all_bytes,
        sum(seconds) AS all_s,
        sum(seconds) FILTER (WHERE sends > 0 AND fetches > 0) AS relayed_s,
        count(*) FILTER (WHERE sends > 0 AND fetches > 0) AS relayed,
        sum(seconds) FILTER (WHERE sends > 1) AS repeated_s
    FROM by_file
),

worst AS (
    SELECT * FROM by_file ORDER BY seconds DESC, file_id ASC LIMIT 1
),

evidence AS (
    SELECT
        sentence(
            count_text(total.all_copies, 'transfer'), ' of ' || size_text(total.all_bytes),
            ' took ' || time_text(total.all_s) || ' in all. ',
            CASE
                WHEN total.relayed_s > total.all_s / 2
                    THEN count_text(total.relayed, 'file') || ' went to the manager and out again. '
            END,
            'File ' || short_text(coalesce(substring(file.source FROM '[^/]+$'), file.name)),
            ' (' || size_text(worst.size_bytes) || ')',
            ' was sent ' || CASE worst.copies WHEN 1
                THEN 'once' ELSE count_text(worst.copies, 'time') END,
            CASE WHEN worst.sends = worst.copies THEN ' by the manager' END,
            ', which took ' || time_text(worst.seconds)
        ) AS message,
        CASE
            WHEN total.relayed_s > total.all_s / 2
                THEN 'Leave intermediate files on the workers, as temporary files.'
            WHEN total.repeated_s > total.all_s / 2
                THEN 'Cache shared inputs on the workers, and let them copy from one another.'
            ELSE 'Move less data, or put it closer to the workers.'
        END AS next_step
    FROM worst
    CROSS JOIN total
    LEFT JOIN file ON file.run_id = :run_id AND worst.file_id = file.file_id
)

SELECT
    cause,
    cost_s,
    (SELECT message FROM evidence) AS message,
    (SELECT next_step FROM evidence) AS next_step,
    'file_transferred_size' AS report
FROM finding_cost
WHERE run_id = :run_id AND finding = 'slow_transfers' AND is_significant;
