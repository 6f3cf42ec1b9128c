SELECT
    elapsed((SELECT first_s FROM base), time_s) AS time,
    coalesce(100 * width_bucket(time_s, (SELECT times_s FROM finished)), 0)::float8
    / (SELECT nullif(tasks, 0) FROM finished) AS workflow_completion_percentage,
    waiting AS "Waiting",
    committing + sent AS "Committing",
    executing AS "Executing",
    retrieving AS "Retrieving",
    done AS "Done"
FROM report
ORDER BY time_s;
