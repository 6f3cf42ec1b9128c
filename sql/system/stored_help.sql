-- ---
-- needs:
--   - lib/graph/drawing
--   - lib/levels/stored_levels
--   - lib/participation/paths
--   - lib/util/event_lookup
--   - lib/util/runs
--   - lib/util/worker_lists
-- stored: [store_help]
-- ---

-- Stores what the charts and the pages of a large run would take too long to work out when they are
-- asked. A smaller run gets nothing.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION store_help(of_run integer) RETURNS void
LANGUAGE plpgsql
AS $$
BEGIN
    IF NOT is_large_run(of_run) THEN
        RETURN;
    ELSIF has_entity(of_run, 'task') THEN
        PERFORM store_drawing(of_run);
        PERFORM store_levels(of_run);
        PERFORM store_worker_lists(of_run);
        PERFORM store_file_events(of_run);
    -- A dataflow trace's reports nearly all start from its paths. A trace of calls has other uses.
    ELSIF has_entity(of_run, 'message') AND NOT has_entity(of_run, 'stored_call') THEN
        PERFORM store_paths(of_run);
    END IF;
END
$$;
