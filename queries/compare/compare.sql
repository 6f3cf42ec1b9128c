-- ---
-- title: What changed
-- description: >
--   One row per change that is not noise, as a sentence. Runs that failed come first, then changes
--   by their size, then those that could not be tested, then the setup.
-- params:
--   a: {type: runs, description: The baseline.}
--   b: {type: runs, description: What is compared with it.}
--   since:
--     type: text
--     default: null
--     description: Only runs that started since this, such as 2026-03-01 or 7 days.
--   last: {type: integer, default: null, description: Only so many of the latest runs.}
-- columns:
--   kind: {description: "outcome, phase, or a kind of compare_measures or compare_setup."}
--   name: {description: What changed.}
--   change_s:
--     unit: seconds
--     description: A phase's change, or a measure's effect. These overlap, so they do not add up.
--   message: {description: "The change, with its evidence."}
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

scale AS (
    SELECT avg(makespan_s) AS makespan_s FROM compared WHERE side = 'a' AND is_used
),

shifted AS (
    SELECT *
    FROM makespan_changes(:'a', :'b', :'since', :last, FALSE)
    WHERE
        phase NOT IN ('executing', 'idle') AND verdict NOT IN ('same', 'noise')
        AND abs(change_s) > 0.03 * (SELECT makespan_s FROM scale)
),

worst_setback AS (
    SELECT DISTINCT ON (compared.side, own.is_recovery)
        compared.side,
        CASE WHEN own.is_recovery THEN 'recovery' ELSE 'lost to a failed attempt' END AS phase,
        CASE
            WHEN own.is_recovery THEN 'lost files were made again'
            WHEN own.kind = 'transfer' THEN 'a failed copy held back'
            WHEN own.kind = 'hold' THEN 'a hold stopped'
            WHEN own.kind = 'lost_worker' THEN 'a lost worker ended'
            ELSE 'a failure ended'
        END || CASE WHEN own.is_recovery THEN ' by task ' ELSE ' task ' END || own.task
        || coalesce(' on ' || own.host, '') || coalesce(' (' || own.cause || ')', '') AS told
    FROM compared
    CROSS JOIN setbacks(compared.run_id) AS own
    WHERE compared.is_used AND own.path_s > 0
    ORDER BY compared.side ASC, own.is_recovery ASC, own.path_s DESC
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
    FROM measure_changes(:'a', :'b', :'since', :last)
    WHERE kind = 'counter' OR abs(effect_s) > 0.01 * (SELECT makespan_s FROM scale)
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
        ) AS message
    FROM compared
    WHERE NOT is_sound(state, outcome)
    GROUP BY side

    UNION ALL

    SELECT
        CASE shifted.verdict WHEN 'untested' THEN 3 ELSE 2 END AS rank,
        'phase' AS kind,
        shifted.phase AS name,
        shifted.change_s,
        sentence(
            'the phase "' || shifted.phase || '" went from ',
            time_text(shifted.a_s) || ' to ' || time_text(shifted.b_s) || ' of the critical path',
            CASE WHEN shifted.change_s > 0 THEN ': ' ELSE ': in A, ' END || worst_setback.told
        ) AS message
    FROM shifted
    LEFT JOIN worst_setback
        ON shifted.phase = worst_setback.phase
            AND (shifted.change_s > 0) = (worst_setback.side = 'b')

    UNION ALL

    SELECT
        CASE WHEN verdict = 'untested' AND NOT is_recounted THEN 3 ELSE 2 END AS rank,
        kind,
        name,
        effect_s AS change_s,
        sentence(
            CASE WHEN starts_with(name, kind) THEN name ELSE kind || ' ' || name END,
            CASE
                WHEN verdict IN ('new', 'gone') THEN ' is ' || verdict
                WHEN verdict IN ('same', 'noise') THEN ' has another count'
                WHEN kind = 'counter' AND mean_b > mean_a THEN ' is higher'
                WHEN kind = 'counter' THEN ' is lower'
                WHEN mean_b > mean_a THEN ' is slower'
                ELSE ' is faster'
            END,
            ': ' || concat_ws(
                ' became ',
                count_text(count_a::numeric, unit) || ' of ' || was,
                count_text(count_b::numeric, unit) || ' of ' || becomes
            ),
            CASE WHEN verdict = 'untested' THEN ', with no spread to tell that from noise' END
        ) AS message
    FROM measured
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
        END AS message
    FROM setup_changes(:'a', :'b', :'since', :last)
)

SELECT
    kind,
    name,
    change_s,
    message
FROM change
ORDER BY rank ASC, abs(change_s) DESC NULLS LAST, kind ASC, name ASC;
