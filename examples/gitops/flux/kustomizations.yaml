apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: digits-tuning
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: examples/gitops/tuning
  targetNamespace: default
  interval: 10m
  prune: true
  wait: true
  timeout: 2h # longer than the study takes
  healthCheckExprs:
    - apiVersion: halvard.dev/v1alpha1
      kind: Study
      inProgress: status.observedGeneration != metadata.generation
      failed: status.phase == 'Failed'
      current: status.phase == 'Succeeded'
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: digits-serving
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: examples/gitops/serving
  targetNamespace: default
  interval: 10m
  prune: true
  dependsOn: [{name: digits-tuning}]
