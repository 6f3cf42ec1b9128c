-- The stored tables. Each leads with run_id and is indexed by it, and none has a foreign key:
-- docs/architecture.md gives the reasons. docs/schema.md is generated from the comments.

CREATE TABLE warehouse (format_version integer NOT NULL);
INSERT INTO warehouse (format_version) VALUES (0);
COMMENT ON TABLE warehouse IS 'One row, about the database itself.';
COMMENT ON COLUMN warehouse.format_version IS 'Number of the last migration applied.';

-- ---- Runs ----

CREATE SEQUENCE run_id_seq AS integer;

CREATE TABLE run (
    run_id integer PRIMARY KEY,
    owner text NOT NULL,
    name text NOT NULL,
    system text NOT NULL,
    state text NOT NULL CHECK (state IN ('complete', 'incomplete', 'live')),
    outcome text CHECK (outcome IN ('succeeded', 'failed')),
    started_at timestamptz,
    makespan_s double precision,
    tags jsonb NOT NULL DEFAULT '{}',
    info jsonb NOT NULL DEFAULT '{}',
    notes jsonb NOT NULL DEFAULT '{}',
    parent_run_id integer,
    child_uids text[],
    origin_ns bigint,
    uid text NOT NULL,
    is_provisional boolean NOT NULL DEFAULT FALSE,
    given_name text,
    source text NOT NULL,
    log_bytes bigint NOT NULL,
    events integer NOT NULL,
    skipped_lines bigint NOT NULL,
    loaded_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (owner, name)
);
CREATE INDEX ON run (uid);
CREATE INDEX ON run USING hash (source);
CREATE INDEX ON run (parent_run_id) WHERE parent_run_id IS NOT NULL;
CREATE INDEX ON run USING gin (child_uids) WHERE child_uids IS NOT NULL;
COMMENT ON TABLE run IS 'One row per loaded run.';
COMMENT ON COLUMN run.run_id IS 'Stays the same when the run is replaced by a longer copy.';
COMMENT ON COLUMN run.owner IS 'The database role that loaded it.';
COMMENT ON COLUMN run.name IS 'Unique among its owner''s runs.';
COMMENT ON COLUMN run.system IS
'What wrote the logs, such as `taskvine`, `dagman`, `pegasus`, `spark` or `chrome`.';
COMMENT ON COLUMN run.state IS 'Of the log: `complete`, `incomplete` (it stops short) or `live`.';
COMMENT ON COLUMN run.outcome IS
'`succeeded` or `failed`: by the engine''s exit code if it logs one, else failed if any task '
'failed or was left unfinished. Null unless the log is complete.';
COMMENT ON COLUMN run.started_at IS 'The origin: the engine''s first start, else the first event.';
COMMENT ON COLUMN run.makespan_s IS
'From the origin to the engine''s last stop, else the last event.';
COMMENT ON COLUMN run.tags IS
'The user''s labels. A plain decimal is a JSON number, so `tags -> ''workers''` sorts as one.';
COMMENT ON COLUMN run.info IS 'Facts from the logs about the whole run, such as `version`.';
COMMENT ON COLUMN run.notes IS 'Warnings given at load about what the logs lack, by topic.';
COMMENT ON COLUMN run.parent_run_id IS 'The run of which this is a sub-workflow.';
COMMENT ON COLUMN run.child_uids IS 'The `uid` of each of its sub-workflows, stored or not.';
COMMENT ON COLUMN run.origin_ns IS
'The origin in nanoseconds since 1970. Times in seconds count from it.';
COMMENT ON COLUMN run.uid IS 'Identity taken from the content of the logs, never from their path.';
COMMENT ON COLUMN run.is_provisional IS
'Whether it was stored while its logs were followed. The next load from its `source` replaces it.';
COMMENT ON COLUMN run.given_name IS 'The `--name` that it was loaded with, if any.';
COMMENT ON COLUMN run.source IS 'Where the logs were when they were last loaded.';
COMMENT ON COLUMN run.log_bytes IS
'Size of the logs that were read, decompressed. For Kepler, about 64 for each of its rows.';
COMMENT ON COLUMN run.events IS 'Number of its rows in `event`.';
COMMENT ON COLUMN run.skipped_lines IS 'Number of its rows in `load_problem`.';
COMMENT ON COLUMN run.loaded_at IS 'When it was last loaded or replaced.';

