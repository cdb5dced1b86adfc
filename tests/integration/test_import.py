"""Files on their way through the command line and the server into PostgreSQL."""

import gzip
import hashlib
import json
import random
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import BIN, PATIENCE_SECONDS, Json, Server, run

BAD_INPUT = 2

BUSINESSES: list[Json] = [
    {"business_id": "-a", "name": "Nook", "hours": {"Monday": "11:0-22:0"}},
    {"business_id": "b", "name": "Smile", "categories": "Dentists, Health & Medical"},
]
REVIEWS: list[Json] = [
    {"review_id": "1", "business_id": "-a", "stars": 5, "text": "Très bon 🍕\u0000"},
    {"review_id": "2", "business_id": "elsewhere", "text": "Fine."},
]


def lines(records: list[Json]) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)


def counts(summary: Json) -> tuple[int, int, int]:
    return summary["revision"], summary["businessCount"], summary["reviewCount"]


def test_a_folder_imports_with_a_summary(server: Server, tmp_path: Path) -> None:
    folder = tmp_path / "export"
    folder.mkdir()
    (folder / "1").write_text(lines(REVIEWS))
    (folder / "2").write_text(lines(BUSINESSES))
    (folder / "3").write_text(lines([{"user_id": "u", "yelping_since": "2012"}]))

    [summary] = server.json("import", "city", folder)

    assert counts(summary) == (1, 2, 2)
    assert summary["restaurantCount"] == summary["restaurantsWithHours"] == 1
    assert summary["reviewsOfUnknownBusinesses"] == 1
    assert summary["passedOver"] == [
        {"file": str(folder / "3"), "kind": "user", "recordCount": "1"}
    ]
    assert summary["files"][0]["sha256"] == hashlib.sha256(lines(REVIEWS).encode()).hexdigest()
    assert [counts(dataset) for dataset in server.json("datasets")] == [(1, 2, 2)]


def test_only_a_change_makes_a_revision(server: Server) -> None:
    text = lines(BUSINESSES + REVIEWS)
    server.json("import", "city", "-", input=text)

    [same] = server.json("import", "city", "-", input=text)
    [changed] = server.json("import", "city", "-", input=text.replace("Fine.", "Great."))

    assert counts(same) == (1, 2, 2)
    assert counts(changed) == (2, 2, 2)
    assert changed["reviewsWritten"] == 1


def test_bad_input_is_explained_and_stores_nothing(server: Server, tmp_path: Path) -> None:
    good = lines(REVIEWS * 5000).encode()
    for content, cause in [
        (good + b'{"business_id": "b", "text": "Private words', "line 10001: the record is cut"),
        (b'{"business_id": "b", "stars": 9}\n' + good * 20, "line 1: stars is 9"),
        (gzip.compress(good)[:-4], "its gzip data is cut short"),
    ]:
        path = tmp_path / "reviews"
        path.write_bytes(content)
        result = server.run("import", "city", path)
        assert result.returncode == BAD_INPUT
        assert f"{path}: {cause}" in result.stderr
    assert server.json("datasets") == []
    assert "Private words" not in server.log()


@pytest.mark.parametrize("victim", ["client", "server"])
def test_an_interrupted_import_changes_nothing(server: Server, victim: str) -> None:
    server.json("import", "city", "-", input=lines(BUSINESSES))
    # More than the pipe and gRPC can hold, so the import is under way once it is written.
    text = lines([{"business_id": "-a", "text": f"{n} " * 2000} for n in range(3000)])
    command = [str(BIN / "maitre"), "--server", server.address, "import", "city", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as client:
        assert client.stdin
        client.stdin.write(text)
        client.stdin.flush()
        if victim == "client":
            client.kill()
        else:
            server.stop(signal.SIGKILL)
            server.start()
            client.stdin.close()
        assert client.wait(PATIENCE_SECONDS) != 0

    assert [dataset["revision"] for dataset in server.json("datasets")] == [1]
    [summary] = server.json("import", "city", "-", input=text)
    assert counts(summary) == (2, 2, 3000)


@pytest.fixture
def small_disk(tmp_path: Path) -> Iterator[Path]:
    disk = tmp_path / "disk"
    disk.mkdir()
    if run("mount", "-t", "tmpfs", "-o", "size=90m,mode=755", "tmpfs", disk).returncode != 0:
        pytest.skip("needs the right to mount a tmpfs")
    yield disk
    run("umount", "--lazy", disk)


@pytest.mark.parametrize("dataset", ["city", "new"])
def test_a_full_disk_changes_nothing(small_disk: Path, tmp_path: Path, dataset: str) -> None:
    words = random.Random(1).randbytes(2000).hex()
    path = tmp_path / "reviews"
    path.write_text(lines([{"business_id": "-a", "text": f"{n} {words}"} for n in range(15_000)]))
    with Server("--data-dir", small_disk / "data") as server:
        server.json("import", "city", "-", input=lines(BUSINESSES))
        before = server.json("datasets")

        result = server.run("import", dataset, path)

        assert result.returncode != 0
        assert "out of room" in result.stderr
        assert server.json("datasets") == before
        assert run("mount", "-o", "remount,size=600m", small_disk).returncode == 0
        [summary] = server.json("import", dataset, path)
        assert summary["reviewCount"] == 15_000


def test_what_was_not_read_is_named(server):
    tips = "text,date,likes,business_id,user_id\nGo,2016-03-09,0,b,u\n"
    assert "standard input: tip records" in server.run("import", "d", "-", input=tips).stderr
    summary = server.run("import", "d", "-", input="business_id,text,mood\nb,Good,glad\n").stdout
    assert "Columns not read in standard input: mood." in summary
