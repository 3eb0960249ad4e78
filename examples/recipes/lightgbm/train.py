"""LightGBM reports after each round of boosting."""

import lightgbm
from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split

X, X_VALID, Y, Y_VALID = train_test_split(*load_wine(return_X_y=True), random_state=0)


def main(trial):
    def report(env):
        trial.report({result[1]: result[2] for result in env.evaluation_result_list}, step=env.iteration + 1)

    params = {"objective": "multiclass", "num_class": 3, "num_threads": 1, "verbosity": -1, **trial.params}
    valid = [lightgbm.Dataset(X_VALID, Y_VALID)]
    lightgbm.train(params, lightgbm.Dataset(X, Y), trial.resource, valid_sets=valid, callbacks=[report])
