"""A conditional promotion goes by the paired interval of a difference, on data that is the same."""

import itertools
import json
import random

import pytest
from deployment import WEAK, Deployment
from harness import BIN, ROOT, Server, run
from postgres import sql

# Each metric that a promotion takes, and the sign of a difference that is for the better.
METRICS = {
    "hours": {"error": -1, "false_open": -1, "exact_day": 1}
    | {"log_loss": -1, "calibration_error": -1}
    | {"times_exact": 1, "times_within_30": 1, "closed_f1": 1},
    "taste": {"auc": 1, "user_auc": 1, "log_loss": -1, "accuracy": 1, "precision": 1}
    | {"top_quarter_precision": 1, "recall_at_20": 1, "ndcg_at_20": 1},
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("promotion")) as deployment:
        yield deployment


def evaluate(server, task, dataset, *models):
    flags = [word for model in models for word in ("--model", model)]
    return server.json("evaluate", task, "--dataset", dataset, *flags)[0]


def challenge(server, challenger, holder, *flags):
    """Tries to put one version in the place of another."""
    server.json("models", "promote", holder)
    result = server.run("--json", "models", "promote", challenger, "--if-better", *flags)
    assert result.returncode in (0, 4), result.stderr
    return result


def add(server, dataset, records):
    server.json("import", dataset, "-", input="\n".join(map(json.dumps, records)))


def split_for(site, task):
    """The sample's records in two parts: one to train on, and one that arrives later."""
    businesses, reviews = site.records("business"), site.records("review")
    fixed, rows = (reviews, businesses) if task == "hours" else (businesses, reviews)
    return fixed + [row for i, row in enumerate(rows) if i % 4], rows[::4]


def assert_luck_promotes_none(server, task, name, count):
    """Tries each version against the one before it and the one after. All are equally good."""
    versions = [f"{name}@{number}" for number in range(1, count + 1)]
    evaluation = evaluate(server, task, name, *versions)
    assert "as they are" in evaluation["protocol"]
    metric = next(iter(METRICS[task]))
    rows = [row for row in evaluation["measurements"] if row["slice"] == "all"]
    assert len({row["value"] for row in rows if row["metric"] == metric}) >= count
    gaps = {
        (row["slice"].removeprefix("against "), row["candidate"]): row
        for row in evaluation["measurements"]
        if row["metric"] == f"{metric}_difference"
    }
    lucky = [
        pair for pair in itertools.pairwise(versions) if gaps[pair]["low"] < 0 < gaps[pair]["high"]
    ]
    # One interval in twenty leaves out 0 by chance.
    assert len(lucky) >= count - 2
    for pair in lucky:
        for challenger, holder in (pair, reversed(pair)):
            refusal = challenge(server, challenger, holder).stderr
            assert "(95% interval -" in refusal and "which may be luck" in refusal


@pytest.mark.parametrize("task", METRICS)
def test_versions_that_differ_by_seed_are_not_promoted(site, task):
    server, name = site.server, f"seeded-{task}"
    earlier, later = split_for(site, task)
    add(server, name, earlier)
    pipeline = ("--pipeline", "words > tfidf | forest(trees=30)") if task == "hours" else ()
    for seed in range(4):
        server.json("train", task, "--dataset", name, "--name", name, "--seed", seed, *pipeline)
    add(server, name, later)
    assert_luck_promotes_none(server, task, name, 4)


@pytest.mark.parametrize("task", METRICS)
def test_any_two_candidates_are_judged_alike_in_any_order_and_by_any_metric(site, task):
    server, name = site.server, f"ordered-{task}"
    third = {"hours": "words | naive_bayes", "taste": "restaurant_mean"}[task]
    for pipeline in (WEAK[task], "", third):
        site.train(task, name, pipeline)
    weak, good, other = (f"{name}@{version}" for version in (1, 2, 3))
    first = evaluate(server, task, "d", other, weak, good)
    second = evaluate(server, task, "d", other, good, weak)
    gaps = {
        row["metric"].removesuffix("_difference"): row
        for row in first["measurements"]
        if (row["candidate"], row["slice"]) == (good, f"against {weak}")
    }
    assert gaps.keys() == METRICS[task].keys()

    promoted = 0
    for metric, sign in METRICS[task].items():
        gap = gaps[metric]
        ends = (sign * gap["low"], sign * gap["high"])
        for evaluation in (first, second):
            flags = ("--metric", metric, "--evaluation", evaluation["id"])
            forward = challenge(server, good, weak, *flags)
            assert (forward.returncode == 0) == (min(ends) > 0), metric
            if forward.returncode == 0:
                promoted += 1
                said = json.loads(forward.stdout)["comparison"]
                assert [said[field] for field in ("difference", "low", "high")] == pytest.approx(
                    [gap[field] for field in ("value", "low", "high")]
                )
                assert "so it is worse" in challenge(server, weak, good, *flags).stderr
    assert promoted >= 2


