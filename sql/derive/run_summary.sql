-- ---
-- needs:
--   - derive/attempt
--   - derive/edge
--   - derive/file
--   - derive/modelled_activities
--   - derive/task
--   - derive/worker
--   - entities/attempt_stay
--   - entities/task_role
--   - lib/calls/calls
--   - lib/util/runs
--   - lib/util/time
-- ---
INSERT INTO run_summary (
    run_id, tasks, succeeded_tasks, failed_tasks, cancelled_tasks, unfinished_tasks,
    recovery_tasks, library_tasks, attempts, failed_attempts, execution_s,
    workers, lost_workers, entities
)
WITH counted AS NOT MATERIALIZED (
    SELECT
        task_id,
        role,
        state,
        is_users_task(role) AS is_users
    FROM task
    WHERE run_id = :run_id
),

tasks AS (
    SELECT
        count(*) FILTER (WHERE is_users) AS total,
        count(*) FILTER (WHERE is_users AND state = 'succeeded') AS succeeded,
        count(*) FILTER (WHERE is_users AND state = 'failed') AS failed,
        count(*) FILTER (WHERE is_users AND state = 'cancelled') AS cancelled,
        count(*) FILTER (WHERE is_users AND state = 'unfinished') AS unfinished,
        count(*) FILTER (WHERE role = 'recovery') AS recovery,
        count(*) FILTER (WHERE role = 'library') AS library
    FROM counted
),

attempts AS (
    SELECT
        count(*) AS total,
        count(*) FILTER (WHERE is_failure(outcome)) AS failed,
        elapsed(0, sum(execution_s)) AS execution_s
    FROM attempt
    WHERE
        run_id = :run_id
        -- The test of `role` adds nothing, but lets task_not_users_idx serve.
        AND task_id NOT IN (SELECT task_id FROM counted WHERE role != 'user' AND NOT is_users)
),

workers AS (
    SELECT
        count(*) AS total,
        count(*) FILTER (WHERE leave_reason = 'lost') AS lost
    FROM worker
    WHERE run_id = :run_id
),

note AS (
    SELECT array_agg(ident.value) AS topics
    FROM event
    INNER JOIN ident ON event.run_id = ident.run_id AND event.data = ident.id AND ident.name = 'key'
    WHERE event.run_id = :run_id AND event.kind = 'note'
),

kinds AS MATERIALIZED (
    SELECT
        EXISTS(
            SELECT FROM event WHERE run_id = :run_id AND kind = 'span' AND worker IS NOT NULL
        ) AS has_spans,
        EXISTS(SELECT FROM event WHERE run_id = :run_id AND kind = 'span.total') AS has_totals,
        EXISTS(SELECT FROM event WHERE run_id = :run_id AND kind = 'span.model') AS is_reduced,
        EXISTS(
            SELECT FROM event WHERE run_id = :run_id AND kind IN ('send', 'receive')
        ) AS has_halves
),

traced AS MATERIALIZED (
    SELECT
        *,
        has_spans AND EXISTS (SELECT FROM function_names(:run_id)) AS has_calls,
        has_spans AND has_setting(:run_id, 'spans_are_firings') AS has_firings,
        has_halves AND EXISTS (
            SELECT FROM ident WHERE run_id = :run_id AND name = 'port'
        ) AS has_tokens
    FROM kinds
),

present (entity, is_present) AS (
    VALUES
    ('task', EXISTS (SELECT FROM task WHERE run_id = :run_id)),
    ('attempt', EXISTS (SELECT FROM attempt WHERE run_id = :run_id)),
    ('worker', EXISTS (SELECT FROM worker WHERE run_id = :run_id)),
    ('edge', EXISTS (SELECT FROM edge WHERE run_id = :run_id)),
    ('file', EXISTS (SELECT FROM file WHERE run_id = :run_id)),
    ('transfer', EXISTS (SELECT FROM event WHERE run_id = :run_id AND kind = 'transfer')),
    ('stage', EXISTS (SELECT FROM event WHERE run_id = :run_id AND kind = 'stage.def')),
    ('job', EXISTS (SELECT FROM event WHERE run_id = :run_id AND kind = 'job')),
    ('activity', (SELECT has_spans FROM traced)),
    ('call', (SELECT has_calls FROM traced)),
    ('stored_call', (SELECT has_calls OR is_reduced FROM traced)),
    ('function_total', (SELECT has_calls OR has_totals FROM traced)),
    (
        'call_path',
        (SELECT has_calls OR (has_totals AND EXISTS (
            SELECT FROM ident WHERE run_id = :run_id AND name = 'path'
            )) FROM traced)
        OR EXISTS (SELECT FROM event WHERE run_id = :run_id AND kind = 'path.total')
    ),
    (
        'counter',
        EXISTS (SELECT FROM event WHERE run_id = :run_id AND kind IN ('counter', 'counter.total'))
    ),
    ('token', (SELECT has_tokens FROM traced)),
    ('firing', (SELECT has_tokens OR has_firings FROM traced)),
    ('message', EXISTS (SELECT FROM event WHERE run_id = :run_id AND kind = 'message')),
    ('step', EXISTS (SELECT FROM event WHERE run_id = :run_id AND kind = 'attempt.step')),
    ('replica', EXISTS (SELECT FROM event WHERE run_id = :run_id AND kind = 'replica')),
    (
        'replica_change',
        EXISTS (SELECT FROM event WHERE run_id = :run_id AND kind = 'replica')
        AND NOT EXISTS (SELECT FROM note WHERE 'removals' = any(topics))
    )
)

SELECT
    :run_id,
    tasks.total,
    tasks.succeeded,
    tasks.failed,
    tasks.cancelled,
    tasks.unfinished,
    tasks.recovery,
    tasks.library,
    attempts.total,
    attempts.failed,
    attempts.execution_s,
    workers.total,
    workers.lost,
    array(SELECT entity FROM present WHERE is_present)
FROM tasks
CROSS JOIN attempts
CROSS JOIN workers;
