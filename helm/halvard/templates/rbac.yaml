{{- define "halvard.studyRules" }}
rules:
  - {apiGroups: [halvard.dev], resources: [studies], verbs: [get, list, watch]}
  - {apiGroups: [halvard.dev], resources: [trials], verbs: [get, list, create]}
  - {apiGroups: [halvard.dev], resources: [studies/status, trials/status], verbs: [patch]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch, create, delete]}
  - {apiGroups: [""], resources: [configmaps], verbs: [create, patch]}
  - {apiGroups: [""], resources: [events], verbs: [list, create]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [services], verbs: [get, create]}
  {{- range .Values.workloads }}
  - {apiGroups: [{{ quote .group }}], resources: [{{ quote .resource }}], verbs: [get, list, create, delete]}
  {{- end }}
{{- end }}

{{- define "halvard.subjects" }}
subjects:
  - {kind: ServiceAccount, name: {{ include "halvard.name" . }}, namespace: {{ .Release.Namespace | quote }}}
{{- end -}}

apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "halvard.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "halvard.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "halvard.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "halvard.labels" . | nindent 4 }}
rules:
  # RBAC cannot limit `create` to one name.
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
  - {apiGroups: [""], resources: [secrets], verbs: [get], resourceNames: [{{ include "halvard.keySecret" . }}]}
  # Here it can, as a Lease is created by a PUT to its name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
    resourceNames: [{{ include "halvard.name" . }}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "halvard.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "halvard.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "halvard.name" . }}}
{{- include "halvard.subjects" . }}

{{- range .Values.watchNamespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "halvard.clusterName" $ }}
  namespace: {{ quote . }}
  labels: {{- include "halvard.labels" $ | nindent 4 }}
{{- include "halvard.studyRules" $ }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "halvard.clusterName" $ }}
  namespace: {{ quote . }}
  labels: {{- include "halvard.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "halvard.clusterName" $ }}}
{{- include "halvard.subjects" $ }}
{{- else }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "halvard.clusterName" . }}
  labels: {{- include "halvard.labels" . | nindent 4 }}
{{- include "halvard.studyRules" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "halvard.clusterName" . }}
  labels: {{- include "halvard.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ include "halvard.clusterName" . }}}
{{- include "halvard.subjects" . }}
{{- end }}
