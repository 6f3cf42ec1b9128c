-- NAME, or else a NAME-NUMBER that no run has.
--
-- Doubling and then halving finds the end of NAME-2, NAME-3... in a few steps, however many there
-- are.
--
-- Arguments:
--   of_owner: Whose run it is.
--   wanted: The name that it would like.
CREATE FUNCTION free_run_name(of_owner text, wanted text) RETURNS text
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    taken bigint := 1;
    free bigint;
    tried bigint;
BEGIN
    IF NOT EXISTS (SELECT FROM run WHERE owner = of_owner AND name = wanted) THEN
        RETURN wanted;
    END IF;
    WHILE free IS NULL OR free - taken > 1 LOOP
        tried := coalesce((taken + free) / 2, 2 * taken);
        IF EXISTS (SELECT FROM run WHERE owner = of_owner AND name = wanted || '-' || tried) THEN
            taken := tried;
        ELSE
            free := tried;
        END IF;
    END LOOP;
    RETURN wanted || '-' || free;
END
$$;

-- Gives a new run the name that it wants, or the next free one.
--
-- In two steps, since Citus lets no UPDATE call a function that reads tables.
--
-- Arguments:
--   of_run: The run's id.
--   wanted: The name that it would like.
CREATE FUNCTION name_run(of_run integer, wanted text) RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    of_owner CONSTANT text := (SELECT owner FROM run WHERE run_id = of_run);
    free CONSTANT text := free_run_name(of_owner, wanted);
BEGIN
    UPDATE run SET name = free WHERE run_id = of_run;
END
$$;

-- The id for a new run.
--
-- Rows that someone has put at an id before it was drawn must not become part of the next run.
CREATE FUNCTION draw_run_id() RETURNS integer
LANGUAGE plpgsql
AS $$
DECLARE
    drawn integer;
BEGIN
    LOOP
        drawn := nextval('run_id_seq');
        EXIT WHEN NOT EXISTS (SELECT FROM run WHERE run_id = drawn) AND NOT (
            EXISTS (SELECT FROM event WHERE run_id = drawn)
            OR EXISTS (SELECT FROM ident WHERE run_id = drawn)
            OR EXISTS (SELECT FROM load_problem WHERE run_id = drawn)
            OR EXISTS (SELECT FROM task WHERE run_id = drawn)
            OR EXISTS (SELECT FROM attempt WHERE run_id = drawn)
            OR EXISTS (SELECT FROM worker WHERE run_id = drawn)
            OR EXISTS (SELECT FROM edge WHERE run_id = drawn)
            OR EXISTS (SELECT FROM file WHERE run_id = drawn)
            OR EXISTS (SELECT FROM run_summary WHERE run_id = drawn)
        );
    END LOOP;
    RETURN drawn;
END
$$;
