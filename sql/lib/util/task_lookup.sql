-- ---
-- public: [task_named, task_children, task_uses_file]
-- ---

-- The `task_id` of the task with a name, found quickly in a run of any size.
--
-- The functions of this file are phrased for the indexes of the migrations 0003 and 0009.
--
-- Example: SELECT task_named(1, '1')
--
-- Arguments:
--   of_run: The run's id.
--   wanted: The name of the task.
CREATE FUNCTION task_named(of_run integer, wanted text) RETURNS integer
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT task_id FROM task
    WHERE run_id = of_run AND task_id > 100000 AND left(name, 100) = left(wanted, 100)
        AND name = wanted
    UNION ALL
    SELECT task_id FROM task WHERE run_id = of_run AND task_id <= 100000 AND name = wanted
    LIMIT 1;
END;

-- The `task_id`s of a task's children, found quickly in a run of any size.
--
-- Example: SELECT task_children(1, task_named(1, '1'))
--
-- Arguments:
--   of_run: The run's id.
--   of_task: A `task_id`.
CREATE FUNCTION task_children(of_run integer, of_task integer) RETURNS integer[]
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT array_agg(child_id) FROM (
        SELECT child_id FROM edge
        WHERE run_id = of_run AND child_id > 100000 AND parent_id = of_task
        UNION ALL
        SELECT child_id FROM edge
        WHERE run_id = of_run AND child_id <= 100000 AND parent_id = of_task
    ) AS child;
END;

-- Whether a task reads a file or is to write it.
--
-- Example: SELECT name FROM file WHERE run_id = 1 AND task_uses_file(1, task_named(1, '1'),
--     file_id)
--
-- Arguments:
--   of_run: The run's id.
--   of_task: A `task_id`.
--   of_file: A `file_id`.
CREATE FUNCTION task_uses_file(of_run integer, of_task integer, of_file integer)
RETURNS boolean
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT count(*) > 0 FROM event
    WHERE
        run_id = of_run AND kind IN ('task.reads', 'task.writes')
        AND task / 256 = of_task / 256 AND task = of_task AND data = of_file;
END;

-- The `file_id` of the file with a name, found quickly in a run of any size.
--
-- Arguments:
--   of_run: The run's id.
--   wanted: The name.
CREATE FUNCTION file_named(of_run integer, wanted text) RETURNS integer
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT file_id FROM file
    WHERE run_id = of_run AND file_id > 100000 AND left(name, 100) = left(wanted, 100)
        AND name = wanted
    UNION ALL
    SELECT file_id FROM file WHERE run_id = of_run AND file_id <= 100000 AND name = wanted
    LIMIT 1;
END;
