-- ---
-- needs: [lib/graph/schedule, lib/replay/changes, lib/replay/types]
-- ---

-- The exact replay: a simulation of every attempt.

-- The order in which queued attempts are tried. It is the real order of dispatch, or with the
-- remedy `task_order`, the longest remaining chain first, going by the mean time of each category.
--
-- Arguments:
--   model: The run.
--   change: The change.
--
-- Columns:
--   id: The attempt.
--   priority: Its place in that order, from 1.
CREATE FUNCTION dispatch_order(model replay_model, change replay_change)
RETURNS TABLE (id integer, priority integer)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH expected AS (
        SELECT
            array_agg(id) AS ids,
            array_agg(mean_s) AS weights
        FROM (
            SELECT
                id,
                avg(end_s - start_s) OVER (PARTITION BY category) AS mean_s
            FROM unnest((model).attempts)
            WHERE 'task_order' = any((change).remedies)
        ) AS averaged
    )

    SELECT
        id,
        row_number() OVER (ORDER BY remaining.end_s DESC, id ASC)::integer
    FROM generate_series(1, cardinality((model).attempts)) AS id
    LEFT JOIN schedule(
        (SELECT ids FROM expected), (SELECT weights FROM expected),
        CASE WHEN 'task_order' = any((change).remedies) THEN (model).children END, (model).parents
    ) AS remaining USING (id);
END;

-- The makespan of a run under a change. Null if some attempt would find no worker.
--
-- The engine does one thing at a time. Of the actions that are possible, it takes the one that
-- really came first. An attempt holds its need from its dispatch until it is collected. The program
-- submits a task once as many attempts have been collected as really had been by then. Attempts
-- with like needs share a queue, of which only the head is tried, on its real worker first.
--
-- Arguments:
--   model: The run.
--   change: The change.
CREATE FUNCTION replay_exactly(model replay_model, change replay_change) RETURNS float8
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
AS $$
DECLARE
    size CONSTANT integer := cardinality(model.attempts);
    -- Stages must follow one another, and their order is known only from their submission.
    is_ungated CONSTANT boolean :=
        change.remedies && '{held_back, little_parallelism}' AND NOT model.has_stages;
    has_edges CONSTANT boolean := ('little_parallelism' = ANY(change.remedies)) IS NOT TRUE;
    slack CONSTANT float8 := 1e-6;
    -- Workers that connect this close together are taken to have come at once.
    moment CONSTANT float8 := 0.01;

    -- By attempt: its times under the change, and its real ones, which order the actions.
    submit_s float8[]; send_s float8[]; after_send_s float8[]; stage_s float8[]; run_s float8[];
    fetch_s float8[];
    retry_wait_s float8[]; block_s float8[];
    real_ready_s float8[]; real_dispatch_s float8[]; real_collect_s float8[];
    need_cores float8[]; need_memory float8[]; need_disk float8[]; need_gpus float8[];
    needs_all boolean[]; is_proportional boolean[]; need_slots integer[];
    gates integer[]; retries integer[]; is_speculative boolean[]; setups integer[];
    homes integer[]; placed_on integer[]; awaited integer[];
    -- The children of attempt i are children[first_child[i] : first_child[i + 1] - 1].
    first_child integer[]; children integer[];

    -- By worker. `origins` has the real worker that each is a copy of.
    origins integer[]; absent_until_s float8[]; leave_s float8[]; all_cores float8[];
    memory_per_core float8[]; free_slots float8[]; paces float8[];
    free_cores float8[]; free_memory float8[]; free_disk float8[]; free_gpus float8[];

    -- By worker and setup, as worker * setup_count + setup. The first two go by the real worker.
    setup_count integer; setup_send_s float8[]; setup_wait_s float8[]; set_up_s float8[];

    -- Each queue is a binary heap of priorities. Item n of queue q is heaps[heap_starts[q] + n].
    queues integer[]; priorities integer[]; by_priority integer[];
    heaps integer[] := array_fill(0, ARRAY[size]);
    heap_starts integer[]; heap_sizes integer[];
    -- The attempts that have ended and are not collected, by their places in the real order of
    -- that.
    collect_places integer[]; by_collect_place integer[];
    ended integer[] := '{}';
    submissions integer[];
    submitted integer := 0;
    collected integer := 0;

    -- Each worker is added here when it gains room. A queue's cursor has passed those that failed
    -- it.
    roomy integer[] := '{}';
    cursors integer[];

    -- What is to happen, by time: attempt i ends, retry size + i is released, or worker -w is
    -- there.
    event_times float8[]; event_codes integer[];
    next_event integer := 1;
    new_times float8[] := '{}'; new_codes integer[] := '{}';
    released integer[] := '{}';

    now_s float8 := 0;
    tail_s float8;
    i integer; w integer; place integer; chosen integer; chosen_worker integer;
    to_submit integer; to_collect integer; heap integer; below integer; moved integer;
