-- ---
-- public: [is_users_task, is_work]
-- ---

-- Whether a task belongs to the workflow: the user's own, or a job that stages its data. The others
-- are recovery tasks and libraries, which the engine adds as it sees fit, and services.
--
-- Example: SELECT count(*) FROM task WHERE is_users_task(role)
--
-- Arguments:
--   role: A task's `role`.
CREATE FUNCTION is_users_task(role text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN role IN ('user', 'auxiliary');

-- Whether a task does work and ends. A library does not: it waits for function calls until the
-- engine stops it, and those calls are tasks of their own. Nor does a service, such as a SERVICE
-- node of a DAG.
--
-- Example: SELECT count(*) FROM task WHERE is_work(role)
--
-- Arguments:
--   role: A task's `role`.
CREATE FUNCTION is_work(role text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN role NOT IN ('library', 'service');

-- The few tasks that are not work. Leaving these out is quicker than joining all the rest.
--
-- Columns:
--   run_id: The run.
--   task_id: The task.
CREATE VIEW workless_task AS
SELECT
    run_id,
    task_id
FROM task
WHERE role != 'user' AND NOT is_work(role);
