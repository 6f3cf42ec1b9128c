-- ---
-- needs:
--   - lib/compare/groups
--   - lib/replay/costs
--   - lib/replay/model
--   - lib/util/runs
--   - lib/util/thresholds
--   - lib/util/time
-- guarded: [cause_changes]
-- ---

-- How the cost of each finding differs between two groups of runs, going by their latest few.
--
-- A cause that is a fixed share of a run costs more when the tasks get longer, without having
-- changed itself. So of a change in cost, only what is beyond that growth counts.
--
-- Arguments:
--   a: The runs of side A, as the text of an array of ids.
--   b: The runs of side B, as the text of an array of ids.
--   since: If given, only runs that started after this date, or within this time, such as `7 days`.
--   latest: If given, only so many of the latest runs.
--
-- Columns:
--   finding: The finding.
--   cause: Its `cause`.
--   subject: What it is, as the subject of a sentence.
--   a_s: Its mean cost on side A.
--   b_s: Its mean cost on side B.
--   change_s: The change in its cost.
--   in_a: Whether `explain` reports it for most runs of side A.
--   in_b: Likewise for side B.
--   is_doubtful: Whether its remedy may not be possible.
CREATE FUNCTION cause_changes(a text, b text, since text, latest bigint)
RETURNS TABLE (
    finding text, cause text, subject text, a_s float8, b_s float8, change_s float8, in_a boolean,
    in_b boolean, is_doubtful boolean
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH used AS (
        SELECT
            side,
            run_id,
            row_number() OVER (PARTITION BY side ORDER BY started_at DESC, run_id DESC) AS age
        FROM compared_runs(a, b, since, latest)
        INNER JOIN run USING (run_id)
        WHERE is_used AND has_entity(run_id, 'attempt')
    ),

    replayed AS MATERIALIZED (
        SELECT
            side,
            run_id,
            model_of(run_id) AS model
        FROM used
        WHERE age <= threshold('most_replayed_runs')
    ),

    -- Cores that nothing measured may be needed. The other side shows that fewer were enough.
    widest AS MATERIALIZED (
        SELECT
            side,
            max((lean_need).cores) AS cores
        FROM replayed
        CROSS JOIN unnest((model).attempts)
        GROUP BY side
    ),

    costed AS (
        SELECT
            side,
            finding,
            (model).makespan_s,
            is_significant,
            CASE
                WHEN
                    finding = 'idle_cores' AND (model).refusal IS NULL AND cores > 1
                    AND (SELECT min(cores) FROM widest) = 1
                    THEN greatest(cost_s, saving_of(model, '{one_core}'))
                ELSE cost_s
            END AS cost_s
        FROM replayed
        LEFT JOIN widest USING (side)
        CROSS JOIN finding_costs(run_id, model)
    ),

    summed AS MATERIALIZED (
        SELECT
            side,
            finding,
            avg(cost_s) AS cost_s,
            avg(makespan_s - cost_s) AS rest_s,
            avg(is_significant::integer) > 0.5 AS is_reported
        FROM costed
        GROUP BY side, finding
    ),

    paired AS (
        SELECT
            finding,
            x.cost_s AS a_s,
            y.cost_s AS b_s,
            y.cost_s - x.cost_s AS plain_s,
            CASE
                WHEN y.rest_s > x.rest_s THEN y.cost_s - x.cost_s * y.rest_s / nullif(x.rest_s, 0)
                ELSE y.cost_s * x.rest_s / nullif(y.rest_s, 0) - x.cost_s
            END AS beyond_growth_s,
            x.is_reported AS in_a,
            y.is_reported AS in_b
        FROM summed AS x
        INNER JOIN summed AS y USING (finding)
        WHERE x.side = 'a' AND y.side = 'b'
    )

    SELECT
        finding,
        cause,
        subject,
        elapsed(0, a_s),
        elapsed(0, b_s),
        elapsed(0, CASE
            WHEN plain_s * beyond_growth_s <= 0 THEN 0
            ELSE sign(plain_s) * least(abs(plain_s), abs(beyond_growth_s))
            END),
        in_a,
        in_b,
        is_doubtful
    FROM paired
    INNER JOIN costed_findings() USING (finding);
END;
