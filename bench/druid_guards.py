"""Trials of with_druid.py in which Druid ingests too, has two Coordinators, or has no Overlord."""
import base64
import json
import os
import shutil
import subprocess
import sys
import time
import urllib.error
import urllib.request

from command import ROOT
from fleet import druid_peer
from live import HOUR, producing, require, run_task, stream_spec

SUPERVISORS = "/druid/indexer/v1/supervisor"
TASKS = "/druid/indexer/v1/task"
PATIENCE = 240


def await_loaded(fleet, datasource):
    fleet.wait("Druid to load " + datasource, lambda: fleet.http("/druid/coordinator/v1/loadstatus").get(datasource) == 100)


def refusal(fleet, path, spec):
    try:
        fleet.http(path, spec)
    except urllib.error.HTTPError as refused:
        return refused.read().decode()
    sys.exit("a spec for a datasource of Druid's was accepted")


def inline_job(peer, name, ids):
    data = "\n".join(json.dumps(dict(ts=HOUR, id=n)) for n in ids)
    return dict(type="index_parallel", spec=dict(
        dataSchema=stream_spec(peer, name)["spec"]["dataSchema"],
        ioConfig=dict(inputSource=dict(type="inline", data=data), inputFormat=dict(type="json"))))


def unhurried_spec(peer, name):
    """Druid publishes its rows only when it is suspended."""
    spec = stream_spec(peer, name)
    del spec["spec"]["tuningConfig"]
    return spec


def served(peer, name):
    """Druid's SQL takes no name of over 128 characters."""
    rows = peer.http("broker", "/druid/v2", dict(
        queryType="timeseries", dataSource=name, granularity="all", intervals="2025/2026",
        aggregations=[dict(type="count", name="n"), dict(type="longSum", name="total", fieldName="id")]))
    return rows[0]["result"] if rows else dict(n=0)


def await_served(peer, fleet, name, ids):
    exact = dict(n=len(ids), total=sum(ids))
    fleet.wait(f"Druid to serve {exact}", lambda: served(peer, name) == exact, PATIENCE)


def await_problem(fleet, subject, words):
    fleet.wait(f"the problem '{words}'", lambda: any(
        each.startswith(subject) and words in each for each in fleet.http("/millrace/v1/problems")), PATIENCE)


def suspend(peer, fleet, name):
    peer.overlord(f"/supervisor/{name}/suspend", {})
    fleet.wait("Druid's tasks to publish", lambda: {task["statusCode"] for task in peer.overlord(
        f"/tasks?datasource={name}")} == {"SUCCESS"}, PATIENCE)


def hand_over_and_back(peer, fleet):
    """Druid has the stream, then Millrace, then Druid again. Neither hides a row of the other's."""
    name = fleet.name + "_returned"
    spec = unhurried_spec(peer, name)
    with producing(peer, name, 1) as sent:
        peer.overlord("/supervisor", spec)
        fleet.wait("Druid's first row", lambda: served(peer, name)["n"], PATIENCE)
        require(name not in peer.http("coordinator", "/druid/coordinator/v1/metadata/datasources"), "Druid has published")
        for path, body in ((SUPERVISORS, spec), (TASKS, inline_job(peer, name, [0]))):
            words = refusal(fleet, path, body)
            require(f"supervisor {name} is running" in words and "millrace adopt" in words, "the refusal is " + words)

        suspend(peer, fleet, name)
        run_task(fleet, fleet.http, {}, f"/millrace/v1/datasources/{name}/adopt")
        fleet.submit(spec)
        catalog = f"/millrace/v1/datasources/{name}/catalog"
        fleet.wait("segments to merge", lambda: fleet.http(catalog)["segments"] > 3)
        fleet.http(f"{SUPERVISORS}/{name}/terminate", {})
        time.sleep(10)
        fleet.published(name, 1)
        await_loaded(fleet, name)
        offsets = fleet.http(catalog)["positions"][0]["offsets"]
        peer.overlord(f"/supervisor/{name}/resetOffsets", dict(type="kafka", partitions=dict(
            type="end", stream=name, partitionSequenceNumberMap=offsets)))
        fleet.wait("Druid to take the offsets", lambda: f'"0":{offsets["0"]}' in committed_offsets(peer, name), PATIENCE)
        peer.overlord(f"/supervisor/{name}/resume", {})
        await_problem(fleet, "compaction of " + name, f"supervisor {name} is running")
    everything = range(len(sent))
    await_served(peer, fleet, name, everything)

    def used():
        return sorted(peer.http("coordinator", f"/druid/coordinator/v1/metadata/datasources/{name}/segments"))
    before = used()
    for path, body in ((TASKS, dict(type="compact", dataSource=name, interval="2025/2026")),
                       (TASKS, inline_job(peer, name, [0])),
                       (f"/millrace/v1/datasources/{name}/rollback", {}),
                       (f"/millrace/v1/datasources/{name}/drop?interval=2025/2026", {})):
        run_task(fleet, fleet.http, body, path)
        await_problem(fleet, "publishing to Druid of " + name, "new segments wait")
        time.sleep(6)
        require(used() == before, f"after {path} Druid has {used()}, not {before}")
    suspend(peer, fleet, name)
    await_problem(fleet, "publishing to Druid of " + name, "something else wrote")
    time.sleep(6)
    await_served(peer, fleet, name, everything)
    peer.overlord(f"/supervisor/{name}/terminate", {})
    print(f"Druid took the stream back at offset {offsets['0']}, and serves exactly the {len(sent)} events that were sent.", flush=True)
    return True


