{{- /* Mistakes that lie between two values, which the schema cannot see. */}}
{{- range $component, $_ := include "millrace.services" $ | fromYaml }}
{{- $own := include "millrace.serviceValues" (list $ $component) | fromYaml }}
{{- if gt (int $own.autoscaling.minReplicas) (int $own.autoscaling.maxReplicas) }}
{{- fail (printf "%s.autoscaling: minReplicas is above maxReplicas" $component) }}
{{- end }}
{{- $limit := dig "limits" "memory" "" $own.resources | toString }}
{{- if regexMatch "^[0-9.]+[MG]i$" $limit }}
{{- $limitMiB := mulf (regexFind "[0-9.]+" $limit) (ternary 1024 1 (hasSuffix "Gi" $limit)) | int }}
{{- if lt $limitMiB (add $own.heapMiB 256) }}
{{- fail (printf "%s.resources.limits.memory must be at least 256Mi above heapMiB" $component) }}
{{- end }}
{{- end }}
{{- end }}
{{- if and (hasPrefix "SASL" .Values.kafka.protocol) (not .Values.kafka.sasl.existingSecret) }}
{{- fail "kafka.protocol asks for SASL, so kafka.sasl.existingSecret must be set" }}
{{- end }}
{{- if and .Values.storage.options (not .Values.storage.location) }}
{{- fail "storage.options are for your own store, so storage.location must be set" }}
{{- end }}
{{- if and .Values.api.flumePorts (not .Values.api.flumeSenders) (not .Values.api.flumeTls.clientCaSecret) }}
{{- fail "api.flumePorts would be open to anyone; set api.flumeSenders or api.flumeTls.clientCaSecret" }}
{{- end }}
{{- if and .Values.api.flumeTls.clientCaSecret (not .Values.api.flumeTls.secret) }}
{{- fail "client certificates need TLS, so api.flumeTls.secret must be set" }}
{{- end }}
{{- if ne (empty .Values.druid.metadataUrl) (empty .Values.druid.coordinatorUrl) }}
{{- fail "set both druid.metadataUrl and druid.coordinatorUrl, or neither" }}
{{- end }}
