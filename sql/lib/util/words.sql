CREATE OR REPLACE FUNCTION time_text(s double precision) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN s = 0 THEN '0 s'
    WHEN abs(s) < 0.001 THEN round(s::numeric * 1e6, 1)::text || ' µs'
    WHEN abs(s) < 1 THEN round(s::numeric * 1e3, 1)::text || ' ms'
    WHEN abs(s) < 120 THEN round(s::numeric, 1)::text || ' s'
    WHEN abs(s) < 7200 THEN round(s::numeric / 60, 1)::text || ' min'
    ELSE round(s::numeric / 3600, 1)::text || ' h'
END;
COMMENT ON FUNCTION time_text IS 'Seconds for a sentence, such as `2.5 ms`.';

-- For the sentences of findings and comparisons.

CREATE OR REPLACE FUNCTION count_text(n numeric, one text, many text DEFAULT NULL) RETURNS text
LANGUAGE sql STABLE
RETURN to_char(n, 'FM999,999,999,999,990') || ' '
    || CASE WHEN n = 1 THEN one ELSE coalesce(many, one || 's') END;
COMMENT ON FUNCTION count_text IS 'A count with its noun, such as `2 retries`.';

CREATE OR REPLACE FUNCTION percent_text(part float8, whole float8) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN round((100 * part / nullif(whole, 0))::numeric)::text || '%';
COMMENT ON FUNCTION percent_text IS 'A share for a sentence, such as `42%`.';

CREATE OR REPLACE FUNCTION size_text(bytes float8) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE
    WHEN bytes < 2 ^ 10 THEN round(bytes::numeric)::text || ' B'
    WHEN bytes < 2 ^ 20 THEN round((bytes / 2 ^ 10)::numeric, 1)::text || ' KiB'
    WHEN bytes < 2 ^ 30 THEN round((bytes / 2 ^ 20)::numeric, 1)::text || ' MiB'
    ELSE round((bytes / 2 ^ 30)::numeric, 1)::text || ' GiB'
END;
COMMENT ON FUNCTION size_text IS 'Bytes for a sentence, such as `1.5 GiB`.';

CREATE OR REPLACE FUNCTION names_text(names text[], noun text DEFAULT NULL) RETURNS text
LANGUAGE sql STABLE
AS $$
    WITH named AS (
        SELECT DISTINCT name, CASE WHEN name ~ '^[0-9]{1,18}$' THEN name::bigint END AS number
        FROM unnest(names) AS name
        WHERE name IS NOT NULL
    ),

    sorted AS (
        SELECT
            array_agg(name ORDER BY number, name COLLATE "C") AS list,
            count(*)::integer AS n,
            count(number) = count(*) AND max(number) - min(number) + 1 = count(*) AS is_range
        FROM named
    )

    SELECT coalesce(noun || CASE WHEN n = 1 THEN ' ' ELSE 's ' END, '') || CASE
        WHEN n <= 2 THEN array_to_string(list, ' and ')
        WHEN is_range THEN list[1] || ' to ' || list[n]
        WHEN n <= 5 THEN array_to_string(list[:n - 1], ', ') || ' and ' || list[n]
        ELSE array_to_string(list[:4], ', ') || ' and ' || count_text(n - 4, 'other')
    END
    FROM sorted
$$;
COMMENT ON FUNCTION names_text IS
'Names for a sentence, such as `tasks 5 to 8` or `a, b, c, d and 7 others`.';

CREATE OR REPLACE FUNCTION sentence(VARIADIC parts text[]) RETURNS text
LANGUAGE sql STABLE
RETURN (
    SELECT upper(left(joined, 1)) || substr(joined, 2) || '.'
    FROM rtrim(regexp_replace(array_to_string(parts, ''), '\s+', ' ', 'g'), '. ') AS joined
);
COMMENT ON FUNCTION sentence IS
'Its arguments on one line, with a capital and a full stop. Nulls are passed over.';

CREATE OR REPLACE FUNCTION tell(message text) RETURNS boolean
LANGUAGE plpgsql STABLE
AS $$
BEGIN
    IF message IS NOT NULL THEN
        RAISE WARNING USING MESSAGE = message, ERRCODE = '01RS0';
    END IF;
    RETURN TRUE;
END
$$;
COMMENT ON FUNCTION tell IS
'True, after a warning unless that is null. `report` prints it, and the page shows it.';
