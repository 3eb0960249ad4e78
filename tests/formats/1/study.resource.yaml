apiVersion: halvard.dev/v1alpha1
kind: Study
metadata:
  generation: 3
  name: shapes
  namespace: team
  uid: 7c1f0a52-3d4e-4b6a-9f10-2a5b8c7d6e01
spec:
  budget:
    duration: 1h
    trials: 12
  constraints:
  - max: 5.0
    metric: size
  fidelity:
    countReports: false
    eta: 3
    max: 9
    min: 1
    name: epoch
  handPicked:
  - lr: 0.1
  objectives:
  - aggregate: last
    direction: minimize
    metric: loss
  - aggregate: last
    direction: maximize
    metric: speed
  parallelism: 2
  parameters:
  - log: true
    max: 1
    min: 0.001
    name: lr
    prior:
      confidence: medium
      value: 0.01
    type: float
  - log: false
    max: 64
    min: 8
    name: width
    type: int
  - log: false
    name: optimizer
    type: categorical
    values:
    - adam
    - sgd
  - log: false
    max: 0.9
    min: 0
    name: momentum
    type: float
    when:
      optimizer:
      - sgd
  search:
    sampler: auto
    scheduler: auto
    seed: 0
  suspend: false
  trial:
    command:
    - python
    - train.py
    - --lr=$(lr)
    - --epochs=$(epoch)
    gpus: 1
    image: example/train:1
    nodes: 1
    perWorker: 1
status:
  activeSeconds: 80.5
  best:
    metrics:
      loss: 0.25
      size: 4.0
      speed: 40.5
    params:
      lr: 0.01
      optimizer: adam
      width: 32
    schedule:
    - params:
        lr: 0.01
        optimizer: adam
        width: 32
      step: 0
      trial: 2
    score: 0.25
    trial: 7
  conditions:
  - lastTransitionTime: '2026-01-01T01:00:00Z'
    message: All trials have run.
    observedGeneration: 3
    reason: BudgetSpent
    status: 'True'
    type: Complete
  energy:
    grams: 0.12
    joules: 900.5
    source: RAPL+estimate
  front:
  - metrics:
      loss: 0.25
      size: 4.0
      speed: 40.5
    params:
      lr: 0.01
      optimizer: adam
      width: 32
    schedule:
    - params:
        lr: 0.01
        optimizer: adam
        width: 32
      step: 0
      trial: 2
    score: 0.25
    trial: 7
  fullTrainings: 6.5
  nextTrial: 12
  observedGeneration: 3
  phase: Succeeded
  previousSeconds: 20.5
  revision: 2
  sampler: gp
  scheduler: asha
  setAside: 1
  strategy: A Gaussian process suits few trials.
  task:
    choices:
    - name: bend
      options:
      - relu
      - gelu
    data:
      rows: 400.0
    generation: 3
    hardware:
      watts: 10.0
    model: model.halvard
    notes: One column was left out.
    program: 0123abcd
    revision: 2
    scores:
      test_loss: 0.3
    screened:
    - - 1
    summary: One network.
  trials:
    failed: 2
    paused: 1
    pending: 1
    pruned: 3
    running: 1
    succeeded: 4
