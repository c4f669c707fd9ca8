#!/usr/bin/env python3
"""Ingests each workload from one preloaded topic through real Druid and then Millrace, and compares their CPU."""
import argparse
import contextlib
import io
import json
import subprocess
import sys
import tempfile
import time

from command import millrace
from fleet import BENCH, Fleet, open_peer, workload_spec

MIN_SPEEDUP = dict(wiki=5, flows=5, rides=5, nested=2, schemaless=2, sketches=2)
# Druid's extensions for these formats are not on Maven Central, so they are held against the same events as JSON.
SAME_EVENTS_AS = dict(avro="flows", protobuf="flows")
MAX_SIZE_RATIO = 1.15


def run_druid(peer, workload, args):
    lines = io.StringIO()
    with contextlib.redirect_stdout(lines):
        peer.bench(argparse.Namespace(workload=workload, events=args.events, seed=args.seed, runs=2,
                                      keep=False, timeout=3000))
    peer.stop("worker", "broker", "historical")
    peer.stop("coordinator")
    peer.stop("zookeeper")
    return [dict(cpu=dict(indexer=run["ingest_cpu_s"], kafka=run["kafka_cpu_s"]), wall=run["wall_s"],
                 rows=run["rows_stored"], segments=run["segments"], bytes=run["segment_bytes"])
            for run in map(json.loads, lines.getvalue().splitlines())]


def run_millrace(peer, workload, args):
    peer.kafka_up()
    topic, summary = peer.load(workload, args.events, args.seed)
    runs = []
    # Compaction is counted too, so it is not left to wait its usual ten minutes.
    with Fleet(peer, MILLRACE_UPKEEP_SETTLE_AFTER="PT1S") as fleet:
        for run in (1, 2):
            before, began = fleet.cpu(), time.time()
            ledger = fleet.ingest(workload_spec(workload, f"{workload}_{run}", topic, peer.bootstrap), args.events)
            if ledger["stored"] != summary["kept"] or ledger["lost"]:
                sys.exit(f"{summary['kept']} events should be stored, but the ledger is {ledger}")
            catalog = fleet.compacted(f"{workload}_{run}")
            runs.append(dict(cpu=fleet.cpu_since(before), wall=round(time.time() - began, 1), rows=catalog["rows"],
                             segments=catalog["segments"], segments_written=ledger["segments"], bytes=catalog["bytes"],
                             peak_rss_mib=fleet.peak_rss_mib()))
    return runs


def duckdb_seconds(workload, args):
    """The least that reading these events into columns can cost: no broker, no sort and no indexes."""
    copies = 10
    with tempfile.TemporaryDirectory() as folder:
        with open(folder + "/events", "wb") as out:
            subprocess.check_call([sys.executable, BENCH / "peer/workloads.py", workload, "--events", str(args.events // copies)], stdout=out)
        reader = "read_csv" if workload == "rides" else "read_json"
        return (millrace("query", f"COPY (FROM {reader}({[folder + '/events'] * copies})) TO '{folder}/out.parquet'", "--data-dir", folder).cpu
                - millrace("query", "SELECT 1", "--data-dir", folder).cpu)


def total(run):
    return sum(run["cpu"].values())


def compare(results, events):
    """Prints the table, and returns whether every target is met."""
    print("| workload | Druid CPU s, cold / warm | Millrace CPU s, cold / warm | events per CPU s, Druid / Millrace "
          "| speed-up, cold / warm | segment bytes, Millrace ÷ Druid |\n|---|---|---|---|---|---|")
    met = True
    for workload, runs in results.items():
        if "druid" not in runs:
            continue
        druid, own = runs["druid"], runs["millrace"]
        cold, warm = (total(theirs) / total(ours) for theirs, ours in zip(druid, own))
        size = own[1]["bytes"] / druid[1]["bytes"]
        met &= warm >= MIN_SPEEDUP[workload] and size <= MAX_SIZE_RATIO
        print(f"| `{workload}` | {total(druid[0]):.1f} / {total(druid[1]):.1f} "
              f"| {total(own[0]):.1f} / {total(own[1]):.1f} "
              f"| {events / total(druid[1]):,.0f} / {events / total(own[1]):,.0f} "
              f"| {cold:.1f}× / **{warm:.1f}×** | {size:.2f} |")
    for workload, twin in SAME_EVENTS_AS.items():
        if workload in results and twin in results:
            ours, as_json = (total(results[name]["millrace"][1]) for name in (workload, twin))
            met &= ours <= as_json
            print(f"\n`{workload}` takes {ours:.1f} warm CPU s, and the same events as JSON {as_json:.1f}.")
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=[*MIN_SPEEDUP, *SAME_EVENTS_AS])
    parser.add_argument("--events", type=int, default=5_000_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--without-druid", action="store_true", help="measure Millrace alone, as when tuning it")
    args = parser.parse_args()
    results = {}
    with open_peer() as peer:
        for workload in args.workloads:
            alone = args.without_druid or workload in SAME_EVENTS_AS
            for system, run in [("druid", run_druid), ("millrace", run_millrace)][alone:]:
                runs = run(peer, workload, args)
                results.setdefault(workload, {})[system] = runs
                for number, each in enumerate(runs, 1):
                    print(json.dumps(dict(workload=workload, system=system, run=number,
                                          cpu_s=round(total(each), 1), **each)), flush=True)
    for workload in sorted({"wiki", "flows", "rides"} & set(results)):
        print(f"DuckDB turns the events of `{workload}` into Parquet in {duckdb_seconds(workload, args):.1f} CPU s.")
    if not compare(results, args.events):
        sys.exit(f"a workload is under its target of speed, or over {MAX_SIZE_RATIO}× Druid's size")


if __name__ == "__main__":
    main()
