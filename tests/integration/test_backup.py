"""Backups of the private PostgreSQL and of an external one, restored into either."""

import contextlib
import os
import pty
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import BIN, QUICK, Json, Server, first_review, run, wait_for
from postgres import Postgres, sql

SERVER = BIN / "maitre-server"


def succeed(*flags: object, **options: object) -> None:
    result = run(SERVER, *flags, **options)
    assert result.returncode == 0, result.stderr


def everything(server: Server, sample: Path) -> list[list[Json]]:
    questions = [
        ("hours", "--all"),
        ("recommend", "--reasons", "--", first_review(sample)["user_id"]),
        ("export", "sample"),
        *((name,) for name in ("datasets", "models", "evaluations", "operations")),
    ]
    return [server.json(*question) for question in questions]


@pytest.fixture(scope="module")
def original(
    tmp_path_factory: pytest.TempPathFactory, sample: Path
) -> tuple[Path, list[list[Json]]]:
    """A folder with `data`, and a `backup` taken while its server ran; and its answers."""
    folder = tmp_path_factory.mktemp("original")
    with Server("--data-dir", folder / "data") as server:
        server.json("import", "sample", sample)
        for _ in range(2):
            server.json("train", "hours", "--dataset", "sample", "--pipeline", QUICK)
        server.json("models", "delete", "hours@2")
        server.json("train", "taste", "--dataset", "sample")
        server.json("evaluate", "taste", "--dataset", "sample", "--preset", "bias")
        succeed("--data-dir", folder / "data", "--backup", folder / "backup")
        return folder, everything(server, sample)


def test_a_restored_folder_answers_alike_and_counts_on(original, sample, tmp_path: Path) -> None:
    folder, answers = original
    assert (folder / "backup").stat().st_mode & 0o777 == 0o600
    succeed("--data-dir", tmp_path / "new", "--restore", folder / "backup")
    with Server("--data-dir", tmp_path / "new") as server:
        assert everything(server, sample) == answers
        [model] = server.json("train", "hours", "--dataset", "sample", "--pipeline", QUICK)
        assert (model["version"], server.json("operations")[0]["id"]) == (3, 5)
        review = '{"business_id": "new", "text": "Fine."}'
        for dataset in ("sample", "second"):
            server.json("import", dataset, "-", input=review)
        assert [dataset["revision"] for dataset in server.json("datasets")] == [2, 1]

    again = run(SERVER, "--data-dir", tmp_path / "new", "--restore", folder / "backup")
    assert (again.returncode, "replaces nothing" in again.stderr) == (1, True)


