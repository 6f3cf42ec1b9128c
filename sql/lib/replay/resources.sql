-- ---
-- needs:
--   - entities/attempt_stay
--   - entities/task_role
--   - lib/replay/cores
--   - lib/replay/types
--   - lib/util/runs
--   - lib/util/words
-- ---
-- The resources that attempts ask for, are granted and use, as findings tell of them.

-- An amount of a resource for a sentence, such as `2 cores` or `1.5 GiB of memory`.
--
-- Arguments:
--   resource: `cores`, `gpus`, `memory`, `disk` or `time`.
--   amount: A number, or bytes, or seconds.
CREATE FUNCTION resource_text(resource text, amount float8) RETURNS text
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN CASE resource
    WHEN 'cores'
        THEN trim_scale(round(amount::numeric, 1)) || CASE amount WHEN 1
            THEN ' core' ELSE ' cores' END
    WHEN 'gpus' THEN count_text(amount::numeric, 'GPU')
    WHEN 'time' THEN time_text(amount)
    ELSE size_text(amount) || ' of ' || resource
    END;

-- A request or a grant for a sentence, such as `2 cores, 1.5 GiB of memory`. Null if it is empty.
--
-- Arguments:
--   amounts: An object with keys as in `attempt.request`.
CREATE FUNCTION resources_text(amounts jsonb) RETURNS text
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT string_agg(resource_text(resource, (amounts ->> key)::float8), ', ' ORDER BY place)
    FROM
        unnest('{cores, gpus, memory_bytes, disk_bytes}'::text[],
            '{cores, gpus, memory, disk}'::text[])
        WITH ORDINALITY AS known (key, resource, place)
    WHERE (amounts ->> key)::float8 > 0;
END;

-- The limit that an attempt reached, if the logs give both the limit and the use.
--
-- Arguments:
--   given: A row of `attempt`.
--
-- Columns:
--   resource: `memory`, `disk` or `time`.
--   allowed: What it was granted, or else what it asked for.
--   used: What it used.
CREATE FUNCTION limit_hit(given anyelement)
RETURNS TABLE (resource text, allowed float8, used float8)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$
    SELECT *
    FROM (
        VALUES
        (
            'memory', coalesce((given).memory_bytes, ((given).request -> 'memory_bytes')::float8),
            ((given).usage -> 'memory_bytes')::float8
        ),
        (
            'disk', coalesce((given).disk_bytes, ((given).request -> 'disk_bytes')::float8),
            ((given).usage -> 'disk_bytes')::float8
        ),
        ('time', ((given).request -> 'wall_s')::float8, (given).execution_s)
    ) AS each (resource, allowed, used)
    WHERE allowed > 0 AND used >= allowed
    ORDER BY used / allowed DESC
    LIMIT 1
$$;

-- How many of a run's cores executed tasks on average, such as `1.5 of 8 cores`.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION busy_cores_text(of_run integer) RETURNS text
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT round(
        (sum(execution_s * greatest(1, held_cores(attempt))) / makespan_of(of_run))::numeric, 1
    )
    || ' of ' || resource_text('cores', usual_cores(of_run))
    FROM attempt
    WHERE run_id = of_run AND task_id NOT IN (SELECT task_id FROM workless_task WHERE run_id = of_run);
END;

-- The categories of which fewer tasks fitted on a worker than its cores would allow, each with the
-- resource that was to blame. A request is blamed before a grant, which may only follow from it.
--
-- Arguments:
--   of_run: The run's id.
--   model: Its model.
--
-- Columns:
--   category: The category, or an empty text.
--   tasks: How many attempts of it took that much.
--   resource: `gpus`, `memory`, `disk` or `cores`.
--   is_asked: Whether they asked for that much, as against being granted it.
--   taken: How much each took.
--   used: The most that any was measured to use, or null.
--   offered: How much such a worker has.
--   cores: The cores of such a worker.
--   fit: How many fitted on it at once.
--   wanted_fit: How many would, by the cores that they need.
--   idle_cores: The cores of such a worker that they left without use.
--   idle_core_s: The core-seconds that they left without use.
CREATE FUNCTION crowding(of_run integer, model replay_model)
RETURNS TABLE (
    category text, tasks bigint, resource text, is_asked boolean, taken float8, used float8,
    offered float8, cores float8, fit float8, wanted_fit float8, idle_cores float8,
    idle_core_s float8
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH lean AS (
        SELECT
            category,
            max((lean_need).cores) AS needed_cores
        FROM unnest((model).attempts)
        GROUP BY category
    ),

    demand AS (
        SELECT
            category,
            worker.cores::float8 AS cores,
            needed_cores,
            execution_s,
            wanted.*,
            floor(offered / nullif(asked, 0) + 1e-6) AS asked_fit,
            floor(offered / nullif(granted, 0) + 1e-6) AS granted_fit
        FROM (
            SELECT
                attempt.*,
                coalesce(category, '') AS category
            FROM attempt
            INNER JOIN task USING (run_id, task_id)
            WHERE run_id = of_run AND is_work(role)
        ) AS given
        INNER JOIN lean USING (category)
        INNER JOIN worker USING (run_id, worker_id)
        CROSS JOIN LATERAL (
            VALUES
            (
                1, 'gpus', (worker.attrs -> 'gpus')::float8, (request -> 'gpus')::float8,
                NULL::float8, NULL::float8
            ),
            (
                2, 'cores', worker.cores, (request -> 'cores')::float8, given.cores,
                (usage -> 'cpu_s')::float8 / nullif(execution_s, 0)
            ),
            (
                3, 'memory', worker.memory_bytes, (request -> 'memory_bytes')::float8,
                given.memory_bytes, (usage -> 'memory_bytes')::float8
            ),
            (
                4, 'disk', worker.disk_bytes, (request -> 'disk_bytes')::float8, given.disk_bytes,
                (usage -> 'disk_bytes')::float8
            )
        ) AS wanted (turn, resource, offered, asked, granted, used)
        WHERE needed_cores > 0 AND offered > 0
    ),

    binding AS (
        SELECT
            *,
            least(asked_fit, granted_fit) AS fit,
            floor(cores / needed_cores + 1e-6) AS wanted_fit,
            coalesce(asked_fit <= coalesce(granted_fit, 'infinity'), FALSE) AS is_asked
        FROM demand
    ),

    summed AS (
        SELECT
            category,
            count(*) AS tasks,
            resource,
            is_asked,
            max(CASE WHEN is_asked THEN asked ELSE granted END) AS taken,
            max(used) AS used,
            max(offered) AS offered,
            cores,
            fit,
            wanted_fit,
            cores - fit * needed_cores AS idle_cores,
            sum(execution_s) * (cores / fit - needed_cores) AS idle_core_s,
            turn
        FROM binding
        WHERE fit BETWEEN 1 AND wanted_fit - 1
        GROUP BY category, turn, resource, is_asked, cores, needed_cores, fit, wanted_fit
    )

    SELECT DISTINCT ON (category)
        category,
        tasks,
        resource,
        is_asked,
        taken,
        used,
        offered,
        cores,
        fit,
        wanted_fit,
        idle_cores,
        idle_core_s
    FROM summed
    ORDER BY category ASC, round(idle_core_s::numeric, 3) DESC NULLS LAST, is_asked DESC, turn ASC;
END;
