{{- define "halvard.name" -}}
{{ contains "halvard" .Release.Name | ternary .Release.Name (printf "%s-halvard" .Release.Name) }}
{{- end }}

{{/* For what has no namespace, so that releases in different namespaces never clash. */}}
{{- define "halvard.clusterName" -}}
{{ include "halvard.name" . }}.{{ .Release.Namespace }}
{{- end }}

{{- define "halvard.keySecret" -}}
{{ include "halvard.name" . }}-key
{{- end }}

{{- define "halvard.selector" -}}
app.kubernetes.io/name: halvard
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "halvard.labels" -}}
{{ include "halvard.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}