def test_the_answer_gives_the_interval_and_an_old_evaluation_serves_as_far_as_it_can(site):
    server = site.server
    for pipeline in (WEAK["hours"], ""):
        site.train("hours", "old", pipeline)
    evaluation = evaluate(server, "hours", "d", "old@2", "old@1")
    # Version 0.1.0 stored only the differences from the first candidate, and of fewer metrics.
    site.sql(
        "DELETE FROM measurements "
        f"WHERE evaluation_id = {evaluation['id']} AND slice LIKE 'against %'"
    )
    refusal = challenge(server, "old@2", "old@1", "--metric", "log_loss").stderr
    assert "no paired interval for the log_loss" in refusal
    assert "maitre evaluate hours --dataset d --model old@1 --model old@2" in refusal
    [gap] = [
        row
        for row in evaluation["measurements"]
        if (row["candidate"], row["metric"]) == ("old@1", "error_over_first")
    ]
    answer = server.run("models", "promote", "old@2", "--if-better").stdout
    assert (
        f"{-gap['value']:+.3g} (95% interval {-gap['high']:+.3g} to {-gap['low']:+.3g})" in answer
    )


def test_a_handful_of_restaurants_decides_nothing(site):
    server = site.server
    businesses = site.records("business")
    listed = [row for row in businesses if row.get("hours") and "Restaurants" in row["categories"]]
    add(server, "handful", site.records("review"))
    for part in (listed[:12], listed[12:-4]):
        add(server, "handful", part)
        site.train("hours", "handful", dataset="handful")
    add(server, "handful", listed[-4:])
    evaluate(server, "hours", "handful", "handful@1", "handful@2")
    for versions in (("handful@1", "handful@2"), ("handful@2", "handful@1")):
        assert "too few were tested" in challenge(server, *versions).stderr


def test_random_stars_do_not_make_a_better_model(site):
    server, draw = site.server, random.Random(1)
    earlier, later = split_for(site, "taste")
    for _ in range(4):
        noisy = [
            row | {"stars": draw.randint(1, 5)}
            if "review_id" in row and draw.random() < 0.5
            else row
            for row in earlier
        ]
        add(server, "noisy", noisy)
        site.train("taste", "noisy", WEAK["taste"], dataset="noisy")
    add(server, "noisy", later)
    assert_luck_promotes_none(server, "taste", "noisy", 4)


def test_a_dataset_that_is_imported_again_is_other_data(site, tmp_path):
    server = site.server
    # Candidates may be named for versions that do not exist yet.
    pipelines = (WEAK["hours"], "words > tfidf | ridge")
    study = tmp_path / "study.json"
    candidates = [
        {"name": f"again@{number}", "pipeline": pipeline}
        for number, pipeline in enumerate(pipelines, 1)
    ]
    study.write_text(json.dumps({"candidates": candidates}))
    server.json("import", "again", site.sample)
    [before] = server.json("evaluate", "hours", "--dataset", "again", "--study", study)
    server.json("datasets", "delete", "again", "--force")
    server.json("import", "again", site.sample.parent / "other")
    for pipeline in pipelines:
        site.train("hours", "again", pipeline, dataset="again")
    assert "an earlier dataset named again" in challenge(server, "again@2", "again@1").stderr

    after = evaluate(server, "hours", "again", "again@1", "again@2")
    assert challenge(server, "again@2", "again@1").returncode == 0
    assert (before["dataset"], before["revision"]) == (after["dataset"], after["revision"])
    [model] = server.json("models", "show", "again@1")
    assert before["datasetId"] != after["datasetId"] == model["datasetId"]
    listed = server.run("evaluations").stdout
    assert all(f"again (id {each['datasetId']}) revision 1" in listed for each in (before, after))
    flags = ("--pipeline", pipelines[0], "--test-dataset", "again")
    [tested] = server.json("evaluate", "hours", "--dataset", "d", *flags)
    assert tested["testDatasetId"] == after["datasetId"] != tested["datasetId"]


@pytest.mark.parametrize(
    ("change", "is_known"),
    [
        ("SELECT 1", True),
        ("DELETE FROM maitre.operations", True),
        (
            "DELETE FROM maitre.operations; UPDATE maitre.revisions SET create_time = 'infinity'",
            False,
        ),
    ],
)
def test_a_released_evaluation_gets_its_datasets_id_where_that_can_be_known(
    database, change, is_known
):
    dump = ROOT / "tests/released/a2b8026/maitre.dump"
    assert run(BIN / "maitre-server", "--database", database, "--restore", dump).returncode == 0
    assert sql(database, "SELECT max(version) FROM maitre.migrations") == "3"
    sql(database, change)
    with Server("--database", database) as server:
        [dataset_id] = {model["datasetId"] for model in server.json("models")}
        assert dataset_id != "0"
        ids = {each["datasetId"] for each in server.json("evaluations")}
        assert ids == {dataset_id if is_known else "0"}
        for operation in server.json("operations"):
            assert (operation.get("model") or operation["evaluation"])["datasetId"] == dataset_id
