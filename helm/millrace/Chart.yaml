apiVersion: v2
name: millrace
description: Apache Druid's ingestion tier as a fleet of Kafka Streams services
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
