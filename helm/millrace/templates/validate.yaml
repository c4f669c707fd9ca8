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
{{- if and .Values.api.flumePorts (not .Values.api.flumeSenders) (not (.Values.api.flumeTls).clientCaSecret) }}
{{- fail "api.flumePorts would be open to anyone; set api.flumeSenders or api.flumeTls.clientCaSecret" }}
{{- end }}
{{- if and (.Values.api.flumeTls).clientCaSecret (not (.Values.api.flumeTls).secret) }}
{{- fail "client certificates need TLS, so api.flumeTls.secret must be set" }}
{{- end }}
{{- if ne (empty .Values.druid.metadataUrl) (empty .Values.druid.coordinatorUrl) }}
{{- fail "set both druid.metadataUrl and druid.coordinatorUrl, or neither" }}
{{- end }}
{{- $druid := .Values.druid }}
{{- if include "millrace.discovery" $ }}
{{- if and $druid.zookeeper ($druid.kubernetes).clusterIdentifier }}
{{- fail "a Druid has one kind of discovery; set druid.zookeeper or druid.kubernetes.clusterIdentifier, not both" }}
{{- end }}
{{- if not $druid.metadataUrl }}
{{- fail "live rows are handed off to an attached Druid, so discovery needs druid.metadataUrl and druid.coordinatorUrl" }}
{{- end }}
{{- if not (or $druid.escalatorSecret $druid.senders) }}
{{- fail "with discovery, live rows would be open to anyone; set druid.escalatorSecret or druid.senders" }}
{{- end }}
{{- if and .Values.networkPolicy.enabled (not .Values.networkPolicy.druid) }}
{{- fail "Druid would find the realtime service and not reach it; name its Brokers and Coordinators in networkPolicy.druid" }}
{{- end }}
{{- end }}
{{- if and ($druid.kubernetes).clusterIdentifier (not $druid.kubernetes.withoutAdmissionPolicy) (semverCompare "<1.30.0-0" .Capabilities.KubeVersion.Version) }}
{{- fail "only Kubernetes 1.30 and later can keep a replica to its own pod; use druid.zookeeper, or set druid.kubernetes.withoutAdmissionPolicy" }}
{{- end }}
{{- if and ($druid.realtimeTls).caSecret (not $druid.realtimeTls.secret) }}
{{- fail "druid.realtimeTls.caSecret is the authority of druid.realtimeTls.secret, which must be set" }}
{{- end }}
