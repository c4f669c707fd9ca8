#!/usr/bin/env python3
"""Sends one paced stream to Druid and to Millrace at once, and compares their staleness, CPU and segments."""
import argparse
import contextlib
import json
import math
import os
import random
import shutil
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fleet import Fleet, Serve, druid_peer, open_peer, workload_spec
from ingesters import Druid, Millrace
from paced import Stream, Totals, pool

MIN_SPEEDUP = {"wiki-5000": 3, "wiki-20000": 5, "rides-30000": 4, "flows-50000": 4}
MAX_P50, MAX_P99 = 1, 2
MAX_TIMES_WRITTEN = 1.5
MAX_LOADED_RATIO = 2
MAX_REPLICA_MIB = 1024
MAX_PRODUCER_BEHIND = 3
SYSTEMS = ["druid", "services", "serve"]
QUERY_SECONDS = 3
START_SECONDS = 15
END_SECONDS = 900
SECOND_BROKER_PORTS = 600


@contextlib.contextmanager
def running(systems):
    """A new Druid, and these systems attached to it."""
    folder = Path(os.environ.get("DRUID_PEER_DIR") or druid_peer.CACHE / "run") / "live"
    shutil.rmtree(folder, ignore_errors=True)
    with contextlib.ExitStack() as stack:
        peer = stack.enter_context(open_peer(folder))
        peer.up()
        # Merges are counted too, so they are not left to wait their usual ten minutes.
        settings = dict(MILLRACE_UPKEEP_SETTLE_AFTER="PT2S", MILLRACE_DRUID_METADATA_URL=peer.jdbc,
                        MILLRACE_DRUID_ZOOKEEPER=f"127.0.0.1:{peer.port['zookeeper']}",
                        MILLRACE_DRUID_COORDINATOR_URL=f"http://127.0.0.1:{peer.port['coordinator']}")
        ingesters = []
        if "druid" in systems:
            peer.kafka_up()
            ingesters.append(Druid(peer))
        else:
            peer.stop("worker")
        if "services" in systems:
            base = peer.port["kafka"] - druid_peer.PORTS["kafka"] + SECOND_BROKER_PORTS
            second = stack.enter_context(open_peer(folder / "services", base))
            second.kafka_up()
            ingesters.append(Millrace("services", peer, stack.enter_context(Fleet(second, **settings))))
        if "serve" in systems:
            ingesters.append(Millrace("serve", peer, stack.enter_context(Serve(peer, **settings))))
        yield peer, ingesters


