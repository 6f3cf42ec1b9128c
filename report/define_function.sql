-- Defines report.:name, whose arguments are :list and whose columns have :names and :types.
WITH result AS (
    SELECT format(
            'RETURNS TABLE (%s) LANGUAGE sql STABLE PARALLEL RESTRICTED AS ',
            string_agg(format('%I %s', label, type_id::oid::regtype), ', ' ORDER BY place)
        ) AS clause
    FROM unnest(string_to_array(:names, ' '), string_to_array(:types, ' '))
        WITH ORDINALITY AS listed (label, type_id, place)
),

-- On Citus the body must be PL/pgSQL, which forbids an argument and a column of one name. So there
-- it goes into a private function whose arguments have other names.
definition (schema_name, function_name, arguments, body) AS (
    SELECT
        current_schema AS schema_name,
        'report_' || :name AS function_name,
        regexp_replace(:list, '(^|, )"', '\1"given_', 'g') AS arguments,
        :body AS body
    WHERE is_distributed()
    UNION ALL
    SELECT
        'report' AS schema_name,
        :name AS function_name,
        :list AS arguments,
        CASE
            WHEN is_distributed() THEN format(
                'SELECT * FROM %I(%s)', 'report_' || :name,
                (SELECT string_agg('$' || place, ', ') FROM generate_series(1, :argument_count) AS place)
            )
            ELSE :body
        END AS body
)

SELECT define_object(
        'FUNCTION', schema_name, function_name::name,
        format('(%s) %s%L', arguments, (SELECT clause FROM result), body), :about, :is_per_run
    )
FROM definition;
