"""Starts `runsilo serve`, and asks it things."""
import contextlib
import gzip
import http.client
import json
import signal
import socket
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from support.harness import finish
from support.samples import TINY

TOKEN = "test-token"


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Client:
    def __init__(self, port, base="", printed=()):
        self.port, self.base, self.printed = port, base, printed

    def ask(self, path, body=None, method=None, **headers):
        """A header's name has _ for -, and one that is None is left out."""
        headers = {"Authorization": f"Bearer {TOKEN}", **headers}
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, 120)) as line:
            line.request(
                method or ("GET" if body is None else "POST"),
                self.base + path,
                body,
                {name.replace("_", "-"): value for name, value in headers.items() if value},
            )
            reply = line.getresponse()
            content = reply.read()
        if reply.headers["Content-Encoding"] == "gzip":
            content = gzip.decompress(content)
        return Reply(reply.status, reply.headers, content.decode())

    def query(self, name, **arguments):
        return self.ask(f"/api/query/{name}?{urlencode(arguments, doseq=True)}")

    def chart(self, name, **arguments):
        reply = self.query(name, **arguments)
        assert reply.status == 200, reply.text
        return reply.json["parts"][0]["data"]

    def sql(self, statement, suffix=""):
        return self.ask(f"/api/sql{suffix}", json.dumps({"sql": statement}))


@contextlib.contextmanager
def serving(silo, *options, command="serve", port=0):
    process = silo.start(command, "--port", port, "--token", TOKEN, *options)
    try:
        printed = []
        while not printed or "ssh -L" not in printed[-1]:
            printed.append(process.stdout.readline())
            assert printed[-1], process.stderr.read()
        address = urlsplit(printed[0])
        yield Client(address.port, address.path.rstrip("/"), printed)
    finally:
        process.send_signal(signal.SIGINT)
        ended = finish(process, None)
    assert ended.returncode == -signal.SIGINT, ended.stderr


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def write_renamed(silo, path, tasks):
    """The run `tiny` as NetLogger lines, which allow any name, with some tasks renamed."""
    text = silo.run("parse", TINY).stdout
    for old, new in tasks.items():
        text = text.replace(f'task.id="{old}"', f'task.id="{new}"')
    path.write_text(text)
    return path
