---
# Source: millrace/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: millrace-connector
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: connector
    app.kubernetes.io/version: "0.1.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: connector
  policyTypes: [Ingress]
  ingress:
    - from: [{"podSelector":{}},{"podSelector":{"matchLabels":{"app.kubernetes.io/instance":"millrace","app.kubernetes.io/name":"millrace"}}},{"namespaceSelector":{"matchExpressions":[{"key":"kubernetes.io/metadata.name","operator":"In","values":["monitoring","keda"]}]}}]
      ports:
        - port: 8080
---
# Source: millrace/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: millrace-control
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: control
    app.kubernetes.io/version: "0.1.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: control
  policyTypes: [Ingress]
  ingress:
    - from: [{"podSelector":{}},{"podSelector":{"matchLabels":{"app.kubernetes.io/instance":"millrace","app.kubernetes.io/name":"millrace"}}},{"namespaceSelector":{"matchExpressions":[{"key":"kubernetes.io/metadata.name","operator":"In","values":["monitoring","keda"]}]}}]
      ports:
        - port: 8080
---
# Source: millrace/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: millrace-kafka
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: kafka
    app.kubernetes.io/version: "0.1.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: kafka
  policyTypes: [Ingress]
  ingress:
    - from: [{"podSelector":{}},{"podSelector":{"matchLabels":{"app.kubernetes.io/instance":"millrace","app.kubernetes.io/name":"millrace"}}}]
      ports:
        - port: 9092
---
# Source: millrace/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: millrace-parser
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: parser
    app.kubernetes.io/version: "0.1.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: parser
  policyTypes: [Ingress]
  ingress:
    - from: [{"namespaceSelector":{"matchExpressions":[{"key":"kubernetes.io/metadata.name","operator":"In","values":["monitoring","keda"]}]}}]
      ports:
        - port: 8080
---
# Source: millrace/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: millrace-realtime
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: realtime
    app.kubernetes.io/version: "0.1.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: realtime
  policyTypes: [Ingress]
  ingress:
    - from: [{"namespaceSelector":{"matchExpressions":[{"key":"kubernetes.io/metadata.name","operator":"In","values":["monitoring","keda"]}]}}]
      ports:
        - port: 8080
    - from: [{"podSelector":{"matchLabels":{"app.kubernetes.io/component":"control","app.kubernetes.io/instance":"millrace","app.kubernetes.io/name":"millrace"}}}]
      ports:
        - port: 8100
---
# Source: millrace/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: millrace-rollup
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: rollup
    app.kubernetes.io/version: "0.1.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: rollup
  policyTypes: [Ingress]
  ingress:
    - from: [{"namespaceSelector":{"matchExpressions":[{"key":"kubernetes.io/metadata.name","operator":"In","values":["monitoring","keda"]}]}}]
      ports:
        - port: 8080
---
# Source: millrace/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: millrace-s3
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: s3
    app.kubernetes.io/version: "0.1.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: s3
  policyTypes: [Ingress]
  ingress:
    - from: [{"podSelector":{}},{"podSelector":{"matchLabels":{"app.kubernetes.io/instance":"millrace","app.kubernetes.io/name":"millrace"}}}]
      ports:
        - port: 8080
---
# Source: millrace/templates/network-policies.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: millrace-writer
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: writer
    app.kubernetes.io/version: "0.1.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: writer
  policyTypes: [Ingress]
  ingress:
    - from: [{"namespaceSelector":{"matchExpressions":[{"key":"kubernetes.io/metadata.name","operator":"In","values":["monitoring","keda"]}]}}]
      ports:
        - port: 8080

---
# Source: millrace/templates/services.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: millrace-connector
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: connector
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: connector
---
# Source: millrace/templates/services.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: millrace-control
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: control
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: control
---
# Source: millrace/templates/services.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: millrace-parser
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: parser
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: parser
---
# Source: millrace/templates/services.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: millrace-realtime
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: realtime
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: realtime
---
# Source: millrace/templates/services.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: millrace-rollup
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: rollup
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: rollup
---
# Source: millrace/templates/services.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: millrace-writer
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: writer
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: writer

