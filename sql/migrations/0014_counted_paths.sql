-- What the critical participation of a large dataflow trace is read from.

CREATE TABLE counted_paths (
    run_id integer PRIMARY KEY,
    first_ns bigint,
    last_ns bigint,
    width bigint,
    first_window bigint,
    links bigint[],
    numbers integer[],
    starts bigint[],
    ends bigint[],
    lanes bigint[],
    labels bigint[],
    forward double precision[],
    backward double precision[]
);
COMMENT ON TABLE counted_paths IS
'Internal: the paths through the activity graph of a large dataflow trace, in the default windows.';

DO $$
DECLARE
    bare record;
BEGIN
    FOR bare IN
        SELECT attname, attndims FROM pg_attribute
        WHERE attrelid = 'counted_paths'::regclass AND attnum > 0
    LOOP
        EXECUTE format('COMMENT ON COLUMN counted_paths.%I IS %L', bare.attname, CASE
            WHEN bare.attname = 'run_id' THEN 'The run.' ELSE 'As `count_paths` gives it.'
        END);
        -- The arrays are not compressed, which spares the load and each report that reads them.
        CONTINUE WHEN bare.attndims = 0;
        EXECUTE format('ALTER TABLE counted_paths ALTER %I SET STORAGE EXTERNAL', bare.attname);
    END LOOP;

    IF to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL THEN
        PERFORM create_distributed_table('counted_paths', 'run_id', colocate_with => 'event')
        WHERE 'event'::regclass IN (SELECT logicalrelid FROM pg_dist_partition);
    END IF;
END
$$;
