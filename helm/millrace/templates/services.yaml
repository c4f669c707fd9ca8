apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "millrace.metadata" (list $ "writer") | nindent 2 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
{{- range $component, $_ := include "millrace.services" $ | fromYaml }}
{{- $id := list $ $component }}
{{- $own := include "millrace.serviceValues" $id | fromYaml }}
{{- $kind := include "millrace.kind" $component }}
---
apiVersion: apps/v1
kind: {{ $kind }}
metadata:
  {{- include "millrace.metadata" $id | nindent 2 }}
spec:
  {{- if and (eq $own.autoscaling.kind "none") (not (kindIs "invalid" $own.replicas)) }}
  replicas: {{ $own.replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "millrace.selector" $id | nindent 6 }}
  {{- if eq $kind "StatefulSet" }}
  serviceName: {{ include "millrace.name" $ }}-{{ $component }}
  podManagementPolicy: Parallel
  # Kafka holds the truth, so a volume that has no pod is of no use.
  persistentVolumeClaimRetentionPolicy: { whenDeleted: Delete, whenScaled: Delete }
  {{- include "millrace.claim" $own.persistence | nindent 2 }}
  {{- else if eq $component "realtime" }}
  # A replica is ready once it has caught up, and only then is an old one stopped.
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  {{- end }}
  template:
    {{- include "millrace.pod" $id | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "millrace.metadata" $id | nindent 2 }}
spec:
  {{- if ne $component "control" }}
  clusterIP: None
  {{- end }}
  selector:
    {{- include "millrace.selector" $id | nindent 4 }}
  ports:
    - { name: http, port: {{ ternary 8081 8080 (eq $component "control") }}, targetPort: http }
{{- if eq $component "connector" }}
---
# Unlike the service above, this one spreads requests over the replicas.
apiVersion: v1
kind: Service
metadata:
  {{- include "millrace.metadata" (list $ "push") | nindent 2 }}
spec:
  selector:
    {{- include "millrace.selector" $id | nindent 4 }}
  ports:
    - { name: push, port: 8200, targetPort: http }
    {{- range $.Values.api.flumePorts }}
    - { name: flume-{{ . }}, port: {{ . }} }
    {{- end }}
{{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "millrace.metadata" $id | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "millrace.selector" $id | nindent 6 }}
{{- end }}
