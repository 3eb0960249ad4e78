{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "halvard.name" . }}-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge dict (.Values.dashboard.labels | default dict) (include "halvard.labels" . | fromYaml) | toYaml | nindent 4 }}
data:
  halvard.json: | {{- .Files.Get "files/dashboard.yaml" | fromYaml | toPrettyJson | nindent 4 }}
{{- end }}
