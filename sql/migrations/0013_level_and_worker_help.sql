-- More of what the charts and the pages of a large run read. Deriving each run again fills it.

CREATE TABLE drawn_level (
    run_id integer NOT NULL,
    chart text NOT NULL,
    width double precision NOT NULL,
    series_id integer NOT NULL,
    y integer NOT NULL,
    bin double precision NOT NULL,
    first_x double precision NOT NULL,
    last_x double precision NOT NULL,
    changes bigint NOT NULL,
    net double precision NOT NULL,
    moment double precision NOT NULL,
    lowest double precision NOT NULL,
    highest double precision NOT NULL
);
CREATE INDEX ON drawn_level (run_id, chart);
COMMENT ON TABLE drawn_level IS
'Internal: the costliest step charts of a large run, in bins finer than any that are drawn.';
COMMENT ON COLUMN drawn_level.run_id IS 'The run.';
COMMENT ON COLUMN drawn_level.chart IS 'The name of its report.';
COMMENT ON COLUMN drawn_level.width IS 'The seconds in a bin.';
COMMENT ON COLUMN drawn_level.series_id IS 'The worker, or 0.';
COMMENT ON COLUMN drawn_level.y IS 'Which of the chart''s columns, from 1.';
COMMENT ON COLUMN drawn_level.bin IS 'Its number, from 0 at the run''s origin.';
COMMENT ON COLUMN drawn_level.first_x IS 'The time of its first change.';
COMMENT ON COLUMN drawn_level.last_x IS 'That of its last.';
COMMENT ON COLUMN drawn_level.changes IS 'How many it has.';
COMMENT ON COLUMN drawn_level.net IS 'Their sum.';
COMMENT ON COLUMN drawn_level.moment IS 'The sum of each times its time.';
COMMENT ON COLUMN drawn_level.lowest IS 'The least level that one of its instants leaves.';
COMMENT ON COLUMN drawn_level.highest IS 'The greatest.';

-- In arrays that are not compressed, so that the load pays for few rows and index entries.
CREATE TABLE listed_attempts (
    run_id integer NOT NULL,
    worker_id integer NOT NULL,
    part integer NOT NULL,
    task text[] NOT NULL,
    try integer[] NOT NULL,
    category text[] NOT NULL,
    outcome text[] NOT NULL,
    reason text[] NOT NULL,
    dispatch_s double precision[] NOT NULL,
    execution_s double precision[] NOT NULL,
    done_s double precision[] NOT NULL,
    PRIMARY KEY (run_id, worker_id, part)
);
COMMENT ON TABLE listed_attempts IS
'Internal: the attempts on each worker''s page, in a large run.';

CREATE TABLE listed_replicas (
    run_id integer NOT NULL,
    worker_id integer NOT NULL,
    part integer NOT NULL,
    file text[] NOT NULL,
    add_s double precision[] NOT NULL,
    drop_s double precision[] NOT NULL,
    size_bytes bigint[] NOT NULL,
    PRIMARY KEY (run_id, worker_id, part)
);
COMMENT ON TABLE listed_replicas IS
'Internal: the replicas on each worker''s page, in a large run.';

CREATE TABLE listed_file_event (LIKE event INCLUDING COMMENTS);
CREATE INDEX ON listed_file_event (run_id, data);
COMMENT ON TABLE listed_file_event IS
'Internal: a copy of the events of those files of a large run that event_of_file_idx leaves out.';

DO $$
DECLARE
    bare record;
BEGIN
    FOR bare IN
        SELECT attrelid::regclass AS relation, attname
        FROM pg_attribute
        WHERE attrelid IN ('listed_attempts'::regclass, 'listed_replicas'::regclass) AND attnum > 0
    LOOP
        EXECUTE format('COMMENT ON COLUMN %s.%I IS %L', bare.relation, bare.attname, CASE
            WHEN bare.attname = 'run_id' THEN 'The run.'
            WHEN bare.attname = 'worker_id' THEN 'The worker.'
            WHEN bare.attname = 'part' THEN 'Its place among the worker''s rows.'
            ELSE 'That column of the page''s table, from top to bottom.'
        END);
        CONTINUE WHEN bare.attname IN ('run_id', 'worker_id', 'part');
        EXECUTE format('ALTER TABLE %s ALTER %I SET STORAGE EXTERNAL', bare.relation, bare.attname);
    END LOOP;

    IF to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL THEN
        PERFORM create_distributed_table(name, 'run_id', colocate_with => 'event')
        FROM unnest(
            '{drawn_level, listed_attempts, listed_replicas, listed_file_event}'::regclass[]
        ) AS name
        WHERE 'event'::regclass IN (SELECT logicalrelid FROM pg_dist_partition);
    END IF;
END
$$;
