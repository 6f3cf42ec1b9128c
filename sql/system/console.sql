
-- Internal to the SQL console.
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
