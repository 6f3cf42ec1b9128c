-- ---
-- public: [time_text, short_text, count_text, percent_text, size_text, names_text, sentence, tell]
-- ---

-- Seconds for a sentence, such as `2.5 ms` or `2 h 13 min`.
--
-- Example: SELECT time_text(makespan_s) FROM run
--
-- Arguments:
--   s: The seconds.
CREATE FUNCTION time_text(s double precision) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN s = 0 THEN '0 s'
    WHEN abs(s) < 0.001 THEN round(s::numeric * 1e6, 1)::text || ' µs'
    WHEN abs(s) < 1 THEN round(s::numeric * 1e3, 1)::text || ' ms'
    WHEN abs(s) < 120 THEN round(s::numeric, 1)::text || ' s'
    WHEN abs(s) < 3599.5
        THEN div(round(s::numeric), 60)::text || ' min ' || (abs(round(s::numeric)) % 60)::text
        || ' s'
    ELSE
        div(round(s::numeric / 60), 60)::text || ' h '
        || (abs(round(s::numeric / 60)) % 60)::text || ' min'
    END;

-- A name for a sentence. One of over 40 characters loses its middle, since names often differ only
-- at their ends.
--
-- Example: SELECT short_text(name) FROM task
--
-- Arguments:
--   name: The name.
CREATE FUNCTION short_text(name text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN length(name) > 40 THEN left(name, 21) || '…' || right(name, 18) ELSE name END;

-- A count with its noun, such as `2 retries`.
--
-- Example: SELECT count_text(2, 'retry', 'retries')
--
-- Arguments:
--   n: The count.
--   one: The noun in the singular.
--   many: The noun in the plural, if that is not the singular with an s.
CREATE FUNCTION count_text(n numeric, one text, many text DEFAULT NULL) RETURNS text
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN to_char(n, 'FM999,999,999,999,990') || ' '
    || CASE WHEN n = 1 THEN one ELSE coalesce(many, one || 's') END;

-- A share for a sentence, such as `42%`.
--
-- Example: SELECT percent_text(21, 50)
--
-- Arguments:
--   part: The part.
--   whole: The whole.
CREATE FUNCTION percent_text(part float8, whole float8) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN round((100 * part / nullif(whole, 0))::numeric)::text || '%';

-- Bytes for a sentence, such as `1.5 GiB`.
--
-- Example: SELECT size_text(memory_bytes) FROM worker
--
-- Arguments:
--   bytes: The bytes.
CREATE FUNCTION size_text(bytes float8) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN bytes < 2 ^ 10 THEN round(bytes::numeric)::text || ' B'
    WHEN bytes < 2 ^ 20 THEN round((bytes / 2 ^ 10)::numeric, 1)::text || ' KiB'
    WHEN bytes < 2 ^ 30 THEN round((bytes / 2 ^ 20)::numeric, 1)::text || ' MiB'
    ELSE round((bytes / 2 ^ 30)::numeric, 1)::text || ' GiB'
    END;

-- Names for a sentence, such as `tasks 5 to 8` or `a, b, c, d and 7 others`.
--
-- Example: SELECT names_text(array_agg(name), 'task') FROM task
--
-- Arguments:
--   names: The names, in any order. Repeats and nulls are dropped.
--   noun: What they are, in the singular, to put before them.
CREATE FUNCTION names_text(names text[], noun text DEFAULT NULL) RETURNS text
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH named AS (
        SELECT DISTINCT
            name,
            CASE WHEN name ~ '^[0-9]{1,18}$' THEN name::bigint END AS number
        FROM unnest(names) AS name
        WHERE name IS NOT NULL
    ),

    sorted AS (
        SELECT
            array_agg(short_text(name) ORDER BY number, name COLLATE "C") AS list,
            -- Long names would bury the sentence, so fewer of those are given.
            CASE WHEN avg(length(name)) > 20 THEN 1 ELSE 4 END AS shown,
            count(*)::integer AS n,
            count(number) = count(*) AND max(number) - min(number) + 1 = count(*) AS is_range
        FROM named
    )

    SELECT coalesce(noun || CASE WHEN n = 1 THEN ' ' ELSE 's ' END, '') || CASE
        WHEN n <= 2 THEN array_to_string(list, ' and ')
        WHEN is_range THEN list[1] || ' to ' || list[n]
        WHEN n <= shown + 1 THEN array_to_string(list[:n - 1], ', ') || ' and ' || list[n]
        ELSE array_to_string(list[:shown], ', ') || ' and ' || count_text(n - shown, 'other')
        END
    FROM sorted;
END;

-- Joins texts into one line with a capital and a full stop.
--
-- Example: SELECT sentence('it took ', time_text(2.5))
--
-- Arguments:
--   parts: The texts. Nulls are skipped.
CREATE FUNCTION sentence(VARIADIC parts text[]) RETURNS text
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN (
    SELECT upper(left(joined, 1)) || substr(joined, 2) || '.'
    FROM rtrim(regexp_replace(array_to_string(parts, ''), '\s+', ' ', 'g'), '. ') AS joined
);

-- Gives the reader of a report a warning, and is always true. `report` prints the warning, and the
-- page shows it.
--
-- Example: SELECT name FROM run WHERE (SELECT tell('these are all the runs'))
--
-- Arguments:
--   message: The warning, or null for none.
CREATE FUNCTION tell(message text) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
BEGIN
    IF message IS NOT NULL THEN
        RAISE WARNING USING MESSAGE = message, ERRCODE = '01RS0';
    END IF;
    RETURN TRUE;
END
$$;
