import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import pytest


@contextmanager
def running_postgresql():
    """The URL of a real server, started on loopback for these tests."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    if not (initdb := next(filter(None, found), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "PostgreSQL's server programs are not installed"
        )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "ops", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        run(
            "pg_ctl",
            "-l",
            f"{folder}/log",
            "-w",
            "-o",
            f"-c listen_addresses=127.0.0.1 -p {port} -k ''",
            "start",
        )
        yield f"postgresql+psycopg://ops@127.0.0.1:{port}/postgres"
        run("pg_ctl", "-m", "immediate", "stop")


def empty_database(server):
    """The URL of a new database on that server."""
    import psycopg

    with psycopg.connect(server := server.replace("+psycopg", ""), autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {(name := f'home_{uuid4().hex}')}")
    return f"{server.rpartition('/')[0]}/{name}"
