-- ---
-- title: What changed
-- description: >
--   One row per change that is not noise, as a sentence. Runs that failed come first, then changes
--   by their size, then the setup.
-- caption: The changes that are more than noise, the largest first.
-- params:
--   a: {type: runs, description: The baseline.}
--   b: {type: runs, description: What is compared with it.}
--   since:
--     type: text
--     default: null
--     description: Only runs that started since this, such as 2026-03-01 or 7 days.
--   last: {type: integer, default: null, description: Only so many of the latest runs.}
-- columns:
--   kind:
--     description: >
--       outcome, cause, phase, makespan, or a kind of compare_measures or compare_setup.
--   name: {description: What changed.}
--   change_s:
--     unit: seconds
--     description: The change in a cost or a phase, or a measure's effect. These do not add up.
--   message: {description: "The change, with its evidence."}
--   cause: {description: As in `explain`. Null where a row has none.}
-- chart: {type: findings, y: change_s}
-- ---
WITH compared AS (
    SELECT
        listed.*,
        run.name,
        run.state,
        run.outcome,
        run.makespan_s
    FROM compared_runs(:'a', :'b', :'since', :last) AS listed
    INNER JOIN run USING (run_id)
),

side_mean AS (
    SELECT
        side,
        count(*) AS runs,
        avg(makespan_s) AS mean_s,
        stddev_samp(makespan_s) AS spread_s
    FROM compared
    WHERE is_used
    GROUP BY side
),

overall AS MATERIALIZED (
    SELECT
        a.mean_s AS a_s,
        b.mean_s AS b_s,
        b.mean_s - a.mean_s AS change_s,
        threshold('least_change_share') * a.mean_s AS least_s,
        abs(b.mean_s - a.mean_s) > threshold('least_change_share') * a.mean_s
        AND verdict(a.runs, a.mean_s, a.spread_s, b.runs, b.mean_s, b.spread_s) != 'noise'
        AS has_changed
    FROM (SELECT * FROM side_mean WHERE side = 'a') AS a
    CROSS JOIN (SELECT * FROM side_mean WHERE side = 'b') AS b
),

-- A cause is named if `explain` reports it on one side only, or if it accounts for much of the
-- change in the makespan.
blamed AS MATERIALIZED (
    SELECT
        changed.*,
        changed.change_s / nullif(overall.change_s, 0) AS share
    FROM cause_changes(:'a', :'b', :'since', :last) AS changed
    CROSS JOIN overall
    WHERE
        (SELECT has_changed FROM overall) AND abs(changed.change_s) > overall.least_s
        AND CASE
            WHEN changed.is_doubtful
                THEN (changed.in_a OR changed.in_b)
                AND changed.change_s / nullif(overall.change_s, 0)
                >= threshold('least_share_of_change')
            ELSE
                changed.in_a != changed.in_b
                OR (
                    changed.change_s / nullif(overall.change_s, 0)
                    >= threshold('least_share_of_change')
                    AND abs(changed.change_s) >= threshold('least_saving_s')
                )
        END
),

-- Where causes account for the change, phases would only repeat it less clearly.
shifted AS (
    SELECT *
    FROM makespan_changes(:'a', :'b', :'since', :last, FALSE)
    WHERE
        phase NOT IN ('executing', 'idle') AND verdict NOT IN ('same', 'noise')
        AND abs(change_s) > (SELECT least_s FROM overall)
        AND (SELECT coalesce(sum(share), 0) < 0.5 FROM blamed WHERE share > 0)
),

