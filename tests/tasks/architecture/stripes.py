"""Images that a tiny network learns in a moment."""

import torch

from halvard_tasks.architecture.data import Split


def stripes(count, seed=0):
    """Noise, in which the class is the row that is bright."""
    generator = torch.Generator().manual_seed(seed)
    images = torch.randint(128, (count, 1, 8, 8), generator=generator, dtype=torch.uint8)
    labels = torch.randint(4, (count,), generator=generator)
    images[torch.arange(count), 0, 2 * labels] += 127
    return Split(images, labels)
