{{- if .Values.admissionPolicy.enabled }}
# A study makes the operator create pods, which must not lend that right to someone who lacks it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ include "halvard.clusterName" . }}
  labels: {{- include "halvard.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [halvard.dev], apiVersions: ["*"], resources: [studies], operations: [CREATE, UPDATE]}
  validations:
    - expression: >-
        (oldObject != null && object.spec == oldObject.spec) ||
        authorizer.group('').resource('pods').namespace(request.namespace).check('create').allowed()
      reason: Forbidden
      messageExpression: >-
        'a study runs pods, so creating one or changing its spec takes the right to create pods in namespace ' +
        request.namespace
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ include "halvard.clusterName" . }}
  labels: {{- include "halvard.labels" . | nindent 4 }}
spec:
  policyName: {{ include "halvard.clusterName" . }}
  validationActions: [Deny]
  {{- with .Values.watchNamespaces }}
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}
  {{- end }}
{{- end }}
