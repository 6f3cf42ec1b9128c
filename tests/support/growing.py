"""For tests of logs that are followed while they grow."""


def files_in(folder):
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def named_rows(silo):
    """The tuples and entities by their names, since a live run's ids are in another order."""
    name = "(SELECT value FROM ident WHERE id = {})".format
    events = ", ".join(f"{name('e.' + column)}" for column in ("task", "worker", "data", "peer"))
    queries = [
        f"SELECT (name, time_ns, dur_ns, seq, ref, value, line, attrs, {events}) FROM event AS e",
        "SELECT (name, value) FROM ident",
        "SELECT (file, line, reason) FROM load_problem",
        "SELECT (name, category, role, state, tries, done_s, command) FROM task",
        f"SELECT ({name('task_id')}, {name('worker_id')}, to_jsonb(a) - 'run_id' - 'task_id' "
        "- 'worker_id') FROM attempt AS a",
        f"SELECT ({name('parent_id')}, {name('child_id')}) FROM edge",
        f"SELECT (name, size_bytes, created_s, {name('producer_id')}) FROM file",
        "SELECT to_jsonb(run_summary) - 'run_id' FROM run_summary",
    ]
    return [silo.sql(f"SELECT r::text FROM ({query}) AS q (r) ORDER BY 1") for query in queries]
