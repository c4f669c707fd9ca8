{{- $secrets := set (include "millrace.kafkaSecrets" $ | fromYaml) "api" (include "millrace.apiSecret" $) }}
apiVersion: v1
kind: Pod
metadata:
  {{- include "millrace.metadata" (list $ "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "millrace.podBasics" (list $ false) | nindent 2 }}
  {{- include "millrace.placement" .Values.serviceDefaults | replace "\n" "\n  " }}
  restartPolicy: Never
  containers:
    - name: test
      {{- include "millrace.image" (list $ "cli") | nindent 6 }}
      args: [smoke-test, --url, {{ include "millrace.apiUrl" $ | quote }}, --token-file, /secrets/api/write]
      {{- include "millrace.containerSecurity" $ | nindent 6 }}
      resources:
        requests: { cpu: 100m, memory: 384Mi }
        limits: { memory: 384Mi }
      env:
        {{- include "millrace.kafkaEnv" $ | nindent 8 }}
      volumeMounts:
        {{- include "millrace.secretMounts" $secrets | nindent 8 }}
  volumes:
    {{- include "millrace.secretVolumes" $secrets | nindent 4 }}
