{{- /* A Secret with random values, which keeps those that it already has. Takes (list $ name keys). */}}
{{- define "millrace.generatedSecret" -}}
{{- $ := first . }}
{{- $found := lookup "v1" "Secret" $.Release.Namespace (printf "%s-%s" (include "millrace.name" $) (index . 1)) -}}
apiVersion: v1
kind: Secret
metadata:
  {{- include "millrace.metadata" (initial .) | nindent 2 }}
data:
  {{- range last . }}
  {{ . }}: {{ dig "data" . (randAlphaNum 40 | b64enc) $found }}
  {{- end }}
{{- end -}}

apiVersion: v1
kind: Secret
metadata:
  {{- include "millrace.metadata" (list $ "specs") | nindent 2 }}
data:
  {{- range $name, $spec := .Values.datasources }}
  {{- if $spec }}
  {{ $name }}.json: {{ ternary $spec (toJson $spec) (kindIs "string" $spec) | b64enc }}
  {{- end }}
  {{- end }}
{{- if not .Values.api.existingSecret }}
---
{{ include "millrace.generatedSecret" (list $ "api" (list "write" "read" "push")) }}
{{- end }}
{{- if not (or .Values.storage.location .Values.storage.existingSecret) }}
---
{{ include "millrace.generatedSecret" (list $ "storage" (list "AWS_ACCESS_KEY_ID" "AWS_SECRET_ACCESS_KEY")) }}
{{- end }}
