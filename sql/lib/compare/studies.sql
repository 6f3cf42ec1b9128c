-- ---
-- needs: [entities/task_role, lib/util/words]
-- ---

-- Runs that can be set on one curve.

-- Each of some runs, with a text that is the same for runs of one workflow: those of one system,
-- whose tasks have the same categories. The number of tasks may differ, as in weak scaling.
--
-- Arguments:
--   ids: The runs.
--
-- Columns:
--   run_id: The run.
--   workflow: What it has in common with the other runs of its workflow.
CREATE FUNCTION workflows_of(ids integer[]) RETURNS TABLE (run_id integer, workflow text)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH used AS (
        SELECT DISTINCT
            run_id,
            category
        FROM task
        WHERE run_id = any(ids) AND is_users_task(role)
    )

    SELECT
        run_id,
        concat(system, ' ', md5(string_agg(category, ' ' ORDER BY category)))
    FROM run
    LEFT JOIN used USING (run_id)
    WHERE run_id = any(ids)
    GROUP BY run_id, system;
END;

-- The workflows that have several runs among these, and a selector that gives just those runs. The
-- largest comes first.
--
-- Arguments:
--   ids: The runs.
--
-- Columns:
--   selector: A glob of their names, or else a tag that no other run has.
--   runs: How many they are.
CREATE FUNCTION studies_among(ids integer[]) RETURNS TABLE (selector text, runs bigint)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH member AS MATERIALIZED (
        SELECT
            workflow,
            name,
            tags,
            count(*) OVER (PARTITION BY workflow) AS runs
        FROM workflows_of(ids) INNER JOIN run USING (run_id)
        WHERE parent_run_id IS NULL
    ),

    -- Each way to name a run and others with it.
    offer AS (
        SELECT
            workflow,
            runs,
            1 AS preference,
            left(name, generate_series(1, least(60, length(name)))) || '*' AS selector
        FROM member
        UNION ALL
        SELECT
            workflow,
            runs,
            2,
            'tag:' || key || '=' || value
        FROM member, jsonb_each_text(tags)
    ),

    exact AS (
        SELECT
            selector,
            count(*) AS runs,
            row_number() OVER (
                PARTITION BY min(workflow) ORDER BY min(preference), length(selector) DESC, selector
            ) AS rank
        FROM offer
        GROUP BY selector
        HAVING min(workflow) = max(workflow) AND count(*) = max(runs) AND count(*) > 1
    )

    SELECT
        selector,
        runs
    FROM exact
    WHERE rank = 1
    ORDER BY runs DESC, selector ASC;
END;

-- Raises the question which study is meant, if the runs were not chosen and are of several
-- workflows. If they were chosen, it only warns.
--
-- Arguments:
--   ids: The runs of one curve.
--   were_chosen: Whether the user named them.
CREATE FUNCTION check_one_study(ids integer[], were_chosen boolean) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    workflows CONSTANT bigint := (SELECT count(DISTINCT workflow) FROM workflows_of(ids));
    finding CONSTANT text := format(
        'these runs are of %s different workflows, so a speed-up between them says little',
        workflows
    );
BEGIN
    IF workflows > 1 AND were_chosen IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'which study? ' || upper(left(finding, 1)) || substr(finding, 2),
            HINT = 'choose the runs of one' || coalesce(', such as ' || (
                SELECT string_agg(quote_literal(selector), ' or ')
                FROM (SELECT selector FROM studies_among(ids) LIMIT 3) AS study
            ), '');
    END IF;
    RETURN tell(CASE WHEN workflows > 1 THEN finding END);
END
$$;
