# Here:         halvard run examples/cartpole/study.yaml
# On a cluster: build the Dockerfile beside this file, create a ReadWriteMany claim named studies,
#               then kubectl apply -f examples/cartpole/study.yaml
apiVersion: halvard.dev/v1alpha1
kind: Study
metadata:
  name: cartpole
spec:
  objectives:
    - {metric: reward, direction: maximize} # how many ticks the pole stays up: about 20 at random, 200 at most
  parameters:
    - {name: lr, type: float, min: 0.01, max: 3, log: true}
    - {name: horizon, type: float, min: 5, max: 200, log: true} # the discount is 1 - 1 / horizon
    - {name: width, type: int, min: 4, max: 32, log: true} # a shape: as an int, it stays as the donor had it
  fidelity: {name: update, min: 5, max: 50}
  search: {scheduler: pbt, population: 8}
  budget: {fullTrainings: 8}
  parallelism: 2
  storage: {claimName: studies}
  trial:
    image: halvard-cartpole:0.1.0
    function: train:main
    env:
      - {name: OMP_NUM_THREADS, value: "1"} # trials that share cores are faster with one thread each
