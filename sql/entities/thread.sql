-- The calls of function traces, and their totals. docs/functions.md has the definitions.

CREATE OR REPLACE VIEW thread AS
SELECT
    run_id,
    worker_id,
    name,
    host,
    attrs ->> 'program' AS program,
    coalesce(attrs ->> 'rank', attrs ->> 'pid', name) AS rank
FROM worker;
COMMENT ON VIEW thread IS 'The workers of a function trace.';
COMMENT ON COLUMN thread.run_id IS 'The run.';
COMMENT ON COLUMN thread.worker_id IS 'Its key in `worker`.';
COMMENT ON COLUMN thread.name IS '`PROCESS/THREAD`, or the thread alone if there is one process.';
COMMENT ON COLUMN thread.host IS 'Where it ran.';
COMMENT ON COLUMN thread.program IS 'Null unless the trace names it.';
COMMENT ON COLUMN thread.rank IS 'Its MPI rank, or else its process.';
