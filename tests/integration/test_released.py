"""What users stored and built with release 0.1.0 still works. See tests/released/README.md."""

import json
import lzma
import signal
import statistics
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import BIN, QUICK, ROOT, Server, run, wait_for
from postgres import as_owner_of, programs_of, sql

RELEASE = ROOT / "tests/released/a2b8026"
DUMP = RELEASE / "maitre.dump"
RECORDED = json.loads(lzma.decompress((RELEASE / "answers.json.xz").read_bytes()))
USER, RESTAURANT = "SJsVLM1XYha_YkMe90TAuq", "3Ob0ulvPm2vGVsBQPWVYik"

# A model computes these in single precision, with the widest vectors that the CPU has, so their
# last digits depend on the CPU. All other values must be exactly the recorded ones.
COMPUTED = {"hours": "openProbability", "recommend": "likeProbability"}
TOLERANCE = 1e-5


def differences(recorded, got, computed, path=""):
    """Says where `got` lacks a recorded field or has another value. It may have more fields."""
    if isinstance(recorded, dict) and isinstance(got, dict):
        for name, value in recorded.items():
            yield from differences(value, got.get(name), computed, f"{path}.{name}")
    elif isinstance(recorded, list) and isinstance(got, list) and len(recorded) == len(got):
        for index, pair in enumerate(zip(recorded, got, strict=True)):
            yield from differences(*pair, computed, f"{path}[{index}]")
    elif got != (pytest.approx(recorded, abs=TOLERANCE) if f".{computed}" in path else recorded):
        yield f"{path} was {recorded!r:.80}, and is {got!r:.80}"


def assert_recorded_answers(server):
    assert len(RECORDED) == 12
    for answer in RECORDED:
        command = answer["command"]
        found = differences(answer["lines"], server.json(*command), COMPUTED.get(command[0]))
        assert list(found)[:10] == [], command
    assert "warning" not in server.log().lower()


def assert_usable(server):
    """Writes to the released dataset, erases from it, trains on it and promotes the result."""

    def reviews_by(user):
        return [line for line in server.json("export", "demo") if line.get("userId") == user]

    server.json("review", "demo", "newcomer", RESTAURANT, 5, "--text", "Open late.")
    more = {"business_id": RESTAURANT, "user_id": "newcomer", "review_id": "r", "text": "Again."}
    server.json("import", "demo", "-", input=json.dumps(more))
    assert {review["text"] for review in reviews_by("newcomer")} == {"Open late.", "Again."}
    server.json("update", "demo", RESTAURANT, "--closed")
    [offer] = server.json("recommend", "--model", "taste", "stranger")
    offered = [each["businessId"] for each in offer["recommendations"]]
    assert offered and RESTAURANT not in offered

    assert reviews_by(USER)
    server.json("erase", "demo", USER)
    assert reviews_by(USER) == []

    refused = server.run("hours", RESTAURANT, "--min-day-probability", "0.5")
    assert "train it again" in refused.stderr
    keep = ("--pipeline", QUICK, "--keep-predictions")
    [evaluation] = server.json("evaluate", "hours", "--dataset", "demo", *keep)
    assert server.json("evaluations", "export", evaluation["id"])[0]["listedOpeningHours"]

    [hours] = server.json("train", "hours", "--dataset", "demo", "--pipeline", QUICK)
    [taste] = server.json("train", "taste", "--dataset", "demo")
    assert (hours["version"], taste["version"]) == (3, 2)
    server.json("models", "promote", "hours@3")
    assert server.json("hours", RESTAURANT)[0]["provenance"]["modelVersion"] == 3
    server.json("models", "rollback", "hours")
    assert server.json("hours", RESTAURANT)[0]["provenance"]["modelVersion"] == 1


def lay_out_released_folder(data):
    """Makes the folder that the release leaves after a restore, with none of Maitre's code."""
    version = 15 if Path("/usr/lib/postgresql/15/bin/initdb").exists() else None
    programs = programs_of(version)
    home = Path(tempfile.mkdtemp())  # PostgreSQL's user may be unable to enter pytest's folders.
    owner = as_owner_of(home)
    flags = ("-E", "UTF8", "--locale=C", "--username=maitre", "--auth=trust", "--no-sync")
    made = run(programs / "initdb", "-D", home / "cluster", *flags, **owner)
    assert made.returncode == 0, made.stderr

    command = [programs / "postgres", "-D", home / "cluster", "-k", home, "-F", "-h", ""]
    command += ["--port=5432", "--wal_level=minimal", "--max_wal_senders=0"]
    url = f"host={home} port=5432 user=maitre dbname=postgres"
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **owner) as postgres:
        try:
            wait_for(lambda: run("pg_isready", "--dbname", url).returncode == 0)
            restored = run(programs / "pg_restore", "--single-transaction", "--dbname", url, DUMP)
            assert restored.returncode == 0, restored.stderr
            sql(url, "ANALYZE")
            assert sql(url, "SELECT max(version) FROM maitre.migrations") == "3"
        finally:
            postgres.send_signal(signal.SIGINT)
    data.mkdir()
    assert run("mv", home, data / "postgres").returncode == 0
    for name in ("lock", "postgres.log"):
        (data / name).touch(0o600)


