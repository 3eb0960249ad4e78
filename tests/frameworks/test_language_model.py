"""The two stages of examples/language-model, on a tiny model that is made here."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.cluster import REPOSITORY
from tests.support.local import run_here

pytestmark = pytest.mark.frameworks


def make_model(folder: Path) -> None:
    import torch
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import GPT2Config, GPT2LMHeadModel, GPT2Tokenizer

    torch.manual_seed(0)
    tokens = ["<|endoftext|>", *sorted(ByteLevel.alphabet())]
    GPT2Tokenizer(vocab={token: index for index, token in enumerate(tokens)}, merges=[]).save_pretrained(folder)
    GPT2LMHeadModel(GPT2Config(vocab_size=len(tokens), n_positions=32, n_embd=16, n_layer=2, n_head=2)).save_pretrained(
        folder
    )


def test_the_second_stage_starts_from_the_winner_of_the_first(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    make_model(tmp_path / "model")
    example, studies = shutil.copytree(REPOSITORY / "examples/language-model", tmp_path / "code"), tmp_path / "studies"
    for manifest in example.glob("*.yaml"):
        manifest.write_text(manifest.read_text().replace("distilbert/distilgpt2", str(tmp_path / "model")))

    first = [trial["status"] for trial in run_here(example / "adapt.yaml", studies / "adapt")]
    monkeypatch.setenv("WINNER", json.loads((studies / "adapt/published.json").read_text())["data"]["trial.json"])
    second = [trial["status"] for trial in run_here(example / "answer.yaml", studies / "answer")]

    winner = min((status for status in first if "score" in status), key=lambda status: status["score"])
    assert winner["score"] < winner["metrics"]["first_loss"]
    assert len({status["metrics"]["loss"] for status in first}) == len(first)
    assert {status["metrics"]["inherited_loss"] for status in second} == {winner["score"]}
    assert min(status.get("score", 99) for status in second) < second[0]["metrics"]["first_loss"]
