-- ---
-- needs: [lib/util/attrs, lib/util/time]
-- ---
INSERT INTO attempt (
    run_id, task_id, try, worker_id,
    prepare_s, ready_s, dispatch_s, sent_s, start_s, requeue_s, resume_s, end_s, abort_s,
    reported_s, collected_s, done_s, execution_s, cores, memory_bytes, disk_bytes,
    exit_code, outcome, reason, request, usage, attrs, gpus
)
WITH step AS (
    SELECT
        task,
        seq,
        max(worker) AS worker,
        min(time_ns) FILTER (WHERE kind = 'attempt.prepare') AS prepare_ns,
        min(time_ns) FILTER (WHERE kind = 'attempt.ready') AS ready_ns,
        min(time_ns) FILTER (WHERE kind = 'attempt.dispatch') AS dispatch_ns,
        min(time_ns + dur_ns) FILTER (WHERE kind = 'attempt.dispatch') AS sent_ns,
        max(time_ns) FILTER (WHERE kind = 'attempt.start') AS start_ns,
        max(time_ns) FILTER (WHERE kind = 'attempt.requeue') AS requeue_ns,
        max(time_ns + dur_ns) FILTER (WHERE kind = 'attempt.requeue') AS resume_ns,
        max(time_ns) FILTER (WHERE kind = 'attempt.end') AS end_ns,
        max(time_ns) FILTER (WHERE kind = 'attempt.abort') AS abort_ns,
        min(time_ns) FILTER (WHERE kind = 'attempt.reported') AS reported_ns,
        max(time_ns) FILTER (WHERE kind = 'attempt.collected') AS collected_ns,
        max(time_ns) FILTER (WHERE kind = 'attempt.done') AS done_ns,
        max(value) FILTER (WHERE kind = 'attempt.dispatch') AS given_cores,
        max(value) FILTER (WHERE kind IN ('attempt.start', 'attempt.end')) AS end_code,
        max(value) FILTER (WHERE kind = 'attempt.done') AS done_code,
        max(data) FILTER (WHERE kind = 'attempt.done') AS outcome,
        max(peer) FILTER (WHERE kind = 'attempt.done') AS done_reason,
        max(data) FILTER (WHERE kind = 'attempt.abort') AS abort_reason,
        merged(attrs) FILTER (WHERE kind = 'attempt.ready') AS asked,
        merged(attrs) FILTER (WHERE kind = 'attempt.dispatch') AS given,
        merged(attrs) FILTER (WHERE kind = 'attempt.usage') AS usage,
        merged(attrs) FILTER (WHERE kind = 'attempt.info') AS attrs
    FROM event
    WHERE
        run_id = :run_id
        AND kind IN (
            'attempt.prepare', 'attempt.ready', 'attempt.dispatch', 'attempt.start',
            'attempt.requeue', 'attempt.end', 'attempt.abort', 'attempt.reported',
            'attempt.collected', 'attempt.done', 'attempt.info', 'attempt.usage'
        )
        AND (:is_whole OR task / 256 = any(array(SELECT unnest(:touched::integer[]) / 256)))
        AND (:is_whole OR task IN (SELECT unnest(:touched::integer[])))
    GROUP BY task, seq
),

word AS MATERIALIZED (
    SELECT
        id,
        value
    FROM ident
    WHERE run_id = :run_id AND name IN ('outcome', 'reason')
)

SELECT
    :run_id,
    step.task,
    step.seq,
    step.worker,
    seconds(step.prepare_ns - :origin_ns),
    seconds(step.ready_ns - :origin_ns),
    seconds(step.dispatch_ns - :origin_ns),
    seconds(step.sent_ns - :origin_ns),
    seconds(step.start_ns - :origin_ns),
    seconds(step.requeue_ns - :origin_ns),
    seconds(step.resume_ns - :origin_ns),
    seconds(step.end_ns - :origin_ns),
    seconds(step.abort_ns - :origin_ns),
    seconds(step.reported_ns - :origin_ns),
    seconds(step.collected_ns - :origin_ns),
    seconds(step.done_ns - :origin_ns),
    coalesce((step.usage -> 'execution_s')::double precision, seconds(step.end_ns - step.start_ns)),
    coalesce(step.given_cores, (step.asked -> 'cores')::double precision),
    coalesce(step.given -> 'memory_bytes', step.asked -> 'memory_bytes')::bigint,
    coalesce(step.given -> 'disk_bytes', step.asked -> 'disk_bytes')::bigint,
    coalesce(step.done_code, step.end_code),
    outcome.value,
    reason.value,
    CASE
        WHEN step.asked::text LIKE '%.id"%' THEN without_identifiers(step.asked)
        ELSE step.asked
    END,
    step.usage,
    step.attrs,
    coalesce(step.given -> 'gpus', step.asked -> 'gpus')::float8
FROM step
LEFT JOIN word AS outcome ON step.outcome = outcome.id
LEFT JOIN word AS reason ON coalesce(step.done_reason, step.abort_reason) = reason.id
-- Rows that lie in the order of their index are quicker to store, to read and to join.
ORDER BY step.task, step.seq;
