# pip install keras torch && halvard run examples/recipes/keras/study.yaml
apiVersion: halvard.dev/v1alpha1
kind: Study
metadata:
  name: keras
spec:
  objectives:
    - {metric: val_loss, direction: minimize}
  parameters:
    - {name: lr, type: float, min: 1e-5, max: 0.03, log: true}
  fidelity: {name: epoch, min: 1, max: 9}
  search: {scheduler: asha}
  budget: {trials: 6}
  trial:
    function: train:main
    env:
      - {name: KERAS_BACKEND, value: torch}
