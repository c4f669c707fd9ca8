#!/usr/bin/env python3
"""Times awkward inputs through each interface, to show which is slowest for its size."""
import argparse
import http.client
import json
import random
import shutil
import subprocess
import time
import uuid

from command import millrace
from fleet import BENCH, Fleet, druid_peer, open_peer
from support import require, run_task

START = 1_735_689_600_000
HOUR = 3_600_000
SMALL_EVENTS = 100
PUSH_BYTES = 256 << 10
WORDS = "mill weir Écluse плотина 水車 قناة 🌊 sluice wheel pond".split()


def plain(rng, number):
    return dict(ts=START + 10 * number, site=f"site {rng.randrange(1000)}", state=rng.choice(WORDS), litres=rng.randrange(10_000))


def half_bad(rng, number):
    event = plain(rng, number)
    return [event, {**event, "ts": "soon"}, event, json.dumps(event)[:30]][number % 4]


# For each shape: its events by number, and how many are in the large input.
SHAPES = {
    "plain": (plain, 1_000_000),
    "300 columns": (lambda rng, n: dict(ts=START + n, **{f"c{i}": rng.randrange(1000) if i % 2 else f"v{rng.randrange(50)}" for i in range(300)}), 25_000),
    "sparse fields": (lambda rng, n: dict(ts=START + n, **{f"c{rng.randrange(500)}": f"v{rng.randrange(50)}" for _ in range(4)}), 250_000),
    "unique ids": (lambda rng, n: dict(plain(rng, n), id=str(uuid.UUID(int=rng.getrandbits(128)))), 700_000),
    "long, non-ASCII": (lambda rng, n: dict(ts=START + n, text=" ".join(rng.choices(WORDS, k=500))), 20_000),
    "one hot key": (lambda rng, n: dict(plain(rng, n), ts=START, site="weir", state="normal"), 1_000_000),
    "over ten years": (lambda rng, n: dict(plain(rng, n), ts=START - rng.randrange(87_600 * HOUR)), 1_000_000),
    "half bad": (half_bad, 1_000_000),
    "10,000 files": (plain, 100_000),
}


