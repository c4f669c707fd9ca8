#!/usr/bin/env python3
"""Runs a command beside a private PostgreSQL, which PG_URL and PG_USER name."""
import os
import subprocess
import sys

import postgres

with postgres.server() as database:
    sys.exit(subprocess.call(sys.argv[1:], env={**os.environ, "PG_URL": database.url, "PG_USER": postgres.USER}))
