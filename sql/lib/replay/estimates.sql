-- ---
-- needs:
--   - entities/attempt_stay
--   - entities/task_role
--   - lib/graph/schedule
--   - lib/graph/task_graph
--   - lib/path/critical_phases
--   - lib/replay/cores
--   - lib/replay/costs
--   - lib/replay/model
--   - lib/replay/types
--   - lib/util/runs
--   - lib/util/thresholds
--   - lib/util/time
--   - lib/util/words
-- public: [makespan_estimates]
-- guarded: [makespan_estimates, least_makespan]
-- ---

-- How long a run would take under a change, and the bounds that hold where a replay cannot say.

-- Why a model gives no estimates, as a sentence. Null if it does.
--
-- Arguments:
--   model: The run.
CREATE FUNCTION why_no_estimate(model replay_model) RETURNS text
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN CASE
    WHEN (model).refusal IS NOT NULL THEN sentence('the run cannot be replayed: ', (model).refusal)
    WHEN not(model).has_ended THEN 'The run did not finish, so its whole work is not known.'
    END;

-- The makespan under a change. The little by which a replay misses the run itself is added to it.
-- Null if why_no_estimate() gives a reason, or if some task would fit on no worker.
--
-- Arguments:
--   model: The run.
--   change: The change.
CREATE FUNCTION estimate_of(model replay_model, change replay_change) RETURNS float8
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN CASE
    WHEN why_no_estimate(model) IS NULL
        THEN elapsed((model).replayed_s, (model).makespan_s + replay(model, change))
    END;

-- A factor for a run's pool, once it is known to be one that can be replayed.
--
-- Arguments:
--   model: The run.
--   factor: The factor, or infinity for no limit.
CREATE FUNCTION pool_factor(model replay_model, factor float8) RETURNS float8
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
AS $$
BEGIN
    IF factor <= 0 THEN
        RAISE invalid_parameter_value USING MESSAGE
        = 'the number of workers or cores must be above 0';
    ELSIF factor < 'infinity'
    AND factor * cardinality(model.workers) > threshold('most_workers') THEN
        RAISE invalid_parameter_value
        USING MESSAGE
        = format('a replay has at most %s',
        count_text(threshold('most_workers')::numeric, 'worker'));
    END IF;
    RETURN factor;
END
$$;

-- What is left of the critical path under a change. The run could take no less, since those tasks
-- would still follow one another. Null if the path is not known to be made of dependencies.
--
-- Arguments:
--   of_run: The run's id.
--   change: The change. Any `pool_factor` is taken to end all waiting for cores.
CREATE FUNCTION least_makespan(of_run integer, change replay_change) RETURNS float8
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH saved AS (
        SELECT CASE
                WHEN phase = 'executing' AND category = (change).faster_category
                    THEN duration_s * greatest(0, 1 - 1 / (change).speed_factor)
                WHEN (change).pool_factor IS NULL THEN 0
                WHEN phase IN ('queued', 'waiting for workers') THEN duration_s
                -- An engine with no scheduler beneath it holds tasks back itself, until there is
                -- room.
                WHEN
                    phase IN ('not yet submitted', 'engine delay')
                    AND NOT (SELECT info ? 'scheduler' FROM run WHERE run_id = of_run)
                    THEN duration_s - idle_s
                ELSE 0
            END AS seconds
        FROM critical_phases(of_run) AS path
        LEFT JOIN task ON run_id = of_run AND path.task_id = task.task_id
        UNION ALL
        SELECT cost_s FROM path_costs(of_run)
        WHERE (change).remedies IS NOT NULL AND finding = any((change).remedies)
    )

    SELECT elapsed(least(sum(seconds), makespan_of(of_run)), makespan_of(of_run))
    FROM saved
    HAVING
        count(*) > 0
        AND (has_entity(of_run, 'stage') OR EXISTS (SELECT FROM edge WHERE run_id = of_run))
        AND NOT coalesce(
            (change).remedies
            && '{idle_cores, slow_startup, task_order, held_back, little_parallelism}',
            FALSE
        );
END;

-- The two classic lower bounds on a makespan, from the last attempt of each task.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   chain_s: The longest chain of execution.
--   work_s: The work, in core-seconds.
CREATE FUNCTION chain_and_work(of_run integer) RETURNS TABLE (chain_s float8, work_s float8)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH node AS (
        SELECT
            task_id AS id,
            greatest(0, execution_s) AS execution_s,
            ceil(held_cores(attempt)) AS cores
        FROM task
        LEFT JOIN attempt USING (run_id, task_id)
        WHERE run_id = of_run AND is_users_task(role) AND coalesce(try, 0) = tries
        UNION ALL
        SELECT DISTINCT
            stage_id,
            0::float8,
            0::float8
        FROM task
        WHERE run_id = of_run AND stage_id IS NOT NULL AND (SELECT has_entity(of_run, 'stage'))
    ),

    link AS MATERIALIZED (
        SELECT
            array_agg(parent_id) AS parents,
            array_agg(child_id) AS children
        FROM task_graph(of_run)
    )

    SELECT
        elapsed(0, longest_chain(
            array_agg(id), array_agg(execution_s), (SELECT parents FROM link),
            (SELECT children FROM link)
        )),
        elapsed(0, sum(execution_s * cores))
    FROM node
    HAVING sum(execution_s * cores) > 0;
END;

-- Estimates of a run's makespan on other numbers of cores, by replay on more or fewer workers.
--
-- Example: SELECT * FROM makespan_estimates(1, '{1,8,NULL}')
--
-- Arguments:
--   of_run: The run's id.
--   wanted: The numbers of cores. Null stands for no limit.
--
-- Columns:
--   cores: One of those numbers.
--   estimate_s: The makespan on so many cores. Null where the logs cannot support an estimate.
--   chain_s: The run's longest chain of execution.
--   work_s: The run's work, in core-seconds.
--   lower_bound_s: The least that it could take on so many cores.
--   reason: Why there is no estimate.
CREATE FUNCTION makespan_estimates(of_run integer, wanted integer[])
RETURNS TABLE (
    cores integer, estimate_s float8, chain_s float8, work_s float8, lower_bound_s float8,
    reason text
)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    own_cores CONSTANT float8 := round(usual_cores(of_run));
    model replay_model;
    path_s float8;
BEGIN
    SELECT * INTO chain_s, work_s FROM chain_and_work(of_run);
    IF NOT FOUND THEN
        RETURN;
    END IF;
    model := model_of(of_run);
    IF model.refusal IS NOT NULL THEN
        path_s := least_makespan(of_run, (NULL, 'infinity', NULL, NULL));
    END IF;

    FOREACH cores IN ARRAY wanted LOOP
        lower_bound_s := elapsed(0, greatest(chain_s, work_s / cores, path_s));
        IF cores = own_cores AND model.has_ended THEN
            estimate_s := model.makespan_s;
        ELSE
            estimate_s := estimate_of(
                model, (NULL, pool_factor(model, coalesce(cores / own_cores, 'infinity')), NULL,
                NULL)
            );
        END IF;
        reason := CASE
            WHEN estimate_s IS NULL
                THEN coalesce(why_no_estimate(model), 'Some tasks would fit on no worker.')
        END;
        RETURN NEXT;
    END LOOP;
END
$$;
