"""What a server answers from: across restarts, changes, and other servers' changes."""

import json
import signal
from pathlib import Path

from harness import QUICK, Json, Server, first_review, wait_for


def test_everything_survives_a_stop_and_a_kill(server: Server, sample: Path) -> None:
    server.json("import", "sample", sample)
    for task in ("hours", "taste"):
        server.json("train", task, "--dataset", "sample")
    server.json("evaluate", "hours", "--dataset", "sample", "--pipeline", QUICK)
    questions = [
        ("datasets",),
        ("models",),
        ("evaluations", "show", "1"),
        ("hours", "--all"),
        ("recommend", first_review(sample)["user_id"]),
    ]
    answers = [server.json(*question) for question in questions]
    assert all(answers)

    for how, exit_code in ((signal.SIGINT, 0), (signal.SIGKILL, -signal.SIGKILL)):
        assert server.stop(how) == exit_code
        server.start()
        assert [server.json(*question) for question in questions] == answers


def test_the_next_request_sees_each_write(server: Server, sample: Path) -> None:
    business = first_review(sample)["business_id"]
    review = json.dumps({"review_id": "new", "business_id": business, "text": "Open late."})

    def train() -> None:
        server.json("train", "hours", "--dataset", "d", "--pipeline", QUICK)

    def ask() -> tuple[int, int, int]:
        [week] = server.json("hours", business)
        source = week["provenance"]
        return source["modelVersion"], source["revision"], week["reviewCount"]

    server.json("import", "d", sample)
    train()
    reviews = ask()[2]
    train()
    assert ask() == (2, 1, reviews)
    server.json("models", "delete", "hours@2")
    assert ask() == (1, 1, reviews)
    server.json("import", "d", "-", input=review)
    assert ask() == (1, 2, reviews + 1)

    assert "(hours)" in server.run("datasets", "delete", "d").stderr
    server.json("datasets", "delete", "d", "--force")
    assert "no model" in server.run("hours", business).stderr
    server.json("import", "d", sample, "-", input=review)
    train()
    assert ask() == (3, 1, reviews + 1)


def test_a_second_server_follows_the_first(server: Server, sample: Path, tmp_path: Path) -> None:
    user = first_review(sample)["user_id"]
    with Server(
        "--database", f"host={tmp_path}/data/postgres user=maitre dbname=postgres"
    ) as other:

        def source() -> Json:
            provenance: Json = other.json("recommend", user)[0]["provenance"]
            return provenance

        server.json("import", "sample", sample)
        server.json("train", "taste", "--dataset", "sample")
        assert other.json("recommend", user) == server.json("recommend", user)
        server.json("train", "taste", "--dataset", "sample")
        wait_for(lambda: source()["modelVersion"] == 2)
        server.json("import", "sample", "-", input=json.dumps({"business_id": "new", "name": "N"}))
        wait_for(lambda: source()["revision"] == 2)

        server.stop()
        assert "unreachable" in other.run("datasets").stderr
        assert "unreachable" in other.run("models", "delete", "taste").stderr
        assert source()["revision"] == 2
        server.start()
        assert len(other.json("datasets")) == 1


def test_a_model_answers_only_its_own_question(trained: Server) -> None:
    assert "a model of hours" in trained.run("recommend", "--model", "hours", "someone").stderr
    misnamed = trained.run("train", "taste", "--dataset", "sample", "--name", "hours")
    assert "a model of hours" in misnamed.stderr
    assert "no business" in trained.run("hours", "nowhere").stderr
