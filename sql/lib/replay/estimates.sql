-- ---
-- needs:
--   - entities/attempt_stay
--   - entities/stage_edge
--   - entities/task_role
--   - lib/graph/schedule
--   - lib/graph/task_graph
--   - lib/replay/cores
--   - lib/util/runs
--   - lib/util/time
-- public: [makespan_estimates]
-- guarded: [makespan_estimates]
-- ---

-- Estimates of a run's makespan on other numbers of cores.
--
-- Example: SELECT * FROM makespan_estimates(1, '{1,8,NULL}')
--
-- Arguments:
--   of_run: The run's id.
--   wanted: The numbers of cores. Null stands for no limit.
--
-- Columns:
--   cores: One of those numbers.
--   estimate_s: The makespan on so many cores.
--   chain_s: The run's longest chain of execution.
--   work_s: The run's work, in core-seconds.
CREATE FUNCTION makespan_estimates(of_run integer, wanted integer[])
RETURNS TABLE (cores integer, estimate_s float8, chain_s float8, work_s float8)
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    real_cores CONSTANT integer := round(usual_cores(of_run));
    ids integer[];
    widths integer[];
    executions float8[];
    holds float8[];
    lags float8[];
    parents integer[];
    children integer[];
    held_s float8;
    unlimited_s float8;
    replayed_s float8;
    rest_s float8;
BEGIN
    WITH node AS (
        SELECT
            task_id AS id, ordinal, execution_s,
            ceil(held_cores(attempt))::integer AS width,
            coalesce(
                left_s(attempt) - arrived_s(attempt),
                execution_s
            ) AS hold_s,
            attempt.done_s - coalesce(reported_s, end_s) + coalesce(ready_s - prepare_s, 0) AS lag_s
        FROM task
        LEFT JOIN attempt USING (run_id, task_id)
        WHERE run_id = of_run AND is_users_task(role) AND coalesce(try, 0) = tries
        UNION ALL
        SELECT DISTINCT stage_id, 0, 0::float8, 1, 0::float8, 0::float8 FROM task
        WHERE run_id = of_run AND stage_id IS NOT NULL AND (SELECT has_entity(of_run, 'stage'))
        ORDER BY ordinal, id
    )

    SELECT
        array_agg(id), array_agg(width), array_agg(greatest(0, execution_s)),
        array_agg(greatest(0, hold_s)), array_agg(greatest(0, lag_s)),
        elapsed(0, sum(execution_s * width)), sum(hold_s * width)
    INTO ids, widths, executions, holds, lags, work_s, held_s
    FROM node;
    IF coalesce(work_s, 0) = 0 THEN
        RETURN;
    END IF;

    -- schedule() follows a node's edges last to first, which is then the order of submission.
    SELECT array_agg(parent_id), array_agg(child_id) INTO parents, children
    FROM (SELECT * FROM task_graph(of_run) ORDER BY child_id DESC, parent_id) AS sorted;
    chain_s := elapsed(0, longest_chain(ids, executions, parents, children));
    -- Stages that stream to one another all run at once, whatever the number of cores.
    IF EXISTS (SELECT FROM stage_edge WHERE run_id = of_run AND NOT is_blocking) THEN
        RETURN QUERY SELECT each, NULL::float8, chain_s, work_s FROM unnest(wanted) AS each;
        RETURN;
    END IF;

    unlimited_s := (SELECT max(end_s) FROM schedule(ids, holds, parents, children, lags => lags));
    FOREACH cores IN ARRAY real_cores || array_remove(wanted, real_cores) LOOP
        replayed_s := CASE
            WHEN cores IS NULL THEN unlimited_s
            -- Any greedy schedule lies between the larger of these two and their sum.
            WHEN least(unlimited_s, held_s / cores) < 0.2 * greatest(unlimited_s, held_s / cores)
                AND cardinality(ids) > 10000
                THEN greatest(unlimited_s, held_s / cores) + least(unlimited_s, held_s / cores) / 2
            ELSE (
                SELECT max(end_s) FROM schedule(ids, holds, parents, children, cores, widths, lags)
            )
        END;
        -- What the replay of the run itself leaves unexplained is taken to stay as it was.
        rest_s := coalesce(rest_s, (SELECT makespan_s FROM run WHERE run_id = of_run) - replayed_s);
        estimate_s := elapsed(0, CASE
            WHEN cores = real_cores THEN replayed_s + rest_s
            ELSE greatest(replayed_s + rest_s, chain_s, work_s / cores)
        END);
        IF cores <> real_cores IS NOT FALSE OR real_cores = ANY(wanted) THEN
            RETURN NEXT;
        END IF;
    END LOOP;
END
$$;
