#!/usr/bin/env python3
"""What Parquet adds to the writer's CPU, whether it has the segments' rows, and how long queries of 10,000,000 rows take."""
import statistics
import time
import urllib.request

from command import millrace
from fleet import Fleet, druid_peer, open_peer, workload_spec
from support import require

EVENTS = 5_000_000
MAX_SECONDS = 3
GROUP_BY = "SELECT channel, countryName, count(*) AS edits FROM copied GROUP BY ALL ORDER BY edits DESC, 1, 2 LIMIT 10"
QUERIES = {
    "a group-by on two columns": GROUP_BY,
    "the top ten pages": "SELECT page, sum(added) AS added FROM copied GROUP BY ALL ORDER BY added DESC, page LIMIT 10",
    "a count of one hour": "SELECT count(*) FROM copied WHERE __time < (TIMESTAMP '{start}' + INTERVAL 1 HOUR)",
}


def writer_seconds(fleet, start, datasource, events):
    before = fleet.cpu()
    start()
    fleet.published(datasource, events)
    return fleet.cpu_since(before)["segment-writer"]


def over_http(fleet, sql):
    began = time.monotonic()
    request = urllib.request.Request(f"http://127.0.0.1:{fleet.ports['control-service']}/millrace/v1/query", sql.encode(),
                                     {"Content-Type": "text/plain"})
    druid_peer.OPENER.open(request).read()
    return time.monotonic() - began


def main():
    with open_peer() as peer:
        peer.kafka_up()
        topic, _ = peer.load("wiki", EVENTS, 1)
        plain, copied = (workload_spec("wiki", name, topic, peer.bootstrap) for name in ("plain", "copied"))
        copied["spec"]["tuningConfig"]["parquet"] = True
        with Fleet(peer, MILLRACE_UPKEEP_COMPACTION="false") as fleet:
            fleet.ingest(copied, EVENTS)
            alone = writer_seconds(fleet, lambda: fleet.submit(plain), "plain", EVENTS)
            both = writer_seconds(fleet, lambda: fleet.http("/druid/indexer/v1/supervisor/copied/reset", {}), "copied", 2 * EVENTS)
            sizes = {kind: sum(file.stat().st_size for file in (fleet.dir / "deep/copied").rglob("*." + kind)) for kind in ("zip", "parquet")}
            print(f"The writer takes {alone:.1f} CPU s for segments, and {both - alone:.1f} more for Parquet, "
                  f"whose files have {sizes['parquet'] / sizes['zip']:.2f}× the bytes.")

            def query(sql):
                return millrace("query", sql, "--format", "csv", "--deep-storage", fleet.dir / "deep")

            rows = "SELECT count(*), sum(hash(epoch_ms(__time), *COLUMNS(* EXCLUDE __time))) FROM "
            files = millrace("files", "copied", "--sql", "--deep-storage", fleet.dir / "deep").out
            totals = {query(rows + table).out.splitlines()[1] for table in ("copied", f"({files})")}
            require(len(totals) == 1 and totals.pop().startswith(f"{2 * EVENTS},"), "Parquet and the segments differ")

            start = query("SELECT date_trunc('hour', min(__time)) FROM copied").out.splitlines()[1]
            print("| query | command, s | HTTP, s |\n|---|---|---|")
            seconds = {}
            for name, sql in QUERIES.items():
                sql = sql.format(start=start)
                seconds[sql] = statistics.median(query(sql).wall for _ in range(3))
                print(f"| {name} | {seconds[sql]:.1f} | {statistics.median(over_http(fleet, sql) for _ in range(3)):.1f} |", flush=True)
    require(both - alone <= alone and seconds[GROUP_BY] <= MAX_SECONDS, "a target was missed")


if __name__ == "__main__":
    main()
