"""Keeps a cluster running until Ctrl-C or SIGTERM: python -m tests.support.cluster"""

import contextlib
import os
import signal
import sys

from tests.support.cluster import Cluster, obstacle

if reason := obstacle():
    sys.exit(f"A cluster cannot start here: {reason}.")

signal.signal(signal.SIGTERM, signal.default_int_handler)
with contextlib.suppress(KeyboardInterrupt), Cluster.start() as cluster:
    print(f"Use it:     {cluster.directory}/enter kubectl get nodes")
    print(f"Test on it: HALVARD_TEST_CLUSTER={cluster.directory} pytest -m cluster")
    print(f"Stop it:    Ctrl-C, or kill {os.getpid()}", flush=True)
    signal.pause()
