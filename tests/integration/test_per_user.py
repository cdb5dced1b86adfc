"""Per-user models, taste protocols and exported predictions, through the command line."""

import csv
import io
import json
import math

import pytest

EVALUATE = ("evaluate", "taste", "--dataset", "sample", "--at-random")
OWN = "sentiment | linear_svm"


def exported(server, evaluation):
    text = server.run("evaluations", "export", evaluation["id"]).stdout
    return list(csv.DictReader(io.StringIO(text)))


def test_a_per_user_model_is_served_and_says_when_it_falls_back(trained):
    keep = ("--preset", "bias", "--keep-predictions")
    [result] = trained.json(*EVALUATE, *keep, "--heaviest-users", 1)
    reviews = trained.json("evaluations", "export", result["id"])
    users = {review["userId"] for review in reviews}
    [heaviest] = {review["userId"] for review in reviews if review.get("predictions")}
    train = ("train", "taste", "--dataset", "sample", "--name", "own")
    trained.json(*train, "--preset", "paper", "--set", "users=1")
    own = trained.run("recommend", "--model", "own", heaviest).stdout
    assert "a classifier of their own reviews" in own
    other = trained.run("recommend", "--model", "own", min(users - {heaviest})).stdout
    assert "falls back" in other


def test_word_lists_may_have_comments_and_be_latin_1(trained, tmp_path):
    (tmp_path / "good").write_bytes(b"; a comment\r\n\r\ngreat\r\ntasty ; another\r\n")
    (tmp_path / "bad").write_bytes("naïve\nbland\n".encode("latin-1"))
    (tmp_path / "none").write_text("; nothing\n")
    train = ("train", "taste", "--dataset", "sample", "--name", "worded", "--pipeline", OWN)
    [model] = trained.json(
        *train, "--positive-words", tmp_path / "good", "--negative-words", tmp_path / "bad"
    )
    assert model["recipe"]["settings"]["positive_words"] == "great tasty"
    assert model["recipe"]["settings"]["negative_words"] == "naïve bland"
    assert "has no words" in trained.run(*train, "--positive-words", tmp_path / "none").stderr


def test_exported_predictions_give_the_stored_figures(trained):
    [result] = trained.json(*EVALUATE, "--pipeline", OWN, "--keep-predictions")
    rows = [row for row in exported(trained, result) if row["candidate"] == OWN]
    chances = [(float(row["like_probability"]), float(row["stars"]) >= 4) for row in rows]
    loss = -sum(math.log(p if liked else 1 - p) for p, liked in chances) / len(rows)
    [stored] = [
        row["value"]
        for row in result["measurements"]
        if (row["candidate"], row["slice"], row["metric"]) == (OWN, "all", "log_loss")
    ]
    assert loss == pytest.approx(stored, abs=1e-4)
    voted = [row for row in rows if row["vote_share"]]
    assert len({row["user_id"] for row in voted}) == 20
    assert all((float(row["vote_share"]) >= 0.7) == (row["recommended"] == "1") for row in voted)


def test_predictions_are_safe_in_a_sheet_and_go_with_their_user_or_dataset(server, tmp_path):
    businesses = [{"business_id": f"b{i}", "categories": ["Restaurants"]} for i in range(30)]
    reviews = [
        {"business_id": f"b{i}", "user_id": user, "stars": 1 + i % 5, "text": "Soup."}
        for user in ("=1+1", "007", "plain")
        for i in range(30)
    ]
    for name, records in (("business", businesses), ("review", reviews)):
        (tmp_path / f"{name}.json").write_text("\n".join(map(json.dumps, records)))
    server.json("import", "few", tmp_path / "business.json", tmp_path / "review.json")
    evaluate = ("evaluate", "taste", "--dataset", "few", "--preset", "bias")
    [plain] = server.json(*evaluate)
    assert "--keep-predictions" in server.run("evaluations", "export", plain["id"]).stderr
    [kept] = server.json(*evaluate, "--keep-predictions")
    assert {row["user_id"] for row in exported(server, kept)} == {"'=1+1", "'007", "plain"}
    server.json("erase", "few", "007")
    assert {row["user_id"] for row in exported(server, kept)} == {"'=1+1", "plain"}
    server.run("datasets", "delete", "few")
    assert "went with its dataset" in server.run("evaluations", "export", kept["id"]).stderr
    assert "no evaluation 99" in server.run("evaluations", "export", 99).stderr
