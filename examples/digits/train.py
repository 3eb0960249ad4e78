"""A small neural network on scikit-learn's handwritten digits, as a function that Halvard calls once per trial."""

from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier

# A worker imports this once, however many trials it runs.
images, digits = load_digits(return_X_y=True)
train_images, held_out_images, train_digits, held_out_digits = train_test_split(
    images / 8, digits, stratify=digits, random_state=0
)
mean_image = train_images.mean(axis=0)
train_images -= mean_image
held_out_images -= mean_image


def main(trial):
    model = MLPClassifier(
        hidden_layer_sizes=[trial.params["width"]],
        solver=trial.params["optimizer"],
        learning_rate_init=trial.params["lr"],
        momentum=trial.params.get("momentum", 0),
        alpha=trial.params["decay"],
        batch_size=32,
        random_state=0,
    )
    for epoch in range(trial.resource):
        model.partial_fit(train_images, train_digits, classes=range(10))
        # Raises if the trial is pruned.
        trial.report(step=epoch + 1, accuracy=model.score(held_out_images, held_out_digits))
