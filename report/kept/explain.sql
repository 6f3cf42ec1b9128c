SELECT *
FROM json_to_recordset((SELECT content FROM kept)) AS report (
    finding text, cost_s float8, message text, next_step text, report text, cause text, params text,
    from_s float8, to_s float8, tasks json
)
WHERE :with_notes OR cause NOT IN ('note', 'hint');
