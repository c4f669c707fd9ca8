# The fleet as plain manifests. millrace.yaml is rendered from the chart by `make manifests`; do not edit it.
# Create the Secrets millrace-api and millrace-storage first, as docs/kubernetes.md shows.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# Service addresses inside the manifests name this namespace, so render them again to change it.
namespace: millrace
resources:
  - millrace.yaml
# Set each newName to where `make images` pushed.
images:
  - { name: "localhost:5000/millrace/connector-service", newName: "localhost:5000/millrace/connector-service" }
  - { name: "localhost:5000/millrace/parser-service", newName: "localhost:5000/millrace/parser-service" }
  - { name: "localhost:5000/millrace/rollup-service", newName: "localhost:5000/millrace/rollup-service" }
  - { name: "localhost:5000/millrace/segment-writer", newName: "localhost:5000/millrace/segment-writer" }
  - { name: "localhost:5000/millrace/realtime-service", newName: "localhost:5000/millrace/realtime-service" }
  - { name: "localhost:5000/millrace/control-service", newName: "localhost:5000/millrace/control-service" }
