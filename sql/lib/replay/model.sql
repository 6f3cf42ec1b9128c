-- ---
-- needs:
--   - entities/attempt_stay
--   - entities/stage_edge
--   - lib/replay/approximate
--   - lib/replay/attempt_time
--   - lib/replay/engine_time
--   - lib/replay/exact
--   - lib/replay/logged_attempts
--   - lib/replay/logged_workers
--   - lib/replay/outliers
--   - lib/replay/types
--   - lib/replay/wasted_work
--   - lib/util/runs
--   - lib/util/thresholds
--   - lib/util/time
--   - lib/util/words
-- guarded: [model_of]
-- ---

-- Why the logs of a run cannot support a replay, as the end of a sentence. Null if they can.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION replay_refusal(of_run integer) RETURNS text
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH sent AS NOT MATERIALIZED (
        -- One that holds no cores and has no worker was run by the program itself.
        SELECT worker_id FROM attempt
        WHERE
            run_id = of_run AND arrived_s(attempt) IS NOT NULL
            AND (cores = 0 AND worker_id IS NULL) IS NOT TRUE
    )

    SELECT CASE
        WHEN NOT EXISTS (SELECT FROM sent) OR coalesce(makespan_of(of_run), 0) <= 0
            THEN 'the logs do not say when tasks ran'
        WHEN EXISTS (SELECT FROM stage_edge WHERE run_id = of_run AND NOT is_blocking)
            THEN 'its stages stream to one another, and so all run at once'
        WHEN
            EXISTS (
                SELECT FROM sent
                LEFT JOIN logged_workers(of_run) AS offered USING (worker_id)
                WHERE offered.worker_id IS NULL
            )
            THEN 'the logs do not say how many cores there were, or when they were free'
        END;
END;

