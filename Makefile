MVN ?= mvn -B
MAVEN_FLAGS ?=
VERSION := 0.1.0
ARCHIVE := cli/target/millrace.jsa
APPLICATIONS := connector-service parser-service rollup-service segment-writer realtime-service control-service cli
SOURCES := $(shell find . -name target -prune -o \( -path '*/src/main/*' -o -name pom.xml \) -type f -print)
SAMPLE_QUERY := SELECT site, sum(readings) AS readings, sum(litres) AS litres FROM gauges GROUP BY site ORDER BY litres DESC
# For targets that depend on `build`, which has compiled the main code.
TEST := $(MVN) $(MAVEN_FLAGS) test -Dmaven.main.skip
SYSTEM_TEST := $(TEST) -pl system-tests -am -Dsurefire.failIfNoSpecifiedTests=false
BENCH := $(SYSTEM_TEST) -Dtest.compiler=
WITH_KUDU = -DkuduBinDir="$$(system-tests/kudu-bin)" -Dtest.jvm=-Djdk.net.hosts.file=$(CURDIR)/target/hosts

REGISTRY ?= localhost:5000/millrace
BASE_IMAGE ?= eclipse-temurin:17.0.15_6-jre-noble
PLATFORMS ?= linux/amd64,linux/arm64
NAMESPACE ?= millrace
MANIFESTS ?= k8s/millrace.yaml
STORAGE ?= s3
CASES ?= ../shared/cases/druid
SCRIPT_CASES ?= ../shared/cases/scripts
SUITES ?= public reported
THROUGH ?= preview
MINUTES ?= 30
SEED ?= 1
HISTORIES ?= 100000
SECONDS ?= 60
MORPHLINE_CASES ?= ../shared/cases/morphlines

.PHONY: run build dist images manifests test test-servers test-druid test-cases test-faults test-chart test-cluster test-images \
	test-scripts test-morphlines soak simulate fuzz lint format bench bench-live bench-corners bench-sources bench-addax bench-replication bench-sync bench-memory bench-scaling clean

## Ingests the bundled sample through the whole fleet, and shows the ledger, some rows and a query's result.
run: build
	rm -rf target/sample
	bin/millrace run examples/gauges-batch.json --data-dir target/sample
	bin/millrace query 'SELECT * FROM gauges LIMIT 5' --format table --data-dir target/sample
	bin/millrace query '$(SAMPLE_QUERY)' --format table --data-dir target/sample
	@echo 'For the console, run `bin/millrace serve --data-dir target/sample` and open http://127.0.0.1:8081/'

## Builds bin/millrace and the six services, without tests.
build: $(ARCHIVE)

# The archive holds the classes that these commands load, which makes every command start sooner.
$(ARCHIVE): TRAIN = MILLRACE_CLASS_ARCHIVE=-XX:DumpLoadedClassList=target/training/$(1).classes \
	bin/millrace $(2) --data-dir target/training >target/training/log 2>&1 || { cat target/training/log >&2; exit 1; }
