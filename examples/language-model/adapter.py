"""A low-rank adapter on the last blocks of a GPT-2 model. It is all that a trial trains and saves."""

from contextlib import ExitStack, contextmanager

import torch
from torch import nn

BLOCKS = 2


def layers(model):
    return [layer for block in model.transformer.h[-BLOCKS:] for layer in (block.attn.c_attn, block.mlp.c_fc)]


def new(model, rank):
    """It changes nothing at first."""
    weights = {}
    for index, layer in enumerate(layers(model)):
        inputs, outputs = layer.weight.shape
        weights[f"down{index}"] = torch.randn(inputs, rank) / inputs**0.5
        weights[f"up{index}"] = torch.zeros(rank, outputs)
    return weights


@contextmanager
def attached(model, weights):
    """The model itself never changes, so a worker keeps it from trial to trial."""
    adapter = nn.ParameterDict(weights)
    with ExitStack() as hooks:
        for index, layer in enumerate(layers(model)):

            def add(_, inputs, output, index=index):
                return output + inputs[0] @ adapter[f"down{index}"] @ adapter[f"up{index}"]

            hooks.enter_context(layer.register_forward_hook(add))
        yield adapter
