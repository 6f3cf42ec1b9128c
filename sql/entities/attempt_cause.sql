-- ---
-- needs:
--   - entities/attempt_stay
--   - entities/attempt_trouble
--   - entities/transfer
--   - lib/util/task_lookup
--   - lib/util/time
-- public: [attempt_cause]
-- ---

-- One row per attempt in which something went wrong, whether or not it failed in the end.
--
-- Columns:
--   run_id: The run.
--   task_id: The task.
--   try: The attempt.
--   reason: In a word, such as `NONZERO_EXIT` or `HELD`.
--   cause: In the logs' own words, where they have any.
--   kind: `lost_worker`, `hold`, `transfer` or any other `failure`.
--   lost_s: From dispatch until it was given up, or if it was not, the time in holds, in executions
--     that were cut off and in programs that failed.
CREATE VIEW attempt_cause AS
WITH lost_input AS NOT MATERIALIZED (
    SELECT
        attempt.run_id,
        attempt.task_id,
        attempt.try,
        string_agg(DISTINCT 'an input did not arrive: ' || transfer.error, '; ') AS cause
    FROM attempt
    INNER JOIN transfer
        ON attempt.run_id = transfer.run_id AND attempt.worker_id = transfer.to_worker_id
            AND transfer.end_s BETWEEN attempt.dispatch_s - 0.01 AND attempt.done_s
    WHERE
        attempt.outcome = 'failed' AND transfer.error IS NOT NULL
        AND task_uses_file(attempt.run_id, attempt.task_id, transfer.file_id)
    GROUP BY attempt.run_id, attempt.task_id, attempt.try
)

SELECT
    run_id,
    task_id,
    try,
    coalesce(
        attempt.reason,
        CASE
            WHEN trouble.holds > 0 THEN 'HELD'
            WHEN trouble.cut_offs > 0 THEN 'EVICTED'
            WHEN trouble.run_id IS NOT NULL THEN 'PROGRAM_FAILED'
            WHEN attempt.abort_s IS NOT NULL THEN 'REMOVED'
            ELSE 'NONZERO_EXIT'
        END
    ) AS reason,
    coalesce(
        trouble.cause,
        attempt.attrs ->> 'detail',
        lost_input.cause,
        CASE
            WHEN attempt.outcome = 'lost' AND worker.leave_s <= attempt.done_s
                THEN 'its worker left' || coalesce(': ' || worker.leave_detail, '')
        END
    ) AS cause,
    CASE
        WHEN attempt.outcome = 'lost' THEN 'lost_worker'
        WHEN trouble.holds > 0 THEN 'hold'
        WHEN lost_input.cause IS NOT NULL THEN 'transfer'
        ELSE 'failure'
    END AS kind,
    CASE
        WHEN is_failure(attempt.outcome) OR trouble.run_id IS NULL
            THEN elapsed(coalesce(dispatch_s, start_s, prepare_s, ready_s), done_s)
        ELSE elapsed(
            0,
            coalesce(trouble.paused_s, 0) + coalesce(trouble.failed_programs_s, 0)
            + CASE WHEN trouble.is_held THEN run.makespan_s - trouble.held_s ELSE 0 END
        )
    END AS lost_s
FROM attempt
INNER JOIN run USING (run_id)
LEFT JOIN attempt_trouble AS trouble USING (run_id, task_id, try)
LEFT JOIN lost_input USING (run_id, task_id, try)
LEFT JOIN worker USING (run_id, worker_id)
WHERE
    is_failure(attempt.outcome)
    OR trouble.run_id IS NOT NULL
    OR (attempt.outcome = 'succeeded' AND (attempt.exit_code != 0 OR attempt.abort_s IS NOT NULL));
