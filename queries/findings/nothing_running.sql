-- ---
-- title: Time with nothing running
-- description: >
--   The part of the critical path in which no task ran at all, for want of tasks, workers or a
--   slot.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
SELECT
    sum(idle_s) AS cost_s,
    sentence(
        'nothing ran for ' || time_text(sum(idle_s)) || ', ',
        percent_text(sum(idle_s), makespan_of(:run_id)) || ' of the run, ',
        CASE phase
            WHEN 'not yet submitted' THEN 'because the next task had not been submitted yet'
            WHEN 'waiting for workers' THEN 'while tasks waited for a worker to connect'
            WHEN 'queued' THEN 'while jobs waited in the batch system''s queue'
            ELSE 'after the last task had ended'
        END
    ) AS message,
    CASE phase
        WHEN 'waiting for workers' THEN 'Start workers earlier, or keep a pool of them.'
        WHEN 'queued' THEN 'Ask for less, cluster short jobs, or use pilot jobs.'
        ELSE 'Look at what the submitting program does in that time.'
    END AS next_step,
    'critical_path' AS report
FROM critical_phase
WHERE
    run_id = :run_id
    AND phase IN ('not yet submitted', 'waiting for workers', 'queued', 'shutdown')
GROUP BY phase
HAVING sum(idle_s) > 0.15 * makespan_of(:run_id);
