"""The server's flags, and its private PostgreSQL."""

import os
import pwd
import shutil
import signal
import tempfile
from pathlib import Path

import pytest
from harness import BIN, BUILD, Server, children, has_ended, run, wait_for


def postgres_of(server: Server) -> int:
    [pid] = children(server.process.pid, "postgres")
    return pid


def test_an_awkward_data_folder_works(tmp_path: Path) -> None:
    tmp_path.chmod(0o700)
    relative = Path("it's a, $long folder" * 8) / "données"
    with Server("--data-dir", relative, "--http", "off", cwd=tmp_path) as server:
        assert server.json("datasets") == []
        postgres = postgres_of(server)
        assert Path(f"/proc/{postgres}").stat().st_uid != 0
        assert (tmp_path / relative / "postgres").stat().st_mode & 0o777 == 0o700
    assert has_ended(postgres)


@pytest.mark.skipif(os.geteuid() != 0, reason="every other test runs as an ordinary user")
def test_an_ordinary_user_trains_in_the_default_folder(sample: Path) -> None:
    user = pwd.getpwnam("nobody")
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)  # The build folder may be out of this user's reach.
        os.chown(home, user.pw_uid, user.pw_gid)
        shutil.copytree(BUILD / "lib/maitre", home / "lib/maitre")
        (home / "bin").mkdir()
        with Server(
            program=Path(shutil.copy(BIN / "maitre-server", home / "bin")),
            user=user.pw_uid,
            group=user.pw_gid,
            extra_groups=[],
            env={"PATH": os.defpath, "HOME": name},
        ) as server:
            server.json("import", "sample", sample)
            server.stop(signal.SIGKILL)
            server.start()
            server.json("train", "taste", "--dataset", "sample")
            assert (home / ".local/share/maitre/postgres/cluster").stat().st_uid == user.pw_uid


def test_postgres_stops_with_a_killed_server(server: Server) -> None:
    postgres = postgres_of(server)
    server.stop(signal.SIGKILL)
    assert wait_for(lambda: has_ended(postgres))


def test_a_killed_postgres_is_started_again(server: Server) -> None:
    os.kill(postgres_of(server), signal.SIGKILL)
    wait_for(lambda: "starting it again" in server.log())
    assert wait_for(lambda: server.run("datasets").returncode == 0)


def test_a_folder_or_a_port_in_use_is_refused(server: Server, tmp_path: Path) -> None:
    program = BIN / "maitre-server"
    folder = run(program, "--data-dir", tmp_path / "data", "--listen", "127.0.0.1:0")
    assert (folder.returncode, "another maitre-server" in folder.stderr) == (1, True)
    port = run(program, "--data-dir", tmp_path / "other", "--listen", server.address)
    assert (port.returncode, "cannot listen" in port.stderr) == (1, True)


def test_a_cluster_of_a_missing_version_gets_the_upgrade_steps(tmp_path: Path) -> None:
    (tmp_path / "postgres/cluster").mkdir(parents=True)
    (tmp_path / "postgres/cluster/PG_VERSION").write_text("7\n")
    result = run(BIN / "maitre-server", "--data-dir", tmp_path, "--listen", "127.0.0.1:0")
    assert "Install postgresql-7" in result.stderr


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (("--listen", "0.0.0.0:0"), "--allow-remote"),
        (("--listen", "7470"), "HOST:PORT"),
        (("--http", "0.0.0.0:0"), "--allow-remote"),
        (("--database", "dbname=other"), "excludes"),
    ],
)
def test_bad_flags_are_refused(tmp_path: Path, flags: tuple[str, ...], advice: str) -> None:
    result = run(BIN / "maitre-server", "--data-dir", tmp_path, *flags)
    assert result.returncode == 2
    assert advice in result.stderr
