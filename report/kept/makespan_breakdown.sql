SELECT *
FROM json_to_recordset((SELECT content FROM kept)) AS report (
    part text, duration_s float8, makespan_pct float8
);