def write_events(folder, make, count, files=1):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    rng = random.Random(1)
    for file in range(files):
        with open(folder / f"{file}.json", "w") as out:
            for number in range(file * count // files, (file + 1) * count // files):
                event = make(rng, number)
                print(event if isinstance(event, str) else json.dumps(event, ensure_ascii=False), file=out)
    return sum(file.stat().st_size for file in folder.iterdir())


def spec_of(name, folder, segments="month"):
    return dict(type="index_parallel", spec=dict(
        dataSchema=dict(dataSource=name, timestampSpec=dict(column="ts", format="millis"), dimensionsSpec=dict(useSchemaDiscovery=True),
                        metricsSpec=[dict(type="count", name="events"), dict(type="longSum", name="litres", fieldName="litres")],
                        granularitySpec=dict(segmentGranularity=segments, queryGranularity="minute", rollup=True)),
        ioConfig=dict(inputSource=dict(type="local", baseDir=str(folder), filter="*.json"), inputFormat=dict(type="json"))))


def fleet_seconds(fleet, work):
    before = fleet.cpu()
    work()
    return sum(fleet.cpu_since(before).values())


def stream(peer, fleet, spec, folder, events):
    name = spec["spec"]["dataSchema"]["dataSource"] + "_stream"
    topic = f"{fleet.name}-{name}"
    subprocess.run([*druid_peer.tool("Produce", druid_peer.jars("kafka")), peer.bootstrap, topic, "2"], check=True, capture_output=True,
                   input=b"".join(file.read_bytes() for file in folder.iterdir()))
    supervisor = dict(type="kafka", spec=dict(dataSchema=dict(spec["spec"]["dataSchema"], dataSource=name),
                                              ioConfig=dict(topic=topic, useEarliestOffset=True, inputFormat=dict(type="json"))))
    seconds = fleet_seconds(fleet, lambda: fleet.ingest(supervisor, events))
    fleet.http(f"/druid/indexer/v1/supervisor/{name}/terminate", {})
    return seconds


def push(fleet, spec, folder, events):
    name = spec["spec"]["dataSchema"]["dataSource"] + "_push"
    supervisor = dict(type="push", spec=dict(dataSchema=dict(spec["spec"]["dataSchema"], dataSource=name),
                                             ioConfig=dict(inputFormat=dict(type="json"))))
    client = http.client.HTTPConnection("127.0.0.1", fleet.ports["connector-service"])

    def post_all():
        fleet.submit(supervisor)
        for file in folder.iterdir():
            with open(file, "rb") as lines:
                while body := b"".join(lines.readlines(PUSH_BYTES)):
                    client.request("POST", "/v1/post/" + name, body, {"Content-Type": "application/json"})
                    reply = client.getresponse()
                    require(reply.status == 200, reply.read())
        fleet.published(name, events)
    seconds = fleet_seconds(fleet, post_all)
    fleet.http(f"/druid/indexer/v1/supervisor/{name}/terminate", {})
    return seconds


def library(folder):
    """The Morphlines library, in a program that hands it each line."""
    return float(subprocess.check_output(["java", "-XX:+UseSerialGC", "-Dslf4j.internal.verbosity=ERROR", "-cp", f"{BENCH.parent}/cli/target/lib/*",
                                          BENCH / "LibraryLoop.java", folder]))


def time_shape(peer, fleet, shape):
    make, events = SHAPES[shape]
    name, folder, file = f"shape{time.time_ns()}", fleet.dir / "input", fleet.dir / "spec.json"
    spec = spec_of(name, folder)
    file.write_text(json.dumps(spec))
    write_events(folder, make, SMALL_EVENTS)
    small = millrace("preview", file).cpu
    size = write_events(folder, make, events, 10_000 if "files" in shape else 1)
    data = ["--data-dir", fleet.dir / name]
    seconds = [small,
               millrace("preview", file, "--limit", 0, keep_output=False).cpu,
               millrace("run", file, *data).cpu,
               fleet_seconds(fleet, lambda: run_task(fleet, fleet.http, spec)),
               stream(peer, fleet, spec, folder, events),
               push(fleet, spec, folder, events),
               millrace("query", f"SELECT count(COLUMNS(*)) FROM {name}", *data).cpu,
               library(folder)]
    shutil.rmtree(fleet.dir / name)
    return f"| {shape} | {events:,} | {size / 1e6:.0f} | " + " | ".join(f"{each:.1f}" for each in seconds) + " |"


def time_catalog(fleet, segments):
    """One event for each hour, so that each is a segment."""
    folder, deep = fleet.dir / "input", ["--deep-storage", fleet.dir / "deep"]
    api = "/millrace/v1/datasources/many/"

    def load(count, append):
        write_events(folder, lambda rng, n: dict(plain(rng, n), ts=START - n * HOUR), count)
        spec = spec_of("many", folder, "hour")
        spec["spec"]["ioConfig"]["appendToExisting"] = append
        run_task(fleet, fleet.http, spec)

    steps = {
        "the job that writes them": lambda: load(segments, False),
        "a job that appends one": lambda: load(1, True),
        "the catalog, over the API": lambda: fleet.http(api + "catalog"),
        "the timeline": lambda: fleet.http(api + "timeline"),
        "`query` of one hour": lambda: millrace("query", "FROM many WHERE __time = '2024-06-01'", *deep),
        "dropping a year": lambda: run_task(fleet, fleet.http, {}, api + "drop?interval=2024/2025"),
        "rolling that back": lambda: run_task(fleet, fleet.http, {}, api + "rollback"),
        "ten idle seconds": lambda: time.sleep(10),
    }
    print(f"\n| with {segments:,} segments | wall s | the fleet's CPU s |\n|---|---|---|")
    for name, step in steps.items():
        began = time.monotonic()
        seconds = fleet_seconds(fleet, step)
        print(f"| {name} | {time.monotonic() - began:.1f} | {seconds:.1f} |", flush=True)
    require(fleet.http(api + "catalog")["rows"] == segments + 1, "rows are missing")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=[*SHAPES, "catalog"])
    parser.add_argument("--segments", type=int, default=100_000)
    args = parser.parse_args()
    with open_peer() as peer:
        peer.kafka_up()
        with Fleet(peer, MILLRACE_FILE_ROOTS=str(peer.dir)) as fleet:
            time_shape(peer, fleet, "plain")  # Warms the fleet.
            print("| input | events | MB | `preview` of 100 | `preview` | `run` | API job | stream | push | `query` | library |\n"
                  + "|---" * 11 + "|")
            for shape in args.shapes:
                if shape == "catalog":
                    time_catalog(fleet, args.segments)
                else:
                    print(time_shape(peer, fleet, shape), flush=True)


if __name__ == "__main__":
    main()
