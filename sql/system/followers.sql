-- ---
-- needs: [entities/collector, lib/util/words, system/locks]
-- public: [sweep_live_runs]
-- ---

-- A follower that is killed cannot say so. Its lock goes with its session, and whoever looks next
-- corrects its run.

-- What is to be said of a run's followers and collectors, by topic, as in `run.notes`.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION live_run_notes(of_run integer) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT jsonb_strip_nulls(jsonb_build_object(
        'ranks', string_agg(clause, '; ' ORDER BY state DESC),
        'follower', CASE
            WHEN
                (SELECT state = 'live' FROM run WHERE run_id = of_run)
                AND follower_lock_key(of_run) != all(held_locks())
                THEN 'it was being followed, and that stopped before the run had ended'
        END
        ))
    FROM (
        SELECT
            state,
            names_text(array_agg(name)) || CASE state
                WHEN 'missing' THEN ' went missing, and has only the calls up to then'
                WHEN 'cut' THEN ' stopped before the end of its trace'
                ELSE ' has not joined'
            END AS clause
        FROM missing_ranks(of_run)
        GROUP BY state
    ) AS told;
END;

-- Makes a live run `incomplete` if its followers have gone, and notes the ranks that have. Every
-- command of runsilo starts with this.
--
-- Example: SELECT sweep_live_runs()
CREATE FUNCTION sweep_live_runs() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '200ms'
AS $$
DECLARE
    live record;
    told jsonb;
BEGIN
    FOR live IN
        SELECT run_id, notes FROM public.run
        WHERE state = 'live' AND current_setting('transaction_read_only') = 'off'
    LOOP
        told := runsilo_lib.live_run_notes(live.run_id);
        CONTINUE WHEN live.notes - 'ranks' || told = live.notes;
        -- A follower that starts takes its lock before it changes the row, so look again.
        PERFORM FROM public.run WHERE run_id = live.run_id AND state = 'live' FOR UPDATE SKIP LOCKED;
        CONTINUE WHEN NOT FOUND;
        told := runsilo_lib.live_run_notes(live.run_id);
        UPDATE public.run
        SET
            notes = notes - 'ranks' || told,
            state = CASE WHEN told ? 'follower' THEN 'incomplete' ELSE state END
        WHERE run_id = live.run_id;
    END LOOP;
END
$$;
