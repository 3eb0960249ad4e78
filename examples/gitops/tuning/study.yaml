# yaml-language-server: $schema=../../../schemas/study.json
apiVersion: halvard.dev/v1alpha1
kind: Study
metadata:
  name: digits
spec:
  objectives:
    - {metric: accuracy, direction: maximize}
  parameters:
    - {name: lr, type: float, min: 1e-4, max: 0.3, log: true}
    - {name: decay, type: float, min: 1e-6, max: 1, log: true}
    - {name: width, type: int, min: 32, max: 256, log: true}
    - {name: optimizer, type: categorical, values: [adam, sgd]}
    - {name: momentum, type: float, min: 0, max: 0.95, when: {optimizer: [sgd]}}
  fidelity: {name: epoch, min: 3, max: 27}
  budget: {trials: 40}
  parallelism: 2
  publish: {configMap: digits-best}
  trial:
    image: halvard-digits
    function: train:main
