# These defaults bring up a whole fleet on an empty cluster, with one Kafka broker and an S3 store of its own.
# For anything that you must not lose, start from values-production.yaml.

image:
  # Where `make images` pushed to.
  registry: localhost:5000/millrace
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

fleet:
  # Starts the name of every topic and consumer group. Fleets that share a Kafka cluster need different names.
  name: millrace
  # The partitions of the work topics when they are first created, and so the most replicas that a stage can use.
  partitions: 12
  # How often a stream publishes, such as PT5M. If empty, every 30 s, or up to an hour while Druid sees its live rows.
  publishPeriod: ""
  # Copies of each roll-up and writer task's state on other replicas.
  standbyReplicas: 0
  jsonLogs: true

# Supervisor specs, applied by every install, upgrade and rollback. One that is removed is suspended.
# Without consumerProperties, a Kafka stream reads the fleet's own cluster. Set the sample to null to drop it.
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

# Each of the six services takes these keys. A service's own block, below, overrides them.
serviceDefaults:
  # Unset, the number is left to `kubectl scale` and survives upgrades. It starts at 1.
  replicas: null
  heapMiB: 512
  javaOptions: []
  resources:
    requests: { cpu: 250m, memory: 1Gi }
    limits: { memory: 1Gi }
  autoscaling:
    # none, hpa (on CPU), or keda (on lag; the cluster must have KEDA).
    kind: none
    minReplicas: 1
    maxReplicas: 12
    cpuPercent: 200
    # Splits for the connector, and events for the other stages.
    lagPerReplica: 5000000
  # For rollup and writer, the services with state.
  persistence: { size: 5Gi, storageClass: "" }
  env: []
  podAnnotations: {}
  # The bundled servers and the test pod take these three from here too.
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
realtime:
  resources:
    # Live rows are kept in an emptyDir. A full segment of 20 columns takes up to 850 MiB.
    requests: { ephemeral-storage: 4Gi }
control:
  heapMiB: 256
  resources:
    requests: { cpu: 100m, memory: 512Mi }
    # SQL runs in a second process, which is ended past 768 MiB.
    limits: { memory: 1536Mi }

api:
  # A Secret with the keys write, read and push, each holding tokens of 16 characters or more, one to a line.
  # If empty, the chart makes one, and keeps it across upgrades.
  existingSecret: ""
  # The hosts, such as a database's, that a spec sent to the API may reach. * stands for any text.
  allowedHosts: []
  # The environment variables that such a spec may use as secrets.
  allowedVariables: []
  # The ports that a flume supervisor may open on the connectors. They need flumeSenders or flumeTls.clientCaSecret.
  flumePorts: []
  # The only addresses and networks that may send to them, such as 10.2.0.0/16.
  flumeSenders: []
  flumeTls:
    # A Secret with the connectors' tls.crt and tls.key, the key in PKCS #8.
    secret: ""
    # A Secret with a ca.crt. A sender then needs a certificate from that authority.
    clientCaSecret: ""

# The Druid that serves the segments. With no metadataUrl, none is told of them.
druid:
  # Its druid.metadata.storage.connector.connectURI. Put no password here.
  metadataUrl: ""
  user: ""
  # A Secret with the key password.
  passwordSecret: ""
  tableBase: druid
  coordinatorUrl: ""
  # A Secret with the key credentials, holding user:password, if the coordinator asks for them.
  coordinatorSecret: ""

  # Druid queries live rows once it can discover the realtime service. Set one of zookeeper and
  # kubernetes.clusterIdentifier, as your Druid does; one of escalatorSecret and senders; and networkPolicy.druid.
  # Its druid.zk.service.host.
  zookeeper: ""
  # Its druid.zk.paths.base, if that is not /druid.
  zookeeperBasePath: ""
  # A Secret with the key credentials, holding user:password, if ZooKeeper asks for them.
  zookeeperSecret: ""
  kubernetes:
    # Its druid.discovery.k8s.clusterIdentifier. The chart must be installed in Druid's namespace.
    clusterIdentifier: ""
    # An admission policy keeps each replica to its own pod. Without it, a replica may patch any pod of the namespace.
    withoutAdmissionPolicy: false
  # A Secret with the key credentials, holding the user:password of its druid.escalator.
  escalatorSecret: ""
  # The only addresses and networks of its Brokers and Coordinators, such as 10.2.0.0/16.
  senders: []
  realtimeTls:
    # A Secret with the realtime service's tls.crt and tls.key, the key in PKCS #8.
    secret: ""
    # A Secret with the ca.crt that signed it, if the control service's JVM does not already trust that.
    caSecret: ""