def committed_offsets(peer, name):
    query = f"SELECT commit_metadata_payload FROM druid_dataSource WHERE dataSource = '{name}'"
    rows = subprocess.check_output([*druid_peer.tool("Meta", druid_peer.jars("druid")), peer.jdbc, query], text=True)
    return rows.replace("\\", "").replace(" ", "")


def follow_the_leader(peer, fleet):
    """Two Coordinators of another Druid, which asks for a login. Millrace is given the one that does not lead."""
    password, folder = "tidal-gate", fleet.dir / "secured"
    # Maven Central has no release of this extension between 27 and 37.
    druid_peer.JARS["druid-basic-security"] = "org.apache.druid.extensions:druid-basic-security:27.0.0"
    druid_peer.jars("druid-basic-security")
    first = peer.port["coordinator"]
    peer.port.update(leader=first + 200, follower=first + 202)
    shared = {
        "extensions.loadList": '["druid-kafka-indexing-service", "druid-basic-security"]',
        "zk.paths.base": "/secured", "discovery.curator.path": "/secured/discovery",
        "metadata.storage.connector.connectURI": f"jdbc:derby://127.0.0.1:{first + 201}/{folder}/metadata.db;create=true",
        "coordinator.asOverlord.enabled": "true", "coordinator.asOverlord.overlordService": "druid/overlord",
        "indexer.runner.type": "httpRemote", "auth.authenticatorChain": '["basic"]', "auth.authorizers": '["basic"]',
        "auth.authenticator.basic.type": "basic", "auth.authenticator.basic.authorizerName": "basic",
        "auth.authenticator.basic.initialAdminPassword": password, "auth.authorizer.basic.type": "basic",
        "escalator.type": "basic", "escalator.authorizerName": "basic",
        "escalator.internalClientUsername": "admin", "escalator.internalClientPassword": password}

    def ask(node, path, body=None):
        request = urllib.request.Request(f"http://127.0.0.1:{peer.port[node]}{path}", body and json.dumps(body).encode(), {
            "Content-Type": "application/json", "Authorization": "Basic " + base64.b64encode(b"admin:" + password.encode()).decode()})
        with druid_peer.OPENER.open(request, timeout=60) as reply:
            return reply.read()

    def run(name, login):
        (folder / "login").write_text(login)
        (folder / "job.json").write_text(json.dumps(inline_job(peer, name, [0])))
        # By another name than the leader announces, so that it is another host.
        settings = dict(MILLRACE_DRUID_COORDINATOR_URL=f"http://localhost:{peer.port['follower']}",
                        MILLRACE_DRUID_COORDINATOR_CREDENTIALS_FILE=str(folder / "login"))
        return subprocess.run([ROOT / "bin/millrace", "run", folder / "job.json", "--data-dir", folder / "data"],
                              env={**os.environ, **settings}, capture_output=True, text=True)

    folder.mkdir()
    try:
        for node in ("leader", "follower"):
            peer.druid(node, "coordinator", ["-Xmx384m", *druid_peer.FRUGAL],
                       {**shared, "metadata.storage.connector.port": peer.port[node] + 1})
            peer.wait("the " + node, lambda: all(ask(node, f"/druid/{role}/v1/leader").endswith(b":%d" % peer.port["leader"])
                                                 for role in ("coordinator", "indexer")), [node], PATIENCE)
        peer.wait("a supervisor", lambda: ask("leader", SUPERVISORS, dict(stream_spec(peer, "theirs"), suspended=True)), ["leader"], PATIENCE)
        for name, login, words in (("theirs", "admin:" + password, "Druid has the supervisor theirs"),
                                   ("ours", "admin:wrong", "it answered 401"), ("ours", "admin:" + password, "published ours")):
            ran = run(name, login)
            require(words in ran.stderr and (ran.returncode == 0) == words.startswith("published"), f"not '{words}': {ran.stderr}")
    finally:
        peer.stop("follower")
        peer.stop("leader")
        shutil.rmtree(folder)
    print("The guard followed a Coordinator to its leader, and refused when it could not log in.", flush=True)
    return True


def do_without_an_overlord(peer, fleet):
    """Replaced and dropped segments are unloaded before their files go. The name is the longest allowed."""
    name = fleet.name.ljust(174, "n")

    def loaded():
        return peer.http("coordinator", f"/druid/coordinator/v1/datasources/{name}/segments") or []

    peer.stop("worker", "coordinator")
    try:
        peer.druid("coordinator", "coordinator", ["-Xmx512m", *druid_peer.FRUGAL], {
            "coordinator.startDelay": "PT2S", "coordinator.period": "PT2S", "manager.segments.pollDuration": "PT2S"})
        fleet.wait("the Coordinator", lambda: peer.http("coordinator", "/druid/coordinator/v1/metadata/datasources") is not None)
        run_task(fleet, fleet.http, inline_job(peer, name, range(3)))
        await_served(peer, fleet, name, range(3))
        old = loaded()
        run_task(fleet, fleet.http, inline_job(peer, name, range(5)))
        fleet.wait("the replaced segment to be unloaded", lambda: len(loaded()) == 1 and loaded() != old, PATIENCE)
        await_served(peer, fleet, name, range(5))
        dropped = loaded()[0]
        run_task(fleet, fleet.http, {}, f"/millrace/v1/datasources/{name}/drop?interval=2025/2026")
        run_task(fleet, fleet.http, dict(type="kill", dataSource=name, interval="2025/2026"))
        fleet.wait("the dropped segment to be unloaded", lambda: dropped not in loaded(), PATIENCE)
        require(not list((fleet.dir / "deep").glob(name[:80] + "*/*/*/index.zip")), "the kill task left a file")
    finally:
        peer.stop("coordinator")
        peer.up()
    print("With no Overlord, Druid unloaded what was replaced and dropped.", flush=True)
    return True
