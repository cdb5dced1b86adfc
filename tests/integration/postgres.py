"""A PostgreSQL as a team would have one: on TCP, with a password, and with no superuser for us."""

import contextlib
import itertools
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from harness import PATIENCE_SECONDS, run, wait_for

PASSWORD = "sesame-4c1e"


def locked(database: str, table: str) -> contextlib.AbstractContextManager[None]:
    """Makes each statement that reads a table wait."""
    return holding(database, f"LOCK maitre.{table}")


@contextlib.contextmanager
def holding(database: str, statement: str) -> Iterator[None]:
    """Keeps the locks that a statement takes. It must print nothing."""
    pipe = subprocess.PIPE
    with subprocess.Popen(["psql", "-XqAt", database], stdin=pipe, stdout=pipe, text=True) as psql:
        assert psql.stdout
        print(f"BEGIN; {statement}; SELECT 1;", file=psql.stdin, flush=True)
        assert psql.stdout.readline() == "1\n"
        yield


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port: int = listener.getsockname()[1]
    return port


def programs_of(version: int | None = None) -> Path:
    """Debian's folder of a major version's programs, or of the newest that is installed."""
    installed = Path("/usr/lib/postgresql").glob(f"{version or '*'}/bin/initdb")
    return max(installed, key=lambda path: int(path.parts[-3])).parent


def as_owner_of(folder: Path) -> dict[str, Any]:
    """Popen's options for PostgreSQL's programs, which refuse root. Gives that user the folder."""
    if os.geteuid() != 0:
        return {"cwd": "/"}
    shutil.chown(folder, "postgres", "postgres")
    return {"cwd": "/", "user": "postgres", "group": "postgres", "extra_groups": []}


class Postgres:
    """A new cluster, or a streaming standby of `primary`. See `standby` for the second kind."""

    def __init__(self, primary: "Postgres | None" = None, port: int = 0) -> None:
        self._programs = programs_of()
        self._folder = Path(tempfile.mkdtemp())
        self._as_owner = as_owner_of(self._folder)
        self._numbers: Iterator[int] = primary._numbers if primary else itertools.count()
        self.port = port or free_port()
        self.address = f"127.0.0.1:{self.port}"
        if primary:
            source = f"{primary.admin_url('postgres')} application_name=standby{self.port}"
            flags = ("--write-recovery-conf", "--checkpoint=fast", "--dbname", source)
            self._fill_folder("pg_basebackup", *flags)
            with (self._folder / "postgresql.auto.conf").open("a") as settings:
                settings.write("synchronous_standby_names = ''\n")
            self.start()
        else:
            flags = ("--username=admin", "--auth-host=scram-sha-256", "--auth-local=trust")
            self._fill_folder("initdb", "--encoding=UTF8", *flags)
            self.start()
            self.administer(f"CREATE ROLE app LOGIN PASSWORD '{PASSWORD}'")

    def __enter__(self) -> "Postgres":  # noqa: PYI034 - Self needs Python 3.11
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self._folder)

    def start(self) -> None:
        self._process = subprocess.Popen(
            [self._programs / "postgres", "-D", self._folder, "-k", self._folder, "-F"]
            + ["-h", "127.0.0.1", "-p", str(self.port)]
            # A standby can then always catch up, and soon tries to.
            + ["--wal_keep_size=1GB", "--wal_retrieve_retry_interval=100ms"],
            stderr=subprocess.DEVNULL,
            **self._as_owner,
        )
        wait_for(lambda: run("pg_isready", "-h", self._folder, "-p", self.port).returncode == 0)

    def stop(self) -> None:
        """Stops it as a crash would, with no checkpoint."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait(PATIENCE_SECONDS)

    def standby(self, synchronous: bool = False, port: int = 0) -> "Postgres":
        """A running, read-only copy that follows this cluster. Use it in a `with`.

        If it is synchronous, a commit here returns only once the copy has it too.
        """
        copy = Postgres(primary=self, port=port)
        name = f"standby{copy.port}"
        if synchronous:
            self.administer(f"ALTER SYSTEM SET synchronous_standby_names = '{name}'")
            self.administer("SELECT pg_reload_conf()")
        state = f"SELECT state, sync_state FROM pg_stat_replication WHERE application_name='{name}'"
        wanted = "streaming|sync" if synchronous else "streaming|async"
        wait_for(lambda: self.administer(state) == wanted)
        return copy

    def promote(self) -> None:
        """Makes a standby take writes. Stop its primary first, as a failover would."""
        assert self.administer(f"SELECT pg_promote(true, {PATIENCE_SECONDS})") == "t"

    def new_database(self, options: str = "", role_options: str | None = None) -> str:
        """The URL of an empty database. The options are those of CREATE DATABASE.

        With `role_options`, those of CREATE ROLE, its owner is a new role of the same name.
        """
        name, owner = f"app{next(self._numbers)}", "app"
        if role_options is not None:
            owner = name
            self.administer(f"CREATE ROLE {owner} LOGIN PASSWORD '{PASSWORD}' {role_options}")
        self.administer(f"CREATE DATABASE {name} OWNER {owner} {options}")
        return f"postgresql://{owner}:{PASSWORD}@{self.address}/{name}"

    def administer(self, statement: str, database: str = "postgres") -> str:
        """Runs a statement as the superuser, in the database of this name."""
        return sql(self.admin_url(database), statement)

    def admin_url(self, database: str) -> str:
        """The superuser's connection string for the database of this name."""
        return f"host={self._folder} port={self.port} user=admin dbname={database}"

    def _fill_folder(self, program: str, *flags: str) -> None:
        command = (self._programs / program, "--pgdata", self._folder, "--no-sync", *flags)
        made = run(*command, **self._as_owner)
        assert made.returncode == 0, made.stderr


def name_of(database: str) -> str:
    """The name in a database's URL."""
    return urlsplit(database).path.removeprefix("/")


def on_hosts(database: str, *clusters: Postgres) -> str:
    """The URL of a database with these clusters as its hosts, such as a primary and its standby."""
    hosts = ",".join(cluster.address for cluster in clusters)
    return re.sub(r"@[^/]*/", f"@{hosts}/", database)


def sql(url: str, statement: str) -> str:
    result = run("psql", "--no-psqlrc", "--no-align", "--tuples-only", "-c", statement, url)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()
