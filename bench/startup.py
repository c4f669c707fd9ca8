#!/usr/bin/env python3
"""Times preview and run on the bundled sample, from the command's start to its exit."""
import statistics
import sys
import tempfile

from command import millrace

LIMIT_SECONDS = {"preview": 1.5, "run": 10}


def seconds(command):
    with tempfile.TemporaryDirectory() as data:
        return millrace(command, "examples/gauges-batch.json", "--data-dir", data).wall


def main():
    medians = {command: statistics.median(seconds(command) for _ in range(5)) for command in LIMIT_SECONDS}
    for command, median in medians.items():
        print(f"{command}: {median:.2f} s, the median of 5")
    if any(median > LIMIT_SECONDS[command] for command, median in medians.items()):
        sys.exit(f"the limits are {LIMIT_SECONDS}")


if __name__ == "__main__":
    main()
