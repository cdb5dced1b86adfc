"""Import of plain JSON Lines, beside psql's \\copy of the same rows into the same PostgreSQL."""

import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from comparison import Comparison, Inputs
from harness import Server, scratch_server

ROUNDS = 3
# The tables of the first dataset.
TABLES = ("businesses_1", "reviews_1")


def psql(server: Server, script: str) -> str:
    command = ["psql", "-qAtX", "-v", "ON_ERROR_STOP=1", "-U", "maitre", "-p", "5432", "postgres"]
    return subprocess.run(
        [*command, "-h", server.scratch / "data/postgres"],
        input=f"SET search_path = maitre;\n{script}",
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout


def copy_script(server: Server, form: str) -> str:
    """Writes the stored rows to files, and gives the script that loads them into like tables.

    As PostgreSQL's manual advises, one transaction makes a table, fills it and then indexes it.
    """
    script = ["BEGIN;"]
    for table in TABLES:
        file = server.scratch / f"{table}.{form}"
        psql(server, f"\\copy {table} TO '{file}' (FORMAT {form})")
        indexes = psql(
            server, f"SELECT indexdef || ';' FROM pg_indexes WHERE tablename = '{table}'"
        )
        script += [
            f"CREATE TABLE copied_{table} (LIKE {table} INCLUDING STORAGE)",
            "WITH (toast_tuple_target = 8160);",
            f"\\copy copied_{table} FROM '{file}' (FORMAT {form}, FREEZE)",
            indexes.replace(table, f"copied_{table}"),
        ]
    return "\n".join([*script, "COMMIT;"])


def time_copy(server: Server, script: str) -> float:
    start = time.perf_counter()
    psql(server, script)
    seconds = time.perf_counter() - start
    psql(server, "".join(f"DROP TABLE copied_{table};" for table in TABLES))
    return seconds


def time_import(server: Server, folder: Path) -> float:
    seconds = server.timed("import", "again", folder)[1]
    server.run("datasets", "delete", "again")
    return seconds


def measure(inputs: Inputs) -> Iterator[Comparison]:
    with scratch_server() as server:
        plain = server.scratch / "plain"
        plain.mkdir()
        for file in inputs.hours.glob("*.json*"):
            with (plain / file.name.removesuffix(".zst")).open("wb") as out:
                subprocess.run(["zstd", "-dcf", "--", file], stdout=out, check=True)
        (summary,) = server.run("import", "first", plain)
        scripts = [copy_script(server, form) for form in ("text", "binary")]
        subprocess.run(["sync", "--file-system", plain], check=True)
        rounds = [
            (time_import(server, plain), *(time_copy(server, script) for script in scripts))
            for _ in range(ROUNDS)
        ]
    ours, text, binary = map(min, zip(*rounds, strict=True))
    note = f"{summary['reviewCount']:,} reviews; {binary:.2f} s from PostgreSQL's binary format"
    work = "Import of plain JSON Lines"
    yield Comparison(work, "`psql \\copy`", ours, text, "s", "at most times", 1.3, note)
