"""`make install` and `make deb` of this build. tests/install has the ways that build anew."""
import os
import shutil

import pytest

from support.harness import BINARY, ROOT
from support.installed import VERSION, check_that_it_works, shell
from support.samples import TINY

MAKE = f"make -s -o all BUILD={os.path.relpath(BINARY.parent, ROOT)}"


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    staged = tmp_path_factory.mktemp("staged") / "a root"
    shell(f"{MAKE} install-compat DESTDIR='{staged}' PREFIX=/opt/own", ROOT)
    return staged / "opt" / "own"


def test_the_installed_program(prefix, tmp_path):
    check_that_it_works(prefix / "bin" / "runsilo", tmp_path)
    assert "--logs-dir" in shell("bin/vine_parse --help", prefix)


@needs("man")
def test_the_man_page(prefix):
    page = shell("man --warnings -l share/man/man1/runsilo.1", prefix, MANWIDTH="200")
    assert "warning" not in page.split("NAME")[0]
    assert all(word in page for word in ("runsilo compare", "--tag-from", "RUNSILO_HOME", VERSION))


# zsh completes only at a terminal, so its two builtins are replaced by ones that print.
COMPLETE = {
    "bash": """. share/bash-completion/completions/runsilo; COMP_WORDS=(bin/runsilo {words})
        COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _runsilo bin/runsilo "${{COMP_WORDS[-1]}}"
        echo "${{COMPREPLY[@]}}" """,
    "zsh": """zsh -c 'words=(bin/runsilo {words}); CURRENT=$#words
        compadd() {{ print -- ${{(M)found:#$words[-1]*}} }}
        . share/zsh/site-functions/_runsilo'""",
}


@pytest.mark.parametrize("kind", ["bash", pytest.param("zsh", marks=needs("zsh"))])
def test_completion(prefix, silo, kind):
    silo.load(TINY)
    expected = {
        "ex": {"explain", "export"},
        "db b": {"backup"},
        "load --tag": {"--tag", "--tag-from"},
        "report task_ret": {"task_retrieval_time"},
        "explain t": {"tiny"},
    }
    for words, offered in expected.items():
        printed = shell(COMPLETE[kind].format(words=words), prefix, **silo.environment)
        assert set(printed.split()) == offered


@needs("dpkg-shlibdeps")
def test_the_debian_package(tmp_path):
    shell(f"{MAKE} deb", ROOT)
    [package] = BINARY.parent.glob(f"runsilo_{VERSION}_*.deb")
    assert "libpq5" in shell(f"dpkg-deb -f {package} Depends; dpkg-deb -x {package} root", tmp_path)
    check_that_it_works(tmp_path / "root/usr/bin/runsilo", tmp_path)
