-- What a replay works on. docs/replay.md describes the method.

-- A worker as the replay has it. Times are seconds from the run's origin.
CREATE TYPE replay_worker AS (
    id integer,             -- from 1 by arrival, and shared with its copies
    join_s float8,
    leave_s float8,         -- infinity if it stayed for as long as there was work
    cores float8,
    memory_bytes float8,    -- infinity if not logged
    disk_bytes float8,      -- infinity if not logged
    gpus float8,
    call_slots float8,      -- how many function calls its libraries serve at once
    slowness float8,        -- tasks take this many times as long there as on a usual host
    is_lost boolean,
    is_replacement boolean, -- it came after the pool had reached its largest size
    busy_since_s float8,    -- an engine that was busy when it connected has been so since then
    delayed_by text         -- the finding that stands for most of that busy time
);

-- What an attempt takes of a worker.
CREATE TYPE replay_need AS (
    cores float8,
    memory_bytes float8,
    disk_bytes float8,
    gpus float8,
    is_whole_worker boolean, -- it asked for no cores, and gets all of whichever worker it goes to
    is_proportional boolean  -- it gets at least the share of a worker's memory that it has of cores
);

-- An attempt as it really went, with every time filled in and in order.
CREATE TYPE replay_attempt AS (
    id integer,             -- from 1 by dispatch
    task_id integer,
    try integer,
    category text,
    worker integer,         -- the id of a replay_worker
    outcome text,
    wasted_by text,         -- the finding that it belongs to, if it had to be done again
    is_call boolean,        -- a function call, which needs a slot of a library
    is_measured boolean,    -- the cores that its category uses were measured
    is_submitted boolean,   -- by the program. Retries and recovery tasks are the engine's own.
    previous integer,       -- the id of its task's previous attempt
    ready_s float8,
    release_s float8,       -- when it was ready and its parents had ended
    dispatch_s float8,
    sent_s float8,
    start_s float8,
    end_s float8,
    collect_s float8,       -- when the engine began to fetch its outputs
    done_s float8,
    transfer_s float8,      -- the part of its dispatch in which files were sent
    overhead_s float8,      -- the part of its execution that was the engine's
    need replay_need,
    lean_need replay_need   -- with no more memory, disk, GPUs and cores than it is known to use
);

-- A piece of an attempt's time. All time is made of these, so that removing a cause is leaving out
-- its parts. The phases are:
--   submit, dispatch, after_dispatch, collect: the engine is busy.
--   setup_send: the same, but only for the first attempt of its category on a worker.
--   setup_wait: the worker gets ready for that category.
--   setup_shared: the attempt waits for the setup that another began.
--   stage, run: the attempt is on its worker.
--   retry_wait: the engine holds a retry back.
--   block: the engine leaves the worker unused after this attempt.
--   tail: the run goes on after its last attempt.
CREATE TYPE replay_part AS (
    attempt integer,
    phase text,
    finding text, -- whose remedy removes it. Null if nothing does.
    at_s float8,  -- when it really began
    seconds float8
);

-- A stretch of a run that is too large for an exact replay.
CREATE TYPE replay_stretch AS (
    from_s float8,
    to_s float8,
    waiting_s float8,  -- the sum over attempts of the time for which they could have run
    held_back_s float8 -- the same for the time between their parents' end and their submission
);

-- A run, ready to be replayed.
CREATE TYPE replay_model AS (
    makespan_s float8,
    replayed_s float8,          -- the makespan of a replay with nothing changed
    refusal text,               -- why it cannot be replayed. Null if it can.
    engine_user text,           -- who used the engine's time: program, engine, or null if unknown
    has_stages boolean,
    has_ended boolean,          -- its log is whole, and no task is left
    resubmitted integer[],      -- the failed tasks that the program submitted again as new ones
    workers replay_worker[],
    attempts replay_attempt[],  -- with stretches, one for each class of like attempts
    parts replay_part[],        -- with stretches, summed by class, with at_s at a stretch's start
    parents integer[],          -- the edges between attempts
    children integer[],
    stretches replay_stretch[]  -- null if the replay is exact
);

-- What a replay does differently. Null changes nothing.
CREATE TYPE replay_change AS (
    remedies text[],      -- the findings whose causes are removed
    pool_factor float8,   -- multiplies the workers. Infinity gives each unlimited resources.
    faster_category text,
    speed_factor float8
);
