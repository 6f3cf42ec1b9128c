-- What the charts and the pages of a large run read, in place of the summaries.

-- A table that a user's view reads is emptied and left to that view.
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY '{chart_summary, timeline_row}'::text[] LOOP
        BEGIN
            EXECUTE format('DROP TABLE %I', name);
        EXCEPTION WHEN dependent_objects_still_exist THEN
            EXECUTE format('TRUNCATE %I', name);
        END;
    END LOOP;
END
$$;

-- Events are stored in batches of one kind, so a run's transfers are quickly read without it.
DROP INDEX event_failed_transfer_idx;

-- Nearly every task is the user's, so a role is told by looking among the others.
CREATE INDEX task_not_users_idx ON task (run_id) WHERE role != 'user';

-- As for tasks, a small run does not pay for these. Files are indexed in groups.
CREATE INDEX ON file (run_id, left(name, 100)) WHERE file_id > 100000;
CREATE INDEX event_of_file_idx ON event (run_id, (data / 64))
WHERE data > 100000 AND kind IN ('task.reads', 'task.writes', 'file.def', 'replica', 'transfer');

CREATE TABLE drawn_attempt (
    run_id integer NOT NULL,
    reach integer NOT NULL,
    attempts integer NOT NULL,
    lane integer,
    try integer,
    is_critical boolean,
    is_recovery boolean,
    from_s double precision,
    start_s double precision,
    end_s double precision,
    to_s double precision,
    execution_s double precision,
    worker text,
    task text,
    category text,
    outcome text,
    reason text
);
CREATE INDEX ON drawn_attempt (run_id, reach, from_s);
COMMENT ON TABLE drawn_attempt IS
'Internal: what the timeline draws of a large run, to be read a stretch at a time.';

CREATE TABLE drawn_task (
    run_id integer NOT NULL,
    task_id integer NOT NULL,
    ordinal bigint NOT NULL,
    subgraph bigint NOT NULL,
    execution_s double precision,
    failures bigint NOT NULL,
    recoveries bigint NOT NULL,
    is_critical boolean NOT NULL,
    task text NOT NULL,
    category text,
    state text NOT NULL
);
CREATE INDEX ON drawn_task (run_id);
COMMENT ON TABLE drawn_task IS 'Internal: what the graph draws of a large run.';

CREATE TABLE kept_rows (
    run_id integer NOT NULL,
    name text NOT NULL,
    content text NOT NULL,
    PRIMARY KEY (run_id, name)
);
COMMENT ON TABLE kept_rows IS 'Internal: the answers of `explain` for a large run.';
COMMENT ON COLUMN kept_rows.run_id IS 'The run.';
COMMENT ON COLUMN kept_rows.name IS 'A hash of the report, its arguments and the run''s version.';
COMMENT ON COLUMN kept_rows.content IS 'The rows, as JSON.';

COMMENT ON COLUMN drawn_attempt.reach IS
'An attempt lasts no more seconds than 2 to this power. One that has not ended has -1, and a row '
'that stands for all of a worker''s has -2.';
COMMENT ON COLUMN drawn_attempt.attempts IS 'How many the row stands for.';
COMMENT ON COLUMN drawn_attempt.is_recovery IS 'Whether its task makes a lost file again.';
COMMENT ON COLUMN drawn_task.task_id IS 'The task.';
COMMENT ON COLUMN drawn_task.ordinal IS 'As in `task`.';
DO $$
DECLARE
    bare record;
BEGIN
    FOR bare IN
        SELECT attrelid::regclass AS relation, attname
        FROM pg_attribute
        WHERE
            attrelid IN ('drawn_attempt'::regclass, 'drawn_task'::regclass) AND attnum > 0
            AND col_description(attrelid, attnum) IS NULL
    LOOP
        EXECUTE format('COMMENT ON COLUMN %s.%I IS %L', bare.relation, bare.attname, CASE
            WHEN bare.attname = 'run_id' THEN 'The run.'
            WHEN bare.attname = 'is_critical' THEN 'Whether it is on the critical path.'
            WHEN bare.relation = 'drawn_task'::regclass THEN 'As in `task_subgraphs`.'
            ELSE 'As in `task_execution_details`.'
        END);
    END LOOP;
END
$$;

-- Citus gives its workers a function that returns a table's rows only if they have that table.
DO $$
BEGIN
    IF to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL THEN
        PERFORM create_distributed_table(name, 'run_id', colocate_with => 'event')
        FROM unnest('{drawn_attempt, drawn_task, kept_rows}'::regclass[]) AS name
        WHERE 'event'::regclass IN (SELECT logicalrelid FROM pg_dist_partition);
    END IF;
END
$$;