-- Row security forbids COPY, so it guards this table alone. Rows of the others are deleted only
-- through erase_run(), which checks the owner.
ALTER TABLE run ENABLE ROW LEVEL SECURITY;
CREATE POLICY everyone_reads ON run FOR SELECT USING (TRUE);
CREATE POLICY owner_adds ON run FOR INSERT WITH CHECK (owner = session_user);
CREATE POLICY owner_changes ON run FOR UPDATE USING (owner = session_user);

-- ---- Tuples: what parsers emit ----

CREATE TYPE event_kind AS ENUM (
    'engine.start', 'engine.stop', 'job', 'stage.def', 'stage.run', 'stage.edge',
    'task.def', 'task.edge', 'task.reads', 'task.writes', 'task.runs',
    'attempt.prepare', 'attempt.ready', 'attempt.dispatch', 'attempt.start', 'attempt.requeue',
    'attempt.end', 'attempt.abort', 'attempt.reported', 'attempt.collected', 'attempt.done',
    'attempt.info', 'attempt.usage', 'attempt.step',
    'worker.def', 'worker.join', 'worker.leave',
    'file.def', 'replica', 'transfer',
    'trace', 'span', 'mark', 'message', 'send', 'receive', 'counter',
    'span.kept', 'span.model', 'span.total', 'counter.total', 'link',
    'setting', 'note'
);

CREATE TABLE ident (
    run_id integer NOT NULL,
    id integer NOT NULL,
    name text NOT NULL,
    value text NOT NULL
);
CREATE INDEX ON ident (run_id, id);
COMMENT ON TABLE ident IS 'A run''s dictionary: one row per thing that its events name.';
COMMENT ON COLUMN ident.run_id IS 'The run.';
COMMENT ON COLUMN ident.id IS 'From 1 within the run, in order of first use.';
COMMENT ON COLUMN ident.name IS
'What sort of thing it is: `task`, `worker`, `file`, `log` and so on.';
COMMENT ON COLUMN ident.value IS 'Its name in the logs.';

-- Wide columns come first, so that rows need no padding.
CREATE TABLE event (
    run_id integer NOT NULL,
    id integer NOT NULL,
    time_ns bigint,
    dur_ns bigint,
    seq bigint,
    ref bigint,
    value double precision,
    kind event_kind,
    task integer,
    worker integer,
    data integer,
    peer integer,
    file integer,
    line integer,
    name text NOT NULL,
    attrs jsonb,
    pairs jsonb
);
CREATE INDEX ON event (run_id, kind);
COMMENT ON TABLE event IS
'One row per fact in the logs. [vocabulary.md](vocabulary.md) says which fields each kind uses.';
COMMENT ON COLUMN event.run_id IS 'The run.';
COMMENT ON COLUMN event.id IS
'From 1 within the run, in the parser''s order, which is not that of time.';
COMMENT ON COLUMN event.time_ns IS 'Since 1970, on the engine''s clock. Null for a timeless fact.';
COMMENT ON COLUMN event.dur_ns IS
'Length of an interval. Null for an instant, or while still open.';
COMMENT ON COLUMN event.seq IS 'An ordinal, such as the try of an attempt.';
COMMENT ON COLUMN event.ref IS 'An ordinal of something else that the event refers to.';
COMMENT ON COLUMN event.value IS 'A number, such as bytes or an exit code.';
COMMENT ON COLUMN event.kind IS 'Its meaning in the shared vocabulary, if it has one.';
COMMENT ON COLUMN event.task IS 'The `ident.id` of its task.';
COMMENT ON COLUMN event.worker IS 'The `ident.id` of its worker.';
COMMENT ON COLUMN event.data IS 'The `ident.id` of what it is about, such as a file or a category.';
COMMENT ON COLUMN event.peer IS 'The `ident.id` of the other party, such as a parent or a source.';
COMMENT ON COLUMN event.file IS 'The `ident.id` of the log file that it comes from.';
COMMENT ON COLUMN event.line IS 'Its line in that file.';
COMMENT ON COLUMN event.name IS 'The source''s own word for it, such as `taskvine.task.running`.';
COMMENT ON COLUMN event.attrs IS 'Anything else, as an object.';
COMMENT ON COLUMN event.pairs IS
'If it is a line of a NetLogger file: all its pairs but `ts` and `event`, as texts.';

