# Tells Kustomize where a Study keeps its image.
images:
  - {kind: Study, path: spec/trial/image}
