-- What lets the page of one task, and a chart, answer at once on a run of a million tasks.

-- Tasks are indexed in groups, so that the index stays as small and as quick to fill as without.
DROP INDEX event_run_id_kind_idx;
CREATE INDEX event_run_id_kind_idx ON event (run_id, kind, (task / 256));

-- These few rows are often wanted, and lie among many.
CREATE INDEX event_failed_transfer_idx ON event (run_id)
WHERE kind = 'transfer' AND attrs ->> 'error' IS NOT NULL;
CREATE INDEX ON ident (run_id, name) WHERE name <> 'task' AND name <> 'file';

-- The first tasks of a run are quickly found without these, so a small run does not pay for them.
CREATE INDEX ON task (run_id, left(name, 100)) WHERE task_id > 100000;
CREATE INDEX ON edge (run_id, parent_id) WHERE child_id > 100000;

CREATE TABLE chart_summary (
    run_id integer NOT NULL,
    chart bigint NOT NULL,
    stamp text NOT NULL,
    data text NOT NULL,
    PRIMARY KEY (run_id, chart)
);
COMMENT ON TABLE chart_summary IS
'Internal: one row per chart that `runsilo db summarize` has worked out for the whole of a run.';
COMMENT ON COLUMN chart_summary.run_id IS 'The run.';
COMMENT ON COLUMN chart_summary.chart IS 'A hash of the chart''s SQL and its arguments.';
COMMENT ON COLUMN chart_summary.stamp IS 'It holds while `summary_stamp()` gives this.';
COMMENT ON COLUMN chart_summary.data IS 'The chart''s part of the server''s answer.';

CREATE TABLE timeline_row (
    run_id integer NOT NULL,
    reach integer NOT NULL,
    attempts integer NOT NULL,
    is_attempt boolean,
    is_critical boolean,
    lane integer,
    try integer,
    cores double precision,
    from_s double precision,
    start_s double precision,
    end_s double precision,
    execution_s double precision,
    until_s double precision,
    worker text,
    task text,
    category text,
    role text,
    outcome text,
    reason text
);
CREATE INDEX ON timeline_row (run_id, reach, from_s);
COMMENT ON TABLE timeline_row IS
'Internal: what the timeline draws of a run that has summaries, to be read a stretch at a time.';
COMMENT ON COLUMN timeline_row.run_id IS 'The run.';
COMMENT ON COLUMN timeline_row.reach IS
'An attempt lasts no more seconds than 2 to this power. Rows about a worker have -1.';
COMMENT ON COLUMN timeline_row.attempts IS 'In the row that stands for a worker''s, their number.';
COMMENT ON COLUMN timeline_row.is_attempt IS 'False for a worker, and null for that further row.';
COMMENT ON COLUMN timeline_row.is_critical IS 'Whether it is on the critical path.';
COMMENT ON COLUMN timeline_row.until_s IS '`to_s`, or for an open attempt the end of the log.';
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY '{
        lane, try, cores, from_s, start_s, end_s, execution_s, worker, task, category, role,
        outcome, reason
    }'::text[] LOOP
        EXECUTE format(
            'COMMENT ON COLUMN timeline_row.%I IS ''As in `task_execution_details`.''', name
        );
    END LOOP;
END
$$;
