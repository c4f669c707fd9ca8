"""Runs bin/millrace, and measures it."""
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Ran:
    cpu: float
    wall: float
    peak_mib: int
    out: str


def millrace(*arguments, keep_output=True):
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        began = time.monotonic()
        process = subprocess.Popen([ROOT / "bin/millrace", *map(str, arguments)], cwd=ROOT, stderr=err,
                                   stdout=out if keep_output else subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.monotonic() - began
        out.seek(0)
        err.seek(0)
        if status:
            sys.exit(f"millrace {arguments[0]} failed: {err.read()[-2000:]}")
        return Ran(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss >> 10, out.read())
