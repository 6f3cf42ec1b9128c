-- ---
-- needs: [lib/levels/level_bins, lib/levels/stays]
-- stored: [store_levels]
-- ---

-- Fills `drawn_level`, from which report/charts/step.sql draws a whole run. A chart has at most
-- 2,000 bins, and fewer the more workers share it. These are at least as fine, and their width is a
-- power of two, so that no rounding moves a change across the edge of several merged.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION store_levels(of_run integer) RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    span CONSTANT float8 := (SELECT greatest(1e-9, makespan_s) FROM run WHERE run_id = of_run);
    of_states CONSTANT float8 := 2 ^ ceil(ln(span / 4000) / ln(2));
    of_caches CONSTANT float8 := (
        SELECT 2 ^ ceil(ln(span / greatest(20, least(4000, 40000 / greatest(1, workers)))) / ln(2))
        FROM run_summary WHERE run_id = of_run
    );
    drawn record;
BEGIN
    FOR drawn IN
        SELECT 'task_concurrency' AS chart, of_states AS width
        UNION ALL
        SELECT 'worker_storage_consumption', of_caches
    LOOP
        INSERT INTO drawn_level
        SELECT of_run, drawn.chart, drawn.width, coalesce(series_id, 0), y, binned.*
        FROM (
            SELECT
                series_id,
                y,
                array_agg(from_s) AS rises,
                array_agg(to_s) FILTER (WHERE to_s IS NOT NULL) AS falls,
                array_agg(amount) FILTER (WHERE amount IS NOT NULL)
                || array_agg(-amount) FILTER (WHERE amount IS NOT NULL AND to_s IS NOT NULL)
                AS amounts
            FROM (
                -- Citus fails where the planner drops a branch, so each test is a subquery.
                SELECT * FROM state_stays(of_run) WHERE (SELECT drawn.chart = 'task_concurrency')
                UNION ALL
                SELECT * FROM cache_stays(of_run) WHERE (SELECT drawn.chart != 'task_concurrency')
            ) AS stay
            WHERE from_s IS NOT NULL
            GROUP BY series_id, y, NULL::xid
        ) AS line
        CROSS JOIN level_bins(rises, falls, amounts, 0, drawn.width) AS binned;
    END LOOP;

    INSERT INTO drawn_level
    SELECT
        run_id, 'worker_storage_consumption_percentage', width, series_id, y, bin, first_x, last_x,
        changes, disk_share(last, disk_bytes) - disk_share(last - net, disk_bytes),
        100 * moment / disk_bytes, disk_share(lowest, disk_bytes), disk_share(highest, disk_bytes)
    FROM (
        SELECT *, sum(net) OVER (PARTITION BY run_id, series_id ORDER BY bin) AS last
        FROM drawn_level
        WHERE run_id = of_run AND chart = 'worker_storage_consumption'
    ) AS stored
    INNER JOIN worker USING (run_id)
    WHERE series_id = worker_id AND disk_bytes > 0;
END
$$;
