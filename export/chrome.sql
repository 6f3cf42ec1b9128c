-- A run as Chrome's trace events, one a row. It is the :nth of its file, from 0, and :label goes
-- before its processes' names. Attempts have a process for each worker, and activities one for all.
WITH this_run AS MATERIALIZED (
    SELECT
        name,
        origin_ns,
        :nth * 1000000 + 1 AS pid,
        :nth << 32 AS flow_id,
        -- A track's slices must nest. Where they do not, it shows what was innermost.
        EXISTS (
            SELECT FROM activity AS called
            INNER JOIN activity AS calling
                ON calling.run_id = :run_id AND called.lane_id = calling.lane_id
                    AND called.caller = calling.ordinal
            WHERE
                called.run_id = :run_id
                AND coalesce(called.end_ns > calling.end_ns, calling.end_ns IS NOT NULL)
        ) OR info ? 'spans_overlap' AS is_tangled
    FROM run
    WHERE run_id = :run_id
),

word AS MATERIALIZED (
    SELECT
        id,
        value
    FROM ident WHERE run_id = :run_id
),

slice AS MATERIALIZED (
    SELECT
        *,
        (SELECT pid FROM this_run) + dense_rank() OVER (ORDER BY worker_id) AS pid
    FROM attempt_slices(:run_id)
),

-- A flow needs a slice at each end to hold on to.
traced (ph, lane_id, at_ns, dur_ns, name_id, operator_id, id) AS MATERIALIZED (
    SELECT
        CASE WHEN kind = 'mark' THEN 'i' WHEN dur_ns IS NULL THEN 'B' ELSE 'X' END,
        worker,
        time_ns,
        dur_ns,
        data,
        peer,
        NULL::integer
    FROM event
    WHERE
        run_id = :run_id AND worker IS NOT NULL AND kind IN ('span', 'mark')
        AND (kind = 'mark' OR NOT (SELECT is_tangled FROM this_run))
    UNION ALL
    SELECT
        'X',
        from_lane,
        start_ns,
        end_ns - start_ns,
        name_id,
        operator_id,
        NULL
    FROM trace_edges(:run_id)
    WHERE (SELECT is_tangled FROM this_run) AND from_lane = to_lane AND name_id IS NOT NULL
    UNION ALL
    SELECT
        unnest('{X,s,X,f}'::text[]),
        unnest(ARRAY[peer, peer, worker, worker]),
        time_ns + dur_ns * unnest('{0,0,1,1}'::integer[]),
        unnest('{0,NULL,0,NULL}'::bigint[]),
        data,
        NULL,
        unnest(ARRAY[NULL, id, NULL, id])
    FROM event
    WHERE run_id = :run_id AND kind = 'message'
),

dependency AS (
    SELECT
        unnest('{s,f}'::text[]) AS ph,
        unnest(ARRAY[parent.pid, child.pid]) AS pid,
        unnest(ARRAY[parent.lane, child.lane]) AS tid,
        unnest(ARRAY[greatest(parent.from_ns, parent.to_ns - 1), child.from_ns]) AS at_ns,
        row_number() OVER () AS id
    FROM edge
    INNER JOIN slice AS parent ON edge.parent_id = parent.task_id AND parent.is_last
    INNER JOIN slice AS child ON edge.child_id = child.task_id AND child.is_last
    WHERE edge.run_id = :run_id AND parent.to_ns <= child.from_ns
),

listed (ph, pid, tid, at_ns, dur_ns, name, cat, id, args) AS MATERIALIZED (
    SELECT
        'M',
        pid,
        NULL::integer,
        NULL::bigint,
        NULL::bigint,
        'process_name',
        NULL,
        NULL::bigint,
        json_build_object('name', name)
    FROM this_run WHERE EXISTS (SELECT FROM traced)
    UNION ALL
    SELECT
        'M',
        (SELECT pid FROM this_run),
        id,
        NULL,
        NULL,
        'thread_name',
        NULL,
        NULL,
        json_build_object('name', value)
    FROM word WHERE id IN (SELECT lane_id FROM traced)
    UNION ALL
    SELECT
        'M',
        pid,
        NULL,
        NULL,
        NULL,
        'process_name',
        NULL,
        NULL,
        json_build_object('name', concat_ws(' ', :label, coalesce(value, 'unknown worker')))
    FROM (SELECT DISTINCT
        pid,
        worker_id
        FROM slice) AS used LEFT JOIN word ON worker_id = id
    UNION ALL
    SELECT
        'M',
        pid,
        lane,
        NULL,
        NULL,
        'thread_name',
        NULL,
        NULL,
        json_build_object('name', 'lane ' || lane)
    FROM (SELECT DISTINCT
        pid,
        lane
        FROM slice) AS used
    UNION ALL
    SELECT
        'X',
        pid,
        lane,
        from_ns,
        to_ns - from_ns,
        task.name,
        task.category,
        NULL,
        json_build_object('try', slice.try, 'outcome', outcome, 'reason', reason, 'exit_code',
            exit_code)
    FROM slice
    INNER JOIN task ON task.run_id = :run_id AND slice.task_id = task.task_id
    INNER JOIN attempt
        ON attempt.run_id = :run_id AND slice.task_id = attempt.task_id AND slice.try = attempt.try
    UNION ALL
    SELECT
        'X',
        pid,
        lane,
        start_ns,
        end_ns - start_ns,
        'executing',
        'phase',
        NULL,
        NULL
    FROM slice WHERE end_ns - start_ns < to_ns - from_ns
    UNION ALL
    SELECT
        ph,
        pid,
        tid,
        at_ns,
        NULL,
        'dependency',
        'dependency',
        (SELECT flow_id FROM this_run) + (1::bigint << 31) + id,
        NULL
    FROM dependency
    UNION ALL
    SELECT
        ph,
        (SELECT pid FROM this_run),
        lane_id,
        at_ns - (SELECT origin_ns FROM this_run),
        dur_ns,
        coalesce(named.value, ''),
        CASE WHEN traced.id IS NULL THEN operator.value ELSE 'message' END,
        (SELECT flow_id FROM this_run) + traced.id,
        NULL
    FROM traced
    LEFT JOIN word AS named ON name_id = named.id
    LEFT JOIN word AS operator ON operator_id = operator.id
    UNION ALL
    SELECT
        'C',
        (SELECT pid FROM this_run),
        NULL,
        time_ns - (SELECT origin_ns FROM this_run),
        NULL,
        concat_ws(' ', process.value, named.value),
        NULL,
        NULL,
        json_build_object('value', event.value)
    FROM event
    INNER JOIN word AS named ON data = named.id
    LEFT JOIN word AS process ON peer = process.id
    WHERE run_id = :run_id AND kind = 'counter'
)

SELECT json_strip_nulls(json_build_object(
    'ph', ph, 'pid', pid, 'tid', tid, 'ts', at_ns * 0.001, 'dur', dur_ns * 0.001, 'name', name,
    'cat', cat, 'id', id, 'bp', CASE ph WHEN 'f' THEN 'e' END, 'args', args
    ))
FROM listed
ORDER BY at_ns ASC NULLS FIRST, ph != 'B', dur_ns DESC NULLS LAST, ph = 'f', pid ASC, tid ASC;
