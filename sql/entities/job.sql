-- ---
-- needs: [lib/util/time]
-- ---
CREATE OR REPLACE VIEW job AS
SELECT
    event.run_id,
    event.seq AS job,
    seconds(event.time_ns - run.origin_ns) AS start_s,
    seconds(event.dur_ns) AS duration_s,
    outcome.value AS outcome,
    string_to_array(event.attrs ->> 'stages', ' ') AS stages
FROM event
INNER JOIN run ON event.run_id = run.run_id
LEFT JOIN ident AS outcome
    ON event.run_id = outcome.run_id AND event.peer = outcome.id AND outcome.name = 'outcome'
WHERE event.kind = 'job';
COMMENT ON VIEW job IS 'One row per job of a Spark application.';
COMMENT ON COLUMN job.run_id IS 'The run.';
COMMENT ON COLUMN job.job IS 'Spark''s number for it.';
COMMENT ON COLUMN job.start_s IS 'When it was submitted. The oldest logs do not say.';
COMMENT ON COLUMN job.duration_s IS 'Null if it is open where the log ends.';
COMMENT ON COLUMN job.outcome IS '`succeeded`, `failed` or null.';
COMMENT ON COLUMN job.stages IS 'The names of the stages that it needs, skipped ones included.';