---
# Source: millrace/templates/services.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: millrace-writer
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: writer
    app.kubernetes.io/version: "0.1.0"
---
# Source: millrace/templates/secrets.yaml
apiVersion: v1
kind: Secret
metadata:
  name: millrace-specs
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: specs
    app.kubernetes.io/version: "0.1.0"
data:
  gauges.json: eyJzcGVjIjp7ImRhdGFTY2hlbWEiOnsiZGF0YVNvdXJjZSI6ImdhdWdlcyIsImRpbWVuc2lvbnNTcGVjIjp7ImRpbWVuc2lvbnMiOlsic2l0ZSIsInN0YXRlIl19LCJncmFudWxhcml0eVNwZWMiOnsicXVlcnlHcmFudWxhcml0eSI6ImhvdXIiLCJyb2xsdXAiOnRydWUsInNlZ21lbnRHcmFudWxhcml0eSI6ImRheSJ9LCJtZXRyaWNzU3BlYyI6W3sibmFtZSI6InJlYWRpbmdzIiwidHlwZSI6ImNvdW50In0seyJmaWVsZE5hbWUiOiJsaXRyZXMiLCJuYW1lIjoibGl0cmVzIiwidHlwZSI6ImxvbmdTdW0ifV0sInRpbWVzdGFtcFNwZWMiOnsiY29sdW1uIjoidGltZSIsImZvcm1hdCI6ImlzbyJ9fSwiaW9Db25maWciOnsiaW5wdXRGb3JtYXQiOnsidHlwZSI6Impzb24ifSwidG9waWMiOiJnYXVnZXMiLCJ1c2VFYXJsaWVzdE9mZnNldCI6dHJ1ZX19LCJ0eXBlIjoia2Fma2EifQ==

---
# Source: millrace/templates/bundled/kafka.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: millrace-kafka
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: kafka
    app.kubernetes.io/version: "0.1.0"
data:
  server.properties: |
    config.providers=env
    config.providers.env.class=org.apache.kafka.common.config.provider.EnvVarConfigProvider
    process.roles=broker,controller
    node.id=1
    controller.listener.names=CONTROLLER
    controller.quorum.voters=1@${env:POD_IP}:9093
    listeners=PLAINTEXT://${env:POD_IP}:9092,CONTROLLER://${env:POD_IP}:9093
    advertised.listeners=PLAINTEXT://millrace-kafka.millrace.svc:9092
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
# Source: millrace/templates/bundled/kafka.yaml
apiVersion: v1
kind: Service
metadata:
  name: millrace-kafka
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: kafka
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: kafka
  ports:
    - { name: tcp, port: 9092 }
---
# Source: millrace/templates/bundled/s3.yaml
apiVersion: v1
kind: Service
metadata:
  name: millrace-s3
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: s3
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: s3
  ports:
    - { name: tcp, port: 8080 }
---
# Source: millrace/templates/services.yaml
apiVersion: v1
kind: Service
metadata:
  name: millrace-connector
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: connector
    app.kubernetes.io/version: "0.1.0"
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: connector
  ports:
    - { name: http, port: 8080, targetPort: http }
---
# Source: millrace/templates/services.yaml
# Unlike the service above, this one spreads requests over the replicas.
apiVersion: v1
kind: Service
metadata:
  name: millrace-push
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: push
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: connector
  ports:
    - { name: push, port: 8200, targetPort: http }
---
# Source: millrace/templates/services.yaml
apiVersion: v1
kind: Service
metadata:
  name: millrace-control
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: control
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: control
  ports:
    - { name: http, port: 8081, targetPort: http }
