apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "halvard.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "halvard.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  # A new pod is ready once it stands by, and takes over as the old leader goes.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {{- include "halvard.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "halvard.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "halvard.name" . }}
      # A Service named halvard-something would otherwise fill the environment with HALVARD_ variables.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "halvard.selector" . | nindent 14 }}
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: operator
          {{- $image := printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) }}
          image: {{ quote $image }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - operator
            - --port=8080
            - --key-secret={{ include "halvard.keySecret" . }}
            - --lease={{ include "halvard.name" . }}
            - --identity=$(POD_NAME)
            - --reader-image={{ .Values.readerImage | default $image }}
            - --task-image={{ .Values.taskImage | default (printf "%s-tasks" $image) }}
            - --workloads={{ range .Values.workloads }}{{ printf "%s.%s" .kind .group | trimSuffix "." }},{{ end }}
            {{- range .Values.watchNamespaces }}
            - --namespace={{ . }}
            {{- end }}
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            {{- if (.Values.llm).url }}
            - {name: HALVARD_LLM_URL, value: {{ quote .Values.llm.url }}}
            - {name: HALVARD_LLM_MODEL, value: {{ .Values.llm.model | default "" | quote }}}
            {{- if (.Values.llm.keySecret).name }}
            - name: HALVARD_LLM_KEY
              valueFrom:
                secretKeyRef: {name: {{ quote .Values.llm.keySecret.name }}, key: {{ quote .Values.llm.keySecret.key }}}
            {{- end }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 5
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
