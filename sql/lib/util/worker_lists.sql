-- ---
-- needs: [entities/replica]
-- stored: [attempts_to_list, replicas_to_list]
-- ---

-- The lists on a worker's page. No index leads from a worker to its work, since every load would
-- pay for it. A large run has the lists stored instead.

-- The attempts of each worker, in order of dispatch.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   worker_id: The worker.
--   task: The task's name.
--   try: The number of the attempt.
--   category: The task's category.
--   outcome: As in `attempt`.
--   reason: As in `attempt`.
--   dispatch_s: As in `attempt`.
--   execution_s: As in `attempt`.
--   done_s: As in `attempt`.
CREATE FUNCTION attempts_to_list(of_run integer)
RETURNS TABLE (
    worker_id integer, task text, try integer, category text, outcome text, reason text,
    dispatch_s float8, execution_s float8, done_s float8
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT
        worker_id,
        name,
        try,
        category,
        outcome,
        reason,
        dispatch_s,
        execution_s,
        attempt.done_s
    FROM attempt
    INNER JOIN task USING (run_id, task_id)
    WHERE run_id = of_run AND worker_id IS NOT NULL
    ORDER BY worker_id, dispatch_s, ordinal, try;
END;

-- The replicas of each worker, in order of arrival.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   worker_id: The worker.
--   file: The file's name.
--   add_s: As in `replica`.
--   drop_s: As in `replica`.
--   size_bytes: As in `replica`.
CREATE FUNCTION replicas_to_list(of_run integer)
RETURNS TABLE (worker_id integer, file text, add_s float8, drop_s float8, size_bytes bigint)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT
        worker_id,
        name,
        add_s,
        drop_s,
        replica.size_bytes
    FROM replica
    INNER JOIN file USING (run_id, file_id)
    WHERE run_id = of_run AND worker_id IS NOT NULL
    ORDER BY worker_id, add_s, name;
END;

-- Stores both, in parts of a size that any row can hold. An xid cannot be sorted, so the rows are
-- grouped by hashing, which keeps them in their order.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION store_worker_lists(of_run integer) RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    part_size CONSTANT integer := 10000;
BEGIN
    INSERT INTO listed_attempts
    SELECT
        of_run, worker_id, place / part_size, array_agg(task), array_agg(try), array_agg(category),
        array_agg(outcome), array_agg(reason), array_agg(dispatch_s), array_agg(execution_s),
        array_agg(done_s)
    FROM (SELECT *, row_number() OVER () AS place FROM attempts_to_list(of_run)) AS listed
    GROUP BY worker_id, place / part_size, NULL::xid;

    INSERT INTO listed_replicas
    SELECT
        of_run, worker_id, place / part_size, array_agg(file), array_agg(add_s), array_agg(drop_s),
        array_agg(size_bytes)
    FROM (SELECT *, row_number() OVER () AS place FROM replicas_to_list(of_run)) AS listed
    GROUP BY worker_id, place / part_size, NULL::xid;
END
$$;
