-- ---
-- needs: [entities/attempt_stay, entities/task_role, lib/util/words]
-- ---

-- What holds a live workflow up at this moment, as a sentence, and what to do about it. Null where
-- the logs do not say what cores there are.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   message: What it is.
--   next_step: What would help, if anything.
CREATE FUNCTION holdup(of_run integer, OUT message text, OUT next_step text)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH open AS MATERIALIZED (
        SELECT
            task_id,
            request,
            arrived_s(attempt) IS NOT NULL AS is_sent,
            left_s(attempt) IS NOT NULL OR end_s IS NOT NULL AS has_ended,
            held_cores(attempt) AS cores
        FROM attempt INNER JOIN task USING (run_id, task_id)
        WHERE run_id = of_run AND attempt.done_s IS NULL AND is_work(role)
    ),

    blocked AS (
        SELECT child_id
        FROM edge INNER JOIN task ON task.run_id = of_run AND task_id = parent_id
        WHERE edge.run_id = of_run AND state != 'succeeded'
    ),

    counted AS (
        SELECT
            count(*) FILTER (WHERE is_sent AND has_ended) AS uncollected,
            count(*) FILTER (WHERE is_sent AND NOT has_ended) AS running,
            coalesce(sum(cores) FILTER (WHERE is_sent AND NOT has_ended), 0) AS busy_cores,
            count(*) FILTER (WHERE NOT is_sent AND is_blocked) AS waiting,
            count(*) FILTER (WHERE NOT is_sent AND NOT is_blocked) AS ready,
            min((request -> 'memory_bytes')::float8) FILTER (WHERE NOT is_sent AND NOT is_blocked)
            AS memory_bytes,
            min((request -> 'gpus')::float8) FILTER (WHERE NOT is_sent AND NOT is_blocked) AS gpus
        FROM (
            SELECT
                *,
                task_id IN (SELECT child_id FROM blocked) AS is_blocked
            FROM open
        ) AS marked
    ),

    judged AS (
        SELECT
            *,
            count_text(round(pool - busy_cores)::numeric, 'core is', 'cores are') || ' idle' AS idle,
            count_text(ready, 'task is', 'tasks are') || ' ready' AS queue,
            CASE
                WHEN pool = 0 THEN 'no_workers'
                WHEN uncollected > running THEN 'collecting'
                WHEN ready > 0 AND pool - busy_cores < 1 THEN 'full'
                WHEN ready > 0 THEN 'unplaced'
                WHEN pool - busy_cores < 1 THEN NULL
                WHEN waiting > 0 THEN 'parents'
                ELSE 'program'
            END AS kind
        FROM counted, (
            SELECT coalesce(sum(cores) FILTER (WHERE leave_s IS NULL), 0) AS pool
            FROM worker
            WHERE run_id = of_run AND join_s IS NOT NULL
            HAVING count(cores) > 0 OR EXISTS (SELECT FROM open WHERE NOT is_sent) AND count(*) = 0
                AND NOT EXISTS (SELECT FROM worker WHERE run_id = of_run)
        ) AS connected
    )

    SELECT
        'Now ' || CASE kind
            WHEN 'no_workers' THEN queue || ', and no worker is connected'
            WHEN 'collecting'
                THEN count_text(uncollected, 'result waits', 'results wait') || ' to be collected'
            WHEN 'full' THEN 'every core is busy, and ' || queue
            WHEN 'unplaced' THEN idle || ' although ' || queue || coalesce(
                    ', asking for ' || nullif(concat_ws(
                        ' and ', size_text(memory_bytes), count_text(nullif(gpus, 0)::numeric, 'GPU')
                    ), '') || ' or more each', ''
                )
            WHEN 'parents'
                THEN idle || ', since ' || count_text(waiting, 'task waits', 'tasks wait')
                || ' for others'
            WHEN 'program' THEN idle || ', and the program has submitted nothing more'
        END || '.',
        CASE kind
            WHEN 'no_workers' THEN 'Start workers, or check that they can reach the engine.'
            WHEN 'collecting' THEN 'See what the program does between its calls to the engine.'
            WHEN 'full' THEN 'More workers would be used at once.'
            WHEN 'unplaced' THEN 'Check that what tasks ask for fits beside what is running.'
        END
    FROM judged;
END;
