"""Training that is refused or cut off by a restart, and plugins from outside the build."""

import os
import signal
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import BUILD, QUICK, ROOT, Server, children, has_ended, run, wait_for

TRAIN = ("train", "hours", "--dataset", "sample", "--pipeline")


@pytest.fixture
def troubled(tmp_path: Path, sample: Path) -> Iterator[Server]:
    """Has the extractor `gate`, which waits for the file tmp_path/gate."""
    flags = ("--data-dir", tmp_path / "data", "--plugins", BUILD / "tests/server")
    with Server(*flags, env=os.environ | {"GATE": str(tmp_path / "gate")}) as running:
        running.json("import", "sample", sample)
        yield running


def start_gated(server: Server) -> tuple[int, int]:
    """Gives the ids of an operation that cannot finish yet, and of its process."""
    [operation] = server.json(*TRAIN, "gate | ridge", "--no-wait")
    [worker] = wait_for(lambda: children(server.process.pid, "maitre-worker"))
    return operation["id"], worker


def test_a_finished_operation_tells_what_it_cost(troubled: Server) -> None:
    troubled.json(*TRAIN, QUICK)
    [operation] = troubled.json("operations")
    assert (operation["state"], operation["progress"]) == ("SUCCEEDED", 1)
    assert int(operation["peakMemoryBytes"]) > 1 << 20


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["stop", "kill"])
def test_a_restart_takes_up_the_work(troubled: Server, tmp_path: Path, how: signal.Signals) -> None:
    operation, worker = start_gated(troubled)
    troubled.stop(how)
    wait_for(lambda: has_ended(worker))
    (tmp_path / "gate").touch()
    troubled.start()
    troubled.json("operations", "watch", operation)
    assert troubled.json("operations", "show", operation)[0]["attempt"] == 2
    assert [model["version"] for model in troubled.json("models")] == [1]


def test_mistakes_are_refused_before_queueing(troubled: Server) -> None:
    assert "tfidf" in troubled.run(*TRAIN, "words > tfdif | ridge").stderr
    assert "no dataset" in troubled.run("train", "hours", "--dataset", "absent").stderr
    assert "cannot name a model" in troubled.run(*TRAIN, QUICK, "--name", "a b").stderr
    assert troubled.json("operations") == []


def test_the_example_plugin_works_once_it_is_in_a_folder(tmp_path: Path, sample: Path) -> None:
    sdk, example = tmp_path / "sdk", tmp_path / "example"
    for step in (
        ("--install", BUILD, "--component", "sdk", "--prefix", sdk),
        (
            "-G",
            "Ninja",
            "-S",
            ROOT / "plugins/example",
            "-B",
            example,
            f"-DCMAKE_PREFIX_PATH={sdk}",
        ),
        ("--build", example),
    ):
        result = run("cmake", *step)
        assert result.returncode == 0, result.stdout + result.stderr

    with Server("--data-dir", tmp_path / "data", "--plugins", example) as server:
        server.json("import", "sample", sample)
        server.json(*TRAIN, "mentions(word=breakfast) | logistic")
        assert "example" in server.json("models")[0]["plugins"]
        assert len({str(week["openProbability"]) for week in server.json("hours", "--all")}) > 1

    with Server("--data-dir", tmp_path / "data") as without:
        assert 'needs the plugin "example"' in without.run("hours", "--all").stderr
