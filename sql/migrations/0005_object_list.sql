-- The warehouse lists the views and functions that runsilo has made, so that an upgrade replaces
-- those and touches no others.

ALTER TABLE warehouse
ADD COLUMN objects text[] NOT NULL DEFAULT '{}',
ADD COLUMN retired_objects text[] NOT NULL DEFAULT '{}';

COMMENT ON COLUMN warehouse.code IS
'The version of runsilo that installed the views and functions, a hash of its SQL, and when that '
'SQL last changed, in seconds since 1970.';
COMMENT ON COLUMN warehouse.objects IS 'The views and functions that runsilo installed.';
COMMENT ON COLUMN warehouse.retired_objects IS
'Those of an earlier runsilo that stay only because an object of a user depends on them.';

-- Formats 1 to 3 kept no list. This is what each of them added.
WITH added (since_format, signatures) AS (
    VALUES
    (1, ARRAY[
        'seconds(bigint)', 'elapsed(float8,float8)', 'last_before(float8,float8[])',
        'time_text(float8)', 'rounded(float8)', 'merged(jsonb)', 'has_entity(integer,text)',
        'pool_moments(float8[],float8,float8,float8,float8,float8)', 'moments_shape(float8[])',
        'pooled(float8,float8,float8,float8,float8)', 'events_about(integer,integer)',
        'run_family(integer,boolean)', 'invocations_of(integer[])', 'steps_of(integer[])',
        'task_components(integer)', 'attempt_lanes(integer)', 'blocked_tasks(integer)',
        'attempt_slices(integer)', 'trace_span(integer)',
        'activity_vertices(integer,bigint,bigint,bigint)',
        'activity_edges(integer,bigint,bigint,bigint)', 'trace_edges(integer)',
        'round_window_ns(bigint)', 'log_sum(float8,float8)', 'has_message_times(integer)',
        'count_paths(integer,float8,float8)', 'participation(integer,float8,float8)',
        'busy_time(integer)', 'function_names(integer)', 'calls(integer,integer)',
        'function_totals(integer,boolean)', 'default_metric(integer)',
        'chosen_metric(integer,text)', 'counter_totals(integer)', 'tail_cut_ns(bigint,float8)',
        'hbos_bin(float8,float8,float8,float8,float8)', 'modelled_calls(integer,integer)',
        'judged_calls(integer,text,float8,integer)', 'binned_models(bigint[],bigint[])',
        'screen_calls(integer[],bigint[],bigint[],bigint[],integer[])', 'tag_value(text)',
        'tag_number(text)', 'typed_tags(jsonb)', 'call_named(integer,text)',
        'calls_around(integer,integer,bigint)',
        'instants_around(integer,integer,bigint,bigint,bigint,bigint)',
        'call_context(integer,text,text,text,text,bigint)', 'call_paths(integer)',
        'call_nodes(integer)', 'fired_tokens(integer)', 'firings(integer)', 'links(integer)',
        'link_levels(integer)', 'link_names(integer)', 'repetitions(integer)',
        'longest_chain(integer[],float8[],integer[],integer[])', 'workflow_outlook(integer)',
        'is_being_fed(integer)', 'actor_outlook(integer)', 'milestones(integer)',
        'outlook_like(integer,text)', 'run_progress(integer,text)', 'run_tables()',
        'lock_run(text,text)', 'erase_run(integer,text)', 'allow_loading(name)',
        'freshen_statistics()', 'netlogger.copy_view(text,text,text)', 'task_file',
        'task_file_names', 'replica', 'transfer', 'attempt_phase', 'task_state_change',
        'replica_change', 'worker_storage', 'step', 'invocation', 'attempt_trouble', 'session',
        'attempt_cause', 'stage', 'stage_edge', 'stage_run', 'job', 'lane', 'activity', 'message',
        'thread', 'token', 'netlogger.event', 'netlogger.ident', 'netlogger.attr'
    ]),
    (2, ARRAY[
        'count_text(numeric,text,text)', 'percent_text(float8,float8)', 'size_text(float8)',
        'names_text(text[],text)', 'sentence(text[])', 'tell(text)',
        'schedule(integer[],float8[],integer[],integer[],integer,integer[],float8[])',
        'stage_order(integer)', 'task_graph(integer)', 'usual_cores(integer)',
        'makespan_estimates(integer,integer[])', 'recovery_edges(integer)', 'path_starts(integer)',
        'critical_attempts(integer)', 'path_marks(integer)', 'critical_phases(integer)',
        'makespan_of(integer)', 'setbacks(integer)', 'core_uses(integer)',
        'path_stragglers(integer)', 'run_measures(integer)', 'makespan_parts(integer)',
        'is_sound(text,text)', 'left_out_text(integer[])', 'chosen_runs(text,text,bigint,boolean)',
        'compared_runs(text,text,text,bigint)',
        'verdict(float8,float8,float8,float8,float8,float8)',
        'measure_changes(text,text,text,bigint)', 'makespan_changes(text,text,text,bigint,boolean)',
        'setup_changes(text,text,text,bigint)', 'instant(timestamptz,float8)', 'planner_guard()',
        'open_report_schema(text)', 'define_report(text,text,text,text,text,text)',
        'attempt_resource', 'critical_phase', 'setback', 'core_use', 'straggler', 'host_pace',
        'named_event', 'dated_task', 'dated_attempt', 'dated_worker', 'dated_transfer',
        'dated_activity', 'narrowed_runs(integer[],text,bigint,boolean)'
    ]),
    (3, ARRAY[
        'unfolded(text)', 'task_named(integer,text)', 'task_children(integer,integer)',
        'task_uses_file(integer,integer,integer)', 'events_naming(integer,integer)',
        'narrowed_runs(integer[],text,bigint)', 'run_lock_key(text,text)',
        'free_run_name(text,text)', 'check_added_rows()', 'is_distributed()',
        'add_user(text,text,boolean)', 'distribute_run_tables()', 'summary_stamp(integer)',
        'timeline_between(integer,float8,float8)', 'claim_summary(integer,bigint,boolean)',
        'keep_summary(integer,bigint,text)', 'forget_stale_summaries(integer)',
        'plan_with_arguments(regprocedure)', 'call_of_planned(text,text,text,text)',
        'distribute_warehouse()'
    ])
),

