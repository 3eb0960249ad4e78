"""A tiny BERT learns whether a sequence begins with an odd token."""

import torch
from transformers import BertConfig, BertForSequenceClassification, Trainer, TrainingArguments

from halvard_trial.hooks.transformers import HalvardCallback

CONFIG = BertConfig(vocab_size=10, hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32)


def sequences(count):
    return [{"input_ids": tokens, "labels": tokens[0] % 2} for tokens in torch.randint(1, 10, (count, 4))]


def main(trial):
    torch.manual_seed(0)
    arguments = TrainingArguments(
        output_dir=trial.directory,
        learning_rate=trial.params["lr"],
        num_train_epochs=trial.resource,
        per_device_train_batch_size=16,
        eval_strategy="epoch",
        save_strategy="no",
    )
    model = BertForSequenceClassification(CONFIG)
    data = {"train_dataset": sequences(128), "eval_dataset": sequences(32)}
    Trainer(model, arguments, **data, callbacks=[HalvardCallback(trial)]).train()
