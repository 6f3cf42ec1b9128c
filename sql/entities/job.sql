-- ---
-- needs: [lib/util/time]
-- public: [job]
-- ---

-- One row per job of a Spark application.
--
-- Columns:
--   run_id: The run.
--   job: Spark's number for it.
--   start_s: When it was submitted. The oldest logs do not say.
--   duration_s: Null if it is open where the log ends.
--   outcome: `succeeded`, `failed`, `cancelled` if Spark found that it was not needed, or null.
--   stages: The names of the stages that it needs, skipped ones included.
CREATE VIEW job AS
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
