"""Running tasks, and a slow stream whose latency is measured, for the benchmarks."""
import contextlib
import json
import statistics
import subprocess
import sys
import threading
import time

from fleet import druid_peer

HOUR = 1735689600000


def require(condition, failure):
    if not condition:
        sys.exit(failure)


def run_task(fleet, call, body, path="/druid/indexer/v1/task"):
    task = call(path, body)["task"]

    def ended():
        status = call(f"/druid/indexer/v1/task/{task}/status")["status"]
        return status if status["statusCode"] != "RUNNING" else None
    failure = fleet.wait("the task " + task, ended)["errorMsg"]
    require(failure is None, f"a task failed: {failure}")


def stream_spec(peer, name):
    return dict(type="kafka", spec=dict(
        dataSchema=dict(dataSource=name, timestampSpec=dict(column="ts", format="millis"),
                        dimensionsSpec=dict(dimensions=[dict(type="long", name="id")]),
                        granularitySpec=dict(segmentGranularity="hour", rollup=False)),
        ioConfig=dict(type="kafka", topic=name, inputFormat=dict(type="json"), useEarliestOffset=True,
                      consumerProperties={"bootstrap.servers": peer.bootstrap}, startDelay="PT1S", period="PT2S"),
        tuningConfig=dict(type="kafka", maxRowsPerSegment=500)))


@contextlib.contextmanager
def repeating(action, pause):
    """Repeats an action on another thread while the block runs."""
    stop, failures = threading.Event(), []

    def repeat():
        try:
            while not stop.wait(pause):
                action()
        except BaseException as failure:
            failures.append(failure)
    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
    if failures:
        raise failures[0]


@contextlib.contextmanager
def producing(peer, topic, partitions):
    """Events numbered from 0, about 50 a second, all in one hour. Gives the time at which each was sent."""
    sent = []
    with open(peer.dir / "logs/produce.log", "ab") as log, subprocess.Popen(
            [*druid_peer.tool("Produce", druid_peer.jars("kafka")), peer.bootstrap, topic, str(partitions)],
            stdin=subprocess.PIPE, stdout=log, stderr=log, text=True) as producer:
        time.sleep(8)  # It makes its topic first.

        def send():
            print(json.dumps(dict(ts=HOUR + len(sent), id=len(sent))), file=producer.stdin, flush=True)
            sent.append(time.time())
        with repeating(send, 0.02):
            yield sent


def stamped(value):
    return time.time(), value


def percentiles(sent, seen, events):
    """From when each event was sent to the first look that found it, among looks of (time, events so far)."""
    delays, looks = [], iter(seen)
    at, count = next(looks)
    for number in events:
        while count <= number:
            at, count = next(looks)
        delays.append(at - sent[number])
    cuts = statistics.quantiles(delays, n=100)
    return cuts[49], cuts[98]
