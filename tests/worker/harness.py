"""Drives a real worker process over HTTP, as the operator does."""

import copy
import hashlib
import http.client
import http.server
import itertools
import json
import math
import os
import socket
import subprocess
import sys
import textwrap
import threading
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

import pytest

from halvard_trial import exposition
from halvard_trial.output import OutputReader
from halvard_trial.output.notes import note
from halvard_trial.protocol import TOKEN_HASH_VARIABLE, Assignment
from halvard_trial.sources.choice import open_source

TOKEN = "open-sesame"
ENV = {**os.environ, TOKEN_HASH_VARIABLE: hashlib.sha256(TOKEN.encode()).hexdigest()}
MODULE = [sys.executable, "-m", "halvard_trial"]
ATTACHED = ["--host", "127.0.0.1", "--port", "0", "--attached"]


def assignment(**fields):
    defaults = {"run": "run", "study": "demo", "number": 0, "params": {}, "inactive": [], "directory": "trial"}
    return Assignment(**{**defaults, "objectives": ["loss"], **fields})


def launcher(**constants):
    """A command for a worker with shorter waits, given as `module__CONSTANT=value`."""
    lines = []
    for key, value in constants.items():
        module, name = key.split("__", 1)
        lines.append(f"from halvard_trial.worker import {module}; {module}.{name} = {value}")
    return [sys.executable, "-c", "\n".join([*lines, "from halvard_trial.__main__ import main; main()"])]


def settled(points, metric="loss"):
    return [(point.step, point.metrics[metric]) for point in points if point.settled and metric in point.metrics]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return value


def is_gone(pid):
    """A zombie counts as gone: whether it is reaped is up to this machine's init."""
    try:
        os.kill(pid, 0)
        return sys.platform == "linux" and Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] == "Z"
    except (ProcessLookupError, FileNotFoundError):
        return True


@contextmanager
def small_disk(folder):
    """A real disk of 1 MiB."""
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", folder], capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def free_ports(count):
    """The first of `count` in a row."""
    while True:
        with suppress(OSError, OverflowError), ExitStack() as held:
            first = held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for port in range(first + 1, first + count):
                held.enter_context(socket.create_server(("127.0.0.1", port)))
            return first


def answers(port):
    with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
        return True


class Worker:
    def __init__(self, folder, command=MODULE, env=None, port=None):
        self.folder = folder
        self._numbers = itertools.count()
        arguments = ATTACHED if port is None else ["--host", "127.0.0.1", "--port", str(port)]
        self.process = subprocess.Popen(
            [*command, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=ENV | (env or {}), cwd=folder
        )
        self._connect(port or int(self.process.stdout.readline()))

    def _connect(self, port):
        self.port = port
        assert eventually(lambda: answers(port))
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)

    @contextmanager
    def slot(self, number):
        """Another worker of the same container."""
        other = copy.copy(self)
        other._connect(self.port + number)
        with closing(other._connection):
            yield other

    def close(self):
        self._connection.close()
        self.process.terminate()
        self.process.communicate()

    def request(self, method, path, body=None, token=TOKEN, headers=None):
        authorization = {"Authorization": f"Bearer {token}"} if token else {}
        self._connection.request(method, path, body, authorization | (headers or {}))
        response = self._connection.getresponse()
        return response.status, response.read().decode()

    def post(self, job):
        return self.request("POST", "/run", json.dumps(asdict(job)).encode())[0]

    def start(self, **fields):
        number = next(self._numbers)
        directory = str(self.folder / "trials" / str(number))
        self.job = assignment(**{"run": f"run-{number}", "number": number, "directory": directory, **fields})
        assert self.post(self.job) == 204
        return self

    def function(self, source, **fields):
        """Starts `source` as the body of a function. The same source is the same function."""
        module = "job_" + hashlib.sha256(source.encode()).hexdigest()[:8]
        body = textwrap.indent(textwrap.dedent(source), "    ")
        (self.folder / f"{module}.py").write_text(f"import os, signal, subprocess, sys, time\ndef main(trial):\n{body}")
        return self.start(function=f"{module}:main", **fields)

    def script(self, source, /, *arguments, **fields):
        program = "import os, signal, sys, time\n" + textwrap.dedent(source)
        return self.start(command=[sys.executable, "-S", "-c", program, *arguments], **fields)

    def poll(self, after=0, wait=30):
        status, text = self.request("GET", f"/metrics?after={after}&wait={wait}")
        assert status == 200
        return exposition.decode(text)

    def stop(self):
        assert self.request("POST", f"/stop?run={self.job.run}")[0] == 204
        return self

    def finish(self):
        """All points, and the result."""
        points = []
        while True:
            update = self.poll(points[-1].sequence if points else 0)
            points += update.points
            if update.result:
                return points, update.result

    def log(self):
        return (Path(self.job.directory) / "output.log").read_text()


class Reading:
    """A source and its reader, polled by hand."""

    def __init__(self, env=None, since=math.inf, **fields):
        self.job = assignment(**fields)
        self.source = open_source(self.job, env or {}, since)
        self.reader = OutputReader(self.job)
        self.points = []

    def poll(self):
        return self._feed(self.source.poll())

    def finish(self):
        with closing(self.source):
            self._feed(self.source.finish(threading.Event()))
        self._feed([note("source", self.source.describe())])
        self.points += self.reader.finish()
        self.warnings = "\n".join(self.reader.take_warnings())
        return settled(self.points, self.job.objectives[0])

    def _feed(self, lines):
        self.points += self.reader.feed("".join(lines).encode())
        return settled(self.points, self.job.objectives[0])


@contextmanager
def serving(answer):
    """Gives the port of a server whose `answer(request)` returns a status, a text and headers."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status, text, headers = answer(self)
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
