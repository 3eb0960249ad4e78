"""The worker's HTTP interface, which `halvard_trial.protocol` describes."""

from __future__ import annotations

import contextlib
import hashlib
import hmac
import json
import socket
import socketserver
import sys
import threading
from collections.abc import Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from halvard_trial import exposition
from halvard_trial.protocol import TERM_HEADER, Assignment, Update
from halvard_trial.worker.supervisor import Supervisor

MAX_BODY = 2 << 20  # a Study cannot be larger
MAX_WAIT_SECONDS = 300.0


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = True
    request_queue_size = 64

    def __init__(self, host: str | None, port: int, token_hash: str, supervisor: Supervisor) -> None:
        self.token_hash = token_hash
        self.supervisor = supervisor
        self.term = 0
        self.commanding = threading.Lock()
        if host is None:
            host = "::" if socket.has_dualstack_ipv6() else "0.0.0.0"
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), _Handler)

    def server_bind(self) -> None:
        if self.address_family == socket.AF_INET6:
            self.socket.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        super().server_bind()

    def accept_forever(self) -> None:
        while True:  # unlike serve_forever, this does not wake twice a second
            self.handle_request()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exc_info()[1], OSError):  # a client that hangs up is no news
            super().handle_error(request, client_address)


class _Refusal(Exception):
    def __init__(self, status: HTTPStatus, why: str) -> None:
        super().__init__(why)
        self.status = status


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 300  # for a connection that says nothing

    def do_GET(self) -> None:
        self._is_body_unread = self.headers.get("Content-Length", "0") != "0" or "Transfer-Encoding" in self.headers
        try:
            self._route()
        except _Refusal as refusal:
            self._reply(refusal.status, f"{refusal}\n".encode())
        except (ValueError, TypeError, RecursionError) as problem:
            self._reply(HTTPStatus.BAD_REQUEST, f"{problem}\n".encode(errors="replace"))

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """The pod's log is for the trial's output."""

    def _route(self) -> None:
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        route = (self.command, url.path)
        if route == ("GET", "/metrics") and not query.keys() & {"after", "wait"}:
            self._scrape()
            return
        self._authenticate()
        if route == ("GET", "/metrics"):
            self._poll(int(query.get("after", 0)), float(query.get("wait", 0)))
        elif route == ("POST", "/run"):
            self._assign(self._assignment())
        elif route == ("POST", "/stop"):
            with self._in_office():
                self.server.supervisor.stop(query.get("run", ""))
            self._reply(HTTPStatus.NO_CONTENT)
        else:
            raise _Refusal(HTTPStatus.NOT_FOUND, "no such path")

    def _authenticate(self) -> None:
        scheme, _, token = self.headers.get("Authorization", "").partition(" ")
        digest = hashlib.sha256(token.encode()).hexdigest()
        if not (hmac.compare_digest(digest.encode(), self.server.token_hash.encode()) and scheme.lower() == "bearer"):
            raise _Refusal(HTTPStatus.UNAUTHORIZED, "this needs the worker's bearer token")
        self.server.supervisor.note_contact()

    @contextlib.contextmanager
    def _in_office(self) -> Iterator[None]:
        """Held for the command itself, since a sender may have frozen halfway through its request."""
        with self.server.commanding:
            term = int(self.headers.get(TERM_HEADER, self.server.term))
            if term < self.server.term:
                raise _Refusal(HTTPStatus.PRECONDITION_FAILED, "a later leader has taken over")
            self.server.term = term
            yield

    def _scrape(self) -> None:
        run = self.server.supervisor.run
        page = (
            exposition.encode_latest(run.assignment, *run.latest()) if run else exposition.encode_latest(None, None, {})
        )
        self._reply(HTTPStatus.OK, page)

    def _poll(self, after: int, wait: float) -> None:
        if after < 0 or not wait >= 0:
            raise ValueError("after and wait must be numbers from 0")
        with self._in_office():
            if run := self.server.supervisor.run:
                self.server.supervisor.acknowledge(run, after)
        update = run.update(after, min(wait, MAX_WAIT_SECONDS)) if run else Update(None)
        self._reply(HTTPStatus.OK, exposition.encode(update))
        if run and update.result:
            run.collected.set()

    def _assignment(self) -> Assignment:
        length = int(self.headers.get("Content-Length", 0))
        if not 0 <= length <= MAX_BODY:
            raise _Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"an assignment is at most {MAX_BODY} bytes")
        body = self.rfile.read(length)
        self._is_body_unread = "Transfer-Encoding" in self.headers
        assignment = Assignment(**json.loads(body))
        if not assignment.objectives or bool(assignment.function) == bool(assignment.command):
            raise ValueError("an assignment needs an objective, and either a function or a command")
        return assignment

    def _assign(self, assignment: Assignment) -> None:
        if self.server.supervisor.is_leaving:
            raise _Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the worker is shutting down")
        with self._in_office():
            if not self.server.supervisor.assign(assignment):
                raise _Refusal(HTTPStatus.CONFLICT, "another run is under way")
        self._reply(HTTPStatus.NO_CONTENT)

    def _reply(self, status: HTTPStatus, body: bytes = b"") -> None:
        head = [f"HTTP/1.1 {status.value} {status.phrase}"]
        if status != HTTPStatus.NO_CONTENT:
            head += [f"Content-Type: {exposition.CONTENT_TYPE}", f"Content-Length: {len(body)}"]
        if status == HTTPStatus.UNAUTHORIZED:
            head.append("WWW-Authenticate: Bearer")
        if self._is_body_unread:  # it would be taken for the next request
            self.close_connection = True
            head.append("Connection: close")
        self.wfile.write("\r\n".join([*head, "", ""]).encode() + body)
