image:
  # Build the Dockerfile, push the image where your nodes can pull it, and name it here.
  repository: halvard
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One leads, and the others stand by to take over.
replicas: 2

# The namespaces whose studies are run; they must exist. Empty means all, which takes a ClusterRole.
watchNamespaces: []

# The kinds that a study's trial.resource may have. The operator gets the right to create and delete them.
workloads:
  - {kind: Job, group: batch, resource: jobs}
  - {kind: JobSet, group: jobset.x-k8s.io, resource: jobsets}
  - {kind: TrainJob, group: trainer.kubeflow.org, resource: trainjobs}
  - {kind: PyTorchJob, group: kubeflow.org, resource: pytorchjobs}
  - {kind: TFJob, group: kubeflow.org, resource: tfjobs}
  - {kind: XGBoostJob, group: kubeflow.org, resource: xgboostjobs}
  - {kind: MPIJob, group: kubeflow.org, resource: mpijobs}
  - {kind: Workflow, group: argoproj.io, resource: workflows}
  - {kind: PipelineRun, group: tekton.dev, resource: pipelineruns}
# An image with Python, which reads metric files beside a trial that has no worker. The operator's own if empty.
readerImage: ""
# The Dockerfile's target `tasks`, which runs spec.task. If empty, the operator's image with -tasks after its tag.
# For task.architecture and task.image it needs PyTorch, as the target `cuda` has.
taskImage: ""

# The OpenAI-compatible endpoint that studies with sampler llm ask. Every study's author may spend its key.
llm:
  # What comes before /chat/completions. If empty, such studies are refused.
  url: ""
  # For the studies that name none.
  model: ""
  # A Secret in the operator's namespace, if the endpoint needs a key.
  keySecret: {name: "", key: key}

crds:
  # Install and upgrade the CRDs with the chart. An uninstall keeps them, and so every study.
  install: true

admissionPolicy:
  # Let people create a study, or change its spec, only if they may themselves create what it runs and publishes.
  enabled: true

userRoles:
  # Extend the built-in view, edit and admin roles to studies and trials.
  enabled: true

# These need the Prometheus Operator's CRDs.
podMonitors:
  operator: false
  trials: false
  interval: 15s
  # Those by which your Prometheus selects PodMonitors.
  labels: {}
alerts:
  # A PrometheusRule.
  enabled: false
  # Those by which your Prometheus selects rules.
  labels: {}

dashboard:
  # A ConfigMap with a Grafana dashboard.
  enabled: false
  # Those by which Grafana's sidecar finds dashboards.
  labels: {grafana_dashboard: "1"}

resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 1Gi}

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
