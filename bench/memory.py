#!/usr/bin/env python3
"""Measures the CPU, and each service's peak resident memory, as events, roll-up keys and datasources grow."""
import argparse
import json
import subprocess
import sys
import time

from fleet import BENCH, SERVICES, Fleet, druid_peer, open_peer, workload_spec

EVENTS = 5_000_000
MAX_RSS_MIB = 1024
MAX_GROWTH = 1.25
MAX_CPU_GROWTH = 11
MAX_IDLE_CORES = 0.2
QUIET_DATASOURCES = 100


def load_copies(peer, topic, copies, distinct):
    """Fills a topic with the flows events, repeated. Distinct copies differ in one dimension."""
    source = peer.dir / "flows.jsonl"
    if not source.exists():
        partial = source.with_suffix(".partial")
        with open(partial, "wb") as out:
            subprocess.check_call([sys.executable, BENCH / "peer/workloads.py", "flows", "--events", str(EVENTS)],
                                  stdout=out)
        partial.rename(source)
    with subprocess.Popen([*druid_peer.tool("Produce", druid_peer.jars("kafka")), peer.bootstrap, topic, "2"],
                          stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as producer:
        for copy in range(copies):
            with open(source, "rb") as lines:
                while batch := b"".join(lines.readlines(1 << 20)):
                    producer.stdin.write(batch.replace(b'"edge-', b'"edge%d-' % copy) if distinct else batch)
    if producer.returncode:
        sys.exit("could not load " + topic)


def ingest(peer, copies, distinct=False):
    topic = "flows-copies"
    load_copies(peer, topic, copies, distinct)
    spec = workload_spec("flows", "flows", topic, peer.bootstrap)
    if distinct:
        spec["spec"]["dataSchema"]["granularitySpec"]["queryGranularity"] = "none"
    with Fleet(peer) as fleet:
        # A cold start would flatter the larger input.
        warm_up = workload_spec("flows", "warm_up", peer.load("flows", EVENTS, 1)[0], peer.bootstrap)
        fleet.ingest(warm_up, EVENTS)
        fleet.http("/druid/indexer/v1/supervisor/warm_up/terminate", {})
        before = fleet.cpu()
        ledger = fleet.ingest(spec, copies * EVENTS)
        if ledger["stored"] != copies * EVENTS:
            sys.exit(f"not every event was stored: {ledger}")
        return dict(events=ledger["stored"], rows=ledger["rows"], segments=ledger["segments"],
                    cpu_s=round(sum(fleet.cpu_since(before).values()), 1), peak_rss_mib=fleet.peak_rss_mib())


def quiet(peer):
    topic, _ = peer.load("flows", 1000, 1)
    names = [f"quiet{number}" for number in range(QUIET_DATASOURCES)]
    with Fleet(peer) as fleet:
        for name in names:
            fleet.submit(workload_spec("flows", name, topic, peer.bootstrap))
        for name in names:
            fleet.published(name, 1000)
        time.sleep(60)  # the compilers are still busy with what they have just seen
        before, seconds = fleet.cpu(), 60
        time.sleep(seconds)
        cores = {name: round(spent / seconds, 3) for name, spent in fleet.cpu_since(before).items()}
        return dict(idle_cores=cores, peak_rss_mib=fleet.peak_rss_mib())


SCENARIOS = {
    "base": lambda peer: ingest(peer, 1),
    "events": lambda peer: ingest(peer, 10),
    "keys": lambda peer: ingest(peer, 5, distinct=True),
    "quiet": quiet,
}


def misses(results):
    if {"base", "events"} <= set(results) and results["events"]["cpu_s"] > MAX_CPU_GROWTH * results["base"]["cpu_s"]:
        yield f"ten times the events took over {MAX_CPU_GROWTH} times the CPU"
    for scenario, result in results.items():
        for service, rss in result["peak_rss_mib"].items():
            if rss > MAX_RSS_MIB:
                yield f"{scenario}: {service} reached {rss} MiB"
            if scenario != "quiet" and "base" in results and rss > MAX_GROWTH * results["base"]["peak_rss_mib"][service]:
                yield f"{scenario}: {service} grew to {rss} MiB"
        if sum(result.get("idle_cores", {}).get(service, 0) for service in SERVICES) > MAX_IDLE_CORES:
            yield f"{scenario}: the idle services use over {MAX_IDLE_CORES} of a core"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=list(SCENARIOS), help=", ".join(SCENARIOS))
    scenarios = parser.parse_args().scenarios
    results = {}
    with open_peer() as peer:
        peer.kafka_up()
        for scenario in scenarios:
            results[scenario] = SCENARIOS[scenario](peer)
            print(json.dumps(dict(scenario=scenario, **results[scenario])), flush=True)
    sys.exit("\n".join(misses(results)) or None)


if __name__ == "__main__":
    main()
