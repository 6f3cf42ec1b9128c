"""The SQL modules keep the form that CONTRIBUTING.md describes."""
import re

import pytest
import yaml

from support.harness import ROOT
from support.samples import LOOP, TINY

MODULES = sorted(path for path in (ROOT / "sql").rglob("*.sql") if path.parent.name != "migrations")

FUNCTIONS = """
    SELECT proname, pronamespace = 'public'::regnamespace AS is_public,
        to_json(coalesce(proargnames, '{}')) AS names,
        to_json(coalesce(proargmodes::text[], '{}')) AS modes, obj_description(oid, 'pg_proc')
    FROM pg_proc
    WHERE pronamespace::regnamespace::text IN ('public', 'runsilo_lib')"""


def name_of(path):
    return str(path.relative_to(ROOT / "sql").with_suffix(""))


def needs_of(path):
    header = re.match(r"-- ---\n(.*?)-- ---\n", path.read_text(), re.S)
    return yaml.safe_load(re.sub("(?m)^-- ?", "", header[1])).get("needs", []) if header else []


def code_of(path):
    return re.sub(r"--.*|'[^'\n]*'", "", path.read_text())


def test_every_argument_and_column_is_described(silo):
    silo.run("runs")
    undescribed = []
    for function, _, names, modes, comment in silo.sql(FUNCTIONS):
        assert comment, function
        for name, mode in zip(names, modes or "i" * len(names)):
            is_as_in_view = mode == "t" and "columns are those of the view" in comment
            if f"\n  {name}: " not in comment and not is_as_in_view:
                undescribed.append(f"{function}.{name}")
    assert undescribed == []


@pytest.mark.parametrize("log", [TINY, LOOP])
def test_every_public_function_has_an_example_that_runs(silo, log):
    silo.load(log)
    failed = []
    for function, is_public, _, _, comment in silo.sql(FUNCTIONS):
        example = re.search(r"^Example: (.*?)(\n\n|\Z)", comment, re.M | re.S)
        assert example or not is_public, function
        if example and (result := silo.run("sql", example[1], status=None)).returncode != 0:
            failed.append(f"{function}: {result.stderr}")
    assert failed == []


def test_a_module_needs_each_module_whose_functions_it_calls():
    homes = {
        name: name_of(path)
        for path in MODULES
        for name in re.findall(r"^CREATE (?:FUNCTION|AGGREGATE) (\w+)", path.read_text(), re.M)
    }
    del homes["round"]  # The modules call PostgreSQL's own.
    for path in MODULES:
        called = re.findall(r"(?<![\w.])(?:public\.)?(\w+)\(", code_of(path))
        used = {homes[name] for name in called if name in homes} - {name_of(path)}
        assert used <= set(needs_of(path)), path


def test_no_function_of_the_library_keeps_a_query_to_one_core(silo):
    silo.load(TINY)
    names = {
        name
        for folder in ("lib", "entities")
        for path in (ROOT / "sql" / folder).rglob("*.sql")
        for name in re.findall(r"CREATE (?:FUNCTION|AGGREGATE) (\w+)", path.read_text())
    }
    unsafe = silo.sql("SELECT proname FROM pg_proc WHERE proparallel = 'u' AND provolatile != 'v'")
    assert len(names) > 100 and not names & {name for (name,) in unsafe}


@pytest.mark.parametrize("function", ["arrived_s", "left_s", "held_cores", "scheduler_delay_ns"])
def test_a_function_of_an_attempt_is_planned_into_its_caller(silo, function):
    plan = silo.sql(f"EXPLAIN (VERBOSE) SELECT {function}(attempt) FROM attempt")
    assert "Output:" in str(plan) and function not in str(plan)
