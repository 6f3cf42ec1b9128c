-- What tells one run from another, what made its rows, and that a run belongs to one owner.

ALTER TABLE run
ADD COLUMN known_as text[] NOT NULL DEFAULT '{}',
ADD COLUMN logs jsonb,
ADD COLUMN parser text,
ADD COLUMN parser_version text,
ADD COLUMN parse_options jsonb NOT NULL DEFAULT '{}',
ADD COLUMN derived_by text NOT NULL DEFAULT '';

COMMENT ON COLUMN run.run_id IS 'Stays the same when the run is replaced by a fuller account.';
COMMENT ON COLUMN run.is_provisional IS
'Whether it was stored while its logs were followed. The next load of those logs replaces it.';
COMMENT ON COLUMN run.known_as IS
'Each `uid` that proves a log to be of this run, such as those that its logs would have alone. Its '
'own `uid` is not among them if another run could have the same.';
COMMENT ON COLUMN run.logs IS
'By name, the size in `bytes` and the `digest` of each main log as it was on disk. '
'Null for a pipe, '
'a database or a file of several runs, and for a run that runsilo 0.1.0 loaded.';
COMMENT ON COLUMN run.parser IS 'The parser that read its logs. Null if runsilo 0.1.0 loaded it.';
COMMENT ON COLUMN run.parser_version IS
'The version of runsilo that loaded it, and a hash of the source of its parsers.';
COMMENT ON COLUMN run.parse_options IS 'The `tz` and `keep` that it was loaded with, if any.';
COMMENT ON COLUMN run.derived_by IS 'A hash of the SQL that derived its entities.';

CREATE INDEX ON run USING gin (known_as) WITH (fastupdate = off); -- noqa: PRS, L017
CREATE INDEX ON run (started_at);
CREATE INDEX ON run (derived_by);

-- A run that named another owner's run as its parent was counted in that run's reports.
UPDATE run SET parent_run_id = NULL
WHERE parent_run_id IS NOT NULL AND NOT EXISTS (
    SELECT FROM run AS parent WHERE parent.run_id = run.parent_run_id AND parent.owner = run.owner
);
ALTER TABLE run ADD CONSTRAINT run_owner_key UNIQUE (run_id, owner);
ALTER TABLE run ADD CONSTRAINT parent_has_the_same_owner
FOREIGN KEY (parent_run_id, owner) REFERENCES run (run_id, owner);

-- The critical path steps back through a task's tries one at a time.
DROP INDEX attempt_run_id_task_id_idx;
CREATE INDEX ON attempt (run_id, task_id, try);
