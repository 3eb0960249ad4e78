apiVersion: v2
name: halvard
description: Hyperparameter search on Kubernetes
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0" # for ValidatingAdmissionPolicy
keywords: [automl, hyperparameter-tuning, machine-learning]
