{{- if not .Values.storage.location }}
{{- $bundled := .Values.storage.bundled }}
{{ include "millrace.bundledServer" (list $ "s3" 8080 $bundled.persistence) }}
      containers:
        - name: s3
          image: {{ $bundled.image }}
          {{- include "millrace.containerSecurity" $ | nindent 10 }}
          resources: {{ toJson $bundled.resources }}
          env:
            - { name: S3PROXY_ENDPOINT, value: "http://0.0.0.0:8080" }
            - { name: JCLOUDS_FILESYSTEM_BASEDIR, value: /data }
            {{- range $variable, $key := dict "S3PROXY_IDENTITY" "AWS_ACCESS_KEY_ID" "S3PROXY_CREDENTIAL" "AWS_SECRET_ACCESS_KEY" }}
            - name: {{ $variable }}
              valueFrom:
                secretKeyRef: { name: {{ include "millrace.storageSecret" $ | quote }}, key: {{ $key }} }
            {{- end }}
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
{{- end }}
