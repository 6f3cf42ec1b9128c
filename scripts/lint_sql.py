"""Runs sqlfluff on SQL files, and exits with its status.

Usage, from the top of the checkout: lint_sql.py FILE...

Debian's sqlfluff lacks parts of PostgreSQL's grammar, and knows nothing of our placeholders. So it
is given copies in which those are respelled, with every line where it was.

It is also slow, so files that have passed under the same rules are noted in the user's cache.
"""
import contextlib
import hashlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

CONFIGS = [".sqlfluff", "queries/.sqlfluff"]
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "runsilo" / "sqlfluff"

HEAD = r"^CREATE FUNCTION (?:(?!\$\$|;$).)*?\n"
ATOMIC_FUNCTION = re.compile(rf"({HEAD}BEGIN ATOMIC\n)(.*?\n)(END;\n)", re.M | re.S)
RETURN_FUNCTION = re.compile(rf"({HEAD})RETURN\b", re.M | re.S)
OTHER_DEFINITION = re.compile(
    r"^CREATE (FUNCTION .*?^\$\$|(AGGREGATE|DOMAIN|TYPE) [^;]*);\n", re.M | re.S
)
WINDOW_BEFORE_UNION = re.compile(r"^ *WINDOW \w+ AS \([^()]*\)(?=\s+UNION)", re.M)

RESPELLINGS = {
    r"(?<![:\w[]):('\w+'|[a-z_]\w*)|\$\d": "1",
    r"\{\{(report|findings|source)\}\}": "SELECT 1",
    r"\{\{order\}\}": "ORDER BY 1",
    r"\{\{(\w+)\}\}": r"\1",
    r" (NOT )?MATERIALIZED\b": "",
    r"(?<=\S) WITH ORDINALITY|WITH ORDINALITY ": "",
    r"IS (NOT )?DISTINCT FROM": "=",
    r"\b(session_user|current_schema)\b": "'a'",
    r"(?<=[\w)])(?<!ARRAY)\[[^][\n]+\]": "",
    r"\bSELECT FROM\b": "SELECT 1 FROM",
    r"OFFSET \d+( LIMIT \d+)?|LIMIT [a-z_]+": "LIMIT 1",
    r"\(each\)\.\*": "each",
}


def blanked(lines: str) -> str:
    return "--\n" * lines.count("\n")


def with_bare_body(function: re.Match[str]) -> str:
    head, body, end = function.groups()
    return blanked(head) + re.sub(r"(?m)^    ", "", body) + blanked(end)


def parsable(sql: str) -> str:
    """The body of a SQL function becomes a plain statement. PL/pgSQL is left out."""
    sql = ATOMIC_FUNCTION.sub(with_bare_body, sql)
    sql = RETURN_FUNCTION.sub(lambda function: blanked(function[1]) + "SELECT", sql)
    sql = OTHER_DEFINITION.sub(lambda definition: blanked(definition[0]), sql)
    sql = WINDOW_BEFORE_UNION.sub(lambda window: "\n" * window[0].count("\n"), sql)
    for pattern, spelling in RESPELLINGS.items():
        sql = re.sub(pattern, spelling, sql)
    return sql


def lint(paths: list[str]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        for path in [*paths, *CONFIGS]:
            copy = Path(folder) / path
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(parsable(Path(path).read_text()))
        command = ["sqlfluff", "lint", f"--processes={os.cpu_count()}", "."]
        return subprocess.run(command, cwd=folder).returncode


def main(paths: list[str]) -> int:
    rules = subprocess.check_output(["sqlfluff", "--version"], text=True)
    rules += "".join(Path(config).read_text() for config in CONFIGS)
    marks = {}
    for path in paths:
        judged = "\0".join([rules, path, parsable(Path(path).read_text())])
        marks[path] = PASSED / hashlib.sha256(judged.encode()).hexdigest()
    unjudged = [path for path in paths if not marks[path].exists()]
    status = lint(unjudged) if unjudged else 0
    if status == 0:
        with contextlib.suppress(OSError):
            PASSED.mkdir(parents=True, exist_ok=True)
            for path in unjudged:
                marks[path].touch()
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
