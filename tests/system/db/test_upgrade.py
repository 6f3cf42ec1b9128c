"""What an earlier runsilo stored opens whole, and users' own objects come through an upgrade."""
import gzip
import re
import shlex
import subprocess

import pytest

from support import invariants
from support.harness import ROOT, Runsilo, finish
from support.samples import DATA, TINY

FIXTURES = DATA / "warehouses"
AGE = "UPDATE warehouse SET code = '0.1.9 0123 1'"


def psql(silo, sql):
    """Runs SQL with no runsilo, so that no upgrade comes first."""
    command = ["psql", silo.url, "-qAt", "-v", "ON_ERROR_STOP=1"]
    return subprocess.check_output(command, input=sql, text=True).strip()


def schema_of(silo):
    dump = subprocess.check_output(["pg_dump", silo.url, "-s", "-O", "-x"], text=True)
    return sorted(re.sub(r"\\(un)?restrict.*", "", dump).split("\n--\n-- Name: "))


@pytest.fixture(scope="module")
def roles(cluster):
    cluster.execute("CREATE ROLE keeper LOGIN; CREATE ROLE ana LOGIN")
    yield
    cluster.execute("DROP ROLE keeper, ana")


@pytest.fixture
def stored(cluster, roles):
    """Gives a runsilo whose database holds a fixture, and has not been opened."""
    with cluster.database("OWNER keeper") as url:

        def restore(version):
            silo = Runsilo(RUNSILO_DB=url)
            psql(
                silo, gzip.decompress((FIXTURES / f"format-{version}.sql.gz").read_bytes()).decode()
            )
            return silo.as_role("keeper") if version == 3 else silo

        yield restore


def check_golden_cases(silo):
    runs = silo.sql("SELECT run_id, tags ->> 'cases' FROM run WHERE tags ? 'cases'")
    assert len(runs) == 7
    for run_id, cases in runs:
        for case in (ROOT / "tests" / "golden" / name for name in cases.split()):
            command = shlex.split((case / "command").read_text(), comments=True)
            shown = silo.run(*command, "--run", f"id:{run_id}").stdout
            assert shown == (case / "expected.csv").read_text(), case.name
    invariants.check_entities(silo)


def check_owners_and_tags(silo, maker):
    assert silo.sql("SELECT owner, count(*) FROM run GROUP BY 1 ORDER BY 2") == [
        ("ana", 1),
        (maker, 7),
    ]
    assert silo.value("SELECT tags FROM run WHERE owner = 'ana'") == {
        "workers": 3,
        "site": "campus",
    }


# ---- What was stored ----


@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_earlier_format_opens_whole_and_equals_a_new_one(stored, silo, version):
    upgraded = stored(version)
    check_golden_cases(upgraded)
    if version == 3:
        check_owners_and_tags(upgraded, "keeper")
        psql(upgraded.as_role(silo.value("SELECT session_user")), "DROP OWNED BY ana")
        psql(
            silo,
            "CREATE ROLE second; SELECT allow_loading('second');"
            "DROP OWNED BY second; DROP ROLE second",
        )
    assert upgraded.value("SELECT retired_objects = '{}' FROM warehouse")
    assert schema_of(upgraded) == schema_of(silo)


def test_a_backup_of_the_release_restores_whole(silo):
    silo.run("db", "restore", FIXTURES / "format-3.backup")
    check_golden_cases(silo)
    check_owners_and_tags(silo, silo.value("SELECT session_user"))


def test_an_export_of_the_release_loads_as_it_did(silo):
    silo.load(FIXTURES / "format-3.bp.gz", "--name", "exported")
    silo.load(TINY, "--name", "parsed")
    assert silo.all_reports("exported") == silo.all_reports("parsed")
    invariants.check_entities(silo)


def test_a_dump_of_this_format_restores(silo, cluster):
    silo.load(TINY)
    with cluster.database("") as url:
        copy = Runsilo(RUNSILO_DB=url)
        psql(copy, subprocess.check_output(["pg_dump", silo.url], text=True))
        psql(copy, AGE)
        assert copy.all_reports("tiny") == silo.all_reports("tiny")