CREATE TABLE load_problem (
    run_id integer NOT NULL,
    file text NOT NULL,
    line integer NOT NULL,
    reason text NOT NULL,
    content text NOT NULL
);
CREATE INDEX ON load_problem (run_id);
COMMENT ON TABLE load_problem IS 'One row per line that could not be read.';
COMMENT ON COLUMN load_problem.run_id IS 'The run.';
COMMENT ON COLUMN load_problem.file IS 'Path of the log from the run''s folder.';
COMMENT ON COLUMN load_problem.line IS 'From 1.';
COMMENT ON COLUMN load_problem.reason IS 'Why it was skipped.';
COMMENT ON COLUMN load_problem.content IS 'The line itself.';

-- ---- Entities: what sql/derive/ makes of the tuples ----

CREATE TABLE task (
    run_id integer NOT NULL,
    task_id integer NOT NULL,
    name text NOT NULL,
    category text,
    role text NOT NULL,
    state text NOT NULL,
    tries integer NOT NULL,
    stage_id integer,
    done_s double precision,
    ordinal bigint NOT NULL,
    parents_known boolean NOT NULL,
    command text,
    attrs jsonb
);
CREATE UNIQUE INDEX ON task (run_id, task_id);
COMMENT ON TABLE task IS 'One row per unit of work, however often it was tried.';
COMMENT ON COLUMN task.run_id IS 'The run.';
COMMENT ON COLUMN task.task_id IS 'Key within the run. It is not the source''s id: `name` is.';
COMMENT ON COLUMN task.name IS 'The source''s own id or node name.';
COMMENT ON COLUMN task.category IS 'The group of like tasks that the user put it in.';
COMMENT ON COLUMN task.role IS
'`user`; `auxiliary` for staging jobs; `recovery` if it makes a lost file again; `library` for a '
'server of function calls.';
COMMENT ON COLUMN task.state IS
'By its last attempt: `succeeded`, `failed` (also if lost), `cancelled` or `unfinished`. A DAG '
'node that is marked DONE has succeeded with no attempt.';
COMMENT ON COLUMN task.tries IS 'Number of its attempts.';
COMMENT ON COLUMN task.stage_id IS 'Its stage, where the engine has those.';
COMMENT ON COLUMN task.done_s IS 'When its last attempt was done. Null if it is unfinished.';
COMMENT ON COLUMN task.ordinal IS 'Sorts tasks in the order that they were submitted or declared.';
COMMENT ON COLUMN task.parents_known IS 'False if the logs do not say what it depends on.';
COMMENT ON COLUMN task.command IS 'What it runs.';
COMMENT ON COLUMN task.attrs IS
'For Pegasus: its `type`, the `multiplier` of its times, and the number of `subtasks` in it.';

