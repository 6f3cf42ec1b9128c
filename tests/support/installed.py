"""What any installed runsilo must be able to do."""
import os
import re
import shutil
import subprocess

from support.harness import ROOT, Runsilo
from support.samples import TINY
from support.web import serving

VERSION = re.search(r"VERSION := (\S+)", (ROOT / "Makefile").read_text())[1]
JOBS = f"-j{os.cpu_count()}"


def shell(script, folder, *prefix, **environment):
    """Runs commands as a person would, with nothing left of the `make` that runs the tests."""
    own = {key: text for key, text in os.environ.items() if not key.startswith(("MAKE", "MFLAGS"))}
    result = subprocess.run(
        [*prefix, "bash", "-ec", script],
        cwd=folder,
        env={**own, **environment},
        text=True,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert result.returncode == 0, f"{script}\n{result.stdout[-6000:]}"
    return result.stdout


class Installed(Runsilo):
    def __init__(self, binary, folder, prefix=()):
        super().__init__(RUNSILO_HOME=str(folder / "home"))
        self.options = dict(binary=binary, cwd=folder, prefix=prefix)

    def start(self, *arguments, **options):
        return super().start(*arguments, **self.options, **options)


def check_that_it_works(binary, folder, prefix=()):
    silo = Installed(binary, folder, prefix)
    shutil.copytree(TINY, folder / "tiny")
    assert silo.run("--version").stdout == f"runsilo {VERSION}\n"
    try:
        assert silo.load("tiny") == [("tiny", "loaded")]
        with serving(silo) as web:
            assert "<script" in web.ask("/").text and web.ask("/app.js").status == 200
            assert web.query("summary", format="json").json[0]["makespan_s"] == 32
    finally:
        silo.run("db", "stop")
