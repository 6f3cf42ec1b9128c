-- ---
-- needs: [entities/scheduler_delay, entities/stage, lib/util/runs, lib/util/time]
-- ---

-- Places the phases of each attempt in time, and the attempt on a core of its worker. This is for a
-- log that names no thread and gives phases only as lengths, as Spark's does. It is SnailTrail's
-- model, which docs/spark.md describes. No rows unless the run has the setting
-- `phases_are_lengths`.
--
-- Example: SELECT lane, bounds_ns FROM laid_out_attempts(1)
--
-- Arguments:
--   of_run: The run.
--   origin_ns: What the times of its attempts count from.
--
-- Columns:
--   ordinal: The attempt's place in the order of launch.
--   lane: Its core, as `WORKER/NUMBER`.
--   operator: The name of its stage.
--   launch_ns: When the scheduler sent it.
--   bounds_ns: When it began, and when each of its five phases ended. One bound if it never ends.
--   arrival_ns: When its result reached the scheduler.
--   finish_ns: When the scheduler had fetched that result.
CREATE FUNCTION laid_out_attempts(of_run integer, origin_ns bigint DEFAULT 0)
RETURNS TABLE (
    ordinal bigint, lane text, operator text, launch_ns bigint, bounds_ns bigint[],
    arrival_ns bigint, finish_ns bigint
)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    -- Of the scheduler delay, the part that is taken to pass before the attempt starts.
    percent_before CONSTANT integer := 33;
    never CONSTANT bigint := 9223372036854775807;
    launched record;
    previous_worker text;
    -- For each core of the worker, when it was last freed.
    freed_ns bigint[];
    core integer;
    phase_ns bigint;
    now_ns bigint;
BEGIN
    IF NOT has_setting(of_run, 'phases_are_lengths') THEN
        RETURN;
    END IF;
    FOR launched IN
        SELECT
            row_number() OVER (ORDER BY dispatch_s, done.line NULLS FIRST, attempt.attrs -> 'task_id')
            AS place,
            worker.name AS worker, stage.name AS stage, usage,
            origin_ns + nanoseconds(dispatch_s) AS launched_ns,
            origin_ns + nanoseconds(reported_s) AS arrived_ns,
            origin_ns + nanoseconds(attempt.done_s) AS finished_ns,
            coalesce(scheduler_delay_ns(attempt), 0) AS delay_ns
        FROM attempt
        INNER JOIN task USING (run_id, task_id)
        INNER JOIN worker USING (run_id, worker_id)
        INNER JOIN stage USING (run_id, stage_id)
        LEFT JOIN event AS done
            ON done.run_id = of_run AND done.kind = 'attempt.done' AND done.task = attempt.task_id
            AND done.seq = attempt.try
        WHERE attempt.run_id = of_run
        ORDER BY worker.name, place
    LOOP
        IF launched.worker IS DISTINCT FROM previous_worker THEN
            freed_ns := '{}';
            previous_worker := launched.worker;
        END IF;
        now_ns := launched.launched_ns + launched.delay_ns / 100 * percent_before;

        -- Of the cores that are free, it takes the one that was freed last.
        core := NULL;
        FOR candidate IN 1..cardinality(freed_ns) LOOP
            IF freed_ns[candidate] < now_ns AND (freed_ns[candidate] >= freed_ns[core]) IS NOT FALSE THEN
                core := candidate;
            END IF;
        END LOOP;
        core := coalesce(core, cardinality(freed_ns) + 1);

        bounds_ns := ARRAY[now_ns];
        IF launched.arrived_ns IS NOT NULL THEN
            FOREACH phase_ns IN ARRAY ARRAY[
                length_ns(launched.usage, 'deserialize_s'),
                length_ns(launched.usage, 'fetch_wait_s'),
                CASE
                    WHEN launched.usage ? 'run_s' THEN
                        length_ns(launched.usage, 'run_s') - length_ns(launched.usage, 'fetch_wait_s')
                        - length_ns(launched.usage, 'shuffle_write_s')
                    ELSE never
                END,
                length_ns(launched.usage, 'shuffle_write_s'),
                length_ns(launched.usage, 'serialize_s')
            ] LOOP
                now_ns := now_ns + greatest(0, least(phase_ns, launched.arrived_ns - now_ns));
                bounds_ns := bounds_ns || now_ns;
            END LOOP;
        END IF;
        freed_ns[core] := CASE WHEN launched.arrived_ns IS NULL THEN never ELSE now_ns END;

        ordinal := launched.place;
        lane := launched.worker || '/' || core;
        operator := launched.stage;
        launch_ns := launched.launched_ns;
        arrival_ns := launched.arrived_ns;
        finish_ns := launched.finished_ns;
        RETURN NEXT;
    END LOOP;
END
$$;
