# Stage two: from the weights of stage one's winner, learn to answer questions. README.md says how to run it.
apiVersion: halvard.dev/v1alpha1
kind: Study
metadata:
  name: answer
spec:
  objectives:
    - {metric: loss, direction: minimize}
  parameters:
    - {name: lr, type: float, min: 1e-4, max: 0.1, log: true}
  fidelity: {name: round, min: 1, max: 4, eta: 2}
  search: {scheduler: asha}
  budget: {trials: 4}
  storage: {claimName: studies}
  trial:
    image: halvard-language-model:0.1.0
    function: train:answer
    env:
      - {name: MODEL, value: distilbert/distilgpt2}
      # The ConfigMap exists only once stage one is complete, so this study's pod waits for that.
      - {name: WINNER, valueFrom: {configMapKeyRef: {name: adapt-best, key: trial.json}}}
