{{- $monitoring := .Values.monitoring }}
{{- $instance := omit (include "millrace.selector" (list $ "any") | fromYaml) "app.kubernetes.io/component" }}
{{- if $monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "millrace.metadata" (list $ "metrics") | nindent 2 }}
    {{- with $monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{ toJson $instance }}
  endpoints:
    - { port: http, path: /q/metrics, interval: 30s }
{{- end }}
{{- if $monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "millrace.metadata" (list $ "alerts") | nindent 2 }}
    {{- with $monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "millrace.metadata" (list $ "dashboard") | nindent 2 }}
    grafana_dashboard: "1"
data:
  millrace.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}
