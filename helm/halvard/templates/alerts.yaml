{{- if .Values.alerts.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "halvard.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge dict (.Values.alerts.labels | default dict) (include "halvard.labels" . | fromYaml) | toYaml | nindent 4 }}
spec: {{- .Files.Get "files/alerts.yaml" | replace "RELEASE_NAMESPACE" .Release.Namespace | nindent 2 }}
{{- end }}
