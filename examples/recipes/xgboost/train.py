"""XGBoost reports after each round of boosting."""

import xgboost
from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split

X, X_VALID, Y, Y_VALID = train_test_split(*load_wine(return_X_y=True), random_state=0)


class Report(xgboost.callback.TrainingCallback):
    def __init__(self, trial):
        self.trial = trial

    def after_iteration(self, model, epoch, evals_log):
        self.trial.report({name: values[-1] for name, values in evals_log["valid"].items()}, step=epoch + 1)


def main(trial):
    params = {"objective": "multi:softprob", "num_class": 3, "nthread": 1, **trial.params}
    valid = [(xgboost.DMatrix(X_VALID, Y_VALID), "valid")]
    xgboost.train(params, xgboost.DMatrix(X, Y), trial.resource, evals=valid, callbacks=[Report(trial)])
