-- ---
-- needs: [lib/identity/candidates]
-- ---

-- How many attempts or calls a run has finished, and how many calls its totals cover.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   finished: The attempts or calls that have finished.
--   profiled: The calls that its totals cover.
CREATE FUNCTION work_counts(of_run integer, OUT finished bigint, OUT profiled bigint)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT
        (SELECT count(*) FROM attempt WHERE run_id = of_run AND outcome IS NOT NULL)
        + count(dur_ns) FILTER (
            WHERE kind = 'span' AND NOT EXISTS (SELECT FROM task WHERE run_id = of_run)
        )
        + coalesce(sum(seq) FILTER (WHERE kind = 'span.model'), 0)::bigint,
        coalesce(sum(seq) FILTER (WHERE kind = 'span.total'), 0)::bigint
    FROM event
    WHERE run_id = of_run AND kind IN ('span', 'span.model', 'span.total');
END;

-- Which of two accounts of a run is the fuller: above 0 for the newcomer, and below 0 for the
-- stored one.
--
-- Arguments:
--   newcomer: The row of the run that has just been loaded.
--   stored: The row of a stored run.
CREATE FUNCTION compare_fullness(newcomer run, stored run) RETURNS integer
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    new_counts CONSTANT record := work_counts(newcomer.run_id);
    stored_counts CONSTANT record := work_counts(stored.run_id);
    longer_s CONSTANT float8 := coalesce(newcomer.makespan_s - stored.makespan_s, 0);
    -- Two logs of one run give its length a little differently.
    slack_s CONSTANT float8 := 1;
    are_complete CONSTANT boolean := newcomer.state = 'complete' AND stored.state = 'complete';
BEGIN
    RETURN coalesce(
        nullif(sign(new_counts.finished - stored_counts.finished), 0),
        CASE WHEN abs(longer_s) > slack_s AND NOT are_complete THEN sign(longer_s) END,
        nullif((newcomer.state = 'complete')::integer - (stored.state = 'complete')::integer, 0),
        nullif((stored.notes ? 'reduced')::integer - (newcomer.notes ? 'reduced')::integer, 0),
        nullif(sign(new_counts.profiled - stored_counts.profiled), 0),
        CASE WHEN newcomer.logs IS NOT NULL AND stored.logs IS NOT NULL THEN nullif(sign(
            (SELECT count(*) FROM jsonb_object_keys(newcomer.logs))
            - (SELECT count(*) FROM jsonb_object_keys(stored.logs))
        ), 0) END,
        nullif(sign(newcomer.events - stored.events), 0),
        -- An older parser may have kept more text, such as secrets, and is no fuller for that.
        CASE WHEN newcomer.parser_version IS DISTINCT FROM stored.parser_version THEN
            CASE WHEN is_newer_parser(newcomer.parser_version, stored.parser_version) THEN 1 ELSE -1 END
        END,
        sign(
            (SELECT coalesce(sum(length(attrs::text)), 0) FROM event WHERE run_id = newcomer.run_id)
            - (SELECT coalesce(sum(length(attrs::text)), 0) FROM event WHERE run_id = stored.run_id)
        )
    );
END
$$;
