{{/* A bundled server's Service, and its StatefulSet down to the pod's basics. Takes (list $ component port persistence). */}}
{{- define "millrace.bundledServer" -}}
{{- $ := first . }}
{{- $id := slice . 0 2 -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "millrace.metadata" $id | nindent 2 }}
spec:
  selector:
    {{- include "millrace.selector" $id | nindent 4 }}
  ports:
    - { name: tcp, port: {{ index . 2 }} }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "millrace.metadata" $id | nindent 2 }}
spec:
  replicas: 1
  serviceName: {{ include "millrace.name" $ }}-{{ last $id }}
  selector:
    matchLabels:
      {{- include "millrace.selector" $id | nindent 6 }}
  {{- include "millrace.claim" (last .) | nindent 2 }}
  template:
    metadata:
      labels:
        {{- include "millrace.selector" $id | nindent 8 }}
    spec:
      {{- include "millrace.podBasics" (list $ false) | nindent 6 }}
      {{- include "millrace.placement" $.Values.serviceDefaults | replace "\n" "\n      " }}
{{- end }}
