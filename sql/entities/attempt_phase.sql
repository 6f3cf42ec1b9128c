-- ---
-- needs: [entities/attempt_stay]
-- public: [attempt_phase]
-- ---

-- A text that the planner does not take for a constant.
--
-- Citus sends a query to every shard if the planner has dropped a branch of a union in it. With
-- this, such a branch is skipped only when the query runs.
--
-- Arguments:
--   constant: The text.
CREATE FUNCTION unfolded(constant text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN now() IS NOT NULL THEN constant END;

-- One row per stretch of an attempt's life. An attempt's phases do not overlap.
--
-- least() passes over nulls, so a phase ends at the first later step that was logged.
-- Here and below, unions and set-returning functions take a third of the time of
-- LATERAL (VALUES ...).
--
-- Columns:
--   run_id: The run.
--   task_id: The task.
--   try: The attempt.
--   worker_id: The attempt's worker.
--   phase: `preparing`, as in a PRE script; `waiting` in the queue, held or not; `committing`, from
--     dispatch until its body starts; `executing`; `retrieving`, from its body's end until it is
--     done; or `sent`, when it is on a worker that never said when the body started.
--   start_s: When the phase began.
--   end_s: When it ended. Null if it is open where the log ends.
CREATE VIEW attempt_phase AS
SELECT * FROM (
    SELECT
        run_id,
        task_id,
        try,
        worker_id,
        unfolded('preparing') AS phase,
        prepare_s AS start_s,
        least(ready_s, collected_s, done_s) AS end_s
    FROM attempt
    UNION ALL
    SELECT
        run_id,
        task_id,
        try,
        worker_id,
        unfolded('waiting'),
        ready_s,
        least(dispatch_s, start_s, end_s, abort_s, collected_s, done_s)
    FROM attempt
    UNION ALL
    SELECT
        run_id,
        task_id,
        try,
        worker_id,
        CASE WHEN requeue_s IS NULL THEN 'committing' ELSE 'executing' END,
        dispatch_s,
        coalesce(requeue_s, start_s, least(sent_s, end_s), dispatch_s)
    FROM attempt
    UNION ALL
    SELECT
        run_id,
        task_id,
        try,
        worker_id,
        unfolded('waiting'),
        requeue_s,
        least(resume_s, end_s, abort_s, done_s)
    FROM attempt
    UNION ALL
    SELECT
        run_id,
        task_id,
        try,
        worker_id,
        unfolded('sent'),
        CASE WHEN start_s IS NULL THEN coalesce(sent_s, dispatch_s) END,
        least(end_s, left_s(attempt))
    FROM attempt
    UNION ALL
    SELECT
        run_id,
        task_id,
        try,
        worker_id,
        unfolded('executing'),
        CASE WHEN requeue_s IS NULL THEN start_s ELSE resume_s END,
        stopped_s(attempt)
    FROM attempt
    UNION ALL
    SELECT
        run_id,
        task_id,
        try,
        worker_id,
        unfolded('retrieving'),
        coalesce(end_s, reported_s),
        CASE WHEN abort_s < reported_s THEN done_s ELSE least(abort_s, done_s) END
    FROM attempt
) AS phase
WHERE start_s < coalesce(end_s, 'infinity');
