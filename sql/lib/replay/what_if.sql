-- ---
-- needs:
--   - lib/replay/costs
--   - lib/replay/estimates
--   - lib/replay/model
--   - lib/replay/types
--   - lib/util/words
-- public: [what_if]
-- guarded: [what_if]
-- ---

-- The findings whose remedies remove some causes. Of a cause with several, one that may not be
-- possible is taken only if `explain` reports it, so that the two agree.
--
-- Arguments:
--   of_run: The run's id.
--   model: Its model.
--   causes: Causes or names of findings, separated by commas.
CREATE FUNCTION remedies_for(of_run integer, model replay_model, causes text) RETURNS text[]
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    named CONSTANT text[] := array_remove(regexp_split_to_array(coalesce(causes, ''), '[ ,]+'), '');
    unknown CONSTANT text := (
        SELECT min(name) FROM unnest(named) AS name
        WHERE NOT EXISTS (SELECT FROM costed_findings() WHERE name IN (cause, finding))
    );
BEGIN
    IF unknown IS NOT NULL THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('a replay cannot remove the cause "%s"', unknown),
            HINT = 'the causes are '
                || (SELECT string_agg(DISTINCT cause, ', ' ORDER BY cause) FROM costed_findings());
    END IF;
    RETURN ARRAY(
        SELECT finding
        FROM (SELECT *, bool_and(is_doubtful) OVER (PARTITION BY cause) AS is_only_way
            FROM costed_findings()) AS listed
        WHERE finding = ANY(named) OR CASE
            WHEN cause <> ALL(named) THEN FALSE
            WHEN is_only_way OR NOT is_doubtful THEN TRUE
            ELSE finding IN (SELECT finding FROM finding_costs(of_run, model) WHERE is_significant)
        END
    );
END
$$;

-- How long a run would take with other workers, without some causes, or with a category made
-- faster. This is the row of the report `what_if`.
--
-- Example: SELECT estimate_s FROM what_if(1, workers => '2x', without => 'transfers')
--
-- Arguments:
--   of_run: The run's id.
--   workers: A number of workers, or a factor such as `2x`.
--   without: Causes, separated by commas.
--   faster: A category and a factor, such as `align:2`.
--
-- Columns:
--   makespan_s: As measured.
--   estimate_s: The makespan under those changes. Null where the logs cannot support an estimate.
--   reason: Why there is no estimate, or that it is approximate.
--   lower_bound_s: Where there is no estimate, the least that it could take, if that is known.
CREATE FUNCTION what_if(
    of_run integer, workers text DEFAULT NULL, without text DEFAULT NULL, faster text DEFAULT NULL,
    OUT makespan_s float8, OUT estimate_s float8, OUT reason text, OUT lower_bound_s float8
)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    number CONSTANT text := '([0-9]{1,9}(?:[.][0-9]{1,9})?|[.][0-9]{1,9})';
    pool CONSTANT text[] := regexp_match(workers, '^ *(?:' || number || ' *[xX]|([0-9]{1,9})) *$');
    speed CONSTANT text[] := regexp_match(faster, '^(.+): *' || number || ' *[xX]? *$');
    model replay_model;
    change replay_change;
BEGIN
    IF workers <> '' AND pool IS NULL THEN
        RAISE invalid_parameter_value
        USING MESSAGE
        = format('workers is a number such as 8 or a factor such as 2x, not "%s"', workers);
    ELSIF faster <> '' AND coalesce(speed[2]::float8, 0) = 0 THEN
        RAISE invalid_parameter_value
        USING MESSAGE
        = format('faster is a category and a factor above 0, such as align:2, not "%s"', faster);
    ELSIF faster <> ''
    AND NOT EXISTS (SELECT FROM task WHERE run_id = of_run AND category = speed[1]) THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('the run has no category "%s"', speed[1]),
            HINT = coalesce(
                (SELECT 'it has '
                || names_text(array_agg(category)) FROM task WHERE run_id = of_run),
                'it has none'
            );
    END IF;

    model := model_of(of_run);
    change := (
        nullif(remedies_for(of_run, model, without), '{}'),
        pool_factor(model, coalesce(
            pool[1]::float8,
            pool[2]::float8
            / greatest(1, (SELECT count(*) FROM unnest(model.workers) WHERE NOT is_replacement))
        )),
        speed[1], speed[2]::float8
    );
    makespan_s := model.makespan_s;
    reason := why_no_estimate(model);
    IF reason IS NOT NULL THEN
        lower_bound_s := least_makespan(of_run, change);
        IF change.remedies IS NULL AND change.faster_category IS NULL THEN
            lower_bound_s := greatest(lower_bound_s, (SELECT chain_s FROM chain_and_work(of_run)));
        END IF;
        reason := concat_ws(' ', reason, 'It would take at least ' || time_text(lower_bound_s)
        || '.');
    ELSIF model.stretches IS NOT NULL AND 'task_order' = ANY(change.remedies) THEN
        reason := 'A run of this size is replayed in stretches, which hide the order of tasks.';
    ELSE
        estimate_s := estimate_of(model, change);
        reason := CASE
            WHEN estimate_s IS NULL THEN 'Some tasks would fit on none of those workers.'
            WHEN model.stretches IS NOT NULL
                THEN 'This is approximate: a run of this size is replayed in stretches.'
        END;
    END IF;
END
$$;
