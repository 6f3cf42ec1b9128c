-- ---
-- public: [thread]
-- ---

-- The calls of function traces, and their totals. docs/functions.md has the definitions.

-- The workers of a function trace.
--
-- Columns:
--   run_id: The run.
--   worker_id: Its key in `worker`.
--   name: `PROCESS/THREAD`, or the thread alone if there is one process.
--   host: Where it ran.
--   program: Null unless the trace names it.
--   rank: Its MPI rank, or else its process.
CREATE VIEW thread AS
SELECT
    run_id,
    worker_id,
    name,
    host,
    attrs ->> 'program' AS program,
    coalesce(attrs ->> 'rank', attrs ->> 'pid', name) AS rank
FROM worker;
