-- ---
-- public: [run_tables, is_distributed]
-- ---

-- Who may do what. Everyone who can connect reads everything. A loader may also insert, and
-- deletes only through erase_run(). The SECURITY DEFINER functions act as the warehouse's owner.

-- The tables whose rows only make a run's charts, pages and findings quicker.
--
-- Columns:
--   name: The name of the table.
CREATE FUNCTION help_tables() RETURNS TABLE (name text)
LANGUAGE sql IMMUTABLE
BEGIN ATOMIC
    VALUES
    ('drawn_attempt'), ('drawn_task'), ('drawn_level'),
    ('listed_attempts'), ('listed_replicas'), ('listed_file_event'),
    ('counted_paths'), ('kept_rows');
END;

-- The tables besides `run` that hold rows of a run.
--
-- Example: SELECT name FROM run_tables() WHERE is_derived
--
-- Columns:
--   name: The name of the table.
--   is_derived: Whether its rows are derived from the tuples.
CREATE FUNCTION run_tables() RETURNS TABLE (name text, is_derived boolean)
LANGUAGE sql IMMUTABLE
BEGIN ATOMIC
    VALUES
    ('event', FALSE), ('ident', FALSE), ('load_problem', FALSE),
    ('task', TRUE), ('attempt', TRUE), ('worker', TRUE), ('edge', TRUE),
    ('file', TRUE), ('run_summary', TRUE)
    UNION ALL
    SELECT
        name,
        TRUE
    FROM help_tables();
END;

-- Whether `runsilo db distribute` has been run.
--
-- Example: SELECT is_distributed()
CREATE FUNCTION is_distributed() RETURNS boolean
LANGUAGE plpgsql STABLE
AS $$
BEGIN
    IF to_regclass('pg_catalog.pg_dist_partition') IS NULL THEN
        RETURN FALSE;
    END IF;
    RETURN 'public.event'::regclass IN (SELECT logicalrelid FROM pg_dist_partition);
END
$$;
