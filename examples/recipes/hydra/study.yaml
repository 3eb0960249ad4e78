# pip install hydra-core && halvard run examples/recipes/hydra/study.yaml
apiVersion: halvard.dev/v1alpha1
kind: Study
metadata:
  name: hydra
spec:
  objectives:
    - {metric: val_loss, direction: minimize}
  parameters:
    - {name: optimizer.lr, type: float, min: 1e-4, max: 1, log: true}
    - {name: optimizer.momentum, type: float, min: 0, max: 0.9}
  fidelity: {name: epoch, min: 1, max: 27}
  search: {scheduler: asha}
  budget: {trials: 6}
  trial:
    command:
      - python
      - train.py
      - optimizer.lr=$(optimizer.lr)
      - optimizer.momentum=$(optimizer.momentum)
      - epochs=$(epoch)
      - hydra.run.dir=$(trial.directory) # by default, trials that start in the same second share a folder
