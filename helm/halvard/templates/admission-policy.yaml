{{- if .Values.admissionPolicy.enabled }}
# A study makes the operator create things, which must not lend that right to someone who lacks it.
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
  matchConditions:
    - name: spec-changes
      expression: oldObject == null || object.spec != oldObject.spec
  variables:
    - name: group
      expression: >-
        object.spec.trial.resource.apiVersion.contains('/') ? object.spec.trial.resource.apiVersion.split('/')[0] : ''
    - name: kind
      expression: object.spec.trial.resource.kind + '.' + variables.group
    - name: allowed
      expression: >-
        { {{- range .Values.workloads }}'{{ .kind }}.{{ .group }}': '{{ .resource }}', {{ end }}'': ''}
  validations:
    - expression: >-
        authorizer.group('').resource('pods').namespace(request.namespace).check('create').allowed()
      reason: Forbidden
      messageExpression: >-
        'a study runs pods, so creating one or changing its spec takes the right to create pods in namespace ' +
        request.namespace
    - expression: "!object.spec.?trial.?resource.hasValue() || variables.kind in variables.allowed"
      reason: Forbidden
      messageExpression: >-
        'spec.trial.resource: ' + variables.kind + ' is not allowed; an administrator lists the kinds in the workloads
        of the Halvard chart'
    - expression: >-
        !object.spec.?trial.?resource.hasValue() || !(variables.kind in variables.allowed) ||
        authorizer.group(variables.group).resource(variables.allowed[variables.kind])
        .namespace(request.namespace).check('create').allowed()
      reason: Forbidden
      messageExpression: >-
        'spec.trial.resource: takes the right to create a ' + variables.kind + ' in namespace ' + request.namespace
    - expression: >-
        !has(dyn(object.spec).publish) ||
        authorizer.group('').resource('configmaps').namespace(request.namespace).check('create').allowed()
      reason: Forbidden
      messageExpression: "'spec.publish: takes the right to create ConfigMaps in namespace ' + request.namespace"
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
