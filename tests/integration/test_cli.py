"""The `maitre` command line, against a real server."""

import hashlib
import json
import socket

import pytest
from harness import BIN, run

BAD_INPUT = 2
UNREACHABLE = 3
NOT_POSSIBLE = 4


def ids(file, field):
    return sorted({json.loads(line)[field] for line in file.read_text().splitlines()})


def test_a_dead_server_gets_advice():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        result = run(BIN / "maitre", "datasets", env={"MAITRE_SERVER": address})
    assert result.returncode == UNREACHABLE
    assert address in result.stderr
    assert "maitre-server" in result.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("hours --mising", '"--mising"'),
        ("hours x --all", "takes one of"),
        ("hours --text /dev/null", "is empty"),
        ("train soup --dataset sample", "soup"),
        ("train hours --dataset sample --add ridge(lambda=1)", "SLOT=PIPELINE"),
        ("import new no-such-folder", "no-such-folder"),
        ("presets show hours soup", "default"),
        ("models show soup", "soup"),
    ],
)
def test_bad_input_is_explained(trained, words, message):
    result = trained.run(*words.split())
    assert (result.returncode, result.stdout) == (BAD_INPUT, "")
    assert message in result.stderr


def test_ids_may_start_with_a_dash(trained, sample):
    weeks = trained.json("hours", "--all")
    dashed = [week["businessId"] for week in weeks if week["businessId"][0] == "-"][::-1]
    assert [week["businessId"] for week in trained.json("hours", *dashed)] == dashed
    assert "Chance of being open" in trained.run("hours", dashed[0]).stdout

    user = ids(sample / "review.json", "user_id")[0]
    assert user.startswith("-")
    [answer] = trained.json("recommend", "--candidate", dashed[0], user)
    assert answer["basis"] == "PERSONAL"
    assert [place["businessId"] for place in answer["recommendations"]] == dashed[:1]


def test_a_fallback_is_said_plainly(trained):
    assert "popular" in trained.run("recommend", "--Abcdefghijklmnopqrs1").stdout


def test_hours_from_text(trained):
    [week] = trained.json("hours", "--text", "-", input="Open until 2am.\r\n\nGood cocktails.")
    assert (week["reviewCount"], len(week["openProbability"])) == (2, 168)


def test_many_requests_are_answered_in_order(trained, sample):
    users = ids(sample / "review.json", "user_id")
    padding = " " * 100
    lines = "".join(json.dumps({"userId": user}) + padding + "\n" for user in users)
    answers = trained.json("recommend", "--requests", "-", "--limit", 3, input=lines)
    assert [answer["userId"] for answer in answers] == users
    assert {len(answer["recommendations"]) for answer in answers} == {3}


@pytest.mark.parametrize("bad", ['{"user": "a"}', '{"userId": "a", "model": "soup"}'])
def test_a_bad_request_is_named_by_its_line(trained, bad):
    good = '{"userId": "a"}\n'
    lines = f"{good}\n{bad}\n{good * 50_000}"
    result = trained.run("recommend", "--requests", "-", "--json", input=lines)
    assert (result.returncode, len(result.stdout.splitlines())) == (BAD_INPUT, 1)
    assert "standard input:3" in result.stderr


def test_import_walks_folders_in_order_and_passes_over_hidden_files(trained, tmp_path):
    business = b'{"business_id": "b", "name": "Caf\\u001b[2Je", "categories": "Restaurants"}\n'
    files = {"a/review.json": b'{"business_id": "b", "text": "Fine."}\n', "b.json": business}
    for name, content in (files | {".git/config": b"?", ".hidden": b"?"}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)

    [summary] = trained.json("import", "cli-folder", tmp_path)
    digests = [hashlib.sha256(content).hexdigest() for content in files.values()]
    assert [file["sha256"] for file in summary["files"]] == digests
    assert "Caf\ufffd[2Je" in trained.run("hours", "b", "--dataset", "cli-folder").stdout
    assert trained.run("train", "taste", "--dataset", "cli-folder").returncode == NOT_POSSIBLE
    assert trained.run("datasets", "delete", "cli-folder").returncode == 0


def test_import_shows_why_the_server_stopped_early(trained):
    result = trained.run("import", "cli-bad", "-", input='{"business_id": \n' * 2_000_000)
    assert result.returncode == BAD_INPUT
    assert "standard input" in result.stderr


def test_a_printed_preset_can_be_passed_back(trained, tmp_path):
    recipe = tmp_path / "mine.json"
    recipe.write_text(trained.run("presets", "show", "taste").stdout)
    train = ["train", "taste", "--dataset", "sample", "--name", "cli-mine", "--recipe", recipe]
    [operation] = trained.json(*train, "--no-wait")
    [model] = trained.json("operations", "watch", operation["id"])
    assert model["recipe"] == trained.json("models", "show", "taste")[0]["recipe"]

    assert "cli-mine@1" in trained.run("models").stdout
    trained.json("models", "delete", "cli-mine")
    trained.json("operations", "delete", operation["id"])
    assert "cli-mine" not in trained.run("models").stdout
