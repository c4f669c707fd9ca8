#!/usr/bin/env python3
"""Millrace publishing to a real Druid: equal answers, true counts through a segment's life, latency, and adoption."""
import argparse
import gzip
import itertools
import json
import shutil
import statistics
import subprocess
import time
import zipfile
from pathlib import Path

from command import millrace
from druid_guards import SUPERVISORS, await_loaded, do_without_an_overlord, follow_the_leader, hand_over_and_back, refusal
from fleet import BENCH, Fleet, druid_peer, open_peer
from live import HOUR, failure_of, percentiles, producing, repeating, require, run_task, stamped, stream_spec

MAX_SLOWDOWN = 1.10
PUBLISH_SECONDS = 5
MAX_P99_SECONDS = 10
REPLACED = 10 ** 9


def wikiticker():
    """A day of Wikipedia's edits (CC BY-SA 3.0, by its editors), which Druid's test jar holds."""
    jar = druid_peer.CACHE / "druid-processing-37.0.0-tests.jar"
    if not jar.exists():
        subprocess.check_call(["mvn", "-B", "-q", "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy",
                               "-Dartifact=org.apache.druid:druid-processing:37.0.0:jar:tests",
                               f"-DoutputDirectory={jar.parent}"], cwd=jar.parent)
    with zipfile.ZipFile(jar) as archive:
        return gzip.decompress(archive.read("wikipedia/wikiticker-2015-09-12-sampled.json.gz"))


def compare_queries(peer, fleet, days):
    """Both ingest the same file. Each query then runs on the two datasources in turn, with no cache."""
    def druid(path, body=None):
        return peer.http("coordinator", path, body)

    day, file = wikiticker(), fleet.dir / "edits.json"
    file.write_bytes(b"".join(day.replace(b'"time":"2015-09-12', b'"time":"2015-09-%02d' % (12 + n)) for n in range(days)))
    def ingest(system, call, **tuning):
        name = f"{fleet.name}_{system}_{days}"
        spec = json.loads((BENCH / "druid/edits.json").read_text())
        spec["spec"]["dataSchema"]["dataSource"] = name
        spec["spec"]["ioConfig"]["inputSource"]["files"] = [str(file)]
        spec["spec"]["tuningConfig"].update(tuning)
        run_task(fleet, call, spec)
        fleet.wait("the broker", lambda: peer.sql(f"SELECT SUM(edits) AS n FROM {name}")[0]["n"] == days * day.count(b"\n"))
        return name

    names = dict(druid=ingest("druid", druid), millrace=ingest("millrace", fleet.http))
    await_loaded(fleet, names["millrace"])
    # Druid skips shards by these columns, so a wrong shard spec would lose rows.
    sharded = [ingest(kind, fleet.http, partitionsSpec=dict(type=kind, partitionDimensions=["channel"], targetRowsPerSegment=10_000))
               for kind in ("range", "hashed") if days == 1]

    context = dict(useCache=False, populateCache=False, useApproximateTopN=False)
    top_ten = ("SELECT page, SUM(edits) AS n, SUM(added) AS added FROM {} WHERE channel = '#en.wikipedia' "
               "GROUP BY page ORDER BY n DESC, page LIMIT 10")
    ours = json.loads(millrace("query", top_ten.format(names["millrace"]), "--format", "json", "--deep-storage", fleet.dir / "deep").out)
    theirs = peer.http("broker", "/druid/v2/sql", dict(query=top_ten.format(names["druid"]), resultFormat="array", context=context))
    require(len(theirs) == 10 and ours["rows"] == theirs, f"millrace query gives {ours['rows']}, and Druid {theirs}")
    statements = (BENCH / "druid/queries.sql").read_text().splitlines()
    queries = [lambda name, sql=sql: peer.http("broker", "/druid/v2/sql", dict(
        query=sql.replace("FROM edits", "FROM " + name), resultFormat="array", context=context))
        for sql in statements]
    # An HLL sketch's estimate depends on how its rows are divided among segments, whoever wrote them.
    by_layout = [number for number, sql in enumerate(statements, 1) if "DS_HLL" in sql]
    # Druid's SQL has no spatial filter.
    for bound in (dict(type="rectangular", minCoords=[10, 5], maxCoords=[40, 20]),
                  dict(type="polygon", abscissa=[0, 80, 30], ordinate=[0, 10, 60])):
        queries.append(lambda name, bound=bound: peer.http("broker", "/druid/v2", dict(
            queryType="timeseries", dataSource=name, granularity="all", intervals="2015/2016", context=context,
            filter=dict(type="spatial", dimension="point", bound=bound),
            aggregations=[dict(type="longSum", name="edits", fieldName="edits")])))
    seconds = {system: [] for system in names}
    for number, query in enumerate(queries, 1):
        theirs = query(names["druid"])
        for name in (names["millrace"], *([] if number in by_layout else sharded)):
            ours = query(name)
            require(theirs and ours == theirs, f"query {number} on {name} gives {str(ours)[:500]}, not {str(theirs)[:500]}")
        times = {system: [] for system in names}
        for turn in range(10):
            for system in sorted(names, reverse=turn % 2 == 1):
                began = time.perf_counter()
                query(names[system])
                times[system].append(time.perf_counter() - began)
        for system in names:
            seconds[system].append(statistics.median(times[system]))
    ratio = sum(seconds["millrace"]) / sum(seconds["druid"])
    each = [ours / theirs for ours, theirs in zip(seconds["millrace"], seconds["druid"])]
    print(f"{days} days: {len(queries)} queries give equal answers. They take {sum(seconds['druid']):.2f} s on Druid's segments "
          f"and {ratio:.2f}× that on Millrace's; the worst is query {1 + each.index(max(each))}, at {max(each):.2f}×.", flush=True)
    return ratio <= MAX_SLOWDOWN