$(ARCHIVE): $(SOURCES)
	$(MVN) -q $(MAVEN_FLAGS) package -DskipTests -pl '!system-tests'
	rm -rf $@ target/training
	mkdir -p target/training
	$(call TRAIN,run,run examples/gauges-batch.json)
	$(call TRAIN,addax,run examples/addax/gauges.json --param site=weir)
	$(call TRAIN,query,query 'FROM gauges')
	sed 's/ id: [0-9]*$$//' target/training/*.classes | awk '!seen[$$0]++' >target/training/classes
	JAVA_OPTS='-Xshare:dump -XX:SharedClassListFile=target/training/classes' bin/millrace

## An archive of the command, the chart and the manual, which needs only Java to run.
dist: DIST := target/millrace-$(VERSION)
dist: build
	rm -rf $(DIST)
	mkdir -p $(DIST)/bin $(DIST)/config $(DIST)/app $(DIST)/helm
	cp -R README.md LICENSE docs examples $(DIST)
	rm -rf $(DIST)/examples/plugin/target
	cp bin/millrace $(DIST)/bin
	cp config/jvm.options $(DIST)/config
	cp -R cli/target/millrace-runner.jar cli/target/lib $(DIST)/app
	cp plugins/hbase-endpoint/target/millrace-hbase-endpoint-$(VERSION).jar $(DIST)
	cp -R helm/millrace $(DIST)/helm
	tar -C target -czf $(DIST).tar.gz millrace-$(VERSION)

## Builds the images with no Docker engine, and pushes them. Only a registry on loopback may be plain HTTP.
images: build
	mkdir -p images/target/classes
	for application in $(APPLICATIONS); do \
		$(MVN) -q $(MAVEN_FLAGS) -f images/pom.xml jib:build -Dapplication=$$application -Dregistry=$(REGISTRY) \
			-Djib.from.image=$(BASE_IMAGE) -Djib.from.platforms=$(PLATFORMS) \
			$(if $(filter localhost:% 127.0.0.1:%,$(REGISTRY)),-Djib.allowInsecureRegistries=true) || exit 1; \
	done

## Renders k8s/ from the chart.
manifests:
	helm template millrace helm/millrace --namespace $(NAMESPACE) --skip-tests \
		--set api.existingSecret=millrace-api --set storage.existingSecret=millrace-storage >$(MANIFESTS)

## Runs every *Test, with real Kafka and S3 servers that come from Maven.
test: build
	$(TEST) -T2

## Runs every *IT that is not tagged on-request. They are slow, or need Debian's postgresql, mariadb-server,
## rabbitmq-server, chromium and chromium-driver. It fetches Kudu.
test-servers: build target/hosts
	$(SYSTEM_TEST) -Dtest='*IT' -DexcludedGroups=on-request $(WITH_KUDU)

# Kudu's client would otherwise ask the machine's resolver about its servers.
target/hosts:
	mkdir -p target
	echo "127.0.0.1 localhost $$(uname -n)" >$@

## Queries, compaction, rollback and adoption with a real Druid. Needs Python 3, and an idle Linux with 6 GB of memory.
test-druid: build
	$(SYSTEM_TEST) -Dtest='**/realdruid/*IT' -Dpatience-seconds=600

## Druid's conformance cases, from the SUITES in the folder CASES. THROUGH is preview, or run to go through segments.
test-cases: build
	for suite in $(SUITES); do \
		$(CASES)/check-cases --command '$(CURDIR)/$(if $(filter run,$(THROUGH)),system-tests/run-and-dump,bin/millrace preview)' \
			$(CASES)/$$suite || exit 1; \
	done

## The cases that are scripts, from the folder SCRIPT_CASES. Needs Python 3 and Debian's postgresql.
test-scripts: build
	MILLRACE=$(CURDIR)/bin/millrace $(SCRIPT_CASES)/datax-csv-config/check.sh
	MILLRACE=$(CURDIR)/bin/millrace bench/with_postgres.py $(SCRIPT_CASES)/postgres-type/check.sh

## The Morphlines conformance cases, from the folder MORPHLINE_CASES.
test-morphlines: build
	$(MORPHLINE_CASES)/check-morphlines --command '$(CURDIR)/bin/millrace morphline' $(MORPHLINE_CASES)/public

## The long form of the fault test, and the loss of Kudu's servers. STORAGE is s3 or local.
test-faults: build target/hosts
	$(SYSTEM_TEST) -Dtest=FaultIT,KuduFailoverIT -Dfaults=all -Dstorage=$(STORAGE) $(WITH_KUDU)

## Streams, jobs and compaction under random faults, for MINUTES. Needs Linux with user namespaces, for a disk to fill.
soak: build
	mkdir -p target/small-disk
	unshare --map-root-user --mount sh -c 'mount -t tmpfs -o size=2g small target/small-disk && \
		$(SYSTEM_TEST) -Dtest=SoakIT -Dminutes=$(MINUTES) -Dseed=$(SEED) -Dsmall-disk=$(CURDIR)/target/small-disk'

## Seeded histories of the coordinators under faults, checked against a model. `make test` runs the first thousand.
simulate: build
	$(TEST) -pl fleet/coordination -am -Dsurefire.failIfNoSpecifiedTests=false -Dtest=SimulationTest -Dhistories=$(HISTORIES) -Dseed=$(SEED)

## Jazzer on each decoder and parser, for SECONDS.
fuzz:
	$(MVN) -q $(MAVEN_FLAGS) test-compile -pl system-tests -am
	system-tests/fuzz $(SECONDS)

## Needs helm, kubectl and promtool.
test-chart:
	helm/tests/check-chart

## Installs, scales, upgrades and rolls back the chart on a local control plane. Needs Debian and micromamba.
test-cluster: build
	helm/tests/run-cluster

test-images: build
	helm/tests/run-images

## Spotless, Checkstyle, and Error Prone with NullAway.
lint:
	$(MVN) $(MAVEN_FLAGS) -T2 -Plint clean compile

format:
	$(MVN) -q spotless:apply

## Compares CPU with real Druid. Needs Linux, Python 3, PostgreSQL, 6 GB of memory and 10 GB of disk.
bench: build bench-addax
	bench/startup.py
	bench/morphlines.py
	bench/query.py
	bench/speed.py

## Staleness and CPU of live streams, beside real Druid's. Needs Linux, Python 3, 14 GB of memory and 30 GB of disk.
bench-live: build
	bench/live.py $(LIVE)

## Awkward inputs through each interface, and a catalog of 100,000 segments. Needs Linux and Python 3.
bench-corners: build
	bench/corners.py

## A large SQL table, HTTP push, and a stream beside a backfill. Needs Linux, Python 3, PostgreSQL and 15 GB of disk.
bench-sources: build
	bench/sources.py

## Addax jobs from text, PostgreSQL and Kudu, beside bare loops.
bench-addax: build target/hosts
	$(BENCH) -Dtest=AddaxBench $(WITH_KUDU)

## How long a change in HBase takes to reach Solr.
bench-replication: build
	$(BENCH) -Dtest=ReplicationBench

## What the embedded broker's syncing costs a producer.
bench-sync: build
	$(BENCH) -Dtest=SyncBench

## Peak memory as events, keys and datasources grow. Needs Linux, Python 3 and 25 GB of disk.
bench-memory: build
	bench/memory.py

## How work spreads over replicas, and how long scaling and failures pause a partition.
bench-scaling: build
	$(BENCH) -Dtest=ScalingBench

clean:
	$(MVN) -q clean
