#!/usr/bin/env python3
"""morphlines.py [CONF INPUT]: the CPU per record of Millrace's engine beside Kite 1.1.0, one message per line."""
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HERE = ROOT / "bench/morphlines"
TARGET_RATIO = 2
FORKS = 3
# Kite needs the month names of Java 8. Neither engine logs.
OPTIONS = {"Kite": ["-Djava.locale.providers=COMPAT"],
           "Millrace": ["-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider", "-Dslf4j.internal.verbosity=WARN"]}


def build(work):
    """The java command of each engine."""
    subprocess.run(["mvn", "-B", "-q", "-f", HERE / "pom.xml", "dependency:copy-dependencies",
                    f"-DoutputDirectory={work}/kite"], check=True)
    commands = {}
    for engine, jars in (("Kite", f"{work}/kite/*"), ("Millrace", f"{ROOT}/cli/target/lib/*")):
        classes = work / engine
        subprocess.run(["javac", "-proc:none", "-cp", jars, "-d", classes, HERE / "Rounds.java",
                        HERE / f"{engine}Bench.java"], check=True)
        commands[engine] = ["java", "-XX:+UseSerialGC", "-Duser.timezone=UTC", *OPTIONS[engine],
                            "-cp", f"{classes}:{jars}", f"{engine}Bench"]
    return commands


def compare(commands, conf, data):
    micros = {engine: [] for engine in commands}
    checksums = set()
    for _ in range(FORKS):
        for engine, command in commands.items():
            cost, checksum = subprocess.check_output([*command, conf, data], text=True).split()
            micros[engine].append(float(cost))
            checksums.add(checksum)
    if len(checksums) != 1:
        sys.exit(f"{conf.stem}: the engines gave different records")
    kite, millrace = statistics.median(micros["Kite"]), statistics.median(micros["Millrace"])
    print(f"{conf.stem}: Kite {kite:.2f}, Millrace {millrace:.2f} us of CPU per record; {kite / millrace:.2f}x", flush=True)
    return kite / millrace


def main():
    if len(sys.argv) not in (1, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        subprocess.run([HERE / "make-inputs", work], check=True)
        bundled = [(conf, work / f"{conf.stem}.in") for conf in sorted(HERE.glob("*.conf"))]
        commands = build(work)
        ratios = [compare(commands, Path(conf), data) for conf, data in ([sys.argv[1:]] if sys.argv[1:] else bundled)]
    if min(ratios) < TARGET_RATIO:
        sys.exit(f"the target is {TARGET_RATIO}x on each")


if __name__ == "__main__":
    main()
