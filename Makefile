MVN ?= mvn -B
MAVEN_FLAGS ?=
ARCHIVE := cli/target/millrace.jsa
SOURCES := $(shell find . -name target -prune -o \( -path '*/src/main/*' -o -name pom.xml \) -type f -print)

.PHONY: run build test test-servers test-faults lint format bench bench-memory clean

## Ingests the bundled sample through the whole fleet, and shows the ledger and the rows.
run: build
	rm -rf target/sample
	bin/millrace run examples/gauges-batch.json --data-dir target/sample
	bin/millrace dump gauges --data-dir target/sample

## Builds bin/millrace and the five services, without tests.
build: $(ARCHIVE)

# The archive holds the classes that a job loads, which makes every command start sooner.
$(ARCHIVE): $(SOURCES)
	$(MVN) -q $(MAVEN_FLAGS) package -DskipTests -pl '!system-tests'
	rm -rf $@ target/training
	MILLRACE_CLASS_ARCHIVE=-XX:ArchiveClassesAtExit=$@ \
		bin/millrace run examples/gauges-batch.json --data-dir target/training 2>cli/target/training.log \
		|| { cat cli/target/training.log >&2; exit 1; }

## Runs the tests, on real brokers that come from Maven.
test:
	$(MVN) $(MAVEN_FLAGS) package
	rm -f $(ARCHIVE)

## Runs the tests that need system packages.
test-servers:
	@echo "No test needs a system package."

## The long form of the fault test: 2,000,000 events.
test-faults:
	$(MVN) $(MAVEN_FLAGS) package -pl system-tests -am -Dtest=FaultTest -Dsurefire.failIfNoSpecifiedTests=false -Dfaults=all

## Spotless, Checkstyle, and Error Prone with NullAway.
lint:
	$(MVN) $(MAVEN_FLAGS) -Plint clean compile

format:
	$(MVN) -q spotless:apply

## Compares CPU with real Druid. Needs Linux, Python 3, 6 GB of memory and 10 GB of disk.
bench: build
	bench/startup.py
	bench/speed.py

## Peak memory as events, keys and datasources grow. Needs Linux, Python 3 and 25 GB of disk.
bench-memory: build
	bench/memory.py

clean:
	$(MVN) -q clean
