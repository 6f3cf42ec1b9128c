-- ---
-- title: Requests and grants that leave cores idle
-- description: >
--   Memory, disk, GPUs or cores that tasks asked for or were granted, and that kept other tasks off
--   free cores. The cost is the saving if they took only what they are known to use.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH worst AS (
    SELECT *
    FROM crowding(:run_id, (SELECT model FROM replayed))
    ORDER BY idle_core_s DESC, category ASC
    LIMIT 1
),

worded AS (
    SELECT
        *,
        resource_text(resource, taken) AS taken_text,
        resource_text(resource, CASE
            WHEN resource IN ('cores', 'gpus') THEN floor(offered / wanted_fit)
            ELSE offered / wanted_fit
            END) AS fitting_text
    FROM worst
),

evidence AS (
    SELECT
        sentence(
            'the ' || count_text(tasks, 'task'), ' in ' || short_text(nullif(category, '')),
            CASE
                WHEN is_asked THEN ' asked for ' || taken_text || ' each'
                ELSE ' were granted ' || taken_text || ' each, which they had not asked for'
            END,
            CASE WHEN used > 0 THEN ', and used at most ' || resource_text(resource, used) END,
            '. So a worker with ' || resource_text(resource, offered) || ' ran only ' || fit,
            ' at once, and ' || idle_cores || ' of its ' || count_text(cores::numeric, 'core'),
            ' stood idle while tasks were queued'
        ) AS message,
        CASE
            WHEN resource = 'gpus'
                THEN 'Give each worker ' || resource_text('gpus', taken * wanted_fit)
                || ', or ask for a GPU only in the tasks that use it.'
            WHEN used IS NOT NULL THEN 'Ask for at most ' || fitting_text || ', and '
            ELSE 'If ' || fitting_text || ' is enough for them, ask for that, and '
        END
        || CASE WHEN resource = 'gpus' THEN '' ELSE wanted_fit || ' will fit on a worker.' END
        AS next_step
    FROM worded
)

SELECT
    cause,
    cost_s,
    coalesce(
        (SELECT message FROM evidence),
        'Tasks of different sizes did not fit together on the workers, and left cores idle.'
    ) AS message,
    (SELECT next_step FROM evidence) AS next_step,
    'resource_usage' AS report,
    ARRAY(
        SELECT task_id FROM task
        WHERE run_id = :run_id AND coalesce(category, '') = (SELECT category FROM worst)
    ) AS task_ids
FROM finding_cost
WHERE run_id = :run_id AND finding = 'idle_cores' AND is_significant;
