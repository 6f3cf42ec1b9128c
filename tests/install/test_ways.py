"""Each way of docs/guides/install.md, by its own commands, from a clone of the last commit."""
import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest
import yaml

from support import citus
from support.harness import BINARY, ROOT
from support.installed import JOBS, VERSION, check_that_it_works, shell
from support.samples import EXAMPLES

DOCKER = ROOT / "docker"
AS_NOBODY = ("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups")
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="installing takes root")


def commands(heading, page="docs/guides/install.md"):
    return re.search(rf"# {heading}\n.*?```sh\n(.*?)```", (ROOT / page).read_text(), re.S)[1]


def clone(to):
    shell(f"git clone -q file://{ROOT} {to}", ROOT)
    return to


def test_from_a_clone_and_then_its_tarball(tmp_path):
    source = clone(tmp_path / "source")
    shell(commands("From the source") + commands("A tarball"), source, HOME=str(tmp_path / "one"))
    shell(f"tar xf source/build/runsilo-{VERSION}.tar.gz; rm -r source", tmp_path)
    check_that_it_works(tmp_path / "one/.local/bin/runsilo", tmp_path / "one")

    broken = "mkdir bin; ln -s /bin/false bin/npm; ln -s /bin/false bin/node; PATH=$PWD/bin:$PATH"
    shell(f"{broken} make {JOBS} -C runsilo-{VERSION} install PREFIX=$PWD/two", tmp_path)
    shutil.rmtree(tmp_path / f"runsilo-{VERSION}")
    check_that_it_works(tmp_path / "two/bin/runsilo", tmp_path / "two")


@pytest.mark.skipif(not shutil.which("micromamba"), reason="micromamba is not installed")
def test_without_root():
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        source = clone(home / "source")
        shell("chown -R nobody .", home)
        own = dict(HOME=folder, MAMBA_ROOT_PREFIX=f"{folder}/mamba")
        shell(commands("Without root"), source, *AS_NOBODY, **own)
        shutil.rmtree(source)
        assert f"{home}/runsilo/lib/libpq" in shell("ldd runsilo/bin/runsilo", home)
        check_that_it_works(home / "runsilo/bin/runsilo", home, (*AS_NOBODY, "env", "PATH=/bin"))


@pytest.fixture(scope="module")
def debian(tmp_path_factory):
    if not shutil.which("debootstrap"):
        pytest.skip("debootstrap is not installed")
    root = tmp_path_factory.mktemp("debian")
    shell("debootstrap --variant=minbase bookworm .", root)
    return root


def bare(debian, root):
    """Runs scripts in a copy of it. Whatever they start ends with them."""
    shell(f"cp -a {debian} {root}; cp {CERTIFICATES} {root}/host.crt; chmod 755 {root}", debian)
    (root / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")
    (root / "usr/sbin/policy-rc.d").chmod(0o755)
    enter = f"""mount --bind {root} {root}; mount --rbind /dev {root}/dev
        mount -t proc proc {root}/proc
        exec chroot {root} env -i HOME=/root PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 \\
            NODE_EXTRA_CA_CERTS=/host.crt bash -ec "$SCRIPT" """
    return lambda script: shell(enter, root, "unshare", "-m", "-p", "-f", SCRIPT=script)


LOAD_AND_SERVE = """runsilo load /usr/share/doc/runsilo/examples/diamond.tar.zst
    runsilo export diamond --to html | grep -c '<script'
    timeout 3 runsilo serve --port 0 || [ $? = 124 ]"""


def test_the_dockerfile_and_the_package(debian, tmp_path):
    build, final = re.findall(r"^RUN ((?:.*\\\n)*.*)", (DOCKER / "Dockerfile").read_text(), re.M)
    inside = bare(debian, tmp_path / "build")
    clone(tmp_path / "build/source")
    inside(f"cd /source; {build}")

    inside = bare(debian, tmp_path / "final")
    shell("cp build/source/build/*.deb final/tmp; cp build/source/build/*.deb final", tmp_path)
    assert VERSION in inside(f"{final}; su runsilo -c 'runsilo --version'")
    inside = bare(debian, tmp_path / "plain")
    shell("mkdir plain/build; cp final/*.deb plain/build", tmp_path)
    install = commands("A Debian package").replace("make deb", "apt-get update")
    printed = inside(f"export DEBIAN_FRONTEND=noninteractive; {install}\n{LOAD_AND_SERVE}")
    assert re.search(r"diamond +loaded", printed) and "http://" in printed


def test_the_two_commands_of_the_readme(debian, tmp_path):
    inside = bare(debian, tmp_path / "root")
    clone(tmp_path / "root/source")
    demo, test = commands("runsilo", "README.md").splitlines()
    printed = inside(
        f"""apt-get update; apt-get install -y make; cd /source
        ({demo}
        ) > demo.log 2>&1 &
        until grep -q 'ssh -L' demo.log; do kill -0 $! || {{ cat demo.log; exit 1; }}; sleep 1; done
        cat demo.log"""
    )
    assert re.search(r"mapreduce +failed +FORSAKEN +4", printed)
    assert " passed" in inside(f"cd /source; {test}")


def composed(name):
    compose = os.environ.get("DOCKER_COMPOSE", "docker compose")
    if not shutil.which(compose.split()[0]):
        pytest.skip("no docker compose: set DOCKER_COMPOSE to its command")
    secrets = commands("In containers").splitlines()[0]
    return yaml.safe_load(shell(f"{secrets}; {compose} -f {name} config", DOCKER))["services"]


def test_compose_with_postgresql(silo):
    service = composed("compose.yaml")["runsilo"]
    assert service["environment"]["RUNSILO_DB"] == "postgresql://runsilo@db/runsilo"
    assert [volume["target"] for volume in service["volumes"]] == ["/logs"]
    assert ("diamond", "loaded") in silo.load(EXAMPLES)


@pytest.mark.skipif(not citus.is_installed(), reason="the extension citus is not installed")
def test_compose_with_citus():
    [script] = composed("compose.citus.yaml")["distribute"]["command"]
    with tempfile.TemporaryDirectory() as home:
        cluster = citus.CitusCluster(Path(home))
        try:
            for name, node in zip(("db", "worker1", "worker2"), cluster.nodes):
                node.execute("CREATE EXTENSION citus")
                script = script.replace(f"'{name}', 5432", f"'127.0.0.1', {node.port}")
            own = dict(RUNSILO_DB=cluster.coordinator.url_of("postgres"))
            script = f"PATH={BINARY.parent}:$PATH\n{script.replace('$$', '$')}"
            count = "runsilo sql 'SELECT count(DISTINCT nodeport) FROM citus_shards' --format csv"
            # Each `docker compose up` runs it again.
            assert shell(f"{script}\n{script}\n{count}", home, **own).endswith("\n3\n")
        finally:
            cluster.stop()
