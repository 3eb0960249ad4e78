"""A Study and a Trial with every field of their statuses set. No one study sets them all, so the values are made up."""

import yaml

from halvard.api.study import Study
from halvard.api.trial import Trial

STUDY = Study.model_validate(
    yaml.safe_load("""
metadata: {name: shapes, namespace: team, uid: 7c1f0a52-3d4e-4b6a-9f10-2a5b8c7d6e01, generation: 3}
spec:
  objectives: [{metric: loss, direction: minimize}, {metric: speed, direction: maximize}]
  constraints: [{metric: size, max: 5}]
  parameters:
    - {name: lr, type: float, min: 0.001, max: 1, log: true, prior: {value: 0.01}}
    - {name: width, type: int, min: 8, max: 64}
    - {name: optimizer, type: categorical, values: [adam, sgd]}
    - {name: momentum, type: float, min: 0, max: 0.9, when: {optimizer: [sgd]}}
  handPicked: [{lr: 0.1}]
  fidelity: {name: epoch, max: 9}
  budget: {trials: 12, duration: 1h}
  parallelism: 2
  trial: {image: "example/train:1", command: [python, train.py, "--lr=$(lr)", "--epochs=$(epoch)"], gpus: 1}
status:
  phase: Succeeded
  observedGeneration: 3
  conditions:
    - {type: Complete, status: "True", reason: BudgetSpent, message: All trials have run.,
       lastTransitionTime: "2026-01-01T01:00:00Z", observedGeneration: 3}
  sampler: gp
  scheduler: asha
  strategy: A Gaussian process suits few trials.
  revision: 2
  trials: {pending: 1, running: 1, paused: 1, succeeded: 4, pruned: 3, failed: 2}
  setAside: 1
  best: &best
    trial: 7
    params: &params {lr: 0.01, width: 32, optimizer: adam}
    metrics: {loss: 0.25, speed: 40.5, size: 4}
    score: 0.25
    schedule: [{step: 0, trial: 2, params: *params}]
  front: [*best]
  task:
    revision: 2
    program: 0123abcd
    data: {rows: 400}
    choices: [{name: bend, options: [relu, gelu]}]
    screened: [[1]]
    hardware: {watts: 10}
    notes: One column was left out.
    model: model.halvard
    generation: 3
    scores: {test_loss: 0.3}
    summary: One network.
  nextTrial: 12
  fullTrainings: 6.5
  energy: {joules: 900.5, grams: 0.12, source: RAPL+estimate}
  activeSeconds: 80.5
  previousSeconds: 20.5
""")
)
TRIAL = Trial.model_validate(
    yaml.safe_load("""
metadata: {name: shapes-7c1f0-7, namespace: team, labels: {halvard.dev/study: shapes, halvard.dev/revision: "2"}}
spec:
  number: 7
  revision: 2
  program: 0123abcd
  params: {lr: 0.01, width: 32, optimizer: adam, shuffle: true}
  resource: 3
  floor: 1
  bracket: 1
  parent: {trial: 2, step: 3}
  origin: llm
status:
  phase: Succeeded
  reason: MetricsLeftOut
  message: Some metrics were not kept.
  metrics: {loss: 0.25, speed: 40.5, size: 4}
  score: 0.25
  resource: 9
  start: 3
  target: 9
  attempt: 2
  rungs: [{resource: 3, metrics: {loss: 0.5}}, {resource: 9, metrics: {loss: 0.25}}]
  instances: [{loss: 0.2}, {loss: 0.3}]
  curve: {steps: [3, 9], values: [0.5, 0.25]}
  worker: shapes-7c1f0-w1
  startTime: "2026-01-01T00:10:00Z"
  completionTime: "2026-01-01T00:10:30Z"
  seconds: 30.5
  joules: 300.5
  energySource: RAPL
  output: "loss=0.25"
""")
)
