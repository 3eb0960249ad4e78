def main(trial):
    for epoch in range(1, trial.resource + 1):
        trial.report(step=epoch, loss=(trial.params["x"] - 0.3) ** 2 + 1 / epoch)
