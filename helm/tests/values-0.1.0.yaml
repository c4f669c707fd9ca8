# The defaults of the chart 0.1.0. After `helm upgrade --reuse-values`, they are the only ones that a release has.
image:
  registry: localhost:5000/millrace
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []
fleet:
  name: millrace
  partitions: 12
  publishPeriod: PT30S
  standbyReplicas: 0
  jsonLogs: true
datasources:
  gauges:
    type: kafka
    spec:
      dataSchema:
        dataSource: gauges
        timestampSpec: { column: time, format: iso }
        dimensionsSpec: { dimensions: [site, state] }
        metricsSpec:
          - { type: count, name: readings }
          - { type: longSum, name: litres, fieldName: litres }
        granularitySpec: { segmentGranularity: day, queryGranularity: hour, rollup: true }
      ioConfig:
        topic: gauges
        useEarliestOffset: true
        inputFormat: { type: json }
serviceDefaults:
  replicas: null
  heapMiB: 512
  javaOptions: []
  resources:
    requests: { cpu: 250m, memory: 1Gi }
    limits: { memory: 1Gi }
  autoscaling:
    kind: none
    minReplicas: 1
    maxReplicas: 12
    cpuPercent: 200
    lagPerReplica: 5000000
  persistence: { size: 5Gi, storageClass: "" }
  env: []
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
connector:
  heapMiB: 256
  resources:
    requests: { cpu: 100m, memory: 512Mi }
    limits: { memory: 512Mi }
  autoscaling: { lagPerReplica: 20 }
parser: {}
rollup: {}
writer:
  autoscaling: { lagPerReplica: 20000000 }
control:
  heapMiB: 256
  resources:
    requests: { cpu: 100m, memory: 512Mi }
    limits: { memory: 1536Mi }
api:
  existingSecret: ""
  allowedHosts: []
  allowedVariables: []
  flumePorts: []
druid:
  metadataUrl: ""
  user: ""
  passwordSecret: ""
  tableBase: druid
  coordinatorUrl: ""
  coordinatorSecret: ""
upkeep:
  compaction: true
  settleAfter: PT10M
  keepReplaced: P7D
  keepCompacted: PT1H
  orphanAge: P1D
  keepTasks: P30D
kafka:
  bootstrapServers: ""
  aliases: []
  protocol: PLAINTEXT
  sasl:
    mechanism: SCRAM-SHA-512
    existingSecret: ""
  tls:
    caSecret: ""
    clientSecret: ""
  properties: {}
  bundled:
    image: apache/kafka:4.1.2
    resources:
      requests: { cpu: 250m, memory: 1Gi }
      limits: { memory: 1536Mi }
    persistence: { size: 20Gi, storageClass: "" }
storage:
  location: ""
  options: {}
  existingSecret: ""
  bundled:
    image: andrewgaul/s3proxy:4.0.0
    resources:
      requests: { cpu: 100m, memory: 512Mi }
      limits: { memory: 768Mi }
    persistence: { size: 20Gi, storageClass: "" }
plugins: {}
files: {}
hadoopConfigMap: ""
serviceAccount:
  annotations: {}
networkPolicy:
  enabled: true
  clients:
    - podSelector: {}
  monitors:
    - namespaceSelector:
        matchExpressions:
          - { key: kubernetes.io/metadata.name, operator: In, values: [monitoring, keda] }
monitoring:
  serviceMonitor: false
  alerts: false
  dashboard: false
  labels: {}
