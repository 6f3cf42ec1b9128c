-- ---
-- needs:
--   - entities/attempt_cause
--   - entities/attempt_trouble
--   - lib/graph/blocked_tasks
--   - lib/util/runs
--   - lib/util/time
-- guarded: [family_failures]
-- ---

-- The rows of the report `failures`, for a run and its sub-workflows. It reads them run by run, as
-- a condition on several runs does not reach through a view's joins.
--
-- Arguments:
--   of_run: The run's id.
--   with_subs: If false, only the run itself.
--
-- Columns:
--   member_id: The run that the attempt is of.
--   sub_workflow: Its name, unless it is the run itself.
--   ordinal: The task's.
--   task: The task's name.
--   try: The attempt.
--   outcome: The attempt's.
--   host: Where it ran.
--   reason: In a word.
--   exit_code: Of its command.
--   cause: In the logs' own words.
--   at_s: When it went wrong, from the origin of `of_run`.
--   lost_s: The time that it wasted.
--   stderr_tail: The end of its standard error.
--   stderr_path: The file that holds that.
--   task_state: The task's `state`.
--   blocks: The unfinished tasks that wait for the task.
--   category: The task's.
CREATE FUNCTION family_failures(of_run integer, with_subs boolean)
RETURNS TABLE (
    member_id integer, sub_workflow text, ordinal bigint, task text, try integer, outcome text,
    host text, reason text, exit_code integer, cause text, at_s float8, lost_s float8,
    stderr_tail text, stderr_path text, task_state text, blocks bigint, category text
)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
#variable_conflict use_column
DECLARE
    member record;
BEGIN
    FOR member IN
        SELECT
            run_id AS id,
            CASE WHEN run_id != of_run THEN name END AS name,
            seconds(origin_ns - (SELECT origin_ns FROM run WHERE run_id = of_run)) AS shift_s
        FROM run
        WHERE run_id = ANY(run_family(of_run, with_subs))
    LOOP
        RETURN QUERY
        SELECT
            member.id,
            member.name,
            task.ordinal::bigint,
            task.name,
            attempt.try::integer,
            attempt.outcome,
            coalesce(worker.host, attempt.attrs ->> 'site'),
            attempt_cause.reason,
            attempt.exit_code,
            attempt_cause.cause,
            elapsed(0, member.shift_s + coalesce(
                attempt.requeue_s,
                least(attempt.end_s, attempt.abort_s, attempt_trouble.held_s),
                attempt.done_s
            )),
            attempt_cause.lost_s,
            attempt.attrs ->> 'stderr_tail',
            attempt.attrs ->> 'stderr_path',
            task.state,
            coalesce(graph.descendants, 0)::bigint,
            task.category
        FROM attempt
        INNER JOIN attempt_cause USING (run_id, task_id, try)
        INNER JOIN task USING (run_id, task_id)
        LEFT JOIN attempt_trouble USING (run_id, task_id, try)
        LEFT JOIN blocked_tasks(member.id) AS graph USING (task_id)
        LEFT JOIN worker USING (run_id, worker_id)
        WHERE attempt.run_id = member.id;
    END LOOP;
END
$$;
