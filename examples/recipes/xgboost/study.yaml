# pip install xgboost-cpu && halvard run examples/recipes/xgboost/study.yaml
apiVersion: halvard.dev/v1alpha1
kind: Study
metadata:
  name: xgboost
spec:
  objectives:
    - {metric: mlogloss, direction: minimize}
  parameters:
    - {name: learning_rate, type: float, min: 1e-3, max: 0.5, log: true}
    - {name: max_depth, type: int, min: 2, max: 6}
  fidelity: {name: round, min: 3, max: 27}
  search: {scheduler: asha}
  budget: {trials: 8}
  trial:
    function: train:main
