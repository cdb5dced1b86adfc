"""`cmake --install`, into a folder that is then moved. scripts/check-install.sh tries the .deb."""

import re
import shutil
import sys

import pytest
from harness import BUILD, ROOT, Server, run
from test_spreadsheets import PLAIN


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    result = run("cmake", "--install", BUILD, "--prefix", folder / "first")
    assert result.returncode == 0, result.stderr
    return (folder / "first").rename(folder / "moved here")


def test_a_new_user_imports_trains_and_predicts(prefix, tmp_path):
    environment = {
        "PATH": f"{prefix}/bin:/usr/bin:/bin",
        "PYTHONPATH": f"{prefix}/lib/python3/dist-packages",
        "HOME": str(tmp_path),
    }
    script = ROOT / "tests/integration/first_use.sh"
    flags = ("--listen", "127.0.0.1:0", "--http", "off")
    result = run(script, sys.executable, *flags, cwd=tmp_path, env=environment)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_installed_example_builds_against_the_installed_sdk(prefix, tmp_path):
    example = prefix / "share/maitre/plugins/example"
    for command in (
        ("cmake", "-S", example, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}"),
        ("cmake", "--build", tmp_path),
        (prefix / "bin/maitre-conformance", tmp_path / "example.so"),
    ):
        result = run(*command)
        assert result.returncode == 0, result.stdout + result.stderr
    assert f"Maitre_DIR:PATH={prefix}/" in (tmp_path / "CMakeCache.txt").read_text()


def test_every_proto_is_installed(prefix):
    def protos(folder):
        return {path.relative_to(folder) for path in folder.glob("protos/**/*.proto")}

    assert protos(prefix / "share/maitre") == protos(ROOT) != set()


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_accepts_the_units(prefix, tmp_path):
    nightly = [
        f"maitre-{job}@.{kind}" for job in ("retrain", "sync") for kind in ("service", "timer")
    ]
    for name in ("maitre.service", *nightly):
        # systemd looks for a program only in the system's own folders.
        unit = (prefix / "lib/systemd/system" / name).read_text()
        unit = re.sub(r"ExecStart=(\S+)", rf'ExecStart="{prefix}/bin/\1"', unit)
        (tmp_path / name.replace("@", "@taste")).write_text(unit)
    result = run("systemd-analyze", "verify", *tmp_path.glob("maitre*"))
    assert result.returncode == 0 and "maitre" not in result.stderr, result.stderr


def test_the_installed_server_finds_its_reader_of_workbooks(prefix, tmp_path):
    (tmp_path / "book.xlsx").write_bytes(PLAIN)
    with Server("--data-dir", tmp_path / "data", program=prefix / "bin/maitre-server") as server:
        assert server.json("import", "city", tmp_path / "book.xlsx")[0]["reviewCount"] == 2
