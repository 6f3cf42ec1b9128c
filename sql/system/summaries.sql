-- ---
-- needs: [lib/util/runs, system/erase, system/locks]
-- ---

-- Charts that are worked out beforehand. report/summaries.h says when.

-- A text that changes when a run or one of its sub-workflows is loaded, and when runsilo is
-- upgraded.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION summary_stamp(of_run integer) RETURNS text
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT md5((SELECT code FROM warehouse) || string_agg(
        concat_ws(' ', run_id, state, extract(EPOCH FROM loaded_at)), ' ' ORDER BY run_id
        ))
    FROM run WHERE run_id = any(run_family(of_run));
END;

-- The rows of `timeline_row` that may lie in a stretch of time, and those of the workers.
--
-- Arguments:
--   of_run: The run's id.
--   low_s: The start of the stretch.
--   high_s: The end of the stretch.
CREATE FUNCTION timeline_between(of_run integer, low_s float8, high_s float8)
RETURNS SETOF timeline_row
LANGUAGE plpgsql STABLE
AS $$
BEGIN
    RETURN QUERY SELECT * FROM timeline_row WHERE run_id = of_run AND reach = -1;
    FOR power IN 0..coalesce((SELECT max(reach) FROM timeline_row WHERE run_id = of_run), -1) LOOP
        RETURN QUERY
        SELECT * FROM timeline_row
        WHERE run_id = of_run AND reach = power AND from_s BETWEEN low_s - 2 ^ power - 1 AND high_s;
    END LOOP;
END
$$;

-- Locks a run against change, and one of its charts against other processes. False if another
-- process has the chart, or the run has gone.
--
-- Arguments:
--   of_run: The run's id.
--   chart: A hash that stands for the chart.
--   waits: Whether to wait for the other process.
CREATE FUNCTION claim_summary(of_run integer, chart bigint, waits boolean)
RETURNS boolean
LANGUAGE plpgsql
AS $$
DECLARE
    key CONSTANT bigint := chart # of_run;
BEGIN
    PERFORM pg_advisory_xact_lock_shared(run_lock_key(owner, uid)) FROM run WHERE run_id = of_run;
    IF waits THEN
        PERFORM pg_advisory_xact_lock(key);
    END IF;
    RETURN pg_try_advisory_xact_lock(key) AND EXISTS (SELECT FROM run WHERE run_id = of_run);
END
$$;

-- Stores a chart's data with its run.
--
-- Arguments:
--   of_run: The run's id.
--   of_chart: A hash that stands for the chart.
--   own_data: The data.
CREATE FUNCTION keep_summary(of_run integer, of_chart bigint, own_data text) RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    own_stamp CONSTANT text := summary_stamp(of_run);
BEGIN
    INSERT INTO chart_summary VALUES (of_run, of_chart, own_stamp, own_data);
END
$$;

-- Deletes a run's stored charts if they are out of date.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION forget_stale_summaries(of_run integer) RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    own_stamp CONSTANT text := summary_stamp(of_run);
BEGIN
    IF EXISTS (SELECT FROM chart_summary WHERE run_id = of_run AND stamp <> own_stamp) THEN
        PERFORM erase_run(of_run, 'summaries');
    END IF;
END
$$;
