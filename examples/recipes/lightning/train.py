"""An ordinary Lightning script, plus one callback."""

import argparse

import lightning
import torch
from torch.utils.data import DataLoader, TensorDataset

from halvard_trial.hooks.lightning import HalvardCallback


class Classifier(lightning.LightningModule):
    def __init__(self, lr):
        super().__init__()
        self.lr, self.layer = lr, torch.nn.Linear(8, 2)

    def training_step(self, batch):
        return torch.nn.functional.cross_entropy(self.layer(batch[0]), batch[1])

    def validation_step(self, batch):
        self.log("val_loss", self.training_step(batch))

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), self.lr)


def points(count):
    x = torch.randn(count, 8)
    return DataLoader(TensorDataset(x, (x.sum(dim=1) > 0).long()), batch_size=32)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--lr", type=float, default=0.01)
    parser.add_argument("--epochs", type=int, default=9)
    args = parser.parse_args()
    torch.manual_seed(0)
    trainer = lightning.Trainer(
        max_epochs=args.epochs, logger=False, enable_checkpointing=False, callbacks=[HalvardCallback()]
    )
    trainer.fit(Classifier(args.lr), points(2048), points(256))