-- The parts with the engine's gaps put down to the program or to the engine.
--
-- A gap before a submission is the program's. If its counter shows that it was mostly waiting for
-- the engine then, it was holding tasks back, or waiting for the workers that came in that gap. The
-- other gaps are the program's only if its counter also covers half of those. The counters overlap,
-- and so are never split into shares.
--
-- Arguments:
--   of_run: The run's id.
--   workers: Its workers.
--   parts: Its parts, with the gaps as engine_parts() names them.
--
-- Columns:
--   engine_user: `program` or `engine`, or null if no counter covers the gaps.
--   blamed: The parts.
CREATE FUNCTION blamed_parts(
    of_run integer, workers replay_worker[], parts replay_part[],
    OUT engine_user text, OUT blamed replay_part[]
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH total AS MATERIALIZED (
        SELECT
            coalesce(sum(seconds) FILTER (WHERE finding = 'before_submission'), 0) AS submitting_s,
            coalesce(sum(seconds) FILTER (WHERE finding = 'between_actions'), 0) AS between_s
        FROM unnest(parts)
    ),

    counter AS (
        SELECT
            sum((attrs -> 'program_s')::float8) AS program_s,
            sum((attrs -> 'engine_s')::float8) AS engine_s
        FROM event
        WHERE run_id = of_run AND kind = 'engine.start'
    ),

    verdict AS MATERIALIZED (
        SELECT
            coalesce(program_s < (SELECT submitting_s / 2 FROM total), FALSE) AS was_waiting,
            CASE
                WHEN program_s >= (SELECT submitting_s + between_s / 2 FROM total) THEN 'program'
                WHEN program_s + engine_s >= (SELECT between_s / 2 FROM total) THEN 'engine'
            END AS engine_user
        FROM counter
    ),

    -- The start of a gap before a submission that is not the program's fault.
    excused AS (
        SELECT
            *,
            CASE
                WHEN finding IS DISTINCT FROM 'before_submission' OR phase = 'tail' THEN 0
                WHEN (SELECT was_waiting FROM verdict)
                    THEN greatest(0, last_before(
                        at_s + seconds, array(SELECT join_s FROM unnest(workers) ORDER BY join_s)
                    ) - at_s)
                ELSE least(seconds, greatest(
                    0, (SELECT (info ->> 'usual_startup_s')::float8 FROM run WHERE run_id = of_run)
                    - at_s
                    ))
            END AS excused_s
        FROM unnest(parts)
    ),

    named AS (
        SELECT
            attempt,
            phase,
            CASE
                WHEN finding = 'before_submission' AND (SELECT was_waiting FROM verdict)
                    THEN 'held_back'
                WHEN finding = 'before_submission' THEN 'slow_program'
                WHEN finding IS DISTINCT FROM 'between_actions' THEN finding
                WHEN (SELECT engine_user FROM verdict) = 'program' THEN 'slow_program'
                ELSE 'engine_delay'
            END AS finding,
            at_s + excused_s AS at_s,
            seconds - excused_s AS seconds
        FROM excused
        UNION ALL
        SELECT
            attempt,
            phase,
            CASE WHEN (SELECT was_waiting FROM verdict) THEN 'late_workers' END,
            at_s,
            excused_s
        FROM excused
        WHERE excused_s > 0
    )

    SELECT
        (SELECT engine_user FROM verdict),
        array_agg(row(attempt, phase, finding, at_s, seconds)::replay_part)
    FROM named;
END;

-- The makespan of a replay of a run under a change.
--
-- Arguments:
--   model: The run.
--   change: The change.
CREATE FUNCTION replay(model replay_model, change replay_change) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN (model).stretches IS NULL THEN replay_exactly(model, change)
    ELSE replay_approximately(model, change)
    END;

-- Reads a run for replaying. It is refused if a replay with nothing changed misses its makespan.
--
-- Arguments:
--   of_run: The run's id.
--   most_exact: With more attempts than this, or ten times as many edges, the model is approximate.
CREATE FUNCTION model_of(of_run integer, most_exact float8 DEFAULT NULL) RETURNS replay_model
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    -- With samples of this many attempts, the totals of a hundred stretches are within 2% or so.
    sampled_attempts CONSTANT float8 := 3000;
    most_attempts CONSTANT float8 := coalesce(most_exact, threshold('most_exact_attempts'));
    attempt_count CONSTANT float8 := (SELECT attempts FROM run_summary WHERE run_id = of_run);
    is_exact boolean;
    stretch_count integer := 1;
    stretch_s float8;
    sample_s float8;
    slowness jsonb;
    model replay_model;
BEGIN
    model.makespan_s := makespan_of(of_run);
    model.has_stages := has_entity(of_run, 'stage');
    model.has_ended := (
        SELECT state = 'complete' AND unfinished_tasks = 0
        FROM run INNER JOIN run_summary USING (run_id)
        WHERE run_id = of_run
    );
    model.resubmitted := ARRAY(SELECT task_id FROM resubmitted_tasks(of_run));
    model.refusal := replay_refusal(of_run);
    IF model.refusal IS NOT NULL THEN
        RETURN model;
    END IF;
    slowness := slowness_by_place(of_run);
    model.workers := paced_workers(of_run, slowness);

    is_exact := attempt_count <= most_attempts
        AND (SELECT count(*) FROM edge WHERE run_id = of_run) <= 10 * most_attempts;
    IF NOT is_exact THEN
        -- Each sample holds every attempt that is running then, so a large pool gets fewer.
        stretch_count := greatest(20,
        least(100, 10 * sampled_attempts / pool_cores(model.workers)));
    END IF;
    stretch_s := model.makespan_s / stretch_count;
    sample_s := CASE
        WHEN is_exact THEN 'infinity'
        ELSE stretch_s * least(1, sampled_attempts / attempt_count)
    END;

    model.attempts := ARRAY(
        SELECT sent FROM logged_attempts(of_run, stretch_s, sample_s, model.resubmitted) AS sent
        ORDER BY id
    );
    IF model.attempts = '{}' THEN
        model.refusal := 'no task reached a worker';
        RETURN model;
    END IF;
    model.parts := ARRAY(
        SELECT part
        FROM (
            SELECT * FROM engine_parts(model.attempts, model.workers, model.makespan_s)
            UNION ALL
            SELECT * FROM sending_parts(of_run, model.attempts)
            UNION ALL
            SELECT * FROM staging_parts(of_run, model.attempts)
            UNION ALL
            SELECT * FROM execution_parts(of_run, model.attempts, model.workers, slowness)
        ) AS every
        CROSS JOIN LATERAL (SELECT row(attempt, phase, finding, at_s,
        seconds)::replay_part) AS one (part)
        WHERE seconds <> 0
    );
    IF NOT is_exact THEN
        model.parts := ARRAY(
            SELECT part
            FROM parts_by_stretch(model.attempts, model.parts, stretch_s, sample_s) AS part
        );
        model.attempts := ARRAY(
            SELECT sent FROM unnest(model.attempts) AS sent
            WHERE id IN (SELECT attempt FROM unnest(model.parts))
        );
        model.stretches := ARRAY(
            SELECT stretch FROM run_stretches(of_run, stretch_s, stretch_count) AS stretch
        );
    END IF;
    SELECT engine_user, blamed INTO model.engine_user, model.parts
    FROM blamed_parts(of_run, CASE WHEN is_exact THEN model.workers END, model.parts);

    model.workers := with_connection_delays(
        model.workers, CASE WHEN is_exact
            THEN model.parts ELSE busy_stretches(model.parts, stretch_s) END
    );
    IF is_exact THEN
        SELECT array_agg(parent.id), array_agg(child.id) INTO model.parents, model.children
        FROM awaited_attempts(of_run) AS awaited
        INNER JOIN unnest(model.attempts) AS child USING (task_id)
        INNER JOIN unnest(model.attempts) AS parent
            ON parent.task_id = parent_id AND parent.try = parent_try
        WHERE parent_end_s <= child.dispatch_s AND parent.id < child.id;
    END IF;

    model.replayed_s := replay(model, NULL);
    IF model.replayed_s IS NULL THEN
        model.refusal := 'a replay of the run as it was finds no worker for some tasks';
    ELSIF abs(model.replayed_s - model.makespan_s) > greatest(
        threshold('most_replay_error') * model.makespan_s, threshold('least_replay_error_s')
    ) THEN
        model.refusal := format(
            'a replay of the run as it was takes %s, so the logs leave out something that mattered',
            time_text(model.replayed_s)
        );
    END IF;
    RETURN model;
END
$$;
