-- Sets warehouse.code beside this program's :stamp. Both are "VERSION HASH SECONDS".
SELECT
    split_part(code, ' ', 2) = split_part(:stamp, ' ', 2) AS is_same,
    string_to_array(regexp_replace(code, ' \w+ ?', '.'), '.', '')::bigint[]
    < string_to_array(regexp_replace(:stamp, ' \w+ ?', '.'), '.')::bigint[] AS is_older,
    code
FROM warehouse;
