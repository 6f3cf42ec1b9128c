COMMENT ON COLUMN run.outcome IS
'`succeeded` or `failed`: by the engine''s exit code if it logs one, else by the results of its '
'jobs, else succeeded only if every task did. Null unless the log is complete.';

COMMENT ON COLUMN task.role IS
'`user`; `auxiliary` for staging jobs; `recovery` if it makes a lost file again; `library` for a '
'server of function calls; `service` if it runs beside the others until the engine stops it.';

COMMENT ON COLUMN attempt.execution_s IS
'`end_s` minus `start_s`, with no rounding error, less any time for which it was suspended.';

COMMENT ON TABLE load_problem IS 'One row per line that could not be read, wholly or in part.';
