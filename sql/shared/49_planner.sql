-- These are called for run after run by queries that keep the planner's defaults. Each plans its
-- own work as a report on one run does: see db_guard_planner().
DO $$
DECLARE
    name regproc;
BEGIN
    FOREACH name IN ARRAY '{
        critical_phases, path_starts, setbacks, core_uses, path_stragglers, usual_cores,
        makespan_estimates, run_measures, makespan_parts
    }'::regproc[] LOOP
        EXECUTE format(
            'ALTER FUNCTION %s SET enable_nestloop = off SET enable_mergejoin = off '
            'SET enable_seqscan = off SET jit = off SET work_mem = ''64MB''',
            name
        );
    END LOOP;
END
$$;
