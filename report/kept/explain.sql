SELECT *
FROM json_to_recordset((SELECT content FROM kept)) AS report (
    finding text, cost_s float8, message text, next_step text, report text, cause text
)
WHERE :with_notes OR cause NOT IN ('note', 'hint');
