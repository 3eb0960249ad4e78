# Stage one: adapt the model to the prose of Python's docstrings. README.md says how to run it.
apiVersion: halvard.dev/v1alpha1
kind: Study
metadata:
  name: adapt
spec:
  objectives:
    - {metric: loss, direction: minimize}
  parameters:
    - {name: lr, type: float, min: 1e-4, max: 0.1, log: true}
    - {name: rank, type: ordinal, values: [2, 4, 8]}
  fidelity: {name: round, min: 1, max: 4, eta: 2}
  search: {scheduler: asha}
  budget: {trials: 6}
  storage: {claimName: studies}
  publish: {configMap: adapt-best}
  trial:
    image: halvard-language-model:0.1.0
    function: train:adapt
    env:
      - {name: MODEL, value: distilbert/distilgpt2}
