"""Reads the worker's arguments and puts its parts together."""

from __future__ import annotations

import argparse
import os
import signal
import sys
import threading

from halvard_trial.protocol import PORT, TOKEN_HASH_VARIABLE
from halvard_trial.worker.family import Family
from halvard_trial.worker.log import Log
from halvard_trial.worker.server import Server
from halvard_trial.worker.supervisor import Supervisor


def start() -> None:
    arguments = _parser().parse_args()
    token_hash = os.environ.get(TOKEN_HASH_VARIABLE, "")
    if not token_hash:
        print(f"halvard: {TOKEN_HASH_VARIABLE} is not set, so no one can command this worker", file=sys.stderr)
    supervisor = Supervisor(Family(), Log(mirror=None if arguments.attached else sys.stdout.buffer))
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: supervisor.leave())
    try:
        server = Server(arguments.host, arguments.port, token_hash, supervisor)
    except OSError as problem:
        sys.exit(f"halvard: cannot listen on port {arguments.port}: {problem}")
    threading.Thread(target=server.accept_forever, daemon=True).start()
    if arguments.attached:
        print(server.server_address[1], flush=True)
        threading.Thread(target=_follow_parent, args=[supervisor], daemon=True).start()
    supervisor.serve()


def _follow_parent(supervisor: Supervisor) -> None:
    try:
        while os.read(sys.stdin.fileno(), 4096):
            pass
    finally:
        supervisor.leave(at_once=True)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="halvard_trial", description="Runs the trials that Halvard assigns.")
    parser.add_argument("--host", help="the address to listen on (default: all, IPv4 and IPv6)")
    parser.add_argument("--port", type=int, default=PORT, help="0 picks a free one (default: %(default)s)")
    parser.add_argument("--attached", action="store_true", help="print only the port, and exit when stdin closes")
    return parser
