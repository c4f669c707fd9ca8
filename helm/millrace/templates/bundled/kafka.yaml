{{- if not .Values.kafka.bootstrapServers }}
{{- $bundled := .Values.kafka.bundled }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "millrace.metadata" (list $ "kafka") | nindent 2 }}
data:
  server.properties: |
    config.providers=env
    config.providers.env.class=org.apache.kafka.common.config.provider.EnvVarConfigProvider
    process.roles=broker,controller
    node.id=1
    controller.listener.names=CONTROLLER
    controller.quorum.voters=1@${env:POD_IP}:9093
    listeners=PLAINTEXT://${env:POD_IP}:9092,CONTROLLER://${env:POD_IP}:9093
    advertised.listeners=PLAINTEXT://{{ include "millrace.bootstrapServers" $ }}
    log.dirs=${env:LOG_FOLDER}
    num.partitions=6
    offsets.topic.replication.factor=1
    offsets.topic.num.partitions=1
    transaction.state.log.replication.factor=1
    transaction.state.log.min.isr=1
    transaction.state.log.num.partitions=1
    transaction.abort.timed.out.transaction.cleanup.interval.ms=2000
    group.initial.rebalance.delay.ms=0
    log.cleaner.dedupe.buffer.size=16777216
---
{{ include "millrace.bundledServer" (list $ "kafka" 9092 $bundled.persistence) }}
      # The image's own start script writes to its root file system, so Java is started directly.
      initContainers:
        - name: format
          command: [java, -cp, /opt/kafka/libs/*, kafka.tools.StorageTool, format, --ignore-formatted, --config, /config/server.properties,
                    --cluster-id={{ printf "%s/%s" .Release.Namespace .Release.Name | sha256sum | trunc 16 | b64enc | trimSuffix "==" | replace "+" "-" | replace "/" "_" }}]
          {{- include "millrace.kafkaContainer" $ | nindent 10 }}
      containers:
        - name: kafka
          command: [java, -Xmx512m, -Dorg.apache.logging.log4j.level=WARN, -cp, /opt/kafka/libs/*, kafka.Kafka, /config/server.properties]
          {{- include "millrace.kafkaContainer" $ | nindent 10 }}
          ports:
            - { name: kafka, containerPort: 9092 }
          readinessProbe:
            tcpSocket: { port: kafka }
            periodSeconds: 3
      volumes:
        - { name: tmp, emptyDir: {} }
        - name: config
          configMap: { name: {{ include "millrace.name" $ }}-kafka }
{{- end }}

{{- define "millrace.kafkaContainer" -}}
image: {{ .Values.kafka.bundled.image }}
{{ include "millrace.containerSecurity" . }}
resources: {{ toJson .Values.kafka.bundled.resources }}
env:
  - { name: LOG_FOLDER, value: /data/kafka }
  - name: POD_IP
    valueFrom:
      fieldRef: { fieldPath: status.podIP }
volumeMounts:
  - { name: tmp, mountPath: /tmp }
  - { name: data, mountPath: /data }
  - { name: config, mountPath: /config }
{{- end }}