def test_a_stopped_folder_moves_to_a_database_and_on_to_another(
    original, sample, database: str, postgres: Postgres, tmp_path: Path
) -> None:
    folder, answers = original
    command = [SERVER, "--data-dir", folder / "data", "--backup", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as backup:
        succeed("--database", database, "--restore", "-", stdin=backup.stdout)
    assert backup.returncode == 0

    sql(database, "CREATE TABLE public.not_ours ()")
    succeed("--database", database, "--backup", tmp_path / "backup")
    other = postgres.new_database()
    sql(other, "CREATE SCHEMA maitre")
    succeed("--database", other, "--restore", tmp_path / "backup")
    assert sql(other, "SELECT to_regclass('public.not_ours')") == ""
    with Server("--database", other) as server:
        assert everything(server, sample) == answers


def test_a_damaged_backup_restores_nothing(original, database: str, tmp_path: Path) -> None:
    whole = (original[0] / "backup").read_bytes()
    middle = len(whole) // 2
    flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    for damaged in (whole[:middle], flipped, b""):
        (tmp_path / "damaged").write_bytes(damaged)
        result = run(SERVER, "--database", database, "--restore", tmp_path / "damaged")
        assert (result.returncode, "nothing was restored" in result.stderr) == (1, True)
    succeed("--database", database, "--restore", original[0] / "backup")


def test_a_failed_backup_leaves_the_last_one(database: str, tmp_path: Path) -> None:
    (tmp_path / "backup").write_text("yesterday")
    for source in (("--database", database), ("--data-dir", tmp_path / "mistyped")):
        assert run(SERVER, *source, "--backup", tmp_path / "backup").returncode == 1
    assert os.listdir(tmp_path) == ["backup"]
    assert (tmp_path / "backup").read_text() == "yesterday"


def test_a_backup_of_nothing_leaves_the_last_one(database: str, tmp_path: Path) -> None:
    (tmp_path / "backup").write_text("yesterday")
    command = (SERVER, "--database", database, "--backup", "backup")
    sql(database, "CREATE SCHEMA maitre")
    assert "nothing to back up" in run(*command, cwd=tmp_path).stderr
    with Server("--database", database):
        assert "did you mean --restore?" in run(*command, cwd=tmp_path).stderr
    assert (tmp_path / "backup").read_text() == "yesterday"
    succeed("--database", database, "--backup", "first", cwd=tmp_path)


@contextlib.contextmanager
def stalled_backup(database: str, file: Path) -> Iterator[subprocess.Popen[bytes]]:
    """A backup whose pg_dump waits for a lock until the block ends."""
    locks = "SELECT count(*) FROM pg_locks WHERE relation = 'maitre.models'::regclass AND "
    with subprocess.Popen(["psql", "-qX", database], stdin=subprocess.PIPE, bufsize=0) as holder:
        holder.stdin.write(b"BEGIN; LOCK maitre.models;\n")
        wait_for(lambda: sql(database, locks + "granted AND mode = 'AccessExclusiveLock'") == "1")
        backup = subprocess.Popen([SERVER, "--database", database, "--backup", file])
        wait_for(lambda: sql(database, locks + "NOT granted") != "0")
        yield backup


def test_a_backup_that_is_cut_off_is_cleared_by_the_next(
    original, database: str, tmp_path: Path
) -> None:
    succeed("--database", database, "--restore", original[0] / "backup")
    file = tmp_path / "backup"
    file.write_text("yesterday")
    with stalled_backup(database, file) as backup:
        backup.kill()
        backup.wait()
    assert (len(os.listdir(tmp_path)), file.read_text()) == (2, "yesterday")

    with stalled_backup(database, file) as slow:
        succeed("--data-dir", original[0] / "data", "--backup", file)
    assert slow.wait() == 0
    assert os.listdir(tmp_path) == ["backup"]


def test_a_backup_during_an_import_has_none_of_it(
    server: Server, sample: Path, database: str, tmp_path: Path
) -> None:
    server.json("import", "whole", sample / "business.json")
    before = server.json("datasets")
    command = [BIN / "maitre", "--server", server.address, "import", "whole", "-"]
    private = f"host={tmp_path}/data/postgres user=maitre dbname=postgres"
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as importing:
        importing.stdin.write((sample / "review.json").read_bytes())
        wait_for(lambda: sql(private, "SELECT 1 FROM pg_stat_progress_copy"))
        succeed("--data-dir", tmp_path / "data", "--backup", tmp_path / "backup")
    assert importing.returncode == 0

    succeed("--database", database, "--restore", tmp_path / "backup")
    with Server("--database", database) as restored:
        assert restored.json("datasets") == before
        restored.json("import", "whole", sample / "review.json")
        assert restored.json("export", "whole") == server.json("export", "whole")


def test_a_restore_does_not_wait_on_a_terminal(tmp_path: Path) -> None:
    with contextlib.ExitStack() as stack:
        _, terminal = (stack.enter_context(os.fdopen(end)) for end in pty.openpty())
        result = run(SERVER, "--data-dir", tmp_path / "new", "--restore", "-", stdin=terminal)
    assert (result.returncode, "name a file" in result.stderr) == (1, True)
