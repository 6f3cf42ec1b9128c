-- ---
-- needs: [entities/stage_edge, lib/util/runs]
-- ---

-- The subtasks that read a stream, each with its last attempt's work. A source is left out, since
-- it counts as busy whenever it is not known to be idle.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   task_id: The subtask.
--   category: Its operator.
--   subtask: Its number within that operator.
--   busy_s: Its busy time.
--   records: The records that it read.
CREATE FUNCTION stream_consumers(of_run integer)
RETURNS TABLE (task_id integer, category text, subtask text, busy_s float8, records float8)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT
        task_id,
        category,
        task.attrs ->> 'subtask',
        (usage -> 'busy_s')::float8,
        (usage -> 'input_records')::float8
    FROM attempt
    INNER JOIN task USING (run_id, task_id)
    WHERE
        run_id = of_run AND try = tries AND usage ? 'busy_s'
        AND (SELECT has_entity(of_run, 'stage'))
        AND stage_id IN (SELECT child_id FROM stage_edge WHERE run_id = of_run AND NOT is_blocking);
END;
