-- What each file of tables/ may use, besides `report`: the rows of our report of the same name.
-- In those files, rows that end in column_name and value are turned into columns.
base AS MATERIALIZED ( -- noqa: PRS
    SELECT coalesce(min(dispatch_s), 0) AS first_s FROM attempt WHERE run_id = :run_id
),

-- The Report Tool's names for workers: IP:PORT:N for the Nth connection from there.
entry AS MATERIALIZED (
    SELECT
        *,
        name AS worker,
        coalesce(attrs ->> 'address', name) AS address,
        coalesce(attrs ->> 'address', name) || ':'
        || row_number() OVER (PARTITION BY attrs ->> 'address' ORDER BY join_s) AS worker_entry,
        row_number() OVER (ORDER BY join_s, name) AS number
    FROM worker
    WHERE run_id = :run_id
),

-- Its numbers for attempts.
tried AS MATERIALIZED (
    SELECT
        attempt.*,
        task.name AS task,
        task.category,
        task.role,
        task.tries,
        row_number() OVER (ORDER BY ready_s, ordinal, try) AS global_index,
        CASE
            WHEN outcome = 'succeeded' THEN 0
            WHEN outcome = 'lost' THEN 120
            ELSE coalesce((
                '{"INPUT_MISSING": 1, "OUTPUT_MISSING": 2, "STDOUT_MISSING": 4, "SIGNAL": 8,
                "RESOURCE_EXHAUSTION": 16, "MAX_END_TIME": 24, "FORSAKEN": 40, "MAX_RETRIES": 48,
                "MAX_WALL_TIME": 56, "MONITOR_ERROR": 64, "OUTPUT_TRANSFER_ERROR": 72,
                "FIXED_LOCATION_MISSING": 80, "CANCELLED": 88, "LIBRARY_EXIT": 96,
                "SANDBOX_EXHAUSTION": 104, "MISSING_LIBRARY": 112}'::jsonb -> reason
            )::integer, 32)
        END AS status
    FROM attempt
    INNER JOIN task USING (run_id, task_id)
    WHERE run_id = :run_id AND is_work(role)
),

-- Its numbers for the files that tasks made.
made AS MATERIALIZED (
    SELECT name AS file, size_bytes, row_number() OVER (ORDER BY created_s, name) AS file_idx
    FROM file
    WHERE run_id = :run_id AND created_s IS NOT NULL
),

finished AS MATERIALIZED (
    SELECT
        array_agg(done_s ORDER BY done_s) FILTER (WHERE done_s IS NOT NULL) AS times_s,
        count(*) AS tasks
    FROM task
    WHERE run_id = :run_id AND role = 'user'
)
