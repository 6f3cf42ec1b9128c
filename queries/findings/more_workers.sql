-- ---
-- title: Would more workers help?
-- description: >
--   A note: the estimate for twice the workers, or the bound that holds and why there is no
--   estimate. It also says how the costs were found, if not by an exact replay.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH doubled AS (
    SELECT
        *,
        row(NULL, 2, NULL, NULL)::replay_change AS change
    FROM replayed
    WHERE has_ended OR refusal IS NOT NULL
)

SELECT
    'note' AS cause,
    NULL AS cost_s,
    CASE
        WHEN refusal IS NULL
            THEN sentence(
                'on twice the workers, the run as it is would take about ',
                time_text(estimate_of(model, change)),
                CASE
                    WHEN stretches IS NOT NULL
                        THEN '. These figures are approximate: a run of this size is replayed in '
                        || 'stretches and not task by task'
                END
            )
        ELSE sentence(
            'the run cannot be replayed, since ' || refusal,
            '. So a cost here is time on the critical path, and fixing it may save less',
            '. On any number of workers it would take at least '
            || time_text(CASE WHEN has_ended THEN nullif(least_makespan(:run_id, change), 0) END)
        )
    END AS message,
    CASE WHEN refusal IS NULL THEN 'what_if' END AS report
FROM doubled;