worst_setback AS (
    SELECT DISTINCT ON (compared.side, own.is_recovery, own.kind)
        compared.side,
        own.path_s,
        setback_finding(own.kind) AS finding,
        CASE WHEN own.is_recovery THEN 'recovery' ELSE 'lost to a failed attempt' END AS phase,
        CASE
            WHEN own.is_recovery THEN 'lost files were made again'
            WHEN own.kind = 'transfer' THEN 'a failed copy held back'
            WHEN own.kind = 'hold' THEN 'a hold stopped'
            WHEN own.kind = 'lost_worker' THEN 'a lost worker ended'
            ELSE 'a failure ended'
        END || CASE WHEN own.is_recovery THEN ' by task ' ELSE ' task ' END || short_text(own.task)
        || coalesce(' on ' || own.host, '') || coalesce(' (' || own.cause || ')', '') AS told
    FROM compared
    CROSS JOIN setbacks(compared.run_id) AS own
    WHERE compared.is_used
    ORDER BY compared.side ASC, own.is_recovery ASC, own.kind ASC, own.path_s DESC, own.lost_s DESC
),

every_measure AS MATERIALIZED (
    SELECT * FROM measure_changes(:'a', :'b', :'since', :last)
),

came AS (
    SELECT * FROM every_measure WHERE kind = 'category' AND verdict = 'new'
),

went AS (
    SELECT * FROM every_measure WHERE kind = 'category' AND verdict = 'gone'
),

-- One category for another of as many tasks, as when tasks have become function calls.
swapped AS (
    SELECT
        came.kind,
        came.name,
        ', and is ' || CASE WHEN came.mean_b > went.mean_a THEN 'slower' ELSE 'faster' END
        || ' than ' || short_text(went.name) || ', which is gone' AS versus,
        count_text(went.count_a::numeric, 'task') || ' of ' || time_text(went.mean_a) AS replaced
    FROM came
    INNER JOIN went ON came.count_b = went.count_a
    WHERE
        (SELECT count(*) FROM came CROSS JOIN went) = 1
        AND verdict(
            went.count_a, went.mean_a, went.deviation_a, came.count_b, came.mean_b, came.deviation_b
        ) NOT IN ('same', 'noise', 'untested')
),

measured AS (
    SELECT
        *,
        CASE kind
            WHEN 'function' THEN 'call' WHEN 'counter' THEN 'sample' WHEN 'actor' THEN 'firing'
            WHEN 'activity' THEN 'span' ELSE 'task'
        END AS unit,
        CASE kind WHEN 'counter' THEN mean_a::real::text ELSE time_text(mean_a) END AS was,
        CASE kind WHEN 'counter' THEN mean_b::real::text ELSE time_text(mean_b) END AS becomes,
        abs(count_b - count_a) > 0.02 * count_a AS is_recounted
    FROM every_measure
    WHERE
        kind = 'counter'
        OR abs(effect_s) > threshold('least_measure_share') * (SELECT a_s FROM overall)
),

measured_and_swapped AS (
    SELECT
        measured.*,
        swapped.versus,
        swapped.replaced
    FROM measured
    LEFT JOIN swapped USING (kind, name)
),

