apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [study.yaml]
configurations: [kustomizeconfig.yaml]
images:
  - {name: halvard-digits, newTag: 0.1.0} # a new tag starts a new revision
