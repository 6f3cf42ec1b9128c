-- The limits that findings and comparisons go by, each with its reason. Null for an unknown name.
--
-- Example: SELECT threshold('least_share')
--
-- Arguments:
--   name: The name of the limit.
CREATE FUNCTION threshold(name text) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE name
    -- Repeats of one run differ by up to a tenth, so a smaller saving could not be confirmed.
    WHEN 'least_share' THEN 0.1
    -- Nobody changes a program to save less than this.
    WHEN 'least_saving_s' THEN 1
    -- Failures are worth knowing of at a far lower cost, since they may get worse.
    WHEN 'least_share_lost' THEN 0.02
    -- With hindsight, the order of almost any run could be improved by a tenth.
    WHEN 'least_share_order' THEN 0.15
    -- Dropping dependencies or barriers shortens any graph somewhat, and may not be possible.
    WHEN 'least_share_doubtful' THEN 0.25
    -- Anomalous calls are few by definition, and so never take a large share.
    WHEN 'least_share_anomalies' THEN 0.01
    -- In a comparison, a cause or a phase that moved by less is within the scatter of repeats.
    WHEN 'least_change_share' THEN 0.03
    -- What accounts for less of a change in the makespan is not the reason for it.
    WHEN 'least_share_of_change' THEN 0.25
    -- A measure's change has passed a test for noise, so it only has to be noticeable.
    WHEN 'least_measure_share' THEN 0.01
    -- A replay that misses the run itself by more lacks something that mattered in it.
    WHEN 'most_replay_error' THEN 0.05
    -- Below this, a miss is the resolution of the log and not a fault of the replay.
    WHEN 'least_replay_error_s' THEN 0.25
    -- The dozen exact replays of so many attempts take about as long as a person will wait.
    WHEN 'most_exact_attempts' THEN 5000
    -- Each worker of a replay takes memory, and no engine that we read manages more.
    WHEN 'most_workers' THEN 200000
    -- Each run of a comparison is replayed, and the mean of so many is steady enough.
    WHEN 'most_replayed_runs' THEN 5
    -- A task is an outlier from this multiple of its category's median time or input.
    WHEN 'outlier_ratio' THEN 2
    -- Tukey's fence, in interquartile ranges of the logarithm, keeps a wide spread from counting.
    WHEN 'outlier_fence' THEN 1.5
    -- Fewer tasks give no quartiles to go by, so there an outlier must lead the next by a ratio.
    WHEN 'least_tasks_for_quartiles' THEN 10
    WHEN 'outlier_lead' THEN 1.75
    -- If more of a category is slow, that is a second kind of task.
    WHEN 'most_stragglers_share' THEN 0.1
    -- Hosts of one cluster commonly differ by a third.
    WHEN 'slow_host_ratio' THEN 1.5
    -- So many standard errors are not chance, even among many hosts.
    WHEN 'slow_host_errors' THEN 3
    -- Making a sandbox takes well under this, so a longer wait is for something to get ready.
    WHEN 'least_startup_s' THEN 0.5
    -- An engine acts on a free core well within this, so a retry that waits longer is held back.
    WHEN 'longest_reaction_s' THEN 2
    -- An engine may reuse a task's cores up to this long before it logs the end of that task.
    WHEN 'latest_notice_s' THEN 0.5
    -- A worker that gets nothing for so long after a failure has been set aside by the engine.
    WHEN 'least_block_s' THEN 5
    -- A request is too large if under this share of it is used, which leaves room for peaks.
    WHEN 'most_use_of_cores' THEN 0.5
    WHEN 'most_use_of_memory' THEN 0.25
    -- Smaller requests for memory keep no job from starting.
    WHEN 'least_memory_bytes' THEN 2 ^ 30
    -- A worker needs the rest of its disk for sandboxes.
    WHEN 'full_cache_share' THEN 0.9
    END::double precision;
