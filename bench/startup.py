#!/usr/bin/env python3
"""Times preview and run on the bundled sample, from the command's start to its exit."""
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LIMIT_SECONDS = {"preview": 1.5, "run": 10}


def seconds(command):
    with tempfile.TemporaryDirectory() as data:
        options = ["--data-dir", data] if command == "run" else []
        began = time.monotonic()
        subprocess.run(["bin/millrace", command, "examples/gauges-batch.json", *options], cwd=ROOT, check=True,
                       capture_output=True)
        return time.monotonic() - began


def main():
    medians = {command: statistics.median(seconds(command) for _ in range(5)) for command in LIMIT_SECONDS}
    for command, median in medians.items():
        print(f"{command}: {median:.2f} s, the median of 5")
    if any(median > LIMIT_SECONDS[command] for command, median in medians.items()):
        sys.exit(f"the limits are {LIMIT_SECONDS}")


if __name__ == "__main__":
    main()
