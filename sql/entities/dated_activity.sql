-- ---
-- needs:
--   - entities/activity
--   - entities/dated_attempt
--   - entities/dated_task
--   - entities/dated_transfer
--   - entities/dated_worker
--   - entities/lane
--   - entities/named_event
--   - lib/util/time
-- ---
CREATE OR REPLACE VIEW dated_activity AS
SELECT
    run_id, run.name AS run, worker, activity.name, operator,
    instant(started_at, start_s) AS start_at, duration_s
FROM activity INNER JOIN run USING (run_id) INNER JOIN lane USING (run_id, lane_id);

DO $$
DECLARE
    own record;
BEGIN
    FOR own IN
        SELECT relname, attname, replace(substr(relname, 7), 'named_', '') AS entity
        FROM pg_class INNER JOIN pg_attribute ON attrelid = pg_class.oid
        WHERE relnamespace = 'public'::regnamespace AND relname IN (
            'named_event', 'dated_task', 'dated_attempt', 'dated_worker', 'dated_transfer',
            'dated_activity'
        )
    LOOP
        IF own.relname <> 'named_event' THEN
            EXECUTE format('COMMENT ON VIEW %I IS %L', own.relname, format(
                '`%s`, with names and dates. A run whose clock is relative has no dates.',
                own.entity
            ));
        END IF;
        EXECUTE format('COMMENT ON COLUMN %I.%I IS %L', own.relname, own.attname, CASE
            WHEN own.attname IN ('run', 'task', 'worker', 'file', 'data', 'peer', 'log')
                THEN 'Its name.'
            WHEN own.attname = 'at' THEN 'Its time as a date.'
            WHEN own.attname LIKE '%\_at' THEN format('`%s_s` as a date.', left(own.attname, -3))
            WHEN own.attname IN ('time_s', 'duration_s') THEN 'In seconds.'
            WHEN own.attname IN ('category', 'host') THEN format('Its %s.', own.attname)
            ELSE format('As in `%s`.', own.entity)
        END);
    END LOOP;
END
$$;
