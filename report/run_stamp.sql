-- Changes whenever a run or a sub-workflow of it is replaced, rebuilt or tagged, or with
-- :is_wide, whenever any run is.
SELECT md5(string_agg(run_id || ' ' || xmin || ' ' || loaded_at, ' ' ORDER BY run_id))
FROM (
    SELECT
        run_id,
        xmin,
        loaded_at
    FROM run WHERE run_id = any(run_family(:run_id)) AND NOT :is_wide
    UNION ALL
    SELECT
        run_id,
        xmin,
        loaded_at
    FROM run WHERE :is_wide
) AS stamped;
