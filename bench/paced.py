"""A workload's events, sent at a steady rate to several brokers at once, with times near now."""
import bisect
import itertools
import json
import random
import subprocess
import sys
import threading
from collections import namedtuple

from fleet import druid_peer
from peer import workloads

TICKS_A_SECOND = 10
POOL_EVENTS = 2_000_000
STEP_EVENTS = 500

Totals = namedtuple("Totals", "events sum")
Shape = namedtuple("Shape", "time_at time_pattern count column value")
SHAPES = dict(
    wiki=Shape(len('{"time":"'), "yyyy-MM-dd'T'HH:mm:ss.SSS", "COUNT(*)", "added", lambda line: field(line, "added")),
    flows=Shape(len('{"ts":'), "millis", 'SUM("count")', "bytes", lambda line: field(line, "bytes")),
    rides=Shape(0, "yyyy-MM-dd HH:mm:ss", "COUNT(*)", "trip_seconds", lambda line: int(line.split(",")[4])))


def field(line, name):
    return int(line.rpartition(f'"{name}":')[2].split(",")[0].rstrip("}"))


def pool(workload):
    """A file of events, made on first use, and the totals that each step of it should add to a datasource."""
    events = druid_peer.CACHE / f"paced-{workload}-{POOL_EVENTS}"
    summary = events.with_suffix(".json")
    if not summary.exists():
        druid_peer.note(f"making the events of {workload}")
        source, steps = getattr(workloads, workload)(random.Random(1)), []
        with open(events, "wb") as out:
            for _ in range(POOL_EVENTS // STEP_EVENTS):
                step = list(itertools.islice(source, STEP_EVENTS))
                out.writelines(len(event).to_bytes(4, "big") + event for event in (line.encode() for line, _ in step))
                values = [SHAPES[workload].value(line) for line, kept in step if kept]
                steps.append((len(values), sum(values)))
        summary.write_text(json.dumps(steps))
    return events, json.loads(summary.read_text())


class Stream:
    """One topic, with the same records on each broker."""

    def __init__(self, workload, rate, topic, brokers, log):
        self.steps_a_tick, rest = divmod(rate, TICKS_A_SECOND * STEP_EVENTS)
        if rest:
            sys.exit(f"a rate must be a multiple of {TICKS_A_SECOND * STEP_EVENTS}")
        events, steps = pool(workload)
        self.shape, self.steps = SHAPES[workload], itertools.cycle(steps)
        self.sent_at, self.counts, self.totals = [], [], Totals(0, 0)
        self.lock = threading.Lock()
        with open(log, "ab") as errors:
            self.process = subprocess.Popen(
                [*druid_peer.tool("Pace", druid_peer.jars("kafka")), events, str(self.shape.time_at),
                 self.shape.time_pattern, str(rate // TICKS_A_SECOND), topic, *brokers],
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, text=True)
        self.log = log
        self.next_line()

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.process.terminate()
        self.process.wait()

    def next_line(self):
        return self.process.stdout.readline() or sys.exit(f"the producer has ended; see {self.log}")

    def send(self, seconds):
        ticks = round(seconds * TICKS_A_SECOND)
        print(ticks, file=self.process.stdin, flush=True)
        for _ in range(ticks):
            at = int(self.next_line()) / 1000
            with self.lock:
                self.totals = Totals(*map(sum, zip(self.totals, *itertools.islice(self.steps, self.steps_a_tick))))
                self.sent_at.append(at)
                self.counts.append(self.totals.events)

    def read(self):
        """The events so far, with those that a filter drops."""
        return len(self.sent_at) * self.steps_a_tick * STEP_EVENTS

    def staleness(self, events, at):
        """How long the oldest event that an answer lacks had been sent for, when that answer came."""
        with self.lock:
            lacking = bisect.bisect_right(self.counts, events)
            return max(0, at - self.sent_at[lacking]) if lacking < len(self.sent_at) else 0

    def query(self, datasource):
        return f'SELECT {self.shape.count} AS "events", SUM("{self.shape.column}") AS "sum" FROM "{datasource}"'
