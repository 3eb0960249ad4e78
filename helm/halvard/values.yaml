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

crds:
  # Install and upgrade the CRDs with the chart. An uninstall keeps them, and so every study.
  install: true

admissionPolicy:
  # Let only those who may create pods in a namespace create studies there, or change their spec.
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
