-- ---
-- needs: [entities/token, lib/actors/links]
-- public: [repetitions]
-- ---

-- The repetition vector of a synchronous dataflow: how often each linked actor fires in one
-- iteration. There are no rows while a port's token rate is unknown, or if a rate varies.
--
-- It solves q[writer] * produced = q[reader] * consumed along the links, scaling up to stay whole.
--
-- Example: SELECT * FROM repetitions(1)
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   actor_id: The `worker_id` of the actor.
--   repetitions: Its firings in one iteration.
CREATE FUNCTION repetitions(of_run integer)
RETURNS TABLE (actor_id integer, repetitions numeric)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
#variable_conflict use_column
DECLARE
    writers integer[];
    readers integer[];
    produced numeric[];
    consumed numeric[];
    q numeric[] := '{}';
    part integer[];
    factor numeric;
    has_grown boolean;
BEGIN
    WITH ended AS MATERIALIZED (
        SELECT worker AS actor_id, seq AS firing FROM event
        WHERE run_id = of_run AND kind = 'span' AND dur_ns IS NOT NULL
    ),

    -- A rate is null unless every firing that has ended had the same.
    rate AS MATERIALIZED (
        SELECT
            port_id, channel, is_write,
            CASE
                WHEN min(tokens) = max(tokens) AND count(*) = min(firings) THEN min(tokens)
            END AS tokens
        FROM (
            SELECT actor_id, port_id, channel, is_write, count(*) AS tokens
            FROM token INNER JOIN ended USING (actor_id, firing)
            WHERE run_id = of_run
            GROUP BY actor_id, port_id, channel, is_write, firing
        ) AS counted
        INNER JOIN (SELECT actor_id, count(*) AS firings FROM ended GROUP BY 1)
            AS fired USING (actor_id)
        GROUP BY port_id, channel, is_write
    )

    SELECT array_agg(writer_id), array_agg(reader_id), array_agg(put.tokens), array_agg(got.tokens)
    INTO writers, readers, produced, consumed
    FROM links(of_run)
    LEFT JOIN rate AS put
        ON from_port_id = put.port_id AND from_channel = put.channel AND put.is_write
    LEFT JOIN rate AS got
        ON to_port_id = got.port_id AND to_channel = got.channel AND NOT got.is_write;
    IF writers IS NULL OR array_position(produced || consumed, NULL) IS NOT NULL THEN
        RETURN;
    END IF;

    FOR seed IN 1..cardinality(writers) LOOP
        CONTINUE WHEN q[writers[seed]] IS NOT NULL;
        part := ARRAY[writers[seed]];
        q[writers[seed]] := 1;
        LOOP
            has_grown := FALSE;
            FOR i IN 1..cardinality(writers) LOOP
                CONTINUE WHEN (q[writers[i]] IS NULL) = (q[readers[i]] IS NULL);
                factor := CASE
                    WHEN q[readers[i]] IS NULL
                        THEN consumed[i] / gcd(q[writers[i]] * produced[i], consumed[i])
                    ELSE produced[i] / gcd(q[readers[i]] * consumed[i], produced[i])
                END;
                FOREACH actor_id IN ARRAY part LOOP
                    q[actor_id] := round(q[actor_id] * factor);
                END LOOP;
                part := part || CASE WHEN q[readers[i]] IS NULL THEN readers[i] ELSE writers[i] END;
                IF q[readers[i]] IS NULL THEN
                    q[readers[i]] := div(q[writers[i]] * produced[i], consumed[i]);
                ELSE
                    q[writers[i]] := div(q[readers[i]] * consumed[i], produced[i]);
                END IF;
                has_grown := TRUE;
            END LOOP;
            EXIT WHEN NOT has_grown;
        END LOOP;
    END LOOP;
    FOR i IN 1..cardinality(writers) LOOP
        IF q[writers[i]] * produced[i] <> q[readers[i]] * consumed[i] THEN
            RETURN;
        END IF;
    END LOOP;
    RETURN QUERY SELECT DISTINCT id, q[id] FROM unnest(writers || readers) AS id;
END
$$;
