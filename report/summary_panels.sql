-- The panels of a run's page from the top, each as a report and the arguments of its request.
-- :dashboards and :queries are the server's listings.
SELECT
    query ->> 'name',
    regexp_replace(substr(panel, length(query ->> 'name') + 1), '\s+(\w+)=', '&p=\1%3D', 'g')
FROM run
INNER JOIN run_summary USING (run_id)
CROSS JOIN jsonb_array_elements(:dashboards) AS dashboard
CROSS JOIN jsonb_array_elements_text(dashboard #> '{spec, panels}')
    WITH ORDINALITY AS listed (panel, place)
INNER JOIN jsonb_array_elements(:queries) AS query ON split_part(panel, ' ', 1) = query ->> 'name'
WHERE
    run_id = :run_id AND dashboard #> '{spec, page}' IS NULL
    AND coalesce(dashboard #> '{spec, systems}' ? system, TRUE)
    AND (query -> 'is_per_run')::boolean AND query -> 'needs' <@ to_jsonb(entities)
ORDER BY (dashboard #>> '{spec, order}')::integer, place;
