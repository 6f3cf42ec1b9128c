-- GPUs are columns, as cores and memory are. Deriving each run again fills them.

ALTER TABLE attempt ADD COLUMN gpus double precision;
COMMENT ON COLUMN attempt.gpus IS
'GPUs that it was given, or else that it asked for. Null for none.';
COMMENT ON COLUMN attempt.cores IS
'Cores that it was given, or else that it asked for. A function call has 0, since its library '
'holds them; `attempt_resource.granted_cores` counts it as 1.';

ALTER TABLE worker ADD COLUMN gpus double precision;
COMMENT ON COLUMN worker.gpus IS 'GPUs that it offers. Null for none.';
