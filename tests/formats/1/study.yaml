apiVersion: halvard.dev/v1alpha1
kind: Study
metadata: {name: bowl}
spec:
  objectives:
    - {metric: loss, direction: minimize}
  parameters:
    - {name: x, type: float, min: 0, max: 1}
    - {name: idle, type: categorical, values: [a, b]}
  fidelity: {name: epoch, max: 3}
  search: {sampler: sobol, scheduler: asha}
  budget: {trials: 20}
  trial: {function: "objective:main"}
