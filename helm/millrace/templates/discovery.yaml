{{- /* For Druid's Kubernetes discovery, a realtime replica puts labels on its own pod. */}}
{{- $kubernetes := .Values.druid.kubernetes | default dict }}
{{- if $kubernetes.clusterIdentifier }}
{{- $name := include "millrace.name" $ }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "millrace.metadata" (list $ "realtime") | nindent 2 }}
rules:
  - { apiGroups: [""], resources: [pods], verbs: [patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "millrace.metadata" (list $ "realtime") | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-realtime }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}-writer, namespace: {{ .Release.Namespace | quote }} }
{{- if not $kubernetes.withoutAdmissionPolicy }}
{{- $policy := printf "%s-realtime.%s" $name .Release.Namespace }}
{{- $metadata := set (include "millrace.metadata" (list $ "realtime") | fromYaml) "name" $policy }}
---
# A role cannot say "its own pod", and would let a replica change the image of any of Druid's.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{ toJson $metadata }}
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [UPDATE] }
  matchConditions:
    - name: realtime
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ $name }}-writer'
  variables:
    - { name: before, expression: "oldObject.metadata.?labels.orValue({})" }
    - { name: after, expression: "object.metadata.?labels.orValue({})" }
  validations:
    - expression: object.metadata.name in request.userInfo.?extra[?'authentication.kubernetes.io/pod-name'].orValue([])
      message: a realtime replica may change only its own pod
    - expression: >-
        object.spec == oldObject.spec && [variables.before, variables.after].all(labels, labels.all(key,
        key.startsWith('druidDiscoveryAnnouncement-') || variables.before[?key] == variables.after[?key]))
      message: a realtime replica may change neither its spec, nor any label but Druid's
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{ toJson $metadata }}
spec:
  policyName: {{ $policy }}
  validationActions: [Deny]
{{- end }}
{{- end }}
