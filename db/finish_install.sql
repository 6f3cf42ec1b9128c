-- The last step of install.c, once all views and functions are defined.
UPDATE warehouse SET retired_objects = drop_unused(retired_objects);

SELECT forward_retired(unnest(retired_objects)) FROM warehouse;

SELECT renew_grants();

-- Once more, for the functions behind the reports.
SELECT prepare_for_citus() WHERE is_distributed();

DROP FUNCTION installer_warn(text);
DROP FUNCTION drop_unused(text[]);
DROP FUNCTION entries_named(name, name);
DROP FUNCTION create_object(text, text, name, name, text);
DROP FUNCTION replace_in_place(text, text, name, name, text);
DROP FUNCTION set_aside(text, name);
DROP FUNCTION place_object(text, name, name, text);
DROP FUNCTION describe_object(text, text);
DROP FUNCTION define_object(text, name, name, text, text, boolean);
DROP FUNCTION forward_retired(text);