CREATE TABLE attempt (
    run_id integer NOT NULL,
    task_id integer NOT NULL,
    try integer NOT NULL,
    worker_id integer,
    prepare_s double precision,
    ready_s double precision,
    dispatch_s double precision,
    sent_s double precision,
    start_s double precision,
    requeue_s double precision,
    resume_s double precision,
    end_s double precision,
    abort_s double precision,
    reported_s double precision,
    collected_s double precision,
    done_s double precision,
    execution_s double precision,
    cores double precision,
    memory_bytes bigint,
    disk_bytes bigint,
    exit_code integer,
    outcome text,
    reason text,
    request jsonb,
    usage jsonb,
    attrs jsonb
);
CREATE INDEX ON attempt (run_id, task_id);
COMMENT ON TABLE attempt IS
'One row per try of a task. A step that did not happen, or was not logged, has a null time.';
COMMENT ON COLUMN attempt.run_id IS 'The run.';
COMMENT ON COLUMN attempt.task_id IS 'The task.';
COMMENT ON COLUMN attempt.try IS 'From 1.';
COMMENT ON COLUMN attempt.worker_id IS 'The worker that it was sent to.';
COMMENT ON COLUMN attempt.prepare_s IS 'When the engine began work on it, before it was queued.';
COMMENT ON COLUMN attempt.ready_s IS 'When it entered the queue.';
COMMENT ON COLUMN attempt.dispatch_s IS 'When the engine began to send it to a worker.';
COMMENT ON COLUMN attempt.sent_s IS 'When the engine had sent it and its inputs.';
COMMENT ON COLUMN attempt.start_s IS 'When its body last began, moved to the engine''s clock.';
COMMENT ON COLUMN attempt.requeue_s IS 'When a hold or an eviction last sent it back to the queue.';
COMMENT ON COLUMN attempt.resume_s IS 'When it began again after that.';
COMMENT ON COLUMN attempt.end_s IS 'When its body exited, moved to the engine''s clock.';
COMMENT ON COLUMN attempt.abort_s IS 'When it was stopped from outside, or its worker left.';
COMMENT ON COLUMN attempt.reported_s IS 'When the engine heard that it had ended.';
COMMENT ON COLUMN attempt.collected_s IS 'When its outputs had been fetched and checked.';
COMMENT ON COLUMN attempt.done_s IS 'When its outcome was final. Null while it is open.';
COMMENT ON COLUMN attempt.execution_s IS '`end_s` minus `start_s`, with no rounding error.';
COMMENT ON COLUMN attempt.cores IS 'Cores that it was given, or else that it asked for.';
COMMENT ON COLUMN attempt.memory_bytes IS 'Memory that it was given, or else that it asked for.';
COMMENT ON COLUMN attempt.disk_bytes IS 'Disk that it was given, or else that it asked for.';
COMMENT ON COLUMN attempt.exit_code IS
'As the source logs it. TaskVine logs -1 if it never exited. DAGMan logs minus a signal, and '
'-1002 for a removal.';
COMMENT ON COLUMN attempt.outcome IS
'`succeeded`, `failed`, `cancelled`, `lost`, or null while open.';
COMMENT ON COLUMN attempt.reason IS 'Why it did not succeed, such as `OUTPUT_MISSING`.';
COMMENT ON COLUMN attempt.request IS 'What it asked for: `cores`, `memory_bytes` and so on.';
COMMENT ON COLUMN attempt.attrs IS
'All else that is known of it, such as `job_id`, `site`, `stderr_path` and `stderr_tail`.';
COMMENT ON COLUMN attempt.usage IS
'What it was measured to use: `cpu_s`, `memory_bytes` and so on.';

CREATE TABLE worker (
    run_id integer NOT NULL,
    worker_id integer NOT NULL,
    name text NOT NULL,
    host text,
    cores double precision,
    memory_bytes bigint,
    disk_bytes bigint,
    join_s double precision,
    leave_s double precision,
    from_s double precision,
    to_s double precision,
    leave_reason text,
    leave_detail text,
    attrs jsonb
);
CREATE UNIQUE INDEX ON worker (run_id, worker_id);
COMMENT ON TABLE worker IS
'One row per worker. One that connects a second time has a second row. For HTCondor it is an '
'execute host.';
COMMENT ON COLUMN worker.run_id IS 'The run.';
COMMENT ON COLUMN worker.worker_id IS 'Key within the run.';
COMMENT ON COLUMN worker.name IS 'Unique within the run, such as `node01:37128`.';
COMMENT ON COLUMN worker.host IS 'Its host name, or failing that its IP address.';
COMMENT ON COLUMN worker.cores IS 'Cores that it offers.';
COMMENT ON COLUMN worker.memory_bytes IS 'Memory that it offers.';
COMMENT ON COLUMN worker.disk_bytes IS 'Disk that it offers.';
COMMENT ON COLUMN worker.join_s IS 'When it connected.';
COMMENT ON COLUMN worker.leave_s IS 'When it left. Null if it is still there where the log ends.';
COMMENT ON COLUMN worker.from_s IS '`join_s`, or where joining is not logged, its first dispatch.';
COMMENT ON COLUMN worker.to_s IS
'`leave_s`, or where joining is not logged, when its last attempt left it. Null while one is on '
'it.';
COMMENT ON COLUMN worker.leave_reason IS '`released`, `idle`, `lost` or null.';
COMMENT ON COLUMN worker.leave_detail IS 'The source''s own word, such as `FAST_ABORT`.';
COMMENT ON COLUMN worker.attrs IS
'All else that is known of it. `clock_offset_s` is how far ahead its clock was taken to be.';

