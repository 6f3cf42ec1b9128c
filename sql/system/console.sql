-- True, or raises an error if a row of the SQL console is too large to send.
--
-- Arguments:
--   row_bytes: The size of the row.
--   most_bytes: The limit.
CREATE FUNCTION row_fits(row_bytes integer, most_bytes integer) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE
AS $$
BEGIN
    IF row_bytes > most_bytes THEN
        RAISE 'a row has % bytes, and the limit is %', row_bytes, most_bytes
        USING ERRCODE = '54RS0';
    END IF;
    RETURN TRUE;
END
$$;
