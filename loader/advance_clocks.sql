-- The clock of a live run goes on with those of its sub-workflows, while its own log is silent.
WITH RECURSIVE above AS (
    SELECT
        run_id,
        parent_run_id
    FROM run
    WHERE run_id = :run_id
    UNION
    SELECT
        run.run_id,
        run.parent_run_id
    FROM run
    INNER JOIN above ON run.run_id = above.parent_run_id
),

latest AS (
    SELECT
        above.run_id,
        max(kin.origin_ns + (kin.makespan_s * 1e9)::bigint) AS end_ns
    FROM above
    INNER JOIN run AS kin ON above.run_id = kin.parent_run_id OR kin.run_id = :run_id
    GROUP BY above.run_id
)

UPDATE run -- noqa: PRS
SET makespan_s = (latest.end_ns - run.origin_ns) / 1e9
FROM latest
WHERE
    run.run_id = latest.run_id AND run.state = 'live'
    AND (latest.end_ns - run.origin_ns) / 1e9 > run.makespan_s + 1e-6;
