{{- if .Values.networkPolicy.enabled }}
{{- $fleet := dict "podSelector" (dict "matchLabels" (omit (include "millrace.selector" (list $ "any") | fromYaml) "app.kubernetes.io/component")) }}
{{- $control := dict "podSelector" (dict "matchLabels" (include "millrace.selector" (list $ "control") | fromYaml)) }}
{{- $clients := append .Values.networkPolicy.clients $fleet }}
{{- $monitors := .Values.networkPolicy.monitors }}
{{- $allowed := dict "connector" (concat $clients $monitors) "parser" $monitors "rollup" $monitors "writer" $monitors "realtime" $monitors "control" (concat $clients $monitors) }}
{{- if not .Values.kafka.bootstrapServers }}
{{- $_ := set $allowed "kafka" $clients }}
{{- end }}
{{- if not .Values.storage.location }}
{{- $_ := set $allowed "s3" $clients }}
{{- end }}
{{- range $component, $peers := $allowed }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "millrace.metadata" (list $ $component) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "millrace.selector" (list $ $component) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- /* A rule with no peers would let everyone in. */}}
    {{- with $peers }}
    - from: {{ toJson . }}
      ports:
        - port: {{ ternary 9092 8080 (eq $component "kafka") }}
    {{- end }}
    {{- if eq $component "realtime" }}
    - from: {{ append ($.Values.networkPolicy.druid | default list) $control | toJson }}
      ports:
        - port: {{ include "millrace.livePort" $ }}
    {{- end }}
    {{- if and (eq $component "connector") $.Values.api.flumePorts }}
    - from: {{ toJson $clients }}
      ports:
        {{- range $.Values.api.flumePorts }}
        - port: {{ . }}
        {{- end }}
    {{- end }}
{{- end }}
{{- end }}
