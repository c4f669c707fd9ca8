"""Druid's own ingestion and Millrace, each as something that feeds one Druid's datasources from a broker of its own."""
import json
import re
import subprocess
import sys
from pathlib import Path

from fleet import druid_peer


def compiler_seconds(thread):
    try:
        name, fields = (thread / "stat").read_text().rsplit(")", 1)
    except OSError:
        return 0
    return sum(map(int, fields.split()[11:13])) / druid_peer.TICK if "CompilerThre" in name else 0


class Ingester:
    """A subclass has `bootstrap`, `supervisors`, `pids` and `has_ended`."""

    def __init__(self, name, peer):
        self.name = name
        self.peer = peer

    def datasource(self, topic):
        return f"{topic}_{self.name}"

    def tell(self, topic, order):
        self.supervisors(f"/{self.datasource(topic)}/{order}", {})

    def cpu(self):
        return {name: druid_peer.cpu(pid) for name, pid in self.pids().items()}

    def compiling_cpu(self):
        """The part of it that the JVMs' compilers took, which would end in a far longer run."""
        threads = (thread for pid in self.pids().values() for thread in Path(f"/proc/{pid}/task").iterdir())
        return sum(map(compiler_seconds, threads))

    def staying(self, topic):
        return self.peer.sql("SELECT segment_id, \"size\" FROM sys.segments WHERE is_active = 1 AND is_published = 1 "
                             f"AND datasource = '{self.datasource(topic)}'")

    def is_handed_off(self, topic):
        """Whether the Historical has every segment that stays, and no other server has any."""
        served = self.peer.sql("SELECT server, segment_id FROM sys.server_segments "
                               f"WHERE segment_id LIKE '{self.datasource(topic)}%'")
        return ({row["server"] for row in served} == {f"127.0.0.1:{self.peer.port['historical']}"}
                and {row["segment_id"] for row in served} >= {row["segment_id"] for row in self.staying(topic)})

    def loaded(self, topic):
        """The size of every segment that was ever published, each of which a Historical is to load."""
        rows = subprocess.check_output(
            [*druid_peer.tool("Meta", druid_peer.jars("druid")), self.peer.jdbc,
             f"SELECT payload FROM druid_segments WHERE dataSource = '{self.datasource(topic)}'"],
            cwd=self.peer.dir, stderr=subprocess.DEVNULL)
        return [json.loads(json.loads(row)["payload"])["size"] for row in rows.splitlines()]

    def rows_merged(self):
        return 0

    def times_written(self, topic, merged):
        return None

    def replica_mib(self):
        return None


class Druid(Ingester):
    def __init__(self, peer):
        super().__init__("druid", peer)
        self.bootstrap = peer.bootstrap

    def supervisors(self, path, body):
        self.peer.overlord("/supervisor" + path, body)

    def pids(self):
        return dict(indexer=self.peer.pid("worker"), kafka=self.peer.pid("kafka"))

    def has_ended(self, topic, events):
        states = {task["statusCode"] for task in self.peer.overlord("/tasks?datasource=" + self.datasource(topic))}
        if "FAILED" in states:
            sys.exit(f"a task of Druid's failed; see {self.peer.dir}/logs/worker.log")
        return states == {"SUCCESS"} and self.is_handed_off(topic)


class Millrace(Ingester):
    def __init__(self, name, peer, fleet):
        super().__init__(name, peer)
        self.fleet = fleet
        self.bootstrap = fleet.bootstrap
        self.pids = fleet.pids

    def supervisors(self, path, body):
        self.fleet.http("/druid/indexer/v1/supervisor" + path, body)

    def about(self, topic, what):
        return self.fleet.http(f"/millrace/v1/datasources/{self.datasource(topic)}/{what}")

    def has_ended(self, topic, events):
        ledger = self.about(topic, "ledger")
        if ledger["lost"]:
            sys.exit(f"{self.name} has lost events: {ledger}")
        if ledger["read"] < events or ledger["inFlight"]:
            return False
        catalog = self.about(topic, "catalog")
        return (not catalog["mergesAhead"] and len(self.staying(topic)) == catalog["segments"]
                and self.is_handed_off(topic))

    def rows_merged(self):
        port = self.fleet.ports.get("segment-writer", self.fleet.ports["control-service"])
        with druid_peer.OPENER.open(f"http://127.0.0.1:{port}/q/metrics", timeout=60) as response:
            found = re.search(r"^millrace_compaction_rows_total\S* (\S+)", response.read().decode(), re.MULTILINE)
        return float(found[1]) if found else 0

    def times_written(self, topic, merged):
        return 1 + merged / self.about(topic, "ledger")["rows"]

    def replica_mib(self):
        """The realtime replica's memory now, without the mapped files that the kernel can drop; and its peak with them."""
        if "realtime-service" not in self.fleet.processes:
            return None
        status = Path(f"/proc/{self.fleet.processes['realtime-service'].pid}/status").read_text()
        return tuple(int(re.search(name + r":\s*(\d+)", status)[1]) >> 10 for name in ("RssAnon", "VmHWM"))
