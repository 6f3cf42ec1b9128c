-- ---
-- needs:
--   - entities/attempt_resource
--   - entities/attempt_trouble
--   - lib/replay/estimates
--   - lib/replay/model
--   - lib/replay/types
-- guarded: [sized_attempts, makespan_with_requests]
-- ---

-- What to ask for next time. docs/guides/requests.md gives the reasons for each rule.

-- Each attempt of some runs, with what it asked for and what it used.
--
-- Arguments:
--   run_ids: The ids of the runs.
--
-- Columns:
--   run_id: The run.
--   task_id: The task.
--   try: The attempt.
--   category: Of its task.
--   outcome: Of the attempt.
--   execution_s: From its command's start to its end.
--   held_s: For how long it held its grant.
--   requested_cores: As in `attempt_resource`.
--   used_cores: As there.
--   requested_memory_bytes: As there.
--   used_memory_bytes: The most that it is known to have used, or may have.
--   limit_bytes: If it was stopped for its memory, the limit that it had.
CREATE FUNCTION sized_attempts(run_ids integer[])
RETURNS TABLE (
    run_id integer, task_id integer, try integer, category text, outcome text, execution_s float8,
    held_s float8, requested_cores float8, used_cores float8, requested_memory_bytes bigint,
    used_memory_bytes bigint, limit_bytes bigint
)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
#variable_conflict use_column
DECLARE
    id integer;
BEGIN
    FOREACH id IN ARRAY run_ids LOOP
        RETURN QUERY
        SELECT
            run_id, task_id, try, coalesce(category, ''), outcome, execution_s, held_s,
            nullif(requested_cores, 0), used_cores, nullif(requested_memory_bytes, 0),
            nullif(greatest(used_memory_bytes, (usage -> 'memory_at_most_bytes')::bigint), 0),
            CASE
                -- 137 is what a shell makes of the kernel's SIGKILL. A limit of time or disk leaves
                -- the memory that was measured well within its own.
                WHEN
                    concat(reason, cause) ~* 'memory|out_of_me|oom'
                    OR (outcome = 'failed' AND exit_code IN (137, -9))
                    OR (outcome = 'failed' AND used_memory_bytes >= 0.95 * granted_memory_bytes)
                    OR (reason = 'RESOURCE_EXHAUSTION' AND used_memory_bytes IS NULL)
                    THEN greatest(granted_memory_bytes, used_memory_bytes, 0)
            END
        FROM attempt
        INNER JOIN attempt_resource USING (run_id, task_id, try)
        INNER JOIN task USING (run_id, task_id)
        LEFT JOIN (SELECT task_id, try, cause FROM attempt_trouble WHERE run_id = id) AS trouble
            USING (task_id, try)
        WHERE run_id = id AND role = 'user';
    END LOOP;
END
$$;

-- The memory that the next task is unlikely to pass. It is a quarter above the peak, or if that is
-- more, the 99.9% bound of a prediction from log-normal peaks, up to a multiple of the peak that
-- falls from 4 to 1.5 as more are measured.
--
-- Arguments:
--   tasks: How many were measured. With fewer than 3 there is no answer.
--   peak_bytes: The most that any used.
--   mean_log: The mean of the logarithms of their peaks.
--   deviation_log: The standard deviation of those.
CREATE FUNCTION safe_memory_bytes(
    tasks bigint, peak_bytes float8, mean_log float8, deviation_log float8
) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN tasks >= 3 THEN peak_bytes * greatest(
    -- A few tasks may agree by chance, however unlike the next is.
    1.25 + 1.5 / tasks,
    -- The factor is Student's t, by the first terms of its expansion around the normal 3.09.
    exp(least(
        ln(1.5 + 7.5 / tasks), mean_log - ln(peak_bytes) + deviation_log * sqrt(1 + 1.0 / tasks)
        * (3.09 + 8.15 / (tasks - 1) + 20 / (tasks - 1) ^ 2)
    ))
    ) END;

-- A size rounded up by at most an eighth, to a number that is round in binary. At least 64 MiB.
--
-- Arguments:
--   bytes: The size.
CREATE FUNCTION round_request(bytes float8) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN bytes > 0 THEN greatest(
    2 ^ 26, ceil(bytes / 2 ^ (floor(ln(bytes) / ln(2)) - 3)) * 2 ^ (floor(ln(bytes) / ln(2)) - 3)
    )::bigint END;

-- How long a run would have taken with other requests, by the replay of `what_if`. Null if it
-- cannot be replayed.
--
-- Arguments:
--   of_run: The run's id.
--   categories: The categories whose requests change.
--   new_cores: For each, its cores, or null to leave those.
--   new_memory: And its memory.
CREATE FUNCTION makespan_with_requests(
    of_run integer, categories text[], new_cores float8[], new_memory bigint[]
) RETURNS float8
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    model replay_model := model_of(of_run);
BEGIN
    model.attempts := ARRAY(
        SELECT jsonb_populate_record(sent, jsonb_build_object('need', jsonb_strip_nulls(jsonb_build_object(
            'cores', CASE WHEN NOT sent.is_call THEN changed.cores END,
            'memory_bytes', changed.memory_bytes,
            'is_whole_worker', CASE WHEN changed.cores IS NOT NULL THEN FALSE END
        ))))
        FROM unnest(model.attempts) AS sent
        LEFT JOIN unnest(categories, new_cores, new_memory) AS changed (category, cores, memory_bytes)
            USING (category)
        ORDER BY sent.id
    );
    RETURN estimate_of(model, NULL);
END
$$;

-- A text between single quotes, for a shell or for Groovy. Line breaks become spaces.
--
-- Arguments:
--   content: The text.
--   is_for_shell: Whether it is for a shell.
CREATE FUNCTION single_quoted(content text, is_for_shell boolean) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '''' || regexp_replace(CASE
    WHEN is_for_shell THEN replace(content, '''', '''\''''')
    ELSE regexp_replace(content, '([''\\])', '\\\1', 'g')
    END, '[[:cntrl:]]', ' ', 'g') || '''';
