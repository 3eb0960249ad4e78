# pip install lightgbm && halvard run examples/recipes/lightgbm/study.yaml
apiVersion: halvard.dev/v1alpha1
kind: Study
metadata:
  name: lightgbm
spec:
  objectives:
    - {metric: multi_logloss, direction: minimize}
  parameters:
    - {name: learning_rate, type: float, min: 1e-3, max: 0.5, log: true}
    - {name: num_leaves, type: int, min: 4, max: 32, log: true}
  fidelity: {name: round, min: 3, max: 27}
  search: {scheduler: asha}
  budget: {trials: 8}
  trial:
    function: train:main