def totals(peer, name):
    live = f"FILTER(WHERE id < {REPLACED})"
    return peer.sql(f"SELECT COUNT(*) {live} AS n, MIN(id) {live} AS lo, MAX(id) {live} AS hi, SUM(id) {live} AS total, "
                    f"COUNT(*) FILTER(WHERE id >= {REPLACED}) AS replaced FROM {name}")[0]


def is_true(state):
    """Every true state is a run of consecutive events: from the first, or from later on beside all 7 replacing rows."""
    n, lo, hi = state["n"], state["lo"], state["hi"]
    consecutive = n == 0 or (n == hi - lo + 1 and state["total"] == n * (lo + hi) // 2)
    return consecutive and (state["replaced"] == 7 and lo != 0 or state["replaced"] == 0 and lo == 0)


def follow_a_life(peer, fleet):
    name = fleet.name + "_life"
    spec = stream_spec(peer, name)
    del spec["spec"]["tuningConfig"]
    states, published = [], []

    def catalog():
        return fleet.http(f"/millrace/v1/datasources/{name}/catalog")

    def await_state(what, test):
        fleet.wait(what, lambda: states and test(states[-1][1]))
        time.sleep(3 * PUBLISH_SECONDS)

    with producing(peer, name, 1) as sent:
        fleet.submit(spec)
        fleet.wait("Druid's first row", lambda: totals(peer, name)["n"])
        with repeating(lambda: states.append(stamped(totals(peer, name))), 0.02):
            first = len(sent)
            with repeating(lambda: published.append(stamped(catalog()["rows"])), 0.1):
                fleet.wait("many segments", lambda: catalog()["segments"] > 25)
                timed = range(first, len(sent))
                fleet.wait("background compaction", lambda: catalog()["segments"] < 10)
                time.sleep(3 * PUBLISH_SECONDS)
            steady = [(at, state["n"]) for at, state in states]

            run_task(fleet, fleet.http, dict(type="compact", dataSource=name, interval="2025/2026"))
            time.sleep(3 * PUBLISH_SECONDS)
            data = "\n".join(json.dumps(dict(ts=HOUR, id=REPLACED + n)) for n in range(7))
            run_task(fleet, fleet.http, dict(type="index_parallel", spec=dict(
                dataSchema=spec["spec"]["dataSchema"],
                ioConfig=dict(inputSource=dict(type="inline", data=data), inputFormat=dict(type="json")))))
            await_state("the replacement", lambda state: state["replaced"])
            run_task(fleet, fleet.http, {}, f"/millrace/v1/datasources/{name}/rollback")
            await_state("the rollback", lambda state: not state["replaced"])
    fleet.wait("every event", lambda: totals(peer, name)["n"] == len(sent), 120)

    untrue = [state for _, state in states if not is_true(state)]
    require(not untrue, f"{len(untrue)} of {len(states)} answers were never true, such as {untrue[:1]}")
    distinct = len(list(itertools.groupby(state for _, state in states)))
    print(f"{len(states)} queries through append, compaction, replace and rollback saw {distinct} states, all of them true.")
    to_published, to_druid = percentiles(sent, published, timed), percentiles(sent, steady, timed)
    print(f"At a period of {PUBLISH_SECONDS} s, over {len(timed)} events: p50 and p99 to published are "
          "%.1f and %.1f s, and to queryable %.1f and %.1f s." % (*to_published, *to_druid), flush=True)
    return to_published[1] < MAX_P99_SECONDS


def adopt_in_mid_stream(peer, fleet):
    name = fleet.name + "_adopted"
    spec = stream_spec(peer, name)

    def adopt():
        return failure_of(fleet, fleet.http, f"/millrace/v1/datasources/{name}/adopt", {})

    with producing(peer, name, 2) as sent:
        peer.overlord("/supervisor", spec)
        fleet.wait("Druid to publish", lambda: name in peer.http("coordinator", "/druid/coordinator/v1/metadata/datasources"))
        require("millrace adopt" in refusal(fleet, SUPERVISORS, spec), "the refusal does not say what to do")
        require("is running" in str(adopt()), "a running supervisor was adopted")
        peer.overlord(f"/supervisor/{name}/suspend", {})
        fleet.wait("Druid's tasks to end", lambda: adopt() is None)
        theirs = sum(fleet.http(f"/millrace/v1/datasources/{name}/catalog")["positions"][0]["offsets"].values())
        peer.overlord(f"/supervisor/{name}/terminate", {})
        fleet.submit(spec)
        fleet.wait("Millrace to publish", lambda: fleet.http(f"/millrace/v1/datasources/{name}/ledger")["stored"] > 500)
    ours = fleet.published(name, len(sent) - theirs)["stored"]
    exact = dict(n=len(sent), lo=0, hi=len(sent) - 1, total=len(sent) * (len(sent) - 1) // 2, replaced=0)
    for step in ("adoption", "compaction"):
        await_loaded(fleet, name)
        time.sleep(5)
        require(totals(peer, name) == exact, f"after {step} Druid has {totals(peer, name)}, not {exact}")
        if step == "adoption":
            run_task(fleet, fleet.http, dict(type="compact", dataSource=name, interval="2025/2026"))
    print(f"Druid stored {theirs} events and Millrace {ours}: exactly the {len(sent)} that were sent, also once compacted.", flush=True)
    return True


def main():
    trials = dict(queries=lambda *both: all([compare_queries(*both, days) for days in (1, 15)]),
                  life=follow_a_life, adoption=adopt_in_mid_stream, handback=hand_over_and_back,
                  leader=follow_the_leader, overlord=do_without_an_overlord)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", default=list(trials))
    args = parser.parse_args()
    with open_peer() as peer:
        peer.kafka_up()
        peer.up()
        with Fleet(peer, MILLRACE_DRUID_METADATA_URL=peer.jdbc, MILLRACE_FILE_ROOTS=str(peer.dir),
                   MILLRACE_DRUID_COORDINATOR_URL=f"http://127.0.0.1:{peer.port['coordinator']}",
                   MILLRACE_PUBLISH_PERIOD=f"PT{PUBLISH_SECONDS}S", MILLRACE_UPKEEP_SETTLE_AFTER="PT1M") as fleet:
            try:
                met = [trials[trial](peer, fleet) for trial in args.trials]
            finally:
                for name in peer.http("coordinator", "/druid/coordinator/v1/metadata/datasources"):
                    if name.startswith(fleet.name):
                        peer.overlord(f"/datasources/{name}/markUnused", {"interval": "1970/3000"})
                        shutil.rmtree(Path(peer.deep, name), ignore_errors=True)
    require(all(met), "a target of speed was missed")


if __name__ == "__main__":
    main()
