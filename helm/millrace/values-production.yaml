# A fleet on your own Kafka cluster and bucket. Copy this file, and replace each example value.

image:
  registry: registry.example.com/millrace

datasources:
  gauges: null

serviceDefaults:
  resources:
    requests: { cpu: "1" }

parser:
  autoscaling: { kind: hpa, minReplicas: 2, cpuPercent: 70 }
rollup:
  replicas: 2
writer:
  replicas: 2
realtime:
  replicas: 2
control:
  replicas: 2

api:
  existingSecret: millrace-api-tokens

kafka:
  bootstrapServers: kafka.example.com:9093
  protocol: SASL_SSL
  sasl:
    mechanism: SCRAM-SHA-512
    existingSecret: millrace-kafka-user
  tls:
    caSecret: kafka-ca

# Your Druid's Historicals need read access to this prefix.
storage:
  location: s3://example-druid-segments/millrace
  options:
    region: eu-west-1

druid:
  metadataUrl: jdbc:postgresql://postgres.example.com:5432/druid
  user: druid
  passwordSecret: druid-metadata
  coordinatorUrl: http://druid-coordinator.example.com:8081
  # With these two, and networkPolicy.druid, its queries see rows that are not yet published.
  zookeeper: zookeeper.example.com:2181
  escalatorSecret: druid-escalator

networkPolicy:
  druid:
    - namespaceSelector:
        matchLabels: { kubernetes.io/metadata.name: druid }

serviceAccount:
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::000000000000:role/millrace-writer

# These need the Prometheus Operator.
monitoring:
  serviceMonitor: true
  alerts: true
  dashboard: true