---
# Source: millrace/templates/services.yaml
apiVersion: v1
kind: Service
metadata:
  name: millrace-parser
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: parser
    app.kubernetes.io/version: "0.1.0"
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: parser
  ports:
    - { name: http, port: 8080, targetPort: http }
---
# Source: millrace/templates/services.yaml
apiVersion: v1
kind: Service
metadata:
  name: millrace-realtime
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: realtime
    app.kubernetes.io/version: "0.1.0"
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: realtime
  ports:
    - { name: http, port: 8080, targetPort: http }
---
# Source: millrace/templates/services.yaml
apiVersion: v1
kind: Service
metadata:
  name: millrace-rollup
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: rollup
    app.kubernetes.io/version: "0.1.0"
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: rollup
  ports:
    - { name: http, port: 8080, targetPort: http }
---
# Source: millrace/templates/services.yaml
apiVersion: v1
kind: Service
metadata:
  name: millrace-writer
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: writer
    app.kubernetes.io/version: "0.1.0"
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: writer
  ports:
    - { name: http, port: 8080, targetPort: http }
---
# Source: millrace/templates/services.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: millrace-connector
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: connector
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: connector
  template:
    metadata:
      labels:
        app.kubernetes.io/name: millrace
        app.kubernetes.io/instance: "millrace"
        app.kubernetes.io/component: connector
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      serviceAccountName: millrace-writer
      # A service takes up to 20 s to commit and leave its groups, and 20 more to drop a build.
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: millrace
              app.kubernetes.io/instance: "millrace"
              app.kubernetes.io/component: connector
      containers:
        - name: connector
          image: localhost:5000/millrace/connector-service:0.1.0
          imagePullPolicy: IfNotPresent
          args: ["-Xms256m","-Xmx256m","-Xmn64m","-jar","/app/quarkus-run.jar"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources: {"limits":{"memory":"512Mi"},"requests":{"cpu":"100m","memory":"512Mi"}}
          ports:
            - { name: http, containerPort: 8080 }
          env:
            - { name: QUARKUS_HTTP_HOST, value: 0.0.0.0 }
            - { name: QUARKUS_LOG_CONSOLE_JSON_ENABLED, value: "true" }
            - { name: MILLRACE_NAME, value: "millrace" }
            - { name: MILLRACE_BOOTSTRAP_SERVERS, value: "millrace-kafka.millrace.svc:9092" }
            - { name: MILLRACE_KAFKA_SECURITY_PROTOCOL, value: "PLAINTEXT" }
            - { name: MILLRACE_PARTITIONS, value: "12" }
            - { name: MILLRACE_STATE_DIR, value: /data/state }
            - { name: MILLRACE_API_TOKENS_DIR, value: /secrets/api }
            - { name: MILLRACE_DEEP_STORAGE, value: "s3://segments" }        
            - name: MILLRACE_STORAGE_CREATE_BUCKET
              value: "true"
            - name: MILLRACE_STORAGE_ENDPOINT
              value: "http://millrace-s3.millrace.svc:8080"
            - name: MILLRACE_STORAGE_REGION
              value: "us-east-1"
          envFrom:
            - secretRef: { name: "millrace-storage" }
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
            - { name: tmp, mountPath: /tmp }
            - { name: api, mountPath: /secrets/api, readOnly: true }
            - { name: data, mountPath: /data }
      volumes:
        - { name: tmp, emptyDir: {} }
        - name: api
          secret: { secretName: "millrace-api", defaultMode: 0440 }
        - { name: data, emptyDir: {} }
---
# Source: millrace/templates/services.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: millrace-control
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: control
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: control
  template:
    metadata:
      labels:
        app.kubernetes.io/name: millrace
        app.kubernetes.io/instance: "millrace"
        app.kubernetes.io/component: control
      annotations:
        checksum/specs: 6da22190c697542a8c34eeac3b0f1edb8c68932beb76a33eacb38c2512a164b1
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      serviceAccountName: millrace-writer
      # A service takes up to 20 s to commit and leave its groups, and 20 more to drop a build.
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: millrace
              app.kubernetes.io/instance: "millrace"
              app.kubernetes.io/component: control
      containers:
        - name: control
          image: localhost:5000/millrace/control-service:0.1.0
          imagePullPolicy: IfNotPresent
          args: ["-Xms256m","-Xmx256m","-Xmn64m","-jar","/app/quarkus-run.jar"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources: {"limits":{"memory":"1536Mi"},"requests":{"cpu":"100m","memory":"512Mi"}}
          ports:
            - { name: http, containerPort: 8080 }
          env:
            - { name: QUARKUS_HTTP_HOST, value: 0.0.0.0 }
            - { name: QUARKUS_LOG_CONSOLE_JSON_ENABLED, value: "true" }
            - { name: MILLRACE_NAME, value: "millrace" }
            - { name: MILLRACE_BOOTSTRAP_SERVERS, value: "millrace-kafka.millrace.svc:9092" }
            - { name: MILLRACE_KAFKA_SECURITY_PROTOCOL, value: "PLAINTEXT" }
            - { name: MILLRACE_PARTITIONS, value: "12" }
            - { name: MILLRACE_STATE_DIR, value: /data/state }
            - { name: MILLRACE_API_TOKENS_DIR, value: /secrets/api }
            - { name: MILLRACE_SPECS_DIR, value: /secrets/specs }
            - { name: MILLRACE_FILE_ROOTS, value: /files }
            - { name: MILLRACE_DEEP_STORAGE, value: "s3://segments" }        
            - name: MILLRACE_STORAGE_CREATE_BUCKET
              value: "true"
            - name: MILLRACE_STORAGE_ENDPOINT
              value: "http://millrace-s3.millrace.svc:8080"
            - name: MILLRACE_STORAGE_REGION
              value: "us-east-1"
          envFrom:
            - secretRef: { name: "millrace-storage" }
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
            - { name: tmp, mountPath: /tmp }
            - { name: api, mountPath: /secrets/api, readOnly: true }
            - { name: specs, mountPath: /secrets/specs, readOnly: true }
            - { name: data, mountPath: /data }
      volumes:
        - { name: tmp, emptyDir: {} }
        - name: api
          secret: { secretName: "millrace-api", defaultMode: 0440 }
        - name: specs
          secret: { secretName: "millrace-specs", defaultMode: 0440 }
        - { name: data, emptyDir: {} }
---
# Source: millrace/templates/services.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: millrace-parser
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: parser
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: parser
  template:
    metadata:
      labels:
        app.kubernetes.io/name: millrace
        app.kubernetes.io/instance: "millrace"
        app.kubernetes.io/component: parser
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      # A service takes up to 20 s to commit and leave its groups, and 20 more to drop a build.
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: millrace
              app.kubernetes.io/instance: "millrace"
              app.kubernetes.io/component: parser
      containers:
        - name: parser
          image: localhost:5000/millrace/parser-service:0.1.0
          imagePullPolicy: IfNotPresent
          args: ["-Xms512m","-Xmx512m","-Xmn128m","-jar","/app/quarkus-run.jar"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources: {"limits":{"memory":"1Gi"},"requests":{"cpu":"250m","memory":"1Gi"}}
          ports:
            - { name: http, containerPort: 8080 }
          env:
            - { name: QUARKUS_HTTP_HOST, value: 0.0.0.0 }
            - { name: QUARKUS_LOG_CONSOLE_JSON_ENABLED, value: "true" }
            - { name: MILLRACE_NAME, value: "millrace" }
            - { name: MILLRACE_BOOTSTRAP_SERVERS, value: "millrace-kafka.millrace.svc:9092" }
            - { name: MILLRACE_KAFKA_SECURITY_PROTOCOL, value: "PLAINTEXT" }
            - { name: MILLRACE_PARTITIONS, value: "12" }
            - { name: MILLRACE_STATE_DIR, value: /data/state }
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
            - { name: tmp, mountPath: /tmp }
            - { name: data, mountPath: /data }
      volumes:
        - { name: tmp, emptyDir: {} }
        - { name: data, emptyDir: {} }
---
# Source: millrace/templates/services.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: millrace-realtime
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: realtime
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: realtime
  # A replica is ready once it has caught up, and only then is an old one stopped.
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  template:
    metadata:
      labels:
        app.kubernetes.io/name: millrace
        app.kubernetes.io/instance: "millrace"
        app.kubernetes.io/component: realtime
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      serviceAccountName: millrace-writer
      # The last replica of a datasource stays until Druid has loaded its segments.
      terminationGracePeriodSeconds: 360
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: millrace
              app.kubernetes.io/instance: "millrace"
              app.kubernetes.io/component: realtime
      containers:
        - name: realtime
          image: localhost:5000/millrace/realtime-service:0.1.0
          imagePullPolicy: IfNotPresent
          args: ["-Xms512m","-Xmx512m","-Xmn128m","-jar","/app/quarkus-run.jar"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources: {"limits":{"memory":"1Gi"},"requests":{"cpu":"250m","ephemeral-storage":"4Gi","memory":"1Gi"}}
          ports:
            - { name: http, containerPort: 8080 }
            - { name: live, containerPort: 8100 }
          env:
            - { name: QUARKUS_HTTP_HOST, value: 0.0.0.0 }
            - { name: QUARKUS_LOG_CONSOLE_JSON_ENABLED, value: "true" }
            - { name: MILLRACE_NAME, value: "millrace" }
            - { name: MILLRACE_BOOTSTRAP_SERVERS, value: "millrace-kafka.millrace.svc:9092" }
            - { name: MILLRACE_KAFKA_SECURITY_PROTOCOL, value: "PLAINTEXT" }
            - { name: MILLRACE_PARTITIONS, value: "12" }
            - { name: MILLRACE_STATE_DIR, value: /data/state }
            - { name: MILLRACE_REALTIME_PORT, value: "8100" }
            - name: MILLRACE_REALTIME_HOST
              valueFrom:
                fieldRef: { fieldPath: status.podIP }
            - { name: MILLRACE_DEEP_STORAGE, value: "s3://segments" }        
            - name: MILLRACE_STORAGE_CREATE_BUCKET
              value: "true"
            - name: MILLRACE_STORAGE_ENDPOINT
              value: "http://millrace-s3.millrace.svc:8080"
            - name: MILLRACE_STORAGE_REGION
              value: "us-east-1"
          envFrom:
            - secretRef: { name: "millrace-storage" }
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
            - { name: tmp, mountPath: /tmp }
            - { name: data, mountPath: /data }
      volumes:
        - { name: tmp, emptyDir: {} }
        - { name: data, emptyDir: {} }
---
# Source: millrace/templates/bundled/kafka.yaml
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: millrace-kafka
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: kafka
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  serviceName: millrace-kafka
  selector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: kafka
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: "20Gi" }
  template:
    metadata:
      labels:
        app.kubernetes.io/name: millrace
        app.kubernetes.io/instance: "millrace"
        app.kubernetes.io/component: kafka
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      # The image's own start script writes to its root file system, so Java is started directly.
      initContainers:
        - name: format
          command: [java, -cp, /opt/kafka/libs/*, kafka.tools.StorageTool, format, --ignore-formatted, --config, /config/server.properties,
                    --cluster-id=YWQ2ODI1ZTBlMTdkY2ZkYQ]
          image: apache/kafka:4.1.2
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources: {"limits":{"memory":"1536Mi"},"requests":{"cpu":"250m","memory":"1Gi"}}
          env:
            - { name: LOG_FOLDER, value: /data/kafka }
            - name: POD_IP
              valueFrom:
                fieldRef: { fieldPath: status.podIP }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: data, mountPath: /data }
            - { name: config, mountPath: /config }
      containers:
        - name: kafka
          command: [java, -Xmx512m, -Dorg.apache.logging.log4j.level=WARN, -cp, /opt/kafka/libs/*, kafka.Kafka, /config/server.properties]
          image: apache/kafka:4.1.2
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources: {"limits":{"memory":"1536Mi"},"requests":{"cpu":"250m","memory":"1Gi"}}
          env:
            - { name: LOG_FOLDER, value: /data/kafka }
            - name: POD_IP
              valueFrom:
                fieldRef: { fieldPath: status.podIP }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: data, mountPath: /data }
            - { name: config, mountPath: /config }
          ports:
            - { name: kafka, containerPort: 9092 }
          readinessProbe:
            tcpSocket: { port: kafka }
            periodSeconds: 3
      volumes:
        - { name: tmp, emptyDir: {} }
        - name: config
          configMap: { name: millrace-kafka }

---
# Source: millrace/templates/bundled/s3.yaml
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: millrace-s3
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: s3
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  serviceName: millrace-s3
  selector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: s3
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: "20Gi" }
  template:
    metadata:
      labels:
        app.kubernetes.io/name: millrace
        app.kubernetes.io/instance: "millrace"
        app.kubernetes.io/component: s3
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: s3
          image: andrewgaul/s3proxy:4.0.0
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources: {"limits":{"memory":"768Mi"},"requests":{"cpu":"100m","memory":"512Mi"}}
          env:
            - { name: S3PROXY_ENDPOINT, value: "http://0.0.0.0:8080" }
            - { name: JCLOUDS_FILESYSTEM_BASEDIR, value: /data }
            - name: S3PROXY_CREDENTIAL
              valueFrom:
                secretKeyRef: { name: "millrace-storage", key: AWS_SECRET_ACCESS_KEY }
            - name: S3PROXY_IDENTITY
              valueFrom:
                secretKeyRef: { name: "millrace-storage", key: AWS_ACCESS_KEY_ID }
          ports:
            - { name: http, containerPort: 8080 }
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 3
            timeoutSeconds: 5
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: data, mountPath: /data }
      volumes:
        - { name: tmp, emptyDir: {} }

---
# Source: millrace/templates/services.yaml
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: millrace-rollup
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: rollup
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: rollup
  serviceName: millrace-rollup
  podManagementPolicy: Parallel
  # Kafka holds the truth, so a volume that has no pod is of no use.
  persistentVolumeClaimRetentionPolicy: { whenDeleted: Delete, whenScaled: Delete }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: "5Gi" }
  template:
    metadata:
      labels:
        app.kubernetes.io/name: millrace
        app.kubernetes.io/instance: "millrace"
        app.kubernetes.io/component: rollup
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      # A service takes up to 20 s to commit and leave its groups, and 20 more to drop a build.
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: millrace
              app.kubernetes.io/instance: "millrace"
              app.kubernetes.io/component: rollup
      containers:
        - name: rollup
          image: localhost:5000/millrace/rollup-service:0.1.0
          imagePullPolicy: IfNotPresent
          args: ["-Xms512m","-Xmx512m","-Xmn128m","-jar","/app/quarkus-run.jar"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources: {"limits":{"memory":"1Gi"},"requests":{"cpu":"250m","memory":"1Gi"}}
          ports:
            - { name: http, containerPort: 8080 }
          env:
            - { name: QUARKUS_HTTP_HOST, value: 0.0.0.0 }
            - { name: QUARKUS_LOG_CONSOLE_JSON_ENABLED, value: "true" }
            - { name: MILLRACE_NAME, value: "millrace" }
            - { name: MILLRACE_BOOTSTRAP_SERVERS, value: "millrace-kafka.millrace.svc:9092" }
            - { name: MILLRACE_KAFKA_SECURITY_PROTOCOL, value: "PLAINTEXT" }
            - { name: MILLRACE_PARTITIONS, value: "12" }
            - { name: MILLRACE_STATE_DIR, value: /data/state }
            - { name: MILLRACE_STANDBY_REPLICAS, value: "0" }
            - name: MILLRACE_MEMBER_ID
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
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
            - { name: tmp, mountPath: /tmp }
            - { name: data, mountPath: /data }
      volumes:
        - { name: tmp, emptyDir: {} }
---
# Source: millrace/templates/services.yaml
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: millrace-writer
  labels:
    app.kubernetes.io/name: millrace
    app.kubernetes.io/instance: "millrace"
    app.kubernetes.io/component: writer
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: millrace
      app.kubernetes.io/instance: "millrace"
      app.kubernetes.io/component: writer
  serviceName: millrace-writer
  podManagementPolicy: Parallel
  # Kafka holds the truth, so a volume that has no pod is of no use.
  persistentVolumeClaimRetentionPolicy: { whenDeleted: Delete, whenScaled: Delete }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: "5Gi" }
  template:
    metadata:
      labels:
        app.kubernetes.io/name: millrace
        app.kubernetes.io/instance: "millrace"
        app.kubernetes.io/component: writer
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      serviceAccountName: millrace-writer
      # A service takes up to 20 s to commit and leave its groups, and 20 more to drop a build.
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: millrace
              app.kubernetes.io/instance: "millrace"
              app.kubernetes.io/component: writer
      containers:
        - name: writer
          image: localhost:5000/millrace/segment-writer:0.1.0
          imagePullPolicy: IfNotPresent
          args: ["-Xms512m","-Xmx512m","-Xmn128m","-jar","/app/quarkus-run.jar"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources: {"limits":{"memory":"1Gi"},"requests":{"cpu":"250m","memory":"1Gi"}}
          ports:
            - { name: http, containerPort: 8080 }
          env:
            - { name: QUARKUS_HTTP_HOST, value: 0.0.0.0 }
            - { name: QUARKUS_LOG_CONSOLE_JSON_ENABLED, value: "true" }
            - { name: MILLRACE_NAME, value: "millrace" }
            - { name: MILLRACE_BOOTSTRAP_SERVERS, value: "millrace-kafka.millrace.svc:9092" }
            - { name: MILLRACE_KAFKA_SECURITY_PROTOCOL, value: "PLAINTEXT" }
            - { name: MILLRACE_PARTITIONS, value: "12" }
            - { name: MILLRACE_STATE_DIR, value: /data/state }
            - { name: MILLRACE_STANDBY_REPLICAS, value: "0" }
            - name: MILLRACE_MEMBER_ID
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            - { name: MILLRACE_UPKEEP_COMPACTION, value: "true" }
            - { name: MILLRACE_UPKEEP_KEEP_COMPACTED, value: "PT1H" }
            - { name: MILLRACE_UPKEEP_KEEP_REPLACED, value: "P7D" }
            - { name: MILLRACE_UPKEEP_KEEP_TASKS, value: "P30D" }
            - { name: MILLRACE_UPKEEP_ORPHAN_AGE, value: "P1D" }
            - { name: MILLRACE_UPKEEP_SETTLE_AFTER, value: "PT10M" }
            - { name: MILLRACE_DEEP_STORAGE, value: "s3://segments" }        
            - name: MILLRACE_STORAGE_CREATE_BUCKET
              value: "true"
            - name: MILLRACE_STORAGE_ENDPOINT
              value: "http://millrace-s3.millrace.svc:8080"
            - name: MILLRACE_STORAGE_REGION
              value: "us-east-1"
          envFrom:
            - secretRef: { name: "millrace-storage" }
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
            - { name: tmp, mountPath: /tmp }
            - { name: data, mountPath: /data }
      volumes:
        - { name: tmp, emptyDir: {} }
