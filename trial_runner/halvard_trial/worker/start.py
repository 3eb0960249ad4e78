"""Reads the worker's arguments and puts its parts together."""

from __future__ import annotations

import argparse
import os
import signal
import sys
import threading

from halvard_trial.mirror import Mirror, SharedMirror
from halvard_trial.protocol import PORT, TOKEN_HASH_VARIABLE
from halvard_trial.worker.family import Family
from halvard_trial.worker.idleness import Idleness
from halvard_trial.worker.log import Log
from halvard_trial.worker.server import Server
from halvard_trial.worker.slots import STOP_SIGNALS, Slot, split
from halvard_trial.worker.supervisor import Supervisor


def start() -> None:
    arguments = _arguments()
    token_hash = os.environ.get(TOKEN_HASH_VARIABLE, "")
    if not token_hash:
        print(f"halvard: {TOKEN_HASH_VARIABLE} is not set, so no one can command this worker", file=sys.stderr)
    idleness = Idleness(arguments.slots)
    mirror: Mirror | None
    if arguments.slots > 1:
        slot = split(arguments.slots)
        mirror = SharedMirror(slot.number)
    elif arguments.attached:
        slot, mirror = Slot(0, sys.stdin.fileno()), None
    else:
        slot, mirror = Slot(0, None), Mirror()
    supervisor = Supervisor(Family(), Log(mirror), idleness, slot.number, arguments.scratch)
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: supervisor.leave())
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    port = arguments.port + slot.number
    try:
        server = Server(arguments.host, port, token_hash, supervisor)
    except OSError as problem:
        sys.exit(f"halvard: cannot listen on port {port}: {problem}")
    threading.Thread(target=server.accept_forever, daemon=True).start()
    if arguments.attached:
        print(server.server_address[1], flush=True)
    if slot.lifeline is not None:
        threading.Thread(target=_follow_parent, args=[slot.lifeline, supervisor], daemon=True).start()
    supervisor.serve()


def _follow_parent(lifeline: int, supervisor: Supervisor) -> None:
    try:
        while os.read(lifeline, 4096):
            pass
    finally:
        supervisor.leave(at_once=True)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="halvard_trial", description="Runs the trials that Halvard assigns.")
    parser.add_argument("--host", help="the address to listen on (default: all, IPv4 and IPv6)")
    parser.add_argument("--port", type=int, default=PORT, help="0 picks a free one (default: %(default)s)")
    parser.add_argument("--attached", action="store_true", help="print only the port, and exit when stdin closes")
    parser.add_argument("--slots", type=int, default=1, help="how many workers to run, on ports counted from --port")
    parser.add_argument("--scratch", action="store_true", help="remove each trial's directory when its run ends")
    arguments = parser.parse_args()
    if arguments.slots < 1:
        parser.error("--slots must be at least 1")
    if arguments.slots > 1 and (arguments.attached or not arguments.port):
        parser.error("--slots needs a fixed --port, and cannot be combined with --attached")
    return arguments