change AS (
    SELECT
        CASE side WHEN 'b' THEN 1 ELSE 5 END AS rank,
        'outcome' AS kind,
        upper(side) AS name,
        NULL::float8 AS change_s,
        sentence(
            'in ' || upper(side) || ', ' || names_text(array_agg(name), 'run'),
            CASE
                WHEN bool_and(state = 'complete') THEN ' failed'
                WHEN bool_and(state != 'complete') THEN ' did not finish'
                ELSE ' failed or did not finish'
            END,
            CASE
                WHEN bool_or(is_used) THEN ', so its figures are not of the whole work'
                ELSE ', and the figures leave that out'
            END
        ) AS message,
        CASE WHEN bool_or(state = 'complete') THEN 'lost_work' ELSE 'unfinished' END AS cause
    FROM compared
    WHERE state != 'complete' OR has_failed(run_id)
    GROUP BY side

    UNION ALL

    SELECT
        2 AS rank,
        'cause' AS kind,
        finding AS name,
        change_s,
        sentence(
            'the time lost to ' || subject || ' went from ' || time_text(a_s) || ' to ',
            time_text(b_s),
            CASE WHEN change_s > 0 THEN ': ' ELSE ': in A, ' END || (
                SELECT worst_setback.told FROM worst_setback
                WHERE
                    worst_setback.finding = blamed.finding
                    AND (blamed.change_s > 0) = (worst_setback.side = 'b')
                ORDER BY worst_setback.path_s DESC, worst_setback.phase ASC
                LIMIT 1
            )
        ) AS message,
        cause
    FROM blamed

    UNION ALL

    SELECT
        2 AS rank,
        'phase' AS kind,
        shifted.phase AS name,
        shifted.change_s,
        sentence(
            'the phase "' || shifted.phase || '" went from ',
            time_text(shifted.a_s) || ' to ' || time_text(shifted.b_s) || ' of the critical path',
            CASE WHEN shifted.change_s > 0 THEN ': ' ELSE ': in A, ' END || (
                SELECT worst_setback.told FROM worst_setback
                WHERE
                    worst_setback.phase = shifted.phase
                    AND (shifted.change_s > 0) = (worst_setback.side = 'b')
                ORDER BY worst_setback.path_s DESC, worst_setback.finding ASC
                LIMIT 1
            )
        ) AS message,
        NULL AS cause
    FROM shifted

    UNION ALL

    SELECT
        2 AS rank,
        kind,
        name,
        effect_s AS change_s,
        sentence(
            CASE WHEN starts_with(name, kind) THEN '' ELSE kind || ' ' END, short_text(name),
            CASE
                WHEN verdict IN ('new', 'gone') THEN concat(' is ', verdict, versus)
                WHEN verdict IN ('same', 'noise') THEN ' has another count'
                WHEN kind = 'counter' AND mean_b > mean_a THEN ' is higher'
                WHEN kind = 'counter' THEN ' is lower'
                WHEN mean_b > mean_a THEN ' is slower'
                ELSE ' is faster'
            END,
            ': ' || concat_ws(
                ' became ',
                coalesce(replaced, count_text(count_a::numeric, unit) || ' of ' || was),
                count_text(count_b::numeric, unit) || ' of ' || becomes
            ),
            CASE WHEN verdict = 'untested' THEN ', with no spread to tell that from noise' END
        ) AS message,
        NULL AS cause
    FROM measured_and_swapped
    WHERE verdict NOT IN ('same', 'noise') OR is_recounted

    UNION ALL

    SELECT
        4 AS rank,
        kind,
        name,
        NULL AS change_s,
        CASE kind
            WHEN 'hosts' THEN sentence(
                concat_ws(', and ', 'only A ran on ' || value_a, 'only B ran on ' || value_b)
            )
            ELSE sentence(
                CASE WHEN kind IN ('tag', 'setting') THEN kind || ' ' ELSE 'the ' END,
                name || ' went from ' || coalesce(value_a, 'none'),
                ' to ' || coalesce(value_b, 'none')
            )
        END AS message,
        NULL AS cause
    FROM setup_changes(:'a', :'b', :'since', :last)
),

told AS (
    SELECT * FROM change
    UNION ALL
    SELECT
        2 AS rank,
        'makespan' AS kind,
        'makespan' AS name,
        elapsed(a_s, b_s) AS change_s,
        sentence(
            'the makespan went from ' || time_text(a_s) || ' to ' || time_text(b_s),
            ', and no one cause, phase or category accounts for that'
        ) AS message,
        NULL AS cause
    FROM overall
    WHERE
        has_changed AND NOT EXISTS (
            SELECT FROM change
            WHERE change.change_s / nullif(overall.change_s, 0)
                >= threshold('least_share_of_change')
        )
)

SELECT
    kind,
    name,
    change_s,
    message,
    cause
FROM told
ORDER BY rank ASC, abs(change_s) DESC NULLS LAST, kind ASC, name ASC;
