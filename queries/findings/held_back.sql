-- ---
-- title: Tasks held back
-- description: >
--   Tasks that the program submitted only after others had ended, while cores stood free. The logs
--   cannot tell whether it had to.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH submitted AS (
    SELECT
        count(*) AS tasks,
        count(*) FILTER (
            WHERE ready_s >= (SELECT min(done_s) FROM attempt WHERE run_id = :run_id)
        ) AS late
    FROM attempt
    WHERE run_id = :run_id AND try = 1
),

evidence AS (
    SELECT sentence(
            'the program submitted ' || to_char(late, 'FM999,999,990') || ' of ',
            count_text(tasks, 'task') || ' only after others had ended, and so kept ',
            (SELECT busy_cores_text(:run_id)) || ' busy on average'
        ) AS message
    FROM submitted
)

SELECT
    cause,
    cost_s,
    (SELECT message FROM evidence) AS message,
    'If these tasks do not need earlier results, submit them sooner.' AS next_step,
    'task_concurrency' AS report
FROM finding_cost
WHERE run_id = :run_id AND finding = 'held_back' AND is_significant;
