"""Fashion-MNIST (Xiao, Rasul and Vollgraf, Zalando Research), from Debian's package dataset-fashion-mnist."""

import gzip
from pathlib import Path

import torch

from halvard_tasks.architecture.data import Data, Split

CLASSES = ["top", "trouser", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "boot"]


def _split(folder: Path, part: str) -> Split:
    def read(name: str, header: int) -> torch.Tensor:
        content = gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes())
        return torch.frombuffer(bytearray(content), dtype=torch.uint8, offset=header)

    return Split(read("images-idx3", 16).view(-1, 1, 28, 28), read("labels-idx1", 8).long())


def load(folder: str | Path = "/usr/share/datasets/fashion-mnist") -> Data:
    """55,000 images to train on, 5,000 to validate on, and the official 10,000 to test on. The files are shuffled."""
    train = _split(Path(folder), "train")
    return Data(train[:55_000], train[55_000:], _split(Path(folder), "t10k"), CLASSES)
