"""Two stages of fine-tuning: `adapt` learns the library's prose, and `answer` goes on from its winner."""

import functools
import json
import os
from pathlib import Path

import adapter
import texts
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM, AutoTokenizer

TOKENS, BATCH, BATCHES_PER_ROUND, HELD_OUT = 32, 4, 3, 16
WEIGHTS = "adapter.safetensors"


def adapt(trial):
    torch.manual_seed(0)
    with adapter.attached(model(), adapter.new(model(), trial.params["rank"])) as weights:
        train(trial, weights, texts.prose())


def answer(trial):
    torch.manual_seed(0)
    winner = json.loads(os.environ["WINNER"])
    with adapter.attached(model(), load_file(weights_of(winner, trial))) as weights:
        # Equal to the winner's score, which shows that these are its weights.
        inherited_loss = held_out_loss(texts.prose())
        train(trial, weights, texts.questions(), inherited_loss=inherited_loss)


def weights_of(winner, trial):
    """Studies lie side by side, in `.halvard` as on a volume. There a UID names each, which `winner` lacks."""
    studies = Path(trial.directory).parents[2]
    for path in studies.glob(f"*/trials/{winner['trial']}/{WEIGHTS}"):
        with safe_open(path, "pt") as saved:
            if json.loads(saved.metadata()["result"]) == [winner["params"], winner["score"]]:
                return path
    raise FileNotFoundError(f"{studies} has no weights of the trial in WINNER; give both studies the same storage")


def train(trial, weights, examples, **metrics):
    metrics["first_loss"] = held_out_loss(examples)
    optimizer = torch.optim.AdamW(weights.parameters(), trial.params["lr"])
    training = examples[HELD_OUT:]
    for step in range(1, trial.resource + 1):
        for batch in torch.randint(len(training), (BATCHES_PER_ROUND, BATCH)):
            optimizer.zero_grad()
            loss_on([training[index] for index in batch]).backward()
            optimizer.step()
        loss = held_out_loss(examples)
        result = json.dumps([trial.params, loss])
        save_file(weights.state_dict(), Path(trial.directory, WEIGHTS), {"result": result})
        trial.report(step=step, loss=loss, **metrics)


@torch.no_grad()
def held_out_loss(examples):
    return loss_on(examples[:HELD_OUT]).item()


def loss_on(examples):
    batch = tokenizer()(examples, max_length=TOKENS, truncation=True, padding=True, return_tensors="pt")
    return model()(**batch, labels=batch.input_ids.masked_fill(batch.attention_mask == 0, -100)).loss


@functools.cache
def model():
    return AutoModelForCausalLM.from_pretrained(os.environ["MODEL"]).requires_grad_(False).eval()


@functools.cache
def tokenizer():
    return AutoTokenizer.from_pretrained(os.environ["MODEL"], pad_token="<|endoftext|>")
