"""Trials that do nothing but tell the time. `benchmarks.scale` mounts this file in their pods."""

import os
import signal
import sys
import time
from pathlib import Path

LAG = Path("/tmp/lag")  # a stopped trial can report nothing more, so the next one does it


def main(trial):
    began = time.time()
    time.sleep(float(os.environ["SECONDS"]))
    return {"loss": sum((x - 0.3) ** 2 for x in trial.params.values()), "began": began, "ended": time.time()}


def stoppable(trial):
    train(trial.params["x0"], lambda epoch, metrics: trial.report(step=epoch, **metrics))


def train(loss, report):
    metrics = {"loss": loss, "began": time.time(), "lag": float(LAG.read_text()) if LAG.exists() else 0}
    LAG.write_text("0")
    try:
        for epoch in (1, 2, 3):
            reported = time.time()
            report(epoch, metrics)
            time.sleep(0.3)
    except BaseException:
        LAG.write_text(str(time.time() - reported))
        raise


def say(epoch, metrics):
    print(f"epoch={epoch}", *(f"{name}={value}" for name, value in metrics.items()), flush=True)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    train(float(sys.argv[1]), say)
