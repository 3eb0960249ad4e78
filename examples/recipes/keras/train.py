"""Keras reports through its own LambdaCallback."""

import keras
import numpy as np

X = np.random.default_rng(0).normal(size=(320, 8))
Y = (X.sum(axis=1) > 0).astype(int)


def main(trial):
    keras.backend.clear_session()  # the process is reused
    keras.utils.set_random_seed(0)
    model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(2, activation="softmax")])
    model.compile(keras.optimizers.Adam(trial.params["lr"]), "sparse_categorical_crossentropy")
    report = keras.callbacks.LambdaCallback(on_epoch_end=lambda epoch, logs: trial.report(logs, step=epoch + 1))
    model.fit(X, Y, validation_split=0.2, epochs=trial.resource, verbose=2, callbacks=[report])
