{{/* The pod of one of the six services. Takes (list $ component). */}}
{{- define "millrace.pod" -}}
{{- $ := first . }}
{{- $component := last . }}
{{- $own := include "millrace.serviceValues" . | fromYaml }}
{{- $stateful := eq (include "millrace.kind" $component) "StatefulSet" }}
{{- $secrets := include "millrace.kafkaSecrets" $ | fromYaml }}
{{- $annotations := deepCopy $own.podAnnotations }}
{{- /* The control service reads catalogs and samples input. The connector reads segments and keeps watermarks. */}}
{{- $edge := has $component (list "connector" "control") }}
{{- $files := ternary $.Values.files dict (or $edge (eq $component "parser")) }}
{{- $realtime := eq $component "realtime" }}
{{- $stores := or $edge $realtime (eq $component "writer") }}
{{- $druid := $.Values.druid }}
{{- $asksDruid := has $component (list "writer" "control") | or (and $realtime (include "millrace.discovery" $)) }}
{{- if and $asksDruid $druid.passwordSecret }}
{{- $_ := set $secrets "druid" $druid.passwordSecret }}
{{- end }}
{{- if and $asksDruid $druid.coordinatorSecret }}
{{- $_ := set $secrets "coordinator" $druid.coordinatorSecret }}
{{- end }}
{{- $flumeTls := ternary ($.Values.api.flumeTls | default dict) dict (eq $component "connector") }}
{{- with $flumeTls.secret }}
{{- $_ := set $secrets "flume" . }}
{{- end }}
{{- with $flumeTls.clientCaSecret }}
{{- $_ := set $secrets "flume-ca" . }}
{{- end }}
{{- if $realtime }}
{{- $secrets = merge $secrets (include "millrace.realtimeSecrets" $ | fromYaml) }}
{{- end }}
{{- $realtimeCa := and (eq $component "control") ($druid.realtimeTls).caSecret }}
{{- with $realtimeCa }}
{{- $_ := set $secrets "realtime-ca" . }}
{{- end }}
{{- if $edge }}
{{- $_ := set $secrets "api" (include "millrace.apiSecret" $) }}
{{- end }}
{{- if eq $component "control" }}
{{- $_ := set $secrets "specs" (printf "%s-specs" (include "millrace.name" $)) }}
{{- $_ := set $annotations "checksum/specs" (toJson $.Values.datasources | sha256sum) }}
{{- end -}}
metadata:
  labels:
    {{- include "millrace.selector" . | nindent 4 }}
  {{- with $annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- include "millrace.podBasics" (list $ (and $realtime (not (empty ($druid.kubernetes).clusterIdentifier)))) | nindent 2 }}
  {{- if $stores }}
  serviceAccountName: {{ include "millrace.name" $ }}-writer
  {{- end }}
  {{- if $realtime }}
  # The last replica of a datasource stays until Druid has loaded its segments.
  terminationGracePeriodSeconds: 360
  {{- else }}
  # A service takes up to 20 s to commit and leave its groups, and 20 more to drop a build.
  terminationGracePeriodSeconds: 60
  {{- end }}
  {{- include "millrace.placement" $own | replace "\n" "\n  " }}
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels:
          {{- include "millrace.selector" . | nindent 10 }}
  containers:
    - name: {{ $component }}
      {{- include "millrace.image" (list $ (get (include "millrace.services" $ | fromYaml) $component)) | nindent 6 }}
      {{- $heap := int $own.heapMiB }}
      args: {{ concat (list (printf "-Xms%dm" $heap) (printf "-Xmx%dm" $heap) (printf "-Xmn%dm" (div $heap 4))) $own.javaOptions (list "-jar" "/app/quarkus-run.jar") | toJson }}
      {{- include "millrace.containerSecurity" $ | nindent 6 }}
      resources: {{ toJson $own.resources }}
      ports:
        - { name: http, containerPort: 8080 }
        {{- if $realtime }}
        - { name: live, containerPort: {{ include "millrace.livePort" $ }} }
        {{- end }}
      env:
        - { name: QUARKUS_HTTP_HOST, value: 0.0.0.0 }
        - { name: QUARKUS_LOG_CONSOLE_JSON_ENABLED, value: {{ $.Values.fleet.jsonLogs | quote }} }
        {{- include "millrace.kafkaEnv" $ | nindent 8 }}
        - { name: MILLRACE_PARTITIONS, value: {{ $.Values.fleet.partitions | quote }} }
        {{- with $.Values.fleet.publishPeriod }}
        - { name: MILLRACE_PUBLISH_PERIOD, value: {{ quote . }} }
        {{- end }}
        - { name: MILLRACE_STATE_DIR, value: /data/state }
        {{- if $.Values.plugins }}
        - { name: MILLRACE_PLUGINS_DIR, value: /plugins }
        {{- end }}
        {{- if $.Values.hadoopConfigMap }}
        - { name: HADOOP_CONF_DIR, value: /hadoop }
        {{- end }}
        {{- if and $edge $.Values.api.flumePorts }}
        - { name: MILLRACE_FLUME_HOST, value: 0.0.0.0 }
        - { name: MILLRACE_FLUME_PORTS, value: {{ join "," $.Values.api.flumePorts | quote }} }
        {{- end }}
        {{- if and (eq $component "connector") $.Values.api.flumeSenders }}
        - { name: MILLRACE_FLUME_SENDERS, value: {{ join "," $.Values.api.flumeSenders | quote }} }
        {{- end }}
        {{- if $flumeTls.secret }}
        - { name: MILLRACE_FLUME_TLS_CERTIFICATE_FILE, value: /secrets/flume/tls.crt }
        - { name: MILLRACE_FLUME_TLS_KEY_FILE, value: /secrets/flume/tls.key }
        {{- end }}
        {{- if $flumeTls.clientCaSecret }}
        - { name: MILLRACE_FLUME_TLS_CLIENT_CA_FILE, value: /secrets/flume-ca/ca.crt }
        {{- end }}
        {{- if $stateful }}
        - { name: MILLRACE_STANDBY_REPLICAS, value: {{ $.Values.fleet.standbyReplicas | quote }} }
        - name: MILLRACE_MEMBER_ID
          valueFrom:
            fieldRef: { fieldPath: metadata.name }
        {{- end }}
        {{- if $edge }}
        - { name: MILLRACE_API_TOKENS_DIR, value: /secrets/api }
        {{- with $.Values.api.allowedHosts }}
        - { name: MILLRACE_ALLOWED_HOSTS, value: {{ join "," . | quote }} }
        {{- end }}
        {{- end }}
        {{- if eq $component "control" }}
        - { name: MILLRACE_SPECS_DIR, value: /secrets/specs }
        - { name: MILLRACE_FILE_ROOTS, value: /files }
        {{- with $.Values.kafka.aliases }}
        - { name: MILLRACE_BOOTSTRAP_ALIASES, value: {{ join "," . | quote }} }
        {{- end }}
        {{- with $.Values.api.allowedVariables }}
        - { name: MILLRACE_ALLOWED_VARIABLES, value: {{ join "," . | quote }} }
        {{- end }}
        {{- end }}
        {{- if eq $component "writer" }}
        {{- range $key, $value := $.Values.upkeep }}
        - { name: MILLRACE_UPKEEP_{{ snakecase $key | upper }}, value: {{ quote $value }} }
        {{- end }}
        {{- end }}
        {{- if $realtime }}
        {{- include "millrace.realtimeEnv" $ | nindent 8 }}
        {{- end }}
        {{- if $realtimeCa }}
        - { name: MILLRACE_REALTIME_TLS_CA_FILE, value: /secrets/realtime-ca/ca.crt }
        {{- end }}
        {{- if $asksDruid }}
        {{- with $druid.coordinatorUrl }}
        - { name: MILLRACE_DRUID_COORDINATOR_URL, value: {{ quote . }} }
        {{- end }}
        {{- if $druid.coordinatorSecret }}
        - { name: MILLRACE_DRUID_COORDINATOR_CREDENTIALS_FILE, value: /secrets/coordinator/credentials }
        {{- end }}
        {{- with $druid.metadataUrl }}
        - { name: MILLRACE_DRUID_METADATA_URL, value: {{ quote . }} }
        - { name: MILLRACE_DRUID_USER, value: {{ quote $druid.user }} }
        - { name: MILLRACE_DRUID_TABLE_BASE, value: {{ quote $druid.tableBase }} }
        {{- end }}
        {{- if $druid.passwordSecret }}
        - { name: MILLRACE_DRUID_PASSWORD_FILE, value: /secrets/druid/password }
        {{- end }}
        {{- end }}
        {{- if $stores }}
        - { name: MILLRACE_DEEP_STORAGE, value: {{ $.Values.storage.location | default "s3://segments" | quote }} }
        {{- $bundled := dict "endpoint" (printf "http://%s-s3.%s.svc:8080" (include "millrace.name" $) $.Release.Namespace) "region" "us-east-1" "create.bucket" true }}
        {{- include "millrace.mapEnv" (list (ternary $bundled $.Values.storage.options (empty $.Values.storage.location)) "MILLRACE_STORAGE") | indent 8 }}
        {{- end }}
        {{- range $own.env }}
        - {{ toJson . }}
        {{- end }}
      {{- if and $stores (include "millrace.storageSecret" $) }}
      envFrom:
        - secretRef: { name: {{ include "millrace.storageSecret" $ | quote }} }
      {{- end }}
      startupProbe:
        httpGet: { path: /q/health/started, port: http }
        periodSeconds: 2
        timeoutSeconds: 5
        failureThreshold: 150
      # A service first tries to replace a dead thread itself, so it is given a minute and a half.
      livenessProbe:
        httpGet: { path: /q/health/live, port: http }
        periodSeconds: 10
        timeoutSeconds: 5
        failureThreshold: 9
      readinessProbe:
        httpGet: { path: /q/health/ready, port: http }
        periodSeconds: 3
        timeoutSeconds: 5
      volumeMounts:
        {{- include "millrace.secretMounts" $secrets | nindent 8 }}
        - { name: data, mountPath: /data }
        {{- if $.Values.hadoopConfigMap }}
        - { name: hadoop, mountPath: /hadoop, readOnly: true }
        {{- end }}
        {{- range $name, $_ := $.Values.plugins }}
        - { name: plugin-{{ $name }}, mountPath: /plugins/{{ $name }}, readOnly: true }
        {{- end }}
        {{- range $name, $_ := $files }}
        - { name: files-{{ $name }}, mountPath: /files/{{ $name }}, readOnly: true }
        {{- end }}
  volumes:
    {{- include "millrace.secretVolumes" $secrets | nindent 4 }}
    {{- if not $stateful }}
    - { name: data, emptyDir: {} }
    {{- end }}
    {{- with $.Values.hadoopConfigMap }}
    - { name: hadoop, configMap: { name: {{ quote . }} } }
    {{- end }}
    {{- range $name, $volume := $.Values.plugins }}
    - {{ merge (dict "name" (printf "plugin-%s" $name)) $volume | toJson }}
    {{- end }}
    {{- range $name, $volume := $files }}
    - {{ merge (dict "name" (printf "files-%s" $name)) $volume | toJson }}
    {{- end }}
{{- end }}
