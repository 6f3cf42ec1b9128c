-- ---
-- needs:
--   - lib/compare/measures
--   - lib/path/critical_attempts
--   - lib/path/critical_phases
--   - lib/path/setbacks
--   - lib/path/stragglers
--   - lib/replay/cores
--   - lib/replay/estimates
-- ---
CREATE OR REPLACE FUNCTION planner_guard() RETURNS text
LANGUAGE sql IMMUTABLE
RETURN 'SET enable_nestloop = off SET enable_mergejoin = off SET enable_seqscan = off '
    'SET jit = off SET work_mem = ''64MB''';
COMMENT ON FUNCTION planner_guard IS
'Internal: the clauses that make a function plan its work as db_guard_planner() has a report do.';

-- These are called for run after run by queries that keep the planner's defaults.
DO $$
DECLARE
    name regproc;
BEGIN
    FOREACH name IN ARRAY '{
        critical_phases, path_starts, setbacks, core_uses, path_stragglers, usual_cores,
        makespan_estimates, run_measures, makespan_parts
    }'::regproc[] LOOP
        EXECUTE format('ALTER FUNCTION %s %s', name, planner_guard());
    END LOOP;
END
$$;
