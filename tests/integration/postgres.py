"""A PostgreSQL as a team would have one: on TCP, with a password, and with no superuser for us."""

import contextlib
import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import PATIENCE_SECONDS, run, wait_for

PASSWORD = "sesame-4c1e"


@contextlib.contextmanager
def locked(database: str, table: str) -> Iterator[None]:
    """Makes each statement that reads a table wait."""
    pipe = subprocess.PIPE
    with subprocess.Popen(["psql", "-XqAt", database], stdin=pipe, stdout=pipe, text=True) as psql:
        assert psql.stdout
        print(f"BEGIN; LOCK maitre.{table}; SELECT 1;", file=psql.stdin, flush=True)
        assert psql.stdout.readline() == "1\n"
        yield


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port: int = listener.getsockname()[1]
    return port


class Postgres:
    def __init__(self) -> None:
        versions = Path("/usr/lib/postgresql").glob("*/bin/initdb")
        self._programs = max(versions, key=lambda path: int(path.parts[-3])).parent
        self._folder = Path(tempfile.mkdtemp())
        self._port = free_port()
        self._numbers = itertools.count()
        self._as_owner: dict[str, Any] = {"cwd": "/"}
        if os.geteuid() == 0:
            shutil.chown(self._folder, "postgres")
            self._as_owner |= {"user": "postgres", "group": "postgres", "extra_groups": []}
        flags = ("--username=admin", "--auth-host=scram-sha-256", "--auth-local=trust", "--no-sync")
        made = run(self._programs / "initdb", self._folder, "-E", "UTF8", *flags, **self._as_owner)
        assert made.returncode == 0, made.stderr
        self.start()
        self._administer(f"CREATE ROLE app LOGIN PASSWORD '{PASSWORD}'")

    def __enter__(self) -> "Postgres":  # noqa: PYI034 - Self needs Python 3.11
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self._folder)

    def start(self) -> None:
        self._process = subprocess.Popen(
            [self._programs / "postgres", "-D", self._folder, "-k", self._folder, "-F"]
            + ["-h", "127.0.0.1", "-p", str(self._port)],
            stderr=subprocess.DEVNULL,
            **self._as_owner,
        )
        wait_for(lambda: run("pg_isready", "-h", self._folder, "-p", self._port).returncode == 0)

    def stop(self) -> None:
        """Stops it as a crash would, with no checkpoint."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait(PATIENCE_SECONDS)

    def new_database(self, options: str = "") -> str:
        """The URL of an empty database. The options are those of CREATE DATABASE."""
        name = f"app{next(self._numbers)}"
        self._administer(f"CREATE DATABASE {name} OWNER app {options}")
        return f"postgresql://app:{PASSWORD}@127.0.0.1:{self._port}/{name}"

    def _administer(self, statement: str) -> None:
        sql(f"host={self._folder} port={self._port} user=admin dbname=postgres", statement)


def sql(url: str, statement: str) -> str:
    result = run("psql", "--no-psqlrc", "--no-align", "--tuples-only", "-c", statement, url)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()
