{{- if .Values.userRoles.enabled }}
# Kubernetes passes these on from view to edit, and from edit to admin.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "halvard.clusterName" . }}-view
  labels: {{- include "halvard.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - {apiGroups: [halvard.dev], resources: [studies, trials], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "halvard.clusterName" . }}-edit
  labels: {{- include "halvard.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - {apiGroups: [halvard.dev], resources: [studies], verbs: [create, update, patch, delete, deletecollection]}
  # Trials are the search's memory, so only the operator writes them.
  - {apiGroups: [halvard.dev], resources: [trials], verbs: [delete, deletecollection]}
{{- end }}