# ---- Users' own objects ----

ANAS_OBJECTS = """
    SELECT relname, pg_get_viewdef(oid), relacl FROM pg_class WHERE relname LIKE 'lab%' ORDER BY 1;
    SELECT pg_get_functiondef(oid), obj_description(oid)
    FROM pg_proc WHERE proowner = 'ana'::regrole;
    SELECT * FROM lab_note; SELECT * FROM lab_components; SELECT * FROM lab_summary;
    SELECT * FROM lab_path WHERE run_id = 6 ORDER BY phase; SELECT * FROM lab_copies ORDER BY 1;
"""


def test_another_users_objects_are_as_they_were(stored):
    silo = stored(3)
    before = psql(silo, ANAS_OBJECTS)
    assert "warning" not in silo.run("runs").stderr
    assert psql(silo, ANAS_OBJECTS) == before
    assert silo.as_role("ana").load(TINY) == [("tiny", "loaded")]


def test_a_user_may_have_taken_any_of_the_new_names(stored, silo):
    upgraded = stored(3)
    entries = psql(silo, "SELECT unnest(objects) FROM warehouse").splitlines()
    attempts = []
    for kind, name in (re.fullmatch(r"(\w+) \w+\.(.*)", entry).groups() for entry in entries):
        made = (
            f"FUNCTION {name} RETURNS text RETURN 'mine'"
            if kind == "ROUTINE"
            else f"TABLE {name} ()"
        )
        attempts.append(f"DO $$ BEGIN CREATE {made}; EXCEPTION WHEN OTHERS THEN NULL; END $$;")
    psql(upgraded, "\n".join(attempts))
    theirs = "SELECT count(*) FROM pg_proc WHERE pg_get_function_sqlbody(oid) LIKE '%''mine''%'"
    count = psql(upgraded, theirs)

    told = upgraded.run("runs").stderr
    assert "public.task_release is not runsilo's" in told and "keeps the entities" not in told
    check_golden_cases(upgraded)
    assert upgraded.rows("explain", "taskvine-tiny")
    assert psql(upgraded, theirs) == count and int(count) > 50
    assert upgraded.value("SELECT name_run(1, '')") == "mine"


# ---- Definitions that change ----


def give_old_shape(silo, name, shape, body):
    """As though the runsilo that made the warehouse had defined a public function so."""
    psql(
        silo,
        f"""DROP FUNCTION IF EXISTS {name} CASCADE;
        CREATE FUNCTION {name}{shape} LANGUAGE sql STABLE AS '{body}';
        UPDATE warehouse SET objects = ARRAY(
            SELECT unnest(objects) UNION SELECT 'ROUTINE public.' || '{name}'::regproc::regprocedure
        );
        {AGE}""",
    )


@pytest.mark.parametrize(
    "name, shape, query, expected",
    [
        (  # It gains a column.
            "task_components",
            "(of_run integer) RETURNS TABLE (task_id integer)",
            "SELECT count(task_id) FROM task_components(1)",
            5,
        ),
        (  # It gains an argument with a default.
            "run_family",
            "(of_run integer) RETURNS integer[]",
            "SELECT cardinality(run_family(1))",
            1,
        ),
    ],
)
@pytest.mark.parametrize("has_view", [False, True])
def test_a_function_changes_its_shape(silo, name, shape, query, expected, has_view):
    silo.load(TINY)
    fresh = schema_of(silo)
    give_old_shape(silo, name, shape, f"SELECT NULL::integer{'[]' * shape.endswith(']')}")
    if has_view:
        psql(silo, f"CREATE VIEW mine AS {query}")
    assert silo.value(query) == expected
    if has_view:
        assert silo.value("SELECT * FROM mine") == expected
        psql(silo, f"DROP VIEW mine; {AGE}")
        silo.run("runs")
    assert schema_of(silo) == fresh