listed AS (
    SELECT unnest(signatures) AS signature
    FROM added
    WHERE since_format <= (SELECT format_version FROM warehouse)
),

installed AS (
    SELECT
        'VIEW' AS class,
        tableoid AS catalog_id,
        oid,
        relowner AS owner_id
    FROM pg_class
    WHERE relkind = 'v'
        AND oid IN (SELECT to_regclass(signature) FROM listed WHERE signature !~ '[(]')
    UNION ALL
    SELECT
        'ROUTINE' AS class,
        tableoid AS catalog_id,
        oid,
        proowner AS owner_id
    FROM pg_proc
    WHERE
        oid IN (SELECT to_regprocedure(signature) FROM listed WHERE signature ~ '[(]')
        -- Each report had a function, whose body was the report's file. On Citus it had two.
        OR (pronamespace = to_regnamespace('report') AND 'search_path=public' = any(proconfig)
            AND prosrc ~ '^(\n-- ---\n|SELECT [*] FROM report_)')
        OR (proname ~ '^report_' AND prosrc ~ '^#variable_conflict use_column\nBEGIN .*-- ---')
)

UPDATE warehouse
SET objects = array(
    SELECT class || ' ' || (pg_identify_object(catalog_id, oid, 0)).identity
    FROM installed
    WHERE pg_has_role(owner_id, 'USAGE')
    ORDER BY oid
);

-- The schema of the reports had a stamp of its own.
DO $$
BEGIN
    IF obj_description(to_regnamespace('report'), 'pg_namespace') LIKE 'runsilo %' THEN
        COMMENT ON SCHEMA report IS NULL;
    END IF;
EXCEPTION WHEN insufficient_privilege THEN
    NULL;
END
$$;
