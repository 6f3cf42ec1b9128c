-- ---
-- title: Differences in the setup
-- description: >
--   One row per tag, setting, version or fact about workers that differs, and per category whose
--   usual request or grant does. Of hosts, only those that the other side lacks are named.
-- caption: The tags, settings, versions, workers and requests that differ.
-- params:
--   a: {type: runs, description: The baseline.}
--   b: {type: runs, description: What is compared with it.}
--   since:
--     type: text
--     default: null
--     description: Only runs that started since this, such as 2026-03-01 or 7 days.
--   last: {type: integer, default: null, description: Only so many of the latest runs.}
-- columns:
--   kind: {description: "tag, setting, version, workers, hosts, request or grant."}
--   name: {description: What differs.}
--   value_a: {description: Its values in A. Null if it has none.}
--   value_b: {description: Those in B.}
-- chart: {type: table}
-- ---
SELECT
    kind,
    name,
    value_a,
    value_b
FROM setup_changes(:'a', :'b', :'since', :last)
ORDER BY kind, name;
