-- ---
-- title: Tokens by port
-- description: One row per port that a token has passed.
-- caption: How many tokens passed each port.
-- needs: [token]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   port: {description: Its dotted name.}
--   direction: {description: written or read.}
--   tokens: {description: On all its channels.}
--   rate: {description: "Tokens a second, over the whole run."}
-- chart: {type: bar, x: port, y: tokens, series: direction}
-- ---
SELECT
    port,
    CASE WHEN is_write THEN 'written' ELSE 'read' END AS direction,
    count(*) AS tokens,
    rounded(count(*) / (SELECT nullif(makespan_s, 0) FROM run WHERE run_id = :run_id)) AS rate
FROM token
WHERE run_id = :run_id
GROUP BY port, is_write
ORDER BY port ASC, direction ASC;
