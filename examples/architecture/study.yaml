# Searches the choices in network.py for accuracy and speed, and saves every network that no other beats on both.
#   python examples/architecture/digits.py && halvard run examples/architecture/study.yaml
#   halvard export .halvard/architecture/model.halvard exported
apiVersion: halvard.dev/v1alpha1
kind: Study
metadata:
  name: architecture
spec:
  task:
    architecture:
      data: digits.npz
      space: network:Network
      method: auto # or random, evolution, qlearning, reinforce, enas, proxyless, darts
      epochs: 4
  objectives:
    - {metric: accuracy, direction: maximize}
    - {metric: latency_ms, direction: minimize}
  budget: {trials: 6}
