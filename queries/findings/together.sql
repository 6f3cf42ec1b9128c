-- ---
-- title: All findings together
-- description: >
--   A note: the saving if the causes of all findings were removed. It may be more or less than the
--   sum of their costs, since one cause can hide another.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
SELECT
    'note' AS cause,
    cost_s,
    sentence(
        'with all of these fixed, the run would take about ',
        time_text(makespan_of(:run_id) - cost_s)
    ) AS message
FROM finding_cost
WHERE run_id = :run_id AND finding = 'together' AND is_significant
    AND (SELECT has_ended FROM replayed);
