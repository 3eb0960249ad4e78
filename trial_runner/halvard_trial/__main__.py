"""`python -m halvard_trial`, or `python worker.zip`."""

import os
import sys


def main() -> None:
    # The image's PYTHONPATH and working directory are the user's, and may well hold a `random.py`.
    library = os.path.dirname(os.__file__)  # noqa: PTH120
    sys.path[:0] = [library, f"{library}/lib-dynload"]

    from halvard_trial.worker.start import start

    start()


if __name__ == "__main__":
    main()
