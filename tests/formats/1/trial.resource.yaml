apiVersion: halvard.dev/v1alpha1
kind: Trial
metadata:
  labels:
    halvard.dev/revision: '2'
    halvard.dev/study: shapes
  name: shapes-7c1f0-7
  namespace: team
spec:
  bracket: 1
  floor: 1
  number: 7
  origin: llm
  params:
    lr: 0.01
    optimizer: adam
    shuffle: true
    width: 32
  parent:
    step: 3
    trial: 2
  program: 0123abcd
  resource: 3
  revision: 2
status:
  attempt: 2
  completionTime: '2026-01-01T00:10:30Z'
  curve:
    steps:
    - 3
    - 9
    values:
    - 0.5
    - 0.25
  energySource: RAPL
  instances:
  - loss: 0.2
  - loss: 0.3
  joules: 300.5
  message: Some metrics were not kept.
  metrics:
    loss: 0.25
    size: 4.0
    speed: 40.5
  output: loss=0.25
  phase: Succeeded
  reason: MetricsLeftOut
  resource: 9
  rungs:
  - metrics:
      loss: 0.5
    resource: 3
  - metrics:
      loss: 0.25
    resource: 9
  score: 0.25
  seconds: 30.5
  start: 3
  startTime: '2026-01-01T00:10:00Z'
  target: 9
  worker: shapes-7c1f0-w1
