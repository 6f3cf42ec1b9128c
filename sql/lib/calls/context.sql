-- ---
-- needs: [lib/calls/anomalies, lib/calls/calls]
-- public: [call_named, calls_around]
-- ---

-- What surrounds one call of a function trace.

-- The call that a name such as `0#17` stands for.
--
-- Example: SELECT * FROM call_named(1, '0#1')
--
-- Arguments:
--   of_run: The run's id.
--   name: The name of a worker, `#`, and an ordinal.
--
-- Columns:
--   worker_id: The worker.
--   ordinal: The place of the call among those entered on its worker.
CREATE FUNCTION call_named(
    of_run integer, name text, OUT worker_id integer, OUT ordinal bigint
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT
        worker_id,
        substring($2, '#(\d{1,18})$')::bigint
    FROM worker
    WHERE run_id = of_run AND worker.name = substring($2, '^(.*)#');
END;

-- A call with its context: the calls that it lies in, and the ten entered before and after it on
-- its worker.
--
-- Example: SELECT * FROM calls_around(1, 1, 1)
--
-- Arguments:
--   of_run: The run's id.
--   of_worker: A `worker_id`.
--   of_ordinal: The call's `ordinal`.
--
-- Columns:
--   ordinal: The place of the call among those entered on its worker.
--   part: `call`, `stack`, `before` or `after`.
--   depth: How many of these calls it lies in.
--   function: The name of the function.
--   start_ns: When it began.
--   inclusive_ns: Its time with its callees.
--   exclusive_ns: Its time without its callees.
CREATE FUNCTION calls_around(of_run integer, of_worker integer, of_ordinal bigint)
RETURNS TABLE (
    ordinal bigint, part text, depth integer, function text, start_ns bigint, inclusive_ns bigint,
    exclusive_ns bigint
)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
#variable_conflict use_column
DECLARE
    stack bigint[] := '{}';
    above bigint := of_ordinal;
    entered record;
BEGIN
    -- A caller was entered before its callee, so one pass backwards finds the whole stack.
    FOR entered IN
        SELECT seq, ref FROM event
        WHERE run_id = of_run AND kind IN ('span', 'span.kept') AND worker = of_worker
            AND seq <= of_ordinal
        ORDER BY seq DESC
    LOOP
        CONTINUE WHEN entered.seq <> above;
        stack := stack || above;
        above := entered.ref;
        EXIT WHEN above IS NULL;
    END LOOP;

    RETURN QUERY
    WITH lane AS MATERIALIZED (
        SELECT
            seq, ref, time_ns, dur_ns, value,
            CASE WHEN (SELECT has_operator_calls(of_run)) THEN peer ELSE data END AS function_id
        FROM event
        WHERE run_id = of_run AND kind IN ('span', 'span.kept') AND worker = of_worker
    ),

    near AS MATERIALIZED (
        SELECT * FROM lane WHERE seq = ANY(stack) OR seq BETWEEN of_ordinal - 10 AND of_ordinal + 10
    ),

    called AS (
        SELECT ref AS seq, sum(dur_ns)::bigint AS inner_ns FROM lane
        WHERE ref IN (SELECT seq FROM near)
        GROUP BY ref
    )

    SELECT
        seq,
        CASE
            WHEN seq = of_ordinal THEN 'call' WHEN seq = ANY(stack) THEN 'stack'
            WHEN seq < of_ordinal THEN 'before' ELSE 'after'
        END,
        (
            SELECT count(*)::integer FROM near AS other
            WHERE other.seq < near.seq
                AND coalesce(other.time_ns + other.dur_ns > near.time_ns, TRUE)
        ),
        named.value, time_ns, dur_ns,
        coalesce(near.value::bigint, dur_ns - least(dur_ns, coalesce(inner_ns, 0)))
    FROM near
    LEFT JOIN called USING (seq)
    LEFT JOIN function_names(of_run) AS named ON near.function_id = named.id
    WHERE of_ordinal = ANY(stack);
END
$$;

-- The counter samples and messages near a call, for the report anomaly_context.
--
-- Arguments:
--   of_run: The run's id.
--   of_worker: A `worker_id`.
--   from_ns: The start of the time in which messages are wanted.
--   start_ns: When the call began.
--   end_ns: When the call ended.
--   to_ns: The end of the time in which messages are wanted.
--
-- Columns:
--   part: `counter` or `message`.
--   name: The name of the counter or message.
--   time_ns: When it was sampled, sent or received.
--   value: The counter's value, or the message's bytes.
--   detail: How it relates to the call, in words.
CREATE FUNCTION instants_around(
    of_run integer, of_worker integer, from_ns bigint, start_ns bigint, end_ns bigint, to_ns bigint
)
RETURNS TABLE (part text, name text, time_ns bigint, value double precision, detail text)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH word AS MATERIALIZED (
        SELECT
            id,
            value
        FROM ident
        WHERE run_id = of_run
    ),

    sample AS (
        SELECT
            *,
            time_ns >= start_ns AS is_during,
            row_number()
            OVER (PARTITION BY data, peer, time_ns >= start_ns ORDER BY time_ns DESC, id DESC)
        FROM event
        WHERE
            run_id = of_run AND kind = 'counter' AND coalesce(worker, of_worker) = of_worker
            AND time_ns <= end_ns
    ),

    half AS (
        SELECT
            kind = 'send' OR (kind = 'message' AND peer = of_worker) AS is_send,
            time_ns + CASE WHEN kind = 'message' AND worker = of_worker THEN dur_ns ELSE 0 END
            AS at_ns,
            CASE WHEN kind = 'message' THEN worker + peer - of_worker END AS other,
            *
        FROM event
        WHERE run_id = of_run AND kind IN ('message', 'send', 'receive')
            AND of_worker IN (worker, peer)
    )

    SELECT
        'counter',
        word.value,
        time_ns,
        sample.value,
        CASE WHEN is_during THEN 'during the call' ELSE 'the latest before it' END
    FROM sample INNER JOIN word ON sample.data = word.id
    WHERE is_during OR row_number = 1
    UNION ALL
    SELECT
        'message',
        named.value,
        at_ns,
        half.value,
        CASE WHEN is_send THEN 'sent' ELSE 'received' END
        || coalesce(
            CASE WHEN is_send THEN ' to ' ELSE ' from ' END
            || coalesce(partner.value, 'rank ' || (attrs ->> 'partner')), ''
        )
        || coalesce(', tag ' || ref, '')
    FROM half
    LEFT JOIN word AS named ON half.data = named.id
    LEFT JOIN word AS partner ON half.other = partner.id
    WHERE at_ns BETWEEN from_ns AND to_ns;
END;

-- The rows of the report anomaly_context. With no call chosen, it takes the worst anomaly.
--
-- Arguments:
--   of_run: The run's id.
--   of_call: A call, as `WORKER#ORDINAL`.
--   method: `tail`, `hbos` or `sstd`.
--   of_worker: If given, the name of the call's worker.
--   of_function: If given, the name of the call's function.
--   of_index: If given, the call's `call_index`.
--
-- Columns:
--   part: What the row is, such as `stack`, `model` or `counter`.
--   name: The function, counter, message or host.
--   start_ns: When it began.
--   inclusive_ns: Its time with its callees.
--   exclusive_ns: Its time without its callees.
--   value: The call's score, or a counter's value.
--   call: The row's call, as `WORKER#ORDINAL`.
--   detail: More about it, in words.
CREATE FUNCTION call_context(
    of_run integer, of_call text, method text DEFAULT 'tail', of_worker text DEFAULT NULL,
    of_function text DEFAULT NULL, of_index bigint DEFAULT NULL
)
RETURNS TABLE (
    part text, name text, start_ns bigint, inclusive_ns bigint, exclusive_ns bigint,
    value double precision, call text, detail text
)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
#variable_conflict use_column
DECLARE
    wanted record;
    known_function integer;
    chosen record;
BEGIN
    -- All else is quicker once the function is known.
    SELECT * INTO wanted FROM call_named(of_run, of_call);
    known_function := CASE
        WHEN of_call IS NOT NULL THEN (
            SELECT min(CASE WHEN has_operator_calls(of_run) THEN peer ELSE data END) FROM event
            WHERE
                run_id = of_run AND kind IN ('span', 'span.kept') AND worker = wanted.worker_id
                AND seq = wanted.ordinal
        )
        WHEN of_function IS NOT NULL
            THEN (SELECT min(id) FROM function_names(of_run) WHERE value = of_function)
        WHEN of_worker IS NULL AND of_index IS NULL THEN (
            SELECT function_id FROM judged_calls(of_run, method)
            ORDER BY exclusive_ns - usual_ns DESC, worker_id, ordinal
            LIMIT 1
        )
    END;

    SELECT
        c.*, worker.name AS worker, worker.host, worker.attrs, named.value AS function,
        judged.score, judged.model,
        coalesce(worker.attrs ->> 'program', '') AS program
    INTO chosen
    FROM calls(of_run, known_function) AS c
    INNER JOIN worker ON worker.run_id = of_run AND c.worker_id = worker.worker_id
    INNER JOIN function_names(of_run) AS named ON c.function_id = named.id
    LEFT JOIN judged_calls(of_run, method, 97, known_function) AS judged
        ON c.worker_id = judged.worker_id AND c.ordinal = judged.ordinal
    WHERE
        CASE
            WHEN of_call IS NULL THEN judged.ordinal IS NOT NULL OR of_index IS NOT NULL
            ELSE c.worker_id = wanted.worker_id AND c.ordinal = wanted.ordinal
        END
        AND coalesce(worker.name = of_worker, TRUE) AND coalesce(named.value = of_function, TRUE)
        AND coalesce(c.call_index = of_index, TRUE)
    ORDER BY judged.exclusive_ns - judged.usual_ns DESC NULLS LAST, c.worker_id, c.ordinal
    LIMIT 1;
    IF NOT FOUND AND (of_call IS NOT NULL OR of_index IS NOT NULL) THEN
        RAISE invalid_parameter_value
        USING MESSAGE = 'no such call is stored',
            HINT = 'the report anomalies lists calls to ask for';
    ELSIF NOT FOUND THEN
        RETURN;
    END IF;

    RETURN QUERY
    WITH around AS MATERIALIZED (SELECT
    * FROM calls_around(of_run, chosen.worker_id, chosen.ordinal)),

    alike AS MATERIALIZED (
        SELECT * FROM modelled_calls(of_run, chosen.function_id) WHERE program = chosen.program
    ),

    fact AS (
        SELECT
            part, function AS name, start_ns, inclusive_ns, exclusive_ns,
            CASE part WHEN 'call'
                THEN chosen.score END AS value, chosen.worker || '#' || ordinal AS call,
            CASE part
                WHEN 'call'
                    THEN format('call %s of its function on %s', chosen.call_index, chosen.worker)
            END AS detail,
            CASE part WHEN 'stack' THEN -ordinal ELSE ordinal END AS place
        FROM around
        UNION ALL
        SELECT 'model', chosen.function, NULL, NULL, NULL, NULL, NULL,
            coalesce(chosen.model, method || ' does not flag it'), 0
        UNION ALL
        (
            SELECT
                'normal', chosen.function, start_ns, inclusive_ns, exclusive_ns, NULL,
                worker.name || '#' || ordinal, 'the stored call nearest the median', 0
            FROM alike
            INNER JOIN worker ON worker.run_id = of_run AND alike.worker_id = worker.worker_id
            WHERE (alike.worker_id, ordinal) <> (chosen.worker_id, chosen.ordinal)
            ORDER BY
                abs(exclusive_ns - coalesce(
                    (
                        SELECT min((attrs -> 'median')::float8) FROM event
                        LEFT JOIN ident ON ident.run_id = of_run AND event.peer = ident.id
                        WHERE
                            event.run_id = of_run AND kind = 'span.model'
                            AND data = chosen.function_id
                            AND coalesce(ident.value, '') = chosen.program
                    ),
                    (SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY exclusive_ns) FROM alike)
                )),
                alike.worker_id = chosen.worker_id DESC, start_ns
            LIMIT 1
        )
        UNION ALL
        SELECT
            'host', chosen.host, NULL, NULL, NULL, NULL, NULL,
            (SELECT string_agg(key || ' ' || value, ', ' ORDER BY key)
                FROM jsonb_each_text(chosen.attrs)), 0
        UNION ALL
        SELECT part, name, time_ns, NULL, NULL, value, NULL, detail, time_ns
        FROM instants_around(
            of_run, chosen.worker_id,
            (SELECT min(start_ns) FROM around WHERE ordinal >= chosen.ordinal - 10),
            chosen.start_ns, chosen.start_ns + coalesce(chosen.inclusive_ns, 0),
            greatest(chosen.start_ns + chosen.inclusive_ns, (SELECT max(start_ns) FROM around))
        )
    )

    SELECT part, name, start_ns, inclusive_ns, exclusive_ns, value, call, detail
    FROM fact
    ORDER BY
        array_position('{call,model,normal,host,stack,before,after,message,counter}', part),
        place, name;
END
$$;
