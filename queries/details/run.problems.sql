-- ---
-- title: Lines that could not be read
-- description: They are kept in the table load_problem.
-- params:
--   run_id: {type: run}
-- chart: {type: table}
-- ---
SELECT
    file AS log,
    line,
    reason,
    content
FROM load_problem WHERE run_id = :run_id ORDER BY 1, 2;
