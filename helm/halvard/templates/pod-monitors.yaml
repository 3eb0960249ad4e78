{{- define "halvard.podMonitorLabels" }}
{{- merge dict (.Values.podMonitors.labels | default dict) (include "halvard.labels" . | fromYaml) | toYaml }}
{{- end }}

{{- if .Values.podMonitors.operator }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "halvard.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "halvard.podMonitorLabels" . | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "halvard.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - {port: metrics, interval: {{ .Values.podMonitors.interval }}}
{{- end }}

{{- if .Values.podMonitors.trials }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "halvard.name" . }}-trials
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "halvard.podMonitorLabels" . | nindent 4 }}
spec:
  namespaceSelector:
    {{- with .Values.watchNamespaces }}
    matchNames: {{ toJson . }}
    {{- else }}
    any: true
    {{- end }}
  selector:
    matchExpressions:
      - {key: halvard.dev/study-uid, operator: Exists}
  podMetricsEndpoints:
    # `port` takes one name, and a pod has a port for each of its trial.perWorker trials.
    - interval: {{ .Values.podMonitors.interval }}
      relabelings:
        - {action: keep, sourceLabels: [__meta_kubernetes_pod_container_port_name], regex: "metrics(-[0-9]+)?"}
{{- end }}
