#!/usr/bin/env python3
"""A large SQL table beside the same rows as CSV, HTTP push, and a stream's latency beside a backfill."""
import argparse
import http.client
import json
import os
import random
import shutil
import subprocess
import time

import postgres
from fleet import BENCH, Fleet, druid_peer, open_peer
from support import HOUR, percentiles, producing, repeating, require, run_task, stamped, stream_spec

MILLRACE = BENCH.parent / "bin/millrace"
MIN_PUSHED_PER_CPU_SECOND = 100_000
PUSH_BATCH = 1_000
PUBLISH_SECONDS = 5
MAX_LATENCY_RATIO = 2


def measured(command):
    """Runs a command in a heap of 512 MiB. Gives its CPU seconds, wall seconds and peak memory in MiB."""
    began = time.time()
    process = subprocess.Popen(command, env={**os.environ, "JAVA_OPTS": "-Xmx512m " + os.environ.get("JAVA_OPTS", "")},
                               stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    require(status == 0, f"{command} failed")
    return usage.ru_utime + usage.ru_stime, time.time() - began, usage.ru_maxrss >> 10


def readings_spec(database, datasource="readings", **io):
    spec = json.loads((BENCH.parent / "examples/readings-sql.json").read_text())
    spec["spec"]["dataSchema"]["dataSource"] = datasource
    spec["spec"]["ioConfig"]["inputSource"]["database"]["connectorConfig"]["connectURI"] = database.url
    spec["spec"]["ioConfig"].update(io)
    return spec


def csv_spec(database, datasource="readings"):
    file = database.folder / "readings.csv"
    if not file.exists():
        database.sql(f"""COPY (SELECT id, to_char(taken_at, 'YYYY-MM-DD"T"HH24:MI:SS"Z"') AS taken_at, station_no, state,
          checked::text, celsius, litres, (extract(epoch FROM created_at) * 1000)::bigint AS created_at FROM readings)
          TO '{file}' CSV HEADER""")
    return readings_spec(database, datasource, inputSource=dict(type="local", files=[str(file)]),
                         inputFormat=dict(type="csv", findColumnsFromHeader=True))


def saved(folder, spec):
    (folder / "spec.json").write_text(json.dumps(spec))
    return folder / "spec.json"


def monthly_sums(database, data):
    """Read back from the segments."""
    sums = [dict(type="longSum", name=name, fieldName=name) for name in ("id", "litres", "hundredths")]
    spec = dict(type="index_parallel", spec=dict(
        ioConfig=dict(inputSource=dict(type="druid", dataSource="readings", interval="1000/3000")),
        dataSchema=dict(
            dataSource="sums", timestampSpec=dict(column="__time"), dimensionsSpec=dict(dimensions=["checked"]), metricsSpec=sums,
            transformSpec=dict(transforms=[dict(type="expression", name="hundredths", expression="round(celsius * 100)")]),
            granularitySpec=dict(segmentGranularity="year", queryGranularity="month"))))
    lines = subprocess.check_output([MILLRACE, "preview", saved(database.folder, spec), "--limit", "0", "--data-dir", data])
    return sorted("|".join(str(value) for value in (
        time.strftime("%Y-%m", time.gmtime(row["__time"] / 1000)) if isinstance(row["__time"], int) else row["__time"][:7],
        row["checked"], row["id"], row["litres"], row["hundredths"])) for row in map(json.loads, lines.splitlines()))


def load_table(database, rows):
    expected = sorted(database.sql("""SELECT to_char(taken_at, 'YYYY-MM'), checked::text, sum(id), sum(litres),
        sum(celsius * 100)::bigint FROM readings GROUP BY 1, 2""").splitlines())
    costs = {}
    for name, spec in (("CSV", csv_spec(database)), ("SQL", readings_spec(database))):
        data = database.folder / "millrace-data"
        costs[name] = measured([MILLRACE, "run", saved(database.folder, spec), "--data-dir", data])
        require(monthly_sums(database, data) == expected, f"the monthly sums from {name} are not the database's")
        shutil.rmtree(data)
    driver = next((BENCH.parent / "cli/target/lib").glob("org.postgresql.*.jar"))
    subprocess.check_call([druid_peer.JAVAC, "-d", database.folder, BENCH / "ReadLoop.java"])
    costs["bare JDBC loop"] = measured([druid_peer.JAVA, "-Xmx512m", "-XX:+UseParallelGC", "-cp", f"{database.folder}:{driver}",
                                        "ReadLoop", database.url, postgres.USER])
    print("| read from | CPU s | µs a row | wall s | peak MiB |\n|---|---|---|---|---|")
    for name, (cpu, wall, peak) in costs.items():
        print(f"| {name} | {cpu:.1f} | {cpu / rows * 1e6:.2f} | {wall:.1f} | {peak} |")
    ratio = costs["SQL"][0] / (costs["CSV"][0] + costs["bare JDBC loop"][0])
    print(f"{len(expected) // 2} months have the database's sums. SQL takes {ratio:.2f}× the CPU of the other two together.", flush=True)
    return ratio <= 1


def push(peer, events):
    """From the first request until every event is published, with the CPU of all the services and the broker."""
    chance = random.Random(1)
    spec = json.loads((BENCH.parent / "examples/gauges-push.json").read_text())

    def event(number):
        return dict(time=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(HOUR / 1000 + number // 500)),
                    site=f"site{chance.randrange(2000)}", state=chance.choice(["normal", "high", "low"]),
                    litres=chance.randrange(90_000), celsius=round(chance.uniform(-15, 40), 2))
    bodies = [json.dumps([event(first + n) for n in range(PUSH_BATCH)]).encode() for first in range(0, events, PUSH_BATCH)]
    met = True
    with Fleet(peer) as fleet:
        client = http.client.HTTPConnection("127.0.0.1", fleet.ports["connector-service"])
        for name, rollup in (("cold", True), ("warm", True), ("warm, no roll-up", False)):
            datasource = spec["spec"]["dataSchema"]["dataSource"] = f"pushed{time.time_ns()}"
            spec["spec"]["dataSchema"]["granularitySpec"]["rollup"] = rollup
            before, began = fleet.cpu(), time.time()
            fleet.submit(spec)
            for number, body in enumerate(bodies):
                client.request("POST", "/v1/post/" + datasource, body, {"Idempotency-Key": number, "Content-Type": "application/json"})
                reply = client.getresponse().read()
                require(json.loads(reply) == dict(result=dict(received=PUSH_BATCH, sent=PUSH_BATCH)), reply)
            seconds = time.time() - began
            require(fleet.published(datasource, events)["stored"] == events, "the ledger is wrong")
            cpu = fleet.cpu_since(before)
            rate = events / sum(cpu.values())
            met &= rate >= MIN_PUSHED_PER_CPU_SECOND
            print(f"Push, {name}: {rate:,.0f} events per CPU s; {seconds / len(bodies) * 1000:.1f} ms a request; {cpu}", flush=True)
    return met


def latency(fleet, name, sent, meanwhile):
    looks = []
    with repeating(lambda: looks.append(stamped(fleet.http(f"/millrace/v1/datasources/{name}/ledger")["stored"])), 0.1):
        first = len(sent)
        meanwhile()
        timed = range(first, len(sent))
        fleet.wait("the last timed event", lambda: looks[-1][1] >= timed.stop)
    return percentiles(sent, looks, timed)


def backfill(peer, database):
    """The job's segments are years, so that each takes the writer many seconds."""
    with Fleet(peer, MILLRACE_PUBLISH_PERIOD=f"PT{PUBLISH_SECONDS}S", MILLRACE_FILE_ROOTS=str(database.folder),
               MILLRACE_ALLOWED_HOSTS="127.0.0.1") as fleet:
        name = fleet.name + "_live"
        spec = stream_spec(peer, name)
        del spec["spec"]["tuningConfig"]
        with producing(peer, name, 2) as sent:
            fleet.submit(spec)
            fleet.wait("the stream", lambda: fleet.http(f"/millrace/v1/datasources/{name}/ledger")["stored"])
            idle = latency(fleet, name, sent, lambda: time.sleep(12 * PUBLISH_SECONDS))
            print("Idle: p50 %.1f s and p99 %.1f s to published." % idle, flush=True)
            met = True
            for kind, job in (("CSV", csv_spec(database, "files")), ("SQL", readings_spec(database, "rows"))):
                job["spec"]["dataSchema"]["granularitySpec"]["segmentGranularity"] = "year"
                began = time.time()
                p50, p99 = latency(fleet, name, sent, lambda: run_task(fleet, fleet.http, job))
                met &= p99 < MAX_LATENCY_RATIO * idle[1]
                print(f"Beside a backfill from {kind}, of {time.time() - began:.0f} s: p50 {p50:.1f} s and p99 {p99:.1f} s, "
                      f"{p99 / idle[1]:.2f}× idle.", flush=True)
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["table", "backfill", "push"])
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--events", type=int, default=5_000_000)
    args = parser.parse_args()
    met = []
    with open_peer() as peer:
        if {"table", "backfill"} & set(args.parts):
            with postgres.readings(args.rows) as database:
                if "table" in args.parts:
                    met.append(load_table(database, args.rows))
                if "backfill" in args.parts:
                    peer.kafka_up()
                    met.append(backfill(peer, database))
        if "push" in args.parts:
            peer.kafka_up()
            met.append(push(peer, args.events))
    require(all(met), "a target is missed")


if __name__ == "__main__":
    main()