# What becomes of segments once they are published.
upkeep:
  compaction: true
  # An interval that has had no new rows for this long is merged whole.
  settleAfter: PT10M
  # How long a replacing job, a replay, a drop or a compaction task can be rolled back.
  keepReplaced: P7D
  # How long the files that background compaction merged stay, for Druid to move off them.
  keepCompacted: PT1H
  # An upload that is still not committed at this age is deleted.
  orphanAge: P1D
  keepTasks: P30D
  # How long a reject is kept. Without it, one stays until it is replayed or deleted.
  # keepRejects: P90D

kafka:
  # Set this to use your own cluster. If empty, the bundled broker runs.
  bootstrapServers: ""
  # Other addresses by which specs may name that cluster.
  aliases: []
  protocol: PLAINTEXT
  sasl:
    mechanism: SCRAM-SHA-512
    # A Secret with the keys username and password.
    existingSecret: ""
  tls:
    # A Secret with ca.crt, if the JVM does not already trust the brokers.
    caSecret: ""
    # A Secret with tls.crt and tls.key (PKCS #8), if the brokers ask for a certificate.
    clientSecret: ""
  # More properties for every client. Put no secret here.
  properties: {}
  bundled:
    image: apache/kafka:4.1.2
    resources:
      requests: { cpu: 250m, memory: 1Gi }
      limits: { memory: 1536Mi }
    persistence: { size: 20Gi, storageClass: "" }

storage:
  # s3://bucket/prefix, hdfs://namenode/path, or a URI that a plugin serves. If empty, the bundled store runs.
  location: ""
  # For S3: endpoint, region, path.style and create.bucket.
  options: {}
  # A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. If empty, your own store is reached through the
  # service account, and the bundled one through a Secret that the chart makes and keeps.
  existingSecret: ""
  bundled:
    image: andrewgaul/s3proxy:4.0.0
    resources:
      requests: { cpu: 100m, memory: 512Mi }
      limits: { memory: 768Mi }
    persistence: { size: 20Gi, storageClass: "" }

# Volumes of jars, by plugin name. Each has its own class loader.
#   my-storage: { persistentVolumeClaim: { claimName: my-storage-jars } }
plugins: {}

# Volumes that specs may read, by name. Each is mounted read-only in the connector, parser and control, at /files/NAME.
#   exports: { persistentVolumeClaim: { claimName: exports } }
files: {}

# A ConfigMap with core-site.xml, hdfs-site.xml and hbase-site.xml, if HDFS or HBase needs them.
hadoopConfigMap: ""

serviceAccount:
  # Of the service account that the writer, realtime, connector and control share, such as the role that gives them their bucket.
  annotations: {}

networkPolicy:
  enabled: true
  # Who may push events, and reach the API, the bundled broker and the bundled store. By default, the pods of this namespace.
  clients:
    - podSelector: {}
  # Druid's Brokers and Coordinators, which query the realtime service.
  druid: []
  # Who may scrape metrics, and let KEDA read the lag.
  monitors:
    - namespaceSelector:
        matchExpressions:
          - { key: kubernetes.io/metadata.name, operator: In, values: [monitoring, keda] }

# The first two need the Prometheus Operator, and the third Grafana's dashboard sidecar.
monitoring:
  serviceMonitor: false
  alerts: false
  dashboard: false
  # The labels by which your Prometheus selects them.
  labels: {}