def test_a_function_that_goes_away_stays_while_a_view_needs_it(silo):
    give_old_shape(silo, "old_answer", "() RETURNS integer", "SELECT 42")
    psql(silo, "CREATE VIEW mine AS SELECT old_answer()")
    assert silo.value("SELECT * FROM mine") == 42
    psql(silo, f"DROP VIEW mine; {AGE}")
    assert silo.value("SELECT to_regproc('old_answer')") is None


def test_a_view_loses_a_column_under_a_users_view(silo):
    psql(
        silo,
        f"""DROP VIEW job; CREATE VIEW job AS SELECT 1 AS gone;
        CREATE VIEW mine AS SELECT gone FROM job; {AGE}""",
    )
    assert silo.sql("SELECT * FROM mine") == [(1,)] and silo.sql("SELECT stages FROM job") == []


# ---- Other builds, and failures ----


@pytest.mark.parametrize(
    "newer, told",
    [
        ("format_version = format_version + 1", "and this runsilo knows up to"),
        ("code = '99.0.0 0123 1'", "those of a newer runsilo"),
        ("code = regexp_replace(code, ' .*', ' 0123 99999999999')", "those of a newer runsilo"),
    ],
)
def test_an_older_program_is_refused_and_changes_nothing(silo, newer, told):
    psql(silo, f"UPDATE warehouse SET {newer}")
    before = psql(silo, "SELECT xmin, * FROM warehouse")
    refusal = silo.run("load", TINY, status=1).stderr
    assert told in refusal and "upgrade runsilo" in refusal
    assert silo.run("psql", "-Atc", "SELECT count(*) FROM run").stdout == "0\n"
    assert psql(silo, "SELECT xmin, * FROM warehouse") == before


def test_an_earlier_build_of_one_version_is_upgraded(silo):
    current = psql(silo, "SELECT code FROM warehouse")
    psql(silo, "UPDATE warehouse SET code = regexp_replace(code, ' .*', ' 0123 1')")
    assert silo.value("SELECT code FROM warehouse") == current


def test_after_a_failed_upgrade_the_data_can_still_be_saved(stored, silo, tmp_path):
    broken = stored(3)
    psql(broken, "ALTER TABLE run ADD known_as integer")
    before = schema_of(broken)
    assert "cannot upgrade the warehouse" in broken.run("runs", status=1).stderr
    assert broken.run("db", "url").stdout.strip() == broken.url
    assert broken.run("psql", "-Atc", "SELECT count(*) FROM run").stdout == "8\n"
    for _ in range(2):
        assert "holds 8 runs" in broken.run("db", "backup", tmp_path / "saved").stderr
    assert schema_of(broken) == before

    silo.run("db", "restore", tmp_path / "saved")
    check_golden_cases(silo)


def test_only_the_owner_upgrades(stored):
    told = stored(3).as_role("ana").run("runs", status=1).stderr
    assert "have the warehouse's owner run any command" in told


def test_a_migration_gives_way_to_others_and_tries_again(cluster):
    with cluster.database("") as url:
        silo = Runsilo(RUNSILO_DB=url)
        with silo.connection() as other:
            other.cursor().execute("CREATE TABLE edge ()")
            migration = silo.start("runs")
            assert "waiting for other users" in migration.stderr.readline()
        finish(migration)
        assert silo.load(TINY) == [("tiny", "loaded")]


def test_a_role_that_can_make_tables_but_no_schema(cluster, roles):
    with cluster.database("") as url:
        admin = Runsilo(RUNSILO_DB=url)
        psql(admin, "GRANT CREATE ON SCHEMA public TO ana")
        ana = admin.as_role("ana")
        ana.load(TINY)
        before = ana.all_reports("tiny")
        psql(ana, f"CREATE VIEW mine AS SELECT count(*) FROM critical_phase; {AGE}")
        assert ana.all_reports("tiny") == before

        # Once it may, the next upgrade moves the private functions out of the way.
        psql(
            admin, f"GRANT CREATE ON DATABASE {psql(admin, 'SELECT current_catalog')} TO ana; {AGE}"
        )
        assert ana.all_reports("tiny") == before
        assert ana.value("SELECT to_regproc('public.critical_phases')") is None
        assert ana.value("SELECT * FROM mine") == len(before["critical_path"])
