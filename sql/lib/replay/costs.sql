-- ---
-- needs:
--   - lib/path/critical_phases
--   - lib/path/setbacks
--   - lib/replay/model
--   - lib/replay/outliers
--   - lib/replay/types
--   - lib/replay/wasted_work
--   - lib/util/runs
--   - lib/util/thresholds
--   - lib/util/time
-- guarded: [finding_costs]
-- ---

-- What each cause cost a run. docs/replay.md describes the rules.

-- The findings that a replay or a critical path can put a cost on, in the order in which they are
-- judged. Those whose remedies may not be possible come last, and get only what the others leave.
--
-- Columns:
--   place: Its place in that order.
--   finding: The name of its file in queries/findings.
--   cause: Its `cause`.
--   least_share: The share of the makespan from which it is reported.
--   is_doubtful: Whether its remedy may not be possible.
--   subject: What it is, as the subject of a sentence.
CREATE FUNCTION costed_findings()
RETURNS TABLE (
    place integer, finding text, cause text, least_share float8, is_doubtful boolean, subject text
)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT
        place,
        finding,
        cause,
        threshold('least_share' || kind),
        kind IN ('_order', '_doubtful'),
        subject
    FROM (
        VALUES
        (1, 'lost_workers', 'lost_work', '_lost', 'lost workers'),
        (2, 'failed_transfers', 'lost_work', '_lost', 'failed transfers'),
        (3, 'failed_work', 'lost_work', '_lost', 'failed attempts'),
        (4, 'held_jobs', 'lost_work', '_lost', 'held jobs'),
        (5, 'slow_program', 'driver', '', 'the program''s own work'),
        (6, 'engine_delay', 'engine', '', 'the engine''s own time'),
        (7, 'slow_transfers', 'transfers', '', 'moving files'),
        (8, 'slow_startup', 'startup', '', 'getting libraries and environments ready'),
        (9, 'late_workers', 'late_workers', '', 'waiting for workers'),
        (10, 'idle_cores', 'resources', '', 'requests and grants that kept tasks off free cores'),
        (11, 'slow_host', 'slow_host', '', 'a slow host'),
        (12, 'stage_skew', 'skew', '', 'tasks with far more data than their like'),
        (13, 'stragglers', 'straggler', '', 'tasks that were far slower than their like'),
        (14, 'task_order', 'order', '_order', 'the order of the tasks'),
        (15, 'held_back', 'driver', '_doubtful', 'the program''s holding tasks back'),
        (16, 'little_parallelism', 'parallelism', '_doubtful', 'having too little to run at once')
    ) AS listed (place, finding, cause, kind, subject);
END;

-- The makespan that a change saves, by replay. It is negative if the run would take longer.
--
-- Arguments:
--   model: The run.
--   remedies: The findings whose causes are removed.
CREATE FUNCTION saving_of(model replay_model, remedies text[]) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (model).replayed_s - replay(model, row(remedies, NULL, NULL, NULL)::replay_change);

