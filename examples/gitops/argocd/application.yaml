apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: digits
  namespace: argocd
spec:
  project: default
  source: {repoURL: "https://example.com/your/repository.git", targetRevision: main, path: examples/gitops}
  destination: {server: "https://kubernetes.default.svc", namespace: default}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [ServerSideApply=true]
