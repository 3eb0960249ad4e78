# train.py knows nothing of Halvard: it takes flags and prints its metrics.
# Here:         pip install torch && halvard run examples/pytorch/study.yaml
# On a cluster: build the Dockerfile beside this file, then kubectl apply -f examples/pytorch/study.yaml
apiVersion: halvard.dev/v1alpha1
kind: Study
metadata:
  name: pytorch
spec:
  objectives:
    - {metric: val_loss, direction: minimize}
  parameters:
    - {name: lr, type: float, min: 1e-4, max: 0.1, log: true}
    - {name: channels, type: int, min: 8, max: 32, step: 8}
    - {name: dropout, type: float, min: 0, max: 0.5, step: 0.1}
    - {name: batch_size, type: ordinal, values: [32, 64, 128]}
  fidelity: {name: epoch, min: 2, max: 18}
  budget: {trials: 10}
  parallelism: 2
  trial:
    image: halvard-pytorch:0.1.0
    command:
      - python3
      - train.py
      - --lr=$(lr)
      - --channels=$(channels)
      - --dropout=$(dropout)
      - --batch-size=$(batch_size)
      - --epochs=$(epoch)
    env:
      - {name: OMP_NUM_THREADS, value: "1"} # trials that share cores are faster with one thread each
