{{/* Short enough for a StatefulSet's name, a suffix and its revision hash to fit a label. */}}
{{- define "millrace.name" -}}
{{- $release := replace "." "-" .Release.Name -}}
{{- ternary $release (printf "millrace-%s" $release) (regexMatch "^([a-z].*)?millrace" $release) | trunc 40 | trimSuffix "-" -}}
{{- end }}

{{/* Each service's key in the values, and its image. */}}
{{- define "millrace.services" -}}
connector: connector-service
parser: parser-service
rollup: rollup-service
writer: segment-writer
realtime: realtime-service
control: control-service
{{- end }}

{{/* A service's values over the defaults. Takes (list $ component), as all that follow do. */}}
{{- define "millrace.serviceValues" -}}
{{- $ := first . }}
{{- mergeOverwrite (deepCopy $.Values.serviceDefaults) (deepCopy (get $.Values (last .) | default dict)) | toYaml }}
{{- end }}

{{- define "millrace.selector" -}}
app.kubernetes.io/name: millrace
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "millrace.metadata" -}}
{{- $ := first . -}}
name: {{ include "millrace.name" $ }}-{{ last . }}
labels:
  {{- include "millrace.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
{{- end }}

{{- define "millrace.image" -}}
{{- $ := first . -}}
image: {{ $.Values.image.registry }}/{{ last . }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}
imagePullPolicy: {{ $.Values.image.pullPolicy }}
{{- end }}

{{- define "millrace.kind" -}}
{{- ternary "StatefulSet" "Deployment" (has . (list "rollup" "writer")) -}}
{{- end }}

{{- define "millrace.bootstrapServers" -}}
{{- .Values.kafka.bootstrapServers | default (printf "%s-kafka.%s.svc:9092" (include "millrace.name" .) .Release.Namespace) -}}
{{- end }}

{{- define "millrace.apiUrl" -}}
http://{{ include "millrace.name" . }}-control.{{ .Release.Namespace }}.svc:8081
{{- end }}

{{- define "millrace.apiSecret" -}}
{{- .Values.api.existingSecret | default (printf "%s-api" (include "millrace.name" .)) -}}
{{- end }}

{{/* Empty when the writer's service account gives it access. */}}
{{- define "millrace.storageSecret" -}}
{{- .Values.storage.existingSecret | default (ternary "" (printf "%s-storage" (include "millrace.name" .)) (not (empty .Values.storage.location))) -}}
{{- end }}

{{/* What every pod has: no privileges, and no variables for services. Takes (list $ needsApiToken). */}}
{{- define "millrace.podBasics" -}}
automountServiceAccountToken: {{ last . }}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
{{- with (first .).Values.image.pullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- end }}

{{/* Where a pod may run. Takes a service's values. */}}
{{- define "millrace.placement" -}}
{{- range $key, $value := pick . "nodeSelector" "tolerations" "affinity" }}
{{- if $value }}
{{ $key }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end }}

{{- define "millrace.containerSecurity" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{/* Takes a persistence block. */}}
{{- define "millrace.claim" -}}
volumeClaimTemplates:
  - metadata: { name: data }
    spec:
      accessModes: [ReadWriteOnce]
      {{- with .storageClass }}
      storageClassName: {{ . | quote }}
      {{- end }}
      resources:
        requests: { storage: {{ .size | quote }} }
{{- end }}

{{/* Takes a map, and a prefix such as MILLRACE_STORAGE. */}}
{{- define "millrace.mapEnv" -}}
{{- $prefix := last . }}
{{- range $key, $value := first . }}
- name: {{ $prefix }}_{{ regexReplaceAll "[^A-Z0-9]" (upper $key) "_" }}
  value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}
{{- end }}
{{- end }}
