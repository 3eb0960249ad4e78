"""One tool's turn in `benchmarks.tables`: fits train.parquet and predicts test.parquet, in the working directory."""

import sys
import time
from pathlib import Path

import pandas as pd

tool, target, seconds = sys.argv[1], sys.argv[2], float(sys.argv[3])
train, test = pd.read_parquet("train.parquet"), pd.read_parquet("test.parquet")
features, labels = train.drop(columns=target), train[target]
has_classes = not pd.api.types.is_numeric_dtype(labels)

if tool == "halvard":
    from halvard import AutoClassifier, AutoRegressor

    began = time.perf_counter()
    model = (AutoClassifier if has_classes else AutoRegressor)(seconds=seconds).fit(features, labels)
    classes = model.classes_ if has_classes else None
elif tool == "flaml":
    from flaml import AutoML

    words = dict.fromkeys(features.select_dtypes(exclude="number"), "category")
    features, test = features.astype(words), test.astype(words)
    task, metric = ("classification", "log_loss") if has_classes else ("regression", "rmse")
    model, began = AutoML(), time.perf_counter()
    model.fit(features, labels.astype(object if has_classes else float), task=task, metric=metric, time_budget=seconds)
    classes = model.classes_ if has_classes else None
else:
    from autogluon.tabular import TabularPredictor

    options = {"eval_metric": "log_loss"} if has_classes else {"eval_metric": "rmse", "problem_type": "regression"}
    began = time.perf_counter()
    model = TabularPredictor(target, verbosity=0, **options).fit(train, time_limit=seconds)
    classes = model.class_labels

Path("seconds").write_text(str(time.perf_counter() - began))
guess = pd.DataFrame(model.predict_proba(test), columns=classes) if has_classes else pd.DataFrame(model.predict(test))
guess.rename(columns=str).to_parquet("guess.parquet")
