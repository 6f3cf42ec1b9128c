-- ---
-- needs: [lib/util/time]
-- ---
CREATE OR REPLACE VIEW dated_task AS
SELECT
    run_id, run.name AS run, task.name AS task, category, role, task.state, tries,
    instant(started_at, done_s) AS done_at
FROM task INNER JOIN run USING (run_id);
