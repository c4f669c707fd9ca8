{{/* How a container reaches Kafka: its variables, and the Secrets that they point to. */}}

{{- define "millrace.kafkaEnv" -}}
{{- $kafka := .Values.kafka -}}
- { name: MILLRACE_NAME, value: {{ .Values.fleet.name | quote }} }
- { name: MILLRACE_BOOTSTRAP_SERVERS, value: {{ include "millrace.bootstrapServers" . | quote }} }
- { name: MILLRACE_KAFKA_SECURITY_PROTOCOL, value: {{ $kafka.protocol | quote }} }
{{- with $kafka.sasl.existingSecret }}
- { name: MILLRACE_KAFKA_SECURITY_MECHANISM, value: {{ $kafka.sasl.mechanism | quote }} }
- name: MILLRACE_KAFKA_SECURITY_USERNAME
  valueFrom:
    secretKeyRef: { name: {{ . | quote }}, key: username }
- { name: MILLRACE_KAFKA_SECURITY_PASSWORD_FILE, value: /secrets/kafka-user/password }
{{- end }}
{{- if $kafka.tls.caSecret }}
- { name: MILLRACE_KAFKA_SECURITY_CA_FILE, value: /secrets/kafka-ca/ca.crt }
{{- end }}
{{- if $kafka.tls.clientSecret }}
- { name: MILLRACE_KAFKA_SECURITY_CERTIFICATE_FILE, value: /secrets/kafka-client/tls.crt }
- { name: MILLRACE_KAFKA_SECURITY_KEY_FILE, value: /secrets/kafka-client/tls.key }
{{- end }}
{{- include "millrace.mapEnv" (list $kafka.properties "MILLRACE_CLIENT_PROPERTIES") }}
{{- end }}

{{/* Volume names, and their Secrets. */}}
{{- define "millrace.kafkaSecrets" -}}
{{- with .Values.kafka.sasl.existingSecret }}
kafka-user: {{ . | quote }}
{{- end }}
{{- with .Values.kafka.tls.caSecret }}
kafka-ca: {{ . | quote }}
{{- end }}
{{- with .Values.kafka.tls.clientSecret }}
kafka-client: {{ . | quote }}
{{- end }}
{{- end }}

{{/* Both take such a map. */}}
{{- define "millrace.secretMounts" -}}
- { name: tmp, mountPath: /tmp }
{{- range $name, $_ := . }}
- { name: {{ $name }}, mountPath: /secrets/{{ $name }}, readOnly: true }
{{- end }}
{{- end }}

{{- define "millrace.secretVolumes" -}}
- { name: tmp, emptyDir: {} }
{{- range $name, $secret := . }}
- name: {{ $name }}
  secret: { secretName: {{ $secret | quote }}, defaultMode: 0440 }
{{- end }}
{{- end }}
