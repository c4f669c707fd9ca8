{{- $keda := false }}
{{- range $component, $_ := include "millrace.services" $ | fromYaml }}
{{- $id := list $ $component }}
{{- $scaling := (include "millrace.serviceValues" $id | fromYaml).autoscaling }}
{{- $target := dict "apiVersion" "apps/v1" "kind" (include "millrace.kind" $component) "name" (printf "%s-%s" (include "millrace.name" $) $component) }}
{{- /* No work waits for these two, so they scale on CPU either way. */}}
{{- if or (eq $scaling.kind "hpa") (and (eq $scaling.kind "keda") (has $component (list "realtime" "control"))) }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "millrace.metadata" $id | nindent 2 }}
spec:
  scaleTargetRef: {{ toJson $target }}
  minReplicas: {{ $scaling.minReplicas }}
  maxReplicas: {{ $scaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: {{ $scaling.cpuPercent }} }
{{- else if eq $scaling.kind "keda" }}
{{- $keda = true }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "millrace.metadata" $id | nindent 2 }}
spec:
  scaleTargetRef: {{ toJson $target }}
  minReplicaCount: {{ $scaling.minReplicas }}
  maxReplicaCount: {{ $scaling.maxReplicas }}
  # Each stream has its own consumer group, so the control service adds their lags up.
  triggers:
    - type: metrics-api
      metadata:
        url: {{ include "millrace.apiUrl" $ }}/millrace/v1/lag
        valueLocation: {{ $component }}
        targetValue: {{ int64 $scaling.lagPerReplica | quote }}
        authMode: bearer
      authenticationRef:
        name: {{ include "millrace.name" $ }}-lag
{{- end }}
{{- end }}
{{- if $keda }}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  {{- include "millrace.metadata" (list $ "lag") | nindent 2 }}
spec:
  secretTargetRef:
    - { parameter: token, name: {{ include "millrace.apiSecret" $ | quote }}, key: read }
{{- end }}
