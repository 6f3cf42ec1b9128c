-- ---
-- needs: [entities/attempt_phase]
-- public: [task_state_change]
-- ---

-- One row each time a task enters or leaves a state. A running sum of `delta` counts the tasks in
-- it.
--
-- Columns:
--   run_id: The run.
--   role: The task's role.
--   worker_id: The attempt's worker. Null for a final state.
--   time_s: When.
--   state: A phase of `attempt_phase` from `waiting` on, or a final `task.state`.
--   delta: 1 on entering and -1 on leaving.
CREATE VIEW task_state_change AS
SELECT
    run_id,
    role,
    worker_id,
    CASE WHEN delta = 1 THEN start_s ELSE end_s END AS time_s,
    phase AS state,
    delta
FROM (
    SELECT
        attempt_phase.*,
        coalesce(special.role, 'user') AS role,
        generate_series(CASE WHEN attempt_phase.end_s IS NULL THEN 1 ELSE -1 END, 1, 2) AS delta
    FROM attempt_phase
    LEFT JOIN task AS special
        ON attempt_phase.run_id = special.run_id AND attempt_phase.task_id = special.task_id
            AND special.role != 'user'
    WHERE attempt_phase.phase != 'preparing'
) AS change
UNION ALL
SELECT
    run_id,
    role,
    NULL,
    done_s,
    state,
    1
FROM task
WHERE done_s IS NOT NULL;