def test_a_released_backup_answers_as_recorded_and_can_be_used(database):
    restored = run(BIN / "maitre-server", "--database", database, "--restore", DUMP)
    assert restored.returncode == 0, restored.stderr
    with Server("--database", database) as server:
        assert_recorded_answers(server)
        assert_usable(server)


def test_a_released_data_folder_opens_in_place(tmp_path):
    lay_out_released_folder(tmp_path / "data")
    with Server("--data-dir", tmp_path / "data") as server:
        assert_recorded_answers(server)
        server.stop()
        server.start()
        assert_recorded_answers(server)
        assert_usable(server)


def test_the_comparison_notices_every_kind_of_change():
    recorded = [{"stars": 5, "days": [1, 2], "chance": [0.5]}]
    for change in ({"stars": 5.000001}, {"stars": None}, {"days": [1]}, {"chance": [0.5001]}):
        assert len(list(differences(recorded, [recorded[0] | change], "chance"))) == 1
    assert not list(differences(recorded, [recorded[0] | {"chance": [0.500001], "x": 1}], "chance"))


def test_released_migrations_are_unchanged():
    checked = run("sha256sum", "--check", RELEASE / "migrations.sha256", cwd=ROOT / "migrations")
    assert (checked.returncode, checked.stdout.count(": OK")) == (0, 3), checked.stdout


def test_plugins_built_with_the_released_sdk_load_train_and_serve(database, tmp_path):
    for source in (RELEASE / "plugins").glob("*.cc"):
        plugin = tmp_path / f"{source.stem}.so"
        flags = ("-std=c++20", "-shared", "-fPIC", "-fvisibility=hidden")
        for command in (
            ("c++", *flags, "-I", RELEASE / "plugins/include", source, "-o", plugin),
            (BIN / "maitre-conformance", plugin),
        ):
            result = run(*command)
            assert result.returncode == 0, result.stdout + result.stderr

    assert run(BIN / "maitre-server", "--database", database, "--restore", DUMP).returncode == 0
    with Server("--database", database, "--plugins", tmp_path) as server:
        kinds = {c["kind"] for c in server.json("plugins") if c["pluginVersion"] == "1.0"}
        assert kinds == {"EXTRACTOR", "TRANSFORM", "CLASSIFIER", "SCORER"}
        pipelines = {
            "hours": "mentions(word=breakfast) > released_rescale | released_centroid(shrink=2)",
            "taste": "released_stars",
        }
        for task, pipeline in pipelines.items():
            server.json("train", task, "--dataset", "demo", "--pipeline", pipeline, "--name", task)

        # Each answer must follow what only the plugins could have told the model.
        records = server.json("export", "demo")
        places = [record["businessId"] for record in records if record.get("hours")]
        reviews = [record for record in records if "reviewId" in record]

        def mean_by_place(value):
            return [
                statistics.mean(value(each) for each in reviews if each["businessId"] == place)
                for place in places
            ]

        weeks = server.json("hours", "--model", "hours@3", "--", *places)
        open_at_eight = [week["openProbability"][8] for week in weeks]
        mentions = mean_by_place(lambda review: float("breakfast" in review["text"].lower()))
        assert statistics.correlation(open_at_eight, mentions) > 0.5

        [offer] = server.json("recommend", "--model", "taste@2", "stranger", "--limit", 100)
        chances = {each["businessId"]: each["likeProbability"] for each in offer["recommendations"]}
        places = list(chances)
        stars = mean_by_place(lambda review: review.get("stars", 3))
        assert statistics.correlation(list(chances.values()), stars) > 0.8


def test_a_plugin_project_that_asks_for_the_released_sdk_finds_this_one(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\n"
        "project(Old LANGUAGES NONE)\n"
        "find_package(Maitre 0.1 REQUIRED)\n"
    )
    result = run("cmake", "-S", tmp_path, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={BIN.parent}")
    assert result.returncode == 0, result.stderr