CREATE TABLE edge (
    run_id integer NOT NULL,
    parent_id integer NOT NULL,
    child_id integer NOT NULL
);
CREATE INDEX ON edge (run_id);
COMMENT ON TABLE edge IS
'One row per pair of tasks of which one depends on the other. Recovery tasks have none.';
COMMENT ON COLUMN edge.run_id IS 'The run.';
COMMENT ON COLUMN edge.parent_id IS 'The `task_id` of the task that must end first.';
COMMENT ON COLUMN edge.child_id IS 'The `task_id` of the task that waits for it.';

CREATE TABLE file (
    run_id integer NOT NULL,
    file_id integer NOT NULL,
    size_bytes bigint,
    created_s double precision,
    producer_id integer,
    name text NOT NULL,
    type text,
    source text
);
CREATE UNIQUE INDEX ON file (run_id, file_id);
COMMENT ON TABLE file IS 'One row per file that the run declares, reads or writes.';
COMMENT ON COLUMN file.run_id IS 'The run.';
COMMENT ON COLUMN file.file_id IS 'Key within the run.';
COMMENT ON COLUMN file.size_bytes IS 'The last size that was logged for it.';
COMMENT ON COLUMN file.created_s IS 'When a task first made it. Null for an input, or if none did.';
COMMENT ON COLUMN file.producer_id IS 'The `task_id` of the first task that is to write it.';
COMMENT ON COLUMN file.name IS 'The engine''s name for it.';
COMMENT ON COLUMN file.type IS
'For TaskVine: `temp`, `file`, `buffer`, `url` or `task` (made by a mini-task).';
COMMENT ON COLUMN file.source IS 'The user''s path, or a URL without its password and query.';

CREATE TABLE run_summary (
    run_id integer PRIMARY KEY,
    tasks integer NOT NULL,
    succeeded_tasks integer NOT NULL,
    failed_tasks integer NOT NULL,
    cancelled_tasks integer NOT NULL,
    unfinished_tasks integer NOT NULL,
    recovery_tasks integer NOT NULL,
    library_tasks integer NOT NULL,
    attempts integer NOT NULL,
    failed_attempts integer NOT NULL,
    execution_s double precision,
    workers integer NOT NULL,
    lost_workers integer NOT NULL,
    entities text[] NOT NULL
);
COMMENT ON TABLE run_summary IS
'One row of totals per run, for lists and trends. Recovery and library tasks are counted apart.';
COMMENT ON COLUMN run_summary.run_id IS 'The run.';
COMMENT ON COLUMN run_summary.tasks IS 'User and auxiliary tasks.';
COMMENT ON COLUMN run_summary.succeeded_tasks IS 'Those of them that succeeded.';
COMMENT ON COLUMN run_summary.failed_tasks IS 'Those that failed in the end.';
COMMENT ON COLUMN run_summary.cancelled_tasks IS 'Those that were cancelled.';
COMMENT ON COLUMN run_summary.unfinished_tasks IS 'Those with no outcome.';
COMMENT ON COLUMN run_summary.recovery_tasks IS
'Tasks that the engine added to make lost files again.';
COMMENT ON COLUMN run_summary.library_tasks IS 'Instances of libraries.';
COMMENT ON COLUMN run_summary.attempts IS 'Attempts of user and auxiliary tasks.';
COMMENT ON COLUMN run_summary.failed_attempts IS 'Those of them that failed or were lost.';
COMMENT ON COLUMN run_summary.execution_s IS 'Sum of their known execution times.';
COMMENT ON COLUMN run_summary.workers IS 'Workers that ever joined.';
COMMENT ON COLUMN run_summary.lost_workers IS 'Those that were lost.';
COMMENT ON COLUMN run_summary.entities IS
'The tables and views in which the run has rows, and of `call` (all are stored), `stored_call`, '
'`function_total`, `call_path`, `counter` and `firing`, those that it has. A report''s header '
'lists those that it needs.';
