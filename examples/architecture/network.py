"""A network of your own, with choices in it."""

from torch import nn

from halvard_tasks.architecture.choices import Choice


def convolution(inputs, outputs, size):
    return nn.Sequential(nn.Conv2d(inputs, outputs, size, padding=size // 2), nn.BatchNorm2d(outputs), nn.ReLU())


class Network(nn.Module):
    def __init__(self, shape, classes):
        super().__init__()
        channels, height, width = shape
        self.first = Choice("first", {f"conv{size}": convolution(channels, 16, size) for size in (1, 3, 5)})
        self.second = Choice("second", {"conv3": convolution(16, 16, 3), "skip": nn.Identity()})
        self.pool = Choice("pool", {"max": nn.MaxPool2d(2), "mean": nn.AvgPool2d(2)})
        self.head = nn.Linear(16 * (height // 2) * (width // 2), classes)

    def forward(self, images):
        return self.head(self.pool(self.second(self.first(images))).flatten(1))
