# pip install "transformers[torch]" && halvard run examples/recipes/hugging-face/study.yaml
apiVersion: halvard.dev/v1alpha1
kind: Study
metadata:
  name: hugging-face
spec:
  objectives:
    - {metric: eval_loss, direction: minimize}
  parameters:
    - {name: lr, type: float, min: 1e-5, max: 0.03, log: true}
  fidelity: {name: epoch, min: 1, max: 9}
  search: {scheduler: asha}
  budget: {trials: 6}
  trial:
    function: train:main
