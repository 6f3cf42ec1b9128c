-- ---
-- needs: [lib/actors/repetitions, lib/util/time]
-- ---

-- How far a Kepler run has come, by its firings and its repetition vector.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   fraction_done: The share of the run that is done, from 0 to 1.
--   eta_s: The time that it is expected to need still.
--   reason: Why there is no estimate, if there is none.
CREATE FUNCTION actor_outlook(
    of_run integer, OUT fraction_done float8, OUT eta_s float8, OUT reason text
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH fired AS MATERIALIZED (
        SELECT
            worker AS actor_id,
            count(dur_ns) AS done,
            min(time_ns) AS first_ns
        FROM event
        WHERE run_id = of_run AND kind = 'span'
        GROUP BY worker
    ),

    actor AS MATERIALIZED (
        SELECT
            repetitions AS q,
            done,
            (attrs -> 'firing_limit')::numeric / repetitions AS iterations
        FROM repetitions(of_run)
        INNER JOIN fired USING (actor_id)
        INNER JOIN worker ON run_id = of_run AND worker_id = actor_id
    ),

    known AS (
        SELECT
            (info ->> 'iterations')::numeric AS iterations,
            makespan_s - seconds((SELECT min(first_ns) FROM fired) - origin_ns) AS elapsed_s
        FROM run WHERE run_id = of_run
    ),

    -- Sources run ahead in a process network, so there the actor that is furthest behind counts.
    measured AS (
        SELECT
            count(*) > 0 AS has_rates,
            CASE
                WHEN (SELECT iterations FROM known) IS NULL THEN min(done / q) / min(iterations)
                ELSE sum(done) / (sum(q) * least((SELECT iterations FROM known), min(iterations)))
            END::float8 AS fraction
        FROM actor
    )

    SELECT
        CASE WHEN fraction > 1 THEN 1 ELSE fraction END,
        CASE WHEN fraction > 0
            THEN (SELECT elapsed_s FROM known) * greatest(0, 1 - fraction) / fraction END,
        CASE
            WHEN NOT has_rates THEN 'not every actor has fired yet, or their token rates vary'
            WHEN fraction IS NULL
                THEN 'neither the director''s iterations nor a source''s firingCountLimit is set'
        END
    FROM measured;
END;
