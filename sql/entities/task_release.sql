-- ---
-- public: [task_release]
-- ---

-- One row per task that has parents.
--
-- Columns:
--   run_id: The run.
--   task_id: The task.
--   released_s: When the latest of its parents was done, of those that are. Null if none is.
CREATE VIEW task_release AS
SELECT
    edge.run_id,
    edge.child_id AS task_id,
    max(parent.done_s) AS released_s
FROM edge
INNER JOIN task AS parent ON edge.run_id = parent.run_id AND edge.parent_id = parent.task_id
GROUP BY edge.run_id, edge.child_id;
