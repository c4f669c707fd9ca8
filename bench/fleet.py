"""Millrace's services as separate processes on the peer's Kafka broker, or as one, for the benchmarks."""
import contextlib
import importlib.machinery
import importlib.util
import json
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from argparse import Namespace
from pathlib import Path

BENCH = Path(__file__).resolve().parent
SERVICES = ["connector-service", "parser-service", "rollup-service", "segment-writer", "realtime-service",
            "control-service"]

_loader = importlib.machinery.SourceFileLoader("druid_peer", str(BENCH / "peer/druid-peer"))
druid_peer = importlib.util.module_from_spec(importlib.util.spec_from_loader("druid_peer", _loader))
_loader.exec_module(druid_peer)


@contextlib.contextmanager
def open_peer(folder=None, port_base=None):
    """The peer. Whatever it has started is stopped afterwards, and its topics are deleted."""
    peer = druid_peer.Peer(Namespace(dir=folder, port_base=port_base))
    try:
        yield peer
    finally:
        peer.stop("worker", "broker", "historical", "coordinator", "kafka", "zookeeper")
        if not os.environ.get("BENCH_KEEP_TOPICS"):
            shutil.rmtree(peer.dir / "kafka", ignore_errors=True)
            for summary in peer.dir.glob("topic-*.json"):
                summary.unlink()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def workload_spec(workload, datasource, topic, bootstrap):
    """The very spec that Druid is given."""
    spec = json.loads((BENCH / "peer/specs" / (workload + ".json")).read_text())
    spec["spec"]["dataSchema"]["dataSource"] = datasource
    spec["spec"]["ioConfig"]["topic"] = topic
    spec["spec"]["ioConfig"]["consumerProperties"]["bootstrap.servers"] = bootstrap
    return spec


class Fleet:
    """One replica of each service, under a fleet name of its own, with default settings but for those given."""

    def __init__(self, peer, **settings):
        self.settings = settings
        self.peer = peer
        self.name = f"bench{time.time_ns() // 1_000_000}"
        self.dir = peer.dir / self.name
        self.bootstrap = peer.bootstrap
        self.ports = {service: free_port() for service in SERVICES}
        self.processes = {}

    def start(self):
        for service, port in self.ports.items():
            self.launch(service, ["bin/millrace-service", service], MILLRACE_NAME=self.name,
                        MILLRACE_BOOTSTRAP_SERVERS=self.bootstrap, MILLRACE_DEEP_STORAGE=str(self.dir / "deep"),
                        MILLRACE_STATE_DIR=str(self.dir / service), QUARKUS_HTTP_PORT=str(port))

    def launch(self, name, command, **settings):
        with open(self.peer.dir / "logs" / (name + ".log"), "wb") as log:
            self.processes[name] = subprocess.Popen(
                [BENCH.parent / command[0], *map(str, command[1:])], env={**os.environ, **settings, **self.settings},
                stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def __enter__(self):
        self.dir.mkdir()
        try:
            self.start()
            for service in self.ports:
                self.wait(service + " to be ready", lambda: self.http("/q/health/ready", service=service))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *failure):
        for process in self.processes.values():
            process.terminate()
        for process in self.processes.values():
            process.wait()
        shutil.rmtree(self.dir)

    def http(self, path, body=None, service="control-service"):
        request = urllib.request.Request(f"http://127.0.0.1:{self.ports[service]}{path}",
                                         None if body is None else json.dumps(body).encode(),
                                         {"Content-Type": "application/json"})
        with druid_peer.OPENER.open(request, timeout=60) as response:
            return json.load(response)

    def wait(self, what, check, seconds=1800):
        def while_alive():
            for service, process in self.processes.items():
                if process.poll() is not None:
                    sys.exit(f"{service} has ended; see {self.peer.dir}/logs/{service}.log")
            return check()
        return self.peer.wait(what, while_alive, self.pids().keys() & {"kafka"}, seconds, every=1)

    def cpu(self):
        """CPU seconds so far, by process."""
        return {name: druid_peer.cpu(pid) for name, pid in self.pids().items()}

    def pids(self):
        return {**{name: process.pid for name, process in self.processes.items()}, "kafka": self.peer.pid("kafka")}

    def cpu_since(self, before):
        return {name: round(seconds - before[name], 2) for name, seconds in self.cpu().items()}

    def peak_rss_mib(self):
        return {service: druid_peer.peak_rss(process.pid) >> 20 for service, process in self.processes.items()}

    def submit(self, spec):
        return self.http("/druid/indexer/v1/supervisor", spec)["id"]

    def published(self, datasource, events):
        """The datasource's ledger, once this many events are read and none is in flight."""
        def settled():
            ledger = self.http(f"/millrace/v1/datasources/{datasource}/ledger")
            return ledger if ledger["read"] >= events and ledger["inFlight"] == 0 else None
        return self.wait("every event to be published", settled)

    def compacted(self, datasource):
        """The datasource's catalog, once background compaction has nothing more to do."""
        def settled():
            catalog = self.http(f"/millrace/v1/datasources/{datasource}/catalog")
            return None if catalog["mergesAhead"] else catalog
        return self.wait("compaction", settled)

    def ingest(self, spec, events):
        return self.published(self.submit(spec), events)


class Serve(Fleet):
    """`millrace serve`, on its embedded broker."""

    def __init__(self, peer, **settings):
        super().__init__(peer, **settings)
        self.kafka_port = free_port()
        self.bootstrap = f"127.0.0.1:{self.kafka_port}"
        self.ports = {"control-service": free_port()}

    def start(self):
        self.launch("serve", ["bin/millrace", "serve", "--data-dir", self.dir, "--port", self.ports["control-service"],
                              "--kafka-port", self.kafka_port])

    def pids(self):
        return {"serve": self.processes["serve"].pid}
