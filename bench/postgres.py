"""A private PostgreSQL from the system's package, with a large table of readings."""
import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from fleet import free_port

USER = "millrace"
READINGS = """
CREATE TABLE readings AS SELECT id, taken_at,
  'S' || lpad((id * 7919 % 1200)::text, 5, '0') AS station_no,
  (ARRAY['normal', 'normal', 'normal', 'high', 'low', 'fault'])[1 + id * 31 % 6] AS state,
  id % 5 = 0 AS checked,
  CASE WHEN id % 97 > 0 THEN (random() * 55 - 15)::numeric(5, 2) END AS celsius,
  (random() * 90000)::int AS litres,
  taken_at + id % 600 * interval '1 second' AS created_at
FROM generate_series(1::bigint, {rows}) id,
  LATERAL (SELECT timestamp '2019-01-01' + (id - 1) * 2192 * 86400 / {rows} * interval '1 second' AS taken_at) times;
ALTER TABLE readings ADD PRIMARY KEY (id);
VACUUM ANALYZE readings;
"""


class Postgres:
    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.url = f"jdbc:postgresql://127.0.0.1:{self.port}/postgres"

    def run(self, program, *arguments, **options):
        """PostgreSQL does not run as root."""
        newest = max(Path("/usr/lib/postgresql").iterdir(), key=lambda version: int(version.name))
        owner = dict(user="nobody", group="nogroup", extra_groups=[]) if os.geteuid() == 0 else {}
        return subprocess.run([newest / "bin" / program, *map(str, arguments)], cwd=self.folder, check=True,
                              **{"stdout": subprocess.PIPE, "text": True, **owner, **options}).stdout

    def sql(self, script, **options):
        return self.run("psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-h", "127.0.0.1", "-p", self.port, "-U", USER, "postgres",
                        input=script, **options)


@contextlib.contextmanager
def server():
    """With no tables."""
    folder = Path(tempfile.mkdtemp(prefix="millrace-bench"))
    folder.chmod(0o777)
    database = Postgres(folder)
    try:
        database.run("initdb", "-A", "trust", "-U", USER, "-E", "UTF8", "--no-sync", "data")
        database.run("pg_ctl", "start", "-D", "data", "-l", "log", "-o",
                     f"-h 127.0.0.1 -p {database.port} -k {folder} -c fsync=off -c wal_level=minimal -c max_wal_senders=0")
        try:
            yield database
        finally:
            database.run("pg_ctl", "stop", "-D", "data", "-m", "immediate")
    finally:
        shutil.rmtree(folder)


@contextlib.contextmanager
def readings(rows):
    """Six years of them, in order of time."""
    with server() as database:
        database.sql(READINGS.format(rows=rows))
        yield database
