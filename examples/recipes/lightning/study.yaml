# pip install lightning && halvard run examples/recipes/lightning/study.yaml
apiVersion: halvard.dev/v1alpha1
kind: Study
metadata:
  name: lightning
spec:
  objectives:
    - {metric: val_loss, direction: minimize}
  parameters:
    - {name: lr, type: float, min: 1e-5, max: 0.03, log: true}
  fidelity: {name: epoch, min: 1, max: 9}
  search: {scheduler: asha}
  budget: {trials: 4}
  trial:
    command: [python, train.py, --lr=$(lr), --epochs=$(epoch)]