BEGIN
    SELECT
        array_agg(id), array_agg(join_s), array_agg(worker.leave_s), array_agg(cores),
        array_agg(memory_bytes), array_agg(disk_bytes), array_agg(gpus),
        array_agg(coalesce(nullif(memory_bytes, 'infinity') / cores, 0)), array_agg(call_slots),
        array_agg(slowness)
    INTO
        origins, absent_until_s, leave_s, all_cores, free_memory, free_disk, free_gpus,
        memory_per_core, free_slots, paces
    FROM changed_workers(model.workers, change) AS worker;
    free_cores := all_cores;
    SELECT array_agg(join_s ORDER BY join_s, n), array_agg(-n ORDER BY join_s, n)
    INTO event_times, event_codes
    FROM unnest(absent_until_s) WITH ORDINALITY AS worker (join_s, n);

    WITH part AS MATERIALIZED (SELECT * FROM changed_parts(model, change)),

    summed AS (
        SELECT
            attempt AS id,
            sum(seconds) FILTER (WHERE phase = 'submit') AS submitting,
            sum(seconds) FILTER (WHERE phase = 'dispatch') AS sending,
            sum(seconds) FILTER (WHERE phase = 'after_dispatch') AS after_sending,
            sum(seconds) FILTER (WHERE phase = 'stage') AS staging,
            -- Slowness belongs to whichever worker an attempt goes to.
            sum(seconds) FILTER (WHERE phase = 'run' AND finding IS DISTINCT FROM 'slow_host')
            AS running,
            sum(seconds) FILTER (WHERE phase = 'collect') AS fetching,
            sum(seconds) FILTER (WHERE phase = 'retry_wait') AS waiting,
            sum(seconds) FILTER (WHERE phase = 'block') AS blocking
        FROM part
        GROUP BY attempt
    ),

    -- A worker that never ran a category is taken to need the mean setup of those that did.
    setup AS MATERIALIZED (
        SELECT
            category,
            worker,
            dense_rank() OVER (ORDER BY category)::integer AS number,
            coalesce(sum(seconds) FILTER (WHERE phase = 'setup_send'), 0) AS sending,
            coalesce(sum(seconds) FILTER (WHERE phase = 'setup_wait'), 0) AS waiting
        FROM part
        WHERE category IN (SELECT category FROM part WHERE phase IN ('setup_send', 'setup_wait'))
        GROUP BY category, worker
    ),

    usual_setup AS MATERIALIZED (
        SELECT category, number, avg(sending) AS sending, avg(waiting) AS waiting
        FROM setup
        GROUP BY category, number
    ),

    setup_table AS (
        SELECT
            array_agg(coalesce(setup.sending, usual_setup.sending) ORDER BY worker, number)
            AS sends,
            array_agg(coalesce(setup.waiting, usual_setup.waiting) ORDER BY worker, number) AS waits
        FROM usual_setup
        CROSS JOIN generate_series(1, cardinality(model.workers)) AS worker
        LEFT JOIN setup USING (number, worker)
    ),

    sent AS MATERIALIZED (
        SELECT
            logged.*,
            changed_need(logged, change) AS wanted,
            lead(id) OVER of_task AS retry,
            lag(done_s) OVER of_task > dispatch_s AS overlaps_previous
        FROM unnest(model.attempts) AS logged
        WINDOW of_task AS (PARTITION BY task_id ORDER BY id)
    ),

    queued AS (
        SELECT
            sent.*,
            priority,
            dense_rank() OVER (
                ORDER BY
                    (wanted).cores, (wanted).gpus, (wanted).is_whole_worker, is_call,
                    round(ln(1 + (wanted).memory_bytes) * 3), round(ln(1 + (wanted).disk_bytes))
            )::integer AS queue
        FROM sent
        INNER JOIN dispatch_order(model, change) USING (id)
    ),

    listed AS (
        SELECT
            *,
            row_number() OVER (ORDER BY collect_s, id)::integer AS collect_place
        FROM queued
        LEFT JOIN summed USING (id)
        LEFT JOIN (SELECT category, number FROM usual_setup) AS numbered USING (category)
        LEFT JOIN (
            SELECT origin AS worker, min(n)::integer AS home
            FROM unnest(origins) WITH ORDINALITY AS copy (origin, n)
            GROUP BY origin
        ) AS first_copy USING (worker)
        ORDER BY id
    )

    SELECT
        array_agg(coalesce(submitting, 0)), array_agg(coalesce(sending, 0)),
        array_agg(coalesce(after_sending, 0)), array_agg(coalesce(staging, 0)),
        array_agg(greatest(0, running)),
        array_agg(coalesce(fetching, 0)), array_agg(coalesce(waiting, 0)),
        array_agg(coalesce(blocking, 0)),
        array_agg(ready_s), array_agg(dispatch_s), array_agg(collect_s),
        array_agg(least((wanted).cores, (SELECT max(each) FROM unnest(all_cores) AS each))),
        array_agg((wanted).memory_bytes), array_agg((wanted).disk_bytes), array_agg((wanted).gpus),
        array_agg((wanted).is_whole_worker AND change.pool_factor IS DISTINCT FROM 'infinity'),
        array_agg((wanted).is_proportional), array_agg(is_call::integer),
        array_agg(CASE
            WHEN is_ungated AND is_submitted THEN 0
            ELSE width_bucket(
                ready_s, ARRAY(SELECT done_s FROM sent WHERE done_s > dispatch_s ORDER BY done_s)
            )
        END),
        array_agg(coalesce(retry, 0)), array_agg(coalesce(overlaps_previous, FALSE)),
        array_agg(coalesce(number, 0)), array_agg(coalesce(home, 1)),
        array_agg(queue), array_agg(priority), array_agg(collect_place),
        array_agg(id ORDER BY priority), array_agg(id ORDER BY collect_place),
        array_agg(id ORDER BY ready_s, task_id) FILTER (WHERE previous IS NULL),
        ARRAY(SELECT sum(count(*)) OVER (ORDER BY queue) - count(*) FROM queued GROUP BY queue),
        array_fill(0, ARRAY[max(queue)]), array_fill(1, ARRAY[max(queue)]),
        (SELECT count(*) FROM usual_setup),
        (SELECT sends FROM setup_table), (SELECT waits FROM setup_table),
        (SELECT coalesce(sum(seconds), 0) FROM part WHERE phase = 'tail')
    INTO
        submit_s, send_s, after_send_s, stage_s, run_s, fetch_s, retry_wait_s, block_s,
        real_ready_s, real_dispatch_s, real_collect_s,
        need_cores, need_memory, need_disk, need_gpus, needs_all, is_proportional, need_slots,
        gates, retries, is_speculative, setups, homes,
        queues, priorities, collect_places, by_priority, by_collect_place,
        submissions, heap_starts, heap_sizes, cursors, setup_count, setup_send_s, setup_wait_s,
        tail_s
    FROM listed;
    placed_on := homes;
    set_up_s := array_fill(-1, ARRAY[cardinality(origins) * setup_count]);

    -- Besides its parents, each attempt awaits its submission or the end of its retry wait.
    WITH link AS MATERIALIZED (
        SELECT * FROM unnest(model.parents, model.children) AS link (parent, child) WHERE has_edges
    ),

    counted AS (
        SELECT
            id,
            1 + coalesce(incoming.edges, 0) AS conditions,
            1 + sum(coalesce(outgoing.edges, 0)) OVER (ORDER BY id) AS next_first
        FROM generate_series(1, size) AS id
        LEFT JOIN (SELECT child AS id,
        count(*) AS edges FROM link GROUP BY 1) AS incoming USING (id)
        LEFT JOIN (SELECT parent AS id,
        count(*) AS edges FROM link GROUP BY 1) AS outgoing USING (id)
    )

    SELECT
        array_agg(conditions ORDER BY id), 1 || array_agg(next_first::integer ORDER BY id),
        ARRAY(SELECT child FROM link ORDER BY parent)
    INTO awaited, first_child, children
    FROM counted;

    WHILE collected < size LOOP
        -- Schedule what the last action brought about.
        FOR n IN 1..cardinality(new_codes) LOOP
            place := greatest(next_event - 1, width_bucket(new_times[n], event_times));
            event_times := event_times[next_event:place] || new_times[n] || event_times[place + 1:];
            event_codes := event_codes[next_event:place] || new_codes[n] || event_codes[place + 1:];
            next_event := 1;
        END LOOP;
        new_times := '{}';
        new_codes := '{}';

        -- Take in what has happened by now.
        WHILE event_times[next_event] <= now_s + slack LOOP
            i := event_codes[next_event];
            next_event := next_event + 1;
            IF i < 0 THEN
                roomy := array_append(roomy, -i);
            ELSIF i > size THEN
                released := array_append(released, i - size);
            ELSE
                place := width_bucket(collect_places[i], ended);
                ended := ended[:place] || collect_places[i] || ended[place + 1:];
                IF first_child[i] < first_child[i + 1] THEN
                    released := released || children[first_child[i]:first_child[i + 1] - 1];
                END IF;
            END IF;
        END LOOP;
        FOREACH i IN ARRAY released LOOP
            awaited[i] := awaited[i] - 1;
            CONTINUE WHEN awaited[i] > 0;
            heap := heap_starts[queues[i]];
            place := heap_sizes[queues[i]] + 1;
            heap_sizes[queues[i]] := place;
            WHILE place > 1 AND heaps[heap + place / 2] > priorities[i] LOOP
                heaps[heap + place] := heaps[heap + place / 2];
                place := place / 2;
            END LOOP;
            heaps[heap + place] := priorities[i];
        END LOOP;
        released := '{}';

        -- Find the first of the queues' heads that has room somewhere.
        chosen := NULL;
        FOR queue IN 1..cardinality(heap_sizes) LOOP
            CONTINUE WHEN heap_sizes[queue] = 0;
            i := by_priority[heaps[heap_starts[queue] + 1]];
            CONTINUE WHEN priorities[i] > priorities[chosen];
            w := homes[i];
            WHILE
                absent_until_s[w] > now_s + moment OR leave_s[w] < now_s
                OR free_cores[w] + slack
                < CASE WHEN needs_all[i] THEN all_cores[w] ELSE need_cores[i] END
                OR free_memory[w] + 1 < need_memory[i] OR free_disk[w] + 1 < need_disk[i]
                OR free_gpus[w] + slack < need_gpus[i] OR free_slots[w] < need_slots[i]
                OR (is_proportional[i] AND free_memory[w] + 1 < memory_per_core[w] * need_cores[i])
            LOOP
                IF w = roomy[cursors[queue]] THEN
                    cursors[queue] := cursors[queue] + 1;
                END IF;
                w := roomy[cursors[queue]];
            END LOOP;
            IF w IS NOT NULL THEN
                chosen := i;
                chosen_worker := w;
            END IF;
        END LOOP;

        to_collect := by_collect_place[ended[1]];
        to_submit := submissions[submitted + 1];
        -- Whether a long pause of the program comes just before an event must not be left to
        -- chance.
        IF gates[to_submit] > collected
        OR event_times[next_event] - now_s < submit_s[to_submit] / 100
        THEN
            to_submit := NULL;
        END IF;
        IF real_collect_s[to_collect]
            <= least(real_ready_s[to_submit], real_dispatch_s[chosen], 'infinity')
        THEN
            i := to_collect;
            w := placed_on[i];
            now_s := now_s + fetch_s[i];
            collected := collected + 1;
            ended := ended[2:];
            free_cores[w] := free_cores[w] + need_cores[i];
            free_memory[w] := free_memory[w] + need_memory[i];
            free_disk[w] := free_disk[w] + need_disk[i];
            free_gpus[w] := free_gpus[w] + need_gpus[i];
            free_slots[w] := free_slots[w] + need_slots[i];
            roomy := array_append(roomy, w);
            IF block_s[i] > 0 THEN
                absent_until_s[w] := greatest(absent_until_s[w], now_s + block_s[i]);
                new_times := ARRAY[absent_until_s[w]];
                new_codes := ARRAY[-w];
            END IF;
            IF NOT is_speculative[retries[i]] THEN
                new_times := new_times || (now_s + retry_wait_s[retries[i]]);
                new_codes := new_codes || (size + retries[i]);
            END IF;
        ELSIF real_ready_s[to_submit] <= least(real_dispatch_s[chosen], 'infinity') THEN
            now_s := now_s + submit_s[to_submit];
            submitted := submitted + 1;
            released := ARRAY[to_submit];
        ELSIF chosen IS NOT NULL THEN
            i := chosen;
            w := chosen_worker;
            placed_on[i] := w;
            heap := heap_starts[queues[i]];
            moved := heaps[heap + heap_sizes[queues[i]]];
            heap_sizes[queues[i]] := heap_sizes[queues[i]] - 1;
            place := 1;
            LOOP
                below := 2 * place
                + (heaps[heap + 2 * place + 1] < heaps[heap + 2 * place])::integer;
                EXIT WHEN (2 * place <= heap_sizes[queues[i]]
                AND heaps[heap + below] < moved) IS NOT TRUE;
                heaps[heap + place] := heaps[heap + below];
                place := below;
            END LOOP;
            heaps[heap + place] := moved;
            IF needs_all[i] THEN
                need_cores[i] := all_cores[w];
            END IF;
            IF is_proportional[i] THEN
                need_memory[i] := greatest(need_memory[i], memory_per_core[w] * need_cores[i]);
            END IF;
            free_cores[w] := free_cores[w] - need_cores[i];
            free_memory[w] := free_memory[w] - need_memory[i];
            free_disk[w] := free_disk[w] - need_disk[i];
            free_gpus[w] := free_gpus[w] - need_gpus[i];
            free_slots[w] := free_slots[w] - need_slots[i];
            now_s := now_s + send_s[i];
            place := CASE WHEN setups[i] > 0 THEN (w - 1) * setup_count + setups[i] END;
            IF set_up_s[place] < 0 THEN
                now_s := now_s + setup_send_s[(origins[w] - 1) * setup_count + setups[i]];
                set_up_s[place] := now_s + setup_wait_s[(origins[w] - 1) * setup_count + setups[i]];
            END IF;
            new_times := ARRAY[greatest(now_s, set_up_s[place]) + stage_s[i] + run_s[i] * paces[w]];
            new_codes := ARRAY[i];
            IF is_speculative[retries[i]] THEN
                new_times := new_times || (now_s + retry_wait_s[retries[i]]);
                new_codes := new_codes || (size + retries[i]);
            END IF;
            now_s := now_s + after_send_s[i];
        ELSE
            -- The engine is idle until the next event. With none to come, the run is stuck.
            now_s := event_times[next_event];
            EXIT WHEN now_s IS NULL;
        END IF;
    END LOOP;
    RETURN now_s + tail_s;
END
$$;
