SELECT
    seconds(origin_ns) + (SELECT first_s FROM base) AS "MIN_TIME",
    seconds(origin_ns) + coalesce((SELECT max(done_s) FROM tried), makespan_s) AS "MAX_TIME"
FROM run
WHERE run_id = :run_id;
