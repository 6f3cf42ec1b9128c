-- ---
-- public: [task_named, task_children, task_uses_file]
-- ---

-- The `task_id` of a task, found quickly in a run of any size.
--
-- These four are phrased for the indexes of sql/migrations/0003_large_runs.sql.
CREATE FUNCTION task_named(of_run integer, wanted text) RETURNS integer
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT task_id FROM task
    WHERE run_id = of_run AND task_id > 100000 AND left(name, 100) = left(wanted, 100)
        AND name = wanted
    UNION ALL
    SELECT task_id FROM task WHERE run_id = of_run AND task_id <= 100000 AND name = wanted
    LIMIT 1;
END;

-- Likewise, the `task_id`s of its children.
CREATE FUNCTION task_children(of_run integer, of_task integer) RETURNS integer[]
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT array_agg(child_id) FROM (
        SELECT child_id FROM edge
        WHERE run_id = of_run AND child_id > 100000 AND parent_id = of_task
        UNION ALL
        SELECT child_id FROM edge
        WHERE run_id = of_run AND child_id <= 100000 AND parent_id = of_task
    ) AS child;
END;

-- Whether it reads or is to write a file.
CREATE FUNCTION task_uses_file(of_run integer, of_task integer, of_file integer)
RETURNS boolean
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT count(*) > 0 FROM event
    WHERE
        run_id = of_run AND kind IN ('task.reads', 'task.writes')
        AND task / 256 = of_task / 256 AND task = of_task AND data = of_file;
END;
