"""A stock client with no proto files, which learns the API by reflection."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from harness import QUICK, Json, Server, first_review, run, wait_for

pytestmark = pytest.mark.skipif(
    not shutil.which("grpcurl") and "CI" not in os.environ, reason="grpcurl is not on PATH"
)


def camel_case(message: Json) -> Json:
    """grpcurl may spell a field as the proto file does."""
    return {re.sub("_(.)", lambda m: m[1].upper(), key): value for key, value in message.items()}


def call(server: Server, method: str, **request: object) -> Json:
    result = run("grpcurl", "-plaintext", "-d", json.dumps(request), server.address, method)
    assert result.returncode == 0, result.stderr
    answer: Json = json.loads(result.stdout, object_hook=camel_case)
    return answer


def learn(server: Server, method: str, **request: object) -> Json:
    queued = call(server, f"maitre.v1.LearningService/{method}", **request)

    def finished() -> Json | None:
        operation = call(server, "maitre.v1.LearningService/GetOperation", id=queued["id"])
        return operation if operation.get("done") else None

    return wait_for(finished)


def test_it_lists_the_four_calls_and_checks_health(trained: Server) -> None:
    def listed(*service: str) -> list[str]:
        return run("grpcurl", "-plaintext", trained.address, "list", *service).stdout.split()

    methods = {method.split(".")[-1] for service in listed() for method in listed(service)}
    assert methods >= {"Train", "Evaluate", "Recommend", "PredictHours"}
    assert call(trained, "grpc.health.v1.Health/Check") == {"status": "SERVING"}


def test_it_trains_and_evaluates(trained: Server) -> None:
    request = {"task": "HOURS", "dataset": "sample"}
    candidate = {"pipeline": QUICK}
    training = learn(trained, "Train", name="by-grpcurl", candidate=candidate, **request)
    assert training["model"]["version"] == 1
    evaluating = learn(trained, "Evaluate", candidates=[{"model": "by-grpcurl"}], **request)
    assert "by-grpcurl@1" in {row["candidate"] for row in evaluating["evaluation"]["measurements"]}


def test_it_asks_both_questions(trained: Server, sample: Path) -> None:
    review = first_review(sample)
    picks = call(trained, "maitre.v1.PredictionService/Recommend", userId=review["user_id"])
    assert len(picks["recommendations"]) == 10

    method = "maitre.v1.PredictionService/PredictHours"
    week = call(trained, method, businessId=review["business_id"])
    assert len(week["openProbability"]) == 168
    assert call(trained, method, businessId=review["business_id"]) == week
    described = call(trained, method, reviews=[{"text": "Pancakes at 7am."}])
    assert described["provenance"] == {"model": "hours", "modelVersion": 1}