class Trial:
    """What one system does with one stream."""

    def __init__(self, ingester, stream, topic, stopped):
        self.ingester, self.stream, self.topic, self.stopped = ingester, stream, topic, stopped
        self.peer = ingester.peer
        self.answers, self.faults, self.memory = [], [], []

    def totals(self):
        rows = self.peer.sql(self.stream.query(self.ingester.datasource(self.topic)))
        return Totals(*(rows[0][name] or 0 for name in Totals._fields)) if rows else Totals(0, 0)

    def catch_up(self):
        self.peer.wait(f"{self.ingester.name} to answer with {self.stream.totals}",
                       lambda: self.totals() == self.stream.totals, ["broker"], 180, every=1)

    def run(self, seconds):
        ingester = self.ingester
        merged, compiled = ingester.rows_merged(), ingester.compiling_cpu()
        before, began = ingester.cpu(), time.time()
        self.probe(began, seconds)
        self.stopped.wait()
        streaming = sum(ingester.cpu().values()) - sum(before.values())
        self.catch_up()
        ingester.tell(self.topic, "suspend")
        self.peer.wait(f"{ingester.name} to hand off", lambda: ingester.has_ended(self.topic, self.stream.read()),
                       ["broker"], END_SECONDS, every=2)
        cpu = {name: round(spent - before[name], 2) for name, spent in ingester.cpu().items()}
        compiling, ended = ingester.compiling_cpu() - compiled, time.time()
        self.memory.append(ingester.replica_mib())
        if self.totals() != self.stream.totals:
            self.faults.append(f"its segments have {self.totals()}, not {self.stream.totals}")
        staleness = sorted(self.stream.staleness(events, at) for events, at, _ in self.answers) or [math.inf]
        waits = sorted(took for _, _, took in self.answers) or [math.inf]
        return dict(system=ingester.name, p50=percentile(staleness, 50), p99=percentile(staleness, 99),
                    query_p50=percentile(waits, 50), answers=len(self.answers), cpu_s=round(sum(cpu.values()), 1),
                    streaming_cpu_s=round(streaming, 1), compiling_cpu_s=round(compiling, 1), cpu=cpu,
                    ending_s=round(ended - began - seconds),
                    times_written=ingester.times_written(self.topic, ingester.rows_merged() - merged),
                    replica_mib=self.memory[0] and [max(each) for each in zip(*self.memory)], faults=self.faults)

    def probe(self, began, seconds):
        """Each query has a random moment of its period, so that it cannot keep step with a system's commits."""
        for period in range(int(seconds // QUERY_SECONDS)):
            if self.stopped.wait(began + (period + random.random()) * QUERY_SECONDS - time.time()):
                return
            asked = time.time()
            try:
                events = self.totals().events
            except OSError as failure:
                self.faults.append(f"a query failed: {failure}")
                continue
            if self.answers and events < self.answers[-1][0]:
                self.faults.append(f"a count fell from {self.answers[-1][0]} to {events}")
            self.answers.append((events, time.time(), time.time() - asked))
            self.memory.append(self.ingester.replica_mib())

    def segments(self):
        loaded, staying = self.ingester.loaded(self.topic), self.ingester.staying(self.topic)
        return dict(segments_loaded=len(loaded), bytes_loaded=sum(loaded), segments=len(staying),
                    bytes=sum(each["size"] for each in staying))


def percentile(ordered, share):
    return round(ordered[math.ceil(len(ordered) * share / 100) - 1], 2)


def measure(peer, ingesters, workload, rate, topic, seconds):
    druid_peer.note(f"{topic}: {workload} at {rate:,} events a second, for {seconds:.0f} s")
    stopped = threading.Event()
    with Stream(workload, rate, topic, [each.bootstrap for each in ingesters], peer.dir / "logs/pace.log") as stream:
        trials = [Trial(each, stream, topic, stopped) for each in ingesters]
        for each in ingesters:
            each.supervisors("", workload_spec(workload, each.datasource(topic), topic, each.bootstrap))
        # Starting a task is not counted, and Druid's SQL knows no datasource before its first rows.
        time.sleep(START_SECONDS)
        stream.send(0.1)
        for trial in trials:
            trial.catch_up()
        with ThreadPoolExecutor(len(trials)) as threads:
            runs = [threads.submit(trial.run, seconds) for trial in trials]
            try:
                began = time.time()
                stream.send(seconds)
                behind = round(time.time() - began - seconds, 1)
            finally:
                stopped.set()
        for each in ingesters:
            each.tell(topic, "terminate")
        return [dict(**run.result(), **trial.segments(), events=stream.read(), producer_behind_s=behind)
                for run, trial in zip(runs, trials)]


def speedup(runs, run):
    return next((other["cpu_s"] / run["cpu_s"] for other in runs if other["system"] == "druid" != run["system"]), None)


def table(results):
    def cell(value, form):
        return "" if value is None else form.format(*value if isinstance(value, list) else [value])

    print("| stream | system | staleness p50 / p99, s | CPU s | less CPU | segments loaded / staying "
          "| MB loaded / staying | times written | replica's MiB, own / with files |\n" + "|---" * 9 + "|")
    for name, runs in results.items():
        for run in runs:
            print(f"| {name} | {run['system']} | {run['p50']:.2f} / {run['p99']:.2f} | {run['cpu_s']} "
                  f"| {cell(speedup(runs, run), '{:.1f}×')} | {run['segments_loaded']} / {run['segments']} "
                  f"| {run['bytes_loaded'] / 1e6:.0f} / {run['bytes'] / 1e6:.0f} "
                  f"| {cell(run['times_written'], '{:.2f}')} | {cell(run['replica_mib'], '{} / {}')} |")


def misses(name, runs, run):
    yield from run["faults"]
    if run["producer_behind_s"] > MAX_PRODUCER_BEHIND:
        yield f"the stream ended {run['producer_behind_s']} s late, so the machine did not carry it; leave a system out"
    if run["system"] == "druid":
        return
    if run["p50"] > MAX_P50 or run["p99"] > MAX_P99:
        yield f"staler than {MAX_P50} s at p50 or {MAX_P99} s at p99"
    if (speedup(runs, run) or math.inf) < MIN_SPEEDUP.get(name, 0):
        yield f"under {MIN_SPEEDUP[name]}× less CPU than Druid"
    if run["times_written"] > MAX_TIMES_WRITTEN:
        yield f"a row was written over {MAX_TIMES_WRITTEN} times"
    if run["bytes_loaded"] > MAX_LOADED_RATIO * run["bytes"]:
        yield f"over {MAX_LOADED_RATIO}× the bytes that stay were loaded"
    if run["replica_mib"] and run["replica_mib"][0] > MAX_REPLICA_MIB:
        yield f"the realtime replica took over {MAX_REPLICA_MIB} MiB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("streams", nargs="*", default=list(MIN_SPEEDUP), metavar="WORKLOAD-RATE",
                        help="default: " + " ".join(MIN_SPEEDUP))
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--warm-up", type=float, default=2, metavar="MINUTES")
    parser.add_argument("--without", action="append", default=[], choices=SYSTEMS,
                        help="leave one out; Druid still answers the queries")
    args = parser.parse_args()
    results = {}
    for name in args.streams:
        workload, rate = name.split("-")
        pool(workload)
        with running(set(SYSTEMS) - set(args.without)) as (peer, ingesters):
            if args.warm_up:
                measure(peer, ingesters, workload, int(rate), "warm", args.warm_up * 60)
            results[name] = measure(peer, ingesters, workload, int(rate), "measured", args.minutes * 60)
        for run in results[name]:
            print(json.dumps(dict(stream=name, **run)), flush=True)
    table(results)
    sys.exit("\n".join(f"{name}, {run['system']}: {miss}" for name, runs in results.items() for run in runs
                       for miss in misses(name, runs, run)) or None)


if __name__ == "__main__":
    main()