-- Whether a run has enough of a finding's cause for a replay to be worth its time.
--
-- Arguments:
--   model: The run.
--   of_finding: The finding.
CREATE FUNCTION may_matter(model replay_model, of_finding text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN of_finding = 'idle_cores'
        THEN EXISTS (SELECT FROM unnest((model).attempts) WHERE need != lean_need)
    -- These three are about the shape of the whole work, of which a part says little.
    WHEN of_finding = 'task_order' THEN (model).has_ended AND (model).stretches IS NULL
    WHEN of_finding IN ('held_back', 'little_parallelism') THEN (model).has_ended
    WHEN of_finding = 'late_workers' THEN TRUE
    ELSE
        EXISTS (SELECT FROM unnest((model).attempts) WHERE wasted_by = of_finding)
        OR (
            SELECT sum(abs(seconds)) FROM unnest((model).parts) WHERE finding = of_finding
        ) >= threshold('least_share_lost') * (model).makespan_s
    END;

-- The cost of each finding by replay. It is judged by what it saves alone, and by what it saves
-- once the costlier ones are fixed: one of those must be enough, and the other half of that. So no
-- time is blamed twice, and a cause that another partly hides is still found.
--
-- Arguments:
--   model: A run that can be replayed.
--
-- Columns:
--   finding: The finding. A last row, `together`, is of all significant ones.
--   cost_s: The makespan that removing its cause would save.
--   is_significant: Whether it is to be reported.
CREATE FUNCTION replayed_costs(model replay_model)
RETURNS TABLE (finding text, cost_s float8, is_significant boolean)
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
AS $$
DECLARE
    candidate record;
    least_s float8;
    fixed text[] := '{}';
    saved_s float8 := 0;
    saved_with_s float8;
BEGIN
    FOR candidate IN
        WITH costed AS MATERIALIZED (
            SELECT *, greatest(0, saving_of(model, ARRAY[listed.finding])) AS alone_s
            FROM costed_findings() AS listed
            WHERE may_matter(model, listed.finding)
        )

        SELECT * FROM costed ORDER BY CASE WHEN is_doubtful THEN place ELSE 0 END, alone_s DESC
    LOOP
        finding := candidate.finding;
        cost_s := candidate.alone_s;
        least_s := greatest(
            candidate.least_share * model.makespan_s,
            CASE WHEN candidate.cause <> 'lost_work' THEN threshold('least_saving_s') END
        );
        is_significant := cost_s >= least_s / CASE WHEN candidate.is_doubtful THEN 1 ELSE 2 END;
        IF is_significant THEN
            saved_with_s := CASE WHEN fixed = '{}'
                THEN cost_s ELSE saving_of(model, fixed || finding) END;
            IF candidate.is_doubtful THEN
                cost_s := greatest(0, least(cost_s, saved_with_s - saved_s));
                is_significant := cost_s >= least_s;
            ELSE
                is_significant := greatest(cost_s, saved_with_s - saved_s) >= least_s
                    AND (saved_with_s - saved_s >= least_s / 2 OR candidate.cause = 'lost_work');
            END IF;
        END IF;
        IF is_significant THEN
            fixed := fixed || finding;
            saved_s := greatest(saved_s, saved_with_s);
        END IF;
        RETURN NEXT;
    END LOOP;
    RETURN QUERY SELECT 'together', saved_s, cardinality(fixed) > 1;
END
$$;

-- The cost of each finding as its time on the critical path, for a run that cannot be replayed.
-- That is an upper limit on the saving, since another path may become critical. A setback off the
-- path costs its core-seconds over the run's cores.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   finding: The finding.
--   cost_s: Its time.
CREATE FUNCTION path_costs(of_run integer) RETURNS TABLE (finding text, cost_s float8)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH path AS MATERIALIZED (SELECT * FROM critical_phases(of_run)),

    executing AS MATERIALIZED (SELECT * FROM path WHERE phase = 'executing'
    ),

    piece AS (
        SELECT
            CASE
                WHEN phase IN ('engine delay', 'scripts') THEN 'engine_delay'
                WHEN phase IN ('not yet submitted', 'shutdown') THEN 'slow_program'
                WHEN phase IN ('waiting for workers', 'queued') THEN 'late_workers'
                WHEN phase IN ('staging in', 'retrieving')
                    AND (SELECT has_entity(of_run, 'transfer'))
                    THEN 'slow_transfers'
            END AS finding,
            CASE
                WHEN phase IN ('engine delay', 'scripts', 'staging in', 'retrieving')
                    THEN duration_s
                ELSE idle_s
            END AS seconds
        FROM path
        UNION ALL
        SELECT
            finding,
            excess_s
        FROM outliers(of_run)
        WHERE (task_id, try) IN (SELECT
            task_id,
            try
            FROM executing)
        UNION ALL
        SELECT
            'slow_host',
            duration_s * (1 - 1 / slowness)
        FROM executing
        INNER JOIN timed_attempts(of_run) USING (task_id, try)
        INNER JOIN slow_places(of_run) USING (place)
        UNION ALL
        SELECT
            setback_finding(kind),
            greatest(sum(path_s), sum(share_s))
        FROM setbacks(of_run)
        GROUP BY kind
    )

    SELECT
        finding,
        sum(seconds)
    FROM piece
    WHERE finding IS NOT NULL
    GROUP BY finding;
END;

-- The cost of every finding of costed_findings(), by replay where the model allows that.
--
-- Arguments:
--   of_run: The run's id.
--   model: Its model.
--
-- Columns:
--   finding: The finding, or `together`.
--   cause: Its `cause`.
--   cost_s: The makespan that removing its cause would save.
--   is_significant: Whether it is to be reported.
CREATE FUNCTION finding_costs(of_run integer, model replay_model)
RETURNS TABLE (finding text, cause text, cost_s float8, is_significant boolean)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
#variable_conflict use_column
BEGIN
    IF model.refusal IS NULL THEN
        RETURN QUERY
        SELECT finding, cause, elapsed(0, coalesce(cost_s, 0)), coalesce(is_significant, FALSE)
        FROM replayed_costs(model)
        FULL JOIN costed_findings() USING (finding);
    ELSIF has_entity(of_run, 'attempt') THEN
        RETURN QUERY
        SELECT
            finding, cause, elapsed(0, coalesce(cost_s, 0)),
            coalesce(cost_s > least_share * model.makespan_s, FALSE)
        FROM costed_findings()
        LEFT JOIN path_costs(of_run) USING (finding);
    END IF;
END
$$;
