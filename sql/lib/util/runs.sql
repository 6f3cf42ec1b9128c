-- ---
-- public: [has_entity, makespan_of, run_family]
-- ---

-- Whether a run has rows in a table or view, as `run_summary.entities` records.
--
-- Example: SELECT name FROM run WHERE has_entity(run_id, 'transfer')
--
-- Arguments:
--   of_run: The run's id.
--   entity: The name of the table or view.
CREATE FUNCTION has_entity(of_run integer, entity text) RETURNS boolean
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN (SELECT entity = any(entities) FROM run_summary WHERE run_id = of_run);

-- A run's `makespan_s`.
--
-- Example: SELECT makespan_of(1)
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION makespan_of(of_run integer) RETURNS double precision
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN (SELECT makespan_s FROM run WHERE run_id = of_run);

-- The ids of a run and of all its sub-workflows that are stored.
--
-- Example: SELECT name FROM run WHERE run_id = ANY(run_family(1))
--
-- Arguments:
--   of_run: The run's id.
--   with_subs: If false, only the run itself.
CREATE FUNCTION run_family(of_run integer, with_subs boolean DEFAULT TRUE)
RETURNS integer[]
LANGUAGE sql STABLE PARALLEL RESTRICTED SET enable_nestloop = on
BEGIN ATOMIC
    WITH RECURSIVE family (run_id) AS (
        SELECT of_run
        UNION
        SELECT run.run_id FROM run INNER JOIN family ON run.parent_run_id = family.run_id
        WHERE with_subs
    )

    SELECT array_agg(run_id) FROM family;
END;

-- Whether a run's events have a setting. While its entities are derived, `run.info` is not there
-- yet.
--
-- Arguments:
--   of_run: The run.
--   key: The name of the setting.
CREATE FUNCTION has_setting(of_run integer, key text) RETURNS boolean
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN EXISTS(
    SELECT FROM event
    WHERE
        run_id = of_run AND kind = 'setting'
        AND data = (
            SELECT min(id) FROM ident WHERE run_id = of_run AND name = 'key' AND value = key
        )
);

-- Whether a run has so many events that help for its charts and its findings is stored with it.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION is_large_run(of_run integer) RETURNS boolean
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN EXISTS(SELECT FROM run WHERE run_id = of_run AND events >= 1000000);
