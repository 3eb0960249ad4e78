"""An ordinary Hydra application, which walks down the parabola (weight - 3)² and logs its progress."""

import logging
import time

import hydra

log = logging.getLogger(__name__)


@hydra.main(config_path=".", config_name="config", version_base=None)
def main(config):
    weight = velocity = 0.0
    for epoch in range(1, config.epochs + 1):
        time.sleep(0.1)  # as a real epoch takes a while
        velocity = config.optimizer.momentum * velocity - config.optimizer.lr * (weight - 3)
        weight += velocity
        log.info("epoch=%d val_loss=%g", epoch, (weight - 3) ** 2)


if __name__ == "__main__":
    main()
