"""`python -m halvard_trial`, or `python worker.zip`."""

import os
import sys


def main() -> None:
    # The image's PYTHONPATH and working directory are the user's, and may well hold a `random.py`.
    library = os.path.dirname(os.__file__)  # noqa: PTH120
    sys.path[:0] = [library, f"{library}/lib-dynload"]

    if len(sys.argv) == 3 and sys.argv[1] == "--relay":
        import signal

        # A quick program may end during the imports, and PID 1 loses any signal that it neither handles nor blocks.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        from halvard_trial.relay import relay

        relay(sys.argv[2])
    else:
        from halvard_trial.worker.start import start

        start()


if __name__ == "__main__":
    main()
