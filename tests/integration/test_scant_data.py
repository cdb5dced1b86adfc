"""Data that cannot answer a question gets a shorter curve or an error, and never a false figure."""

import json

import pytest
from deployment import Deployment
from harness import QUICK


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("scant")) as deployment:
        yield deployment


def curve(evaluation, candidate, metric):
    rows = [row for row in evaluation["measurements"] if row["slice"].startswith("by ")]
    parameter = evaluation["study"]["sweeps"][0]["parameter"]
    return {
        row["x"]: row["value"]
        for row in rows
        if (row["candidate"], row["slice"], row["metric"]) == (candidate, f"by {parameter}", metric)
    }


def test_a_learning_curve_ends_at_the_restaurants_that_there_are(site):
    [result] = site.server.json("evaluate", "hours", "--dataset", "d", "--study", "learning_curve")
    listed = int(result["protocol"].split()[2])
    most = round(listed * 4 / 5)
    assert 100 < most < 250
    for candidate in ("bernoulli", "logistic"):
        assert list(curve(result, candidate, "error")) == [100, most]
        assert list(curve(result, candidate, "chosen")) == [100, most]
        assert curve(result, candidate, "end_of_data") == {most: 1}
    assert "END_OF_DATA" in site.server.run("evaluations", "show", result["id"]).stdout


@pytest.mark.parametrize(
    ("pipeline", "sweep", "points", "ends"),
    [
        ("words > chi2 | naive_bayes", "chi2.k=10,100,50000,60000,70000", [10, 100, 50000], True),
        ("words > tfidf | knn", "knn.k=5,1000,900", [5, 900], True),
        (QUICK, "min_reviews=0,1,100000", [0, 1], True),
        (QUICK, "restaurants=20,40", [20, 40], False),
        # Here the plateau is true: the model has become the majority week.
        (QUICK, "ridge.lambda=100000,200000,300000", [100000, 200000, 300000], False),
    ],
)
def test_other_curves_end_with_the_data(site, pipeline, sweep, points, ends):
    flags = ("--pipeline", pipeline, "--sweep", sweep)
    [result] = site.server.json("evaluate", "hours", "--dataset", "d", *flags)
    assert list(curve(result, pipeline, "error")) == points
    assert curve(result, pipeline, "end_of_data") == ({points[-1]: 1} if ends else {})


def load(site, name, business=None, review=None):
    """Imports the sample with some fields of every record replaced."""
    records = [row | (business or {}) for row in site.records("business")]
    records += [row | (review or {}) for row in site.records("review")]
    site.server.json("import", name, "-", input="\n".join(map(json.dumps, records)))


def refusal(site, *arguments):
    result = site.server.run(*arguments)
    assert result.returncode == 4, result.stdout + result.stderr
    return result.stderr


@pytest.mark.parametrize(
    ("stars", "message", "flags"),
    [
        (5, "all of the", ("--pipeline", "bias")),
        (1, "none of the", ("--pipeline", "bias")),
        (1, "none of the", ()),
    ],
)
def test_ratings_of_one_class_are_refused(site, stars, message, flags):
    name = f"stars-{stars}"
    load(site, name, review={"stars": stars})
    for command in ("train", "evaluate"):
        said = refusal(site, command, "taste", "--dataset", name, *flags)
        assert message in said and "to learn from are likes" in said


def test_likes_alone_give_lists_and_no_chance(site):
    load(site, "hearts", review={"stars": 5})
    site.server.json("train", "taste", "--dataset", "hearts", "--name", "hearts")
    printed = site.server.run("recommend", "somebody", "--model", "hearts").stdout
    assert "too few likes or dislikes" in printed and "%" not in printed
    [answer] = site.server.json("recommend", "somebody", "--model", "hearts")
    assert answer["noLikeProbability"] and len(answer["recommendations"]) == 10
    [result] = site.server.json("evaluate", "taste", "--dataset", "hearts")
    metrics = {row["metric"] for row in result["measurements"]}
    assert "recall_at_20" in metrics and "auc" not in metrics


def test_test_ratings_of_one_class_are_refused(site):
    load(site, "praise", review={"stars": 5})
    for _ in range(2):
        site.train("taste", "elsewhere", "bias", dataset="d2")
    models = ("--model", "elsewhere@1", "--model", "elsewhere@2")
    assert "to test on are likes" in refusal(
        site, "evaluate", "taste", "--dataset", "praise", *models
    )


def test_listings_that_are_all_the_same_week_are_refused(site):
    load(site, "placeholder", business={"hours": "Mo-Su 09:00-17:00"})
    for command in ("train", "evaluate"):
        for flags in ((), ("--pipeline", QUICK)):
            said = refusal(site, command, "hours", "--dataset", "placeholder", *flags)
            assert "list the same week" in said
