"""The examples in Node and Go, which must print what the command line finds."""

import os
import shutil

import pytest
from harness import ROOT, first_review, run

EXAMPLES = ROOT / "clients/examples"


def needs(present, what):
    return pytest.mark.skipif(not present and "CI" not in os.environ, reason=f"needs {what}")


def check(server, sample, *command):
    user = first_review(sample)["user_id"]
    result = run(*command, user, env={**os.environ, "MAITRE_SERVER": server.address})
    assert result.returncode == 0, result.stderr
    picks = server.json("recommend", "--limit", 3, "--", user)[0]["recommendations"]
    weeks = server.json("hours", "--", *(pick["businessId"] for pick in picks))
    assert len(weeks) == 3
    assert result.stdout.splitlines() == [f"{w['name']}: {w['openingHours']}" for w in weeks]


@needs((EXAMPLES / "node/node_modules").exists(), "npm ci in clients/examples/node")
def test_node(trained, sample):
    check(trained, sample, "node", EXAMPLES / "node/ask.mjs")


@needs(shutil.which("protoc-gen-go-grpc"), "scripts/install-deps.sh --go")
def test_go(trained, sample, tmp_path):
    built = run(EXAMPLES / "go/build.sh", tmp_path / "ask")
    assert built.returncode == 0, built.stderr
    check(trained, sample, tmp_path / "ask")
