{{/* What only the realtime service needs. `helm upgrade --reuse-values` brings no new defaults, so any key may be missing. */}}

{{- define "millrace.livePort" -}}
8100
{{- end }}

{{/* Empty unless Druid is to find the service. */}}
{{- define "millrace.discovery" -}}
{{- .Values.druid.zookeeper | default (.Values.druid.kubernetes).clusterIdentifier | default "" -}}
{{- end }}

{{- define "millrace.realtimeEnv" -}}
{{- $druid := .Values.druid -}}
- { name: MILLRACE_REALTIME_PORT, value: {{ include "millrace.livePort" . | quote }} }
- name: MILLRACE_REALTIME_HOST
  valueFrom:
    fieldRef: { fieldPath: status.podIP }
{{- with $druid.zookeeper }}
- { name: MILLRACE_DRUID_ZOOKEEPER, value: {{ quote . }} }
{{- end }}
{{- with $druid.zookeeperBasePath }}
- { name: MILLRACE_DRUID_ZOOKEEPER_BASE_PATH, value: {{ quote . }} }
{{- end }}
{{- if $druid.zookeeperSecret }}
- { name: MILLRACE_DRUID_ZOOKEEPER_CREDENTIALS_FILE, value: /secrets/zookeeper/credentials }
{{- end }}
{{- with ($druid.kubernetes).clusterIdentifier }}
- { name: MILLRACE_DRUID_KUBERNETES_CLUSTER_IDENTIFIER, value: {{ quote . }} }
- name: MILLRACE_DRUID_KUBERNETES_POD_NAME
  valueFrom:
    fieldRef: { fieldPath: metadata.name }
{{- end }}
{{- if $druid.escalatorSecret }}
- { name: MILLRACE_REALTIME_CREDENTIALS_FILE, value: /secrets/escalator/credentials }
{{- end }}
{{- with $druid.senders }}
- { name: MILLRACE_REALTIME_SENDERS, value: {{ join "," . | quote }} }
{{- end }}
{{- if ($druid.realtimeTls).secret }}
- { name: MILLRACE_REALTIME_TLS_CERTIFICATE_FILE, value: /secrets/realtime/tls.crt }
- { name: MILLRACE_REALTIME_TLS_KEY_FILE, value: /secrets/realtime/tls.key }
{{- end }}
{{- end }}

{{/* Volume names, and their Secrets. */}}
{{- define "millrace.realtimeSecrets" -}}
{{- with .Values.druid.zookeeperSecret }}
zookeeper: {{ . | quote }}
{{- end }}
{{- with .Values.druid.escalatorSecret }}
escalator: {{ . | quote }}
{{- end }}
{{- with (.Values.druid.realtimeTls).secret }}
realtime: {{ . | quote }}
{{- end }}
{{- end }}
