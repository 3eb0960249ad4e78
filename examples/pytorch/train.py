"""Trains a small convolutional network on handwritten digits."""

import argparse

import torch
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from torch import nn

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--lr", type=float, default=1e-3)
parser.add_argument("--channels", type=int, default=16)
parser.add_argument("--dropout", type=float, default=0.1)
parser.add_argument("--batch-size", type=int, default=64)
parser.add_argument("--epochs", type=int, default=10)
args = parser.parse_args()

torch.manual_seed(0)
device = "cuda" if torch.cuda.is_available() else "cpu"
data = load_digits()
splits = train_test_split(data.images[:, None].astype("float32") / 16, data.target, random_state=0)
train_x, val_x, train_y, val_y = (torch.tensor(split, device=device) for split in splits)

model = nn.Sequential(
    nn.Conv2d(1, args.channels, 3, padding=1),
    nn.ReLU(),
    nn.Conv2d(args.channels, args.channels, 3, padding=1),
    nn.ReLU(),
    nn.MaxPool2d(2),
    nn.Flatten(),
    nn.Dropout(args.dropout),
    nn.Linear(args.channels * 4 * 4, 10),
).to(device)
optimizer = torch.optim.Adam(model.parameters(), lr=args.lr)

for epoch in range(1, args.epochs + 1):
    model.train()
    for batch in torch.randperm(len(train_x)).split(args.batch_size):
        loss = nn.functional.cross_entropy(model(train_x[batch]), train_y[batch])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    model.eval()
    with torch.no_grad():
        logits = model(val_x)
    val_loss = nn.functional.cross_entropy(logits, val_y)
    val_accuracy = (logits.argmax(1) == val_y).float().mean()
    print(f"Epoch {epoch}/{args.epochs} - val_loss: {val_loss:.4f} - val_accuracy: {val_accuracy:.4f}")
