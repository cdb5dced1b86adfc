"""The nightly job promotes a routine retraining at once, and holds back one that is worse."""

import json
import random
import re

import pytest
from deployment import GOOD, TASKS, WEAK, Deployment
from harness import BIN, ROOT, Server, run, wait_for

HELD_BACK = 6


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("retrain")) as deployment:
        yield deployment


def add(site, dataset, records):
    site.server.json("import", dataset, "-", input="\n".join(map(json.dumps, records)))


def two_nights(site, task):
    """The sample's records: those of the first night, and those that arrive for the second."""
    businesses, reviews = site.records("business"), site.records("review")
    if task == "hours":
        return reviews + businesses[:-20], businesses[-20:]
    reviews.sort(key=lambda review: review["date"])
    cut = len(reviews) * 85 // 100
    return businesses + reviews[:cut], reviews[cut:]


def retrain(site, task, name, *flags, dataset=None):
    """Gives the exit code, and what the operation did."""
    command = ("--json", "retrain", task, "--dataset", dataset or name, "--name", name, *flags)
    result = site.server.run(*command)
    assert result.returncode in (0, HELD_BACK), result.stderr
    return result.returncode, json.loads(result.stdout)["retraining"]


def first_night(site, task, name):
    first, second = two_nights(site, task)
    add(site, name, first)
    site.train(task, name, dataset=name)
    return first, second


def versions(site, name):
    listed = site.server.json("models")
    return {each["version"]: each.get("aliases", []) for each in listed if each["name"] == name}


def random_stars(reviews):
    draw = random.Random(1)
    return [row | {"stars": draw.randint(1, 5)} if draw.random() < 0.5 else row for row in reviews]


def shuffled(field):
    def change(rows):
        values = [row.get(field) for row in rows]
        random.Random(1).shuffle(values)
        return [row | {field: value} for row, value in zip(rows, values, strict=True)]

    return change


def strangers(reviews):
    return [row | {"user_id": row["user_id"][::-1]} for row in reviews]


def unknown_places(reviews):
    return [row | {"business_id": "x" + row["business_id"]} for row in reviews]


@pytest.mark.parametrize("task", TASKS)
def test_the_first_night_a_routine_one_and_a_repeat(site, task):
    name = f"routine-{task}"
    first, second = two_nights(site, task)
    add(site, name, first)
    recipe = ("--pipeline", GOOD[task]) if GOOD[task] else ()
    code, done = retrain(site, task, name, *recipe)
    assert (code, done["outcome"]) == (0, "PROMOTED") and "no version to check" in done["summary"]

    # Tracking is switched on, and most visitors are anonymous.
    views = [
        {"user_id": f"visitor {i}", "kind": "view"} | {k: row[k] for k in ("business_id", "date")}
        for i, row in enumerate(second * 8 if task == "taste" else [])
    ]
    add(site, name, second + views)
    code, done = retrain(site, task, name)
    assert (code, done["outcome"]) == (0, "PROMOTED"), done
    if views:
        assert re.search(r"older records; new reviews: \d+ checked, with Recall", done["summary"])
        assert f"new views: {len(views)}, with too few older ones" in done["summary"]
    assert f"Promoted {name}@2 in place of {name}@1: it is no worse" in done["summary"]
    assert site.serving(task, name) == 2
    old, new = (site.server.json("models", "show", f"{name}@{i}")[0] for i in (1, 2))
    assert old["recipe"] == new["recipe"] and old["revision"] < new["revision"]
    shown = site.server.run("evaluations", "show", done["evaluationId"]).stdout
    assert "live version" in shown and "new version" in shown

    code, done = retrain(site, task, name)
    assert (code, done["outcome"]) == (0, "UP_TO_DATE")
    assert versions(site, name) == {1: [], 2: ["live"]}
    site.server.json("models", "rollback", name)
    assert site.serving(task, name) == 1


@pytest.mark.parametrize("task", TASKS)
def test_a_worse_recipe_never_serves_though_the_name_had_no_alias(site, task):
    name = f"recipe-{task}"
    site.train(task, name)
    result = site.server.run(
        "retrain", task, "--dataset", "d", "--name", name, "--pipeline", WEAK[task]
    )
    assert result.returncode == HELD_BACK
    assert f"Held back {name}@2, and {name}@1 stays live: it is worse" in result.stderr
    assert versions(site, name) == {1: ["live"], 2: []}
    assert site.serving(task, name) == 1
    # It is not in the alias's history either, where a rollback would find it.
    assert "no version before" in site.server.run("models", "rollback", name).stderr


@pytest.mark.parametrize(
    ("name", "damage", "reason"),
    [
        ("stars", random_stars, "AUC on them"),
        ("users", shuffled("user_id"), "Recall@20 on them"),
        ("places", shuffled("business_id"), "Recall@20 on them"),
        ("strangers", strangers, "by known users"),
        ("all-likes", lambda rows: [row | {"stars": 5} for row in rows], "of them are likes"),
        ("strays", unknown_places, "of unknown businesses"),
    ],
)
def test_a_night_of_damaged_reviews_is_caught(site, name, damage, reason):
    _, second = first_night(site, "taste", name)
    add(site, name, damage(second))
    code, done = retrain(site, "taste", name)
    assert code == HELD_BACK and reason in done["summary"], done
    assert site.serving("taste", name) == 1


@pytest.mark.parametrize(
    ("task", "name", "field", "damage"),
    [
        ("taste", "all-stars", "review_id", random_stars),
        ("taste", "all-users", "review_id", shuffled("user_id")),
        ("hours", "all-places", "review_id", shuffled("business_id")),
        ("hours", "all-hours", "hours", shuffled("hours")),
    ],
)
def test_an_export_that_damages_old_records_is_caught(site, task, name, field, damage):
    first, _ = first_night(site, task, name)
    add(site, name, damage([row for row in first if row.get(field)]))
    code, done = retrain(site, task, name)
    assert code == HELD_BACK and "it is worse" in done["summary"], done


def test_visits_with_no_ratings_are_judged_by_their_lists(site):
    def visits(rows):
        kept = ("user_id", "business_id", "date")
        return [
            {key: row[key] for key in kept} | {"kind": "visit"} if "review_id" in row else row
            for row in rows
        ]

    first, second = two_nights(site, "taste")
    add(site, "visits", visits(first))
    retrain(site, "taste", "visits")
    add(site, "visits", visits(second[::2]))
    code, done = retrain(site, "taste", "visits")
    assert code == 0 and "Recall@20" in done["summary"] and "AUC" not in done["summary"]
    add(site, "visits", visits(shuffled("user_id")(second[1::2])))
    assert retrain(site, "taste", "visits")[0] == HELD_BACK


def test_unrelated_data_is_judged_by_the_recipes_alone(site):
    site.train("hours", "moved")
    code, done = retrain(site, "hours", "moved", dataset="d2")
    assert (code, done["outcome"]) == (0, "PROMOTED")
    assert retrain(site, "hours", "moved", "--pipeline", WEAK["hours"], dataset="d")[0] == HELD_BACK


def test_runs_that_overlap_and_a_manual_promotion(site, database):
    train = ("hours", "--dataset", "d", "--pipeline", GOOD["hours"])
    with Server("--database", database, "--workers", 0) as server:

        def finish(*operations):
            with Server("--database", database, "--workers", 2):
                done = [wait_for(lambda id=each["id"]: finished(server, id)) for each in operations]
            return sorted(each["retraining"]["outcome"] for each in done)

        server.json("import", "d", site.sample)
        twice = [server.json("retrain", *train, "--no-wait")[0] for _ in range(2)]
        assert finish(*twice) in (["OVERTAKEN", "PROMOTED"], ["PROMOTED", "UP_TO_DATE"])

        with Server("--database", database):
            [manual] = server.json("train", *train, "--seed", 1)
        [queued] = server.json("retrain", *train, "--seed", 2, "--no-wait")
        server.json("models", "promote", f"hours@{manual['version']}")
        assert finish(queued) == ["OVERTAKEN"]
        assert server.json("models", "show", "hours")[0]["version"] == manual["version"]


def finished(server, number):
    [operation] = server.json("operations", "show", number)
    return operation if operation.get("done") else None


def test_a_program_gets_the_same_from_the_api(site):
    client = site.client
    site.train("taste", "api")
    asked = client.train(task="TASTE", dataset="d", name="api", seed=1, promote_unless_worse=True)
    done = client.wait(asked)
    assert done.retraining.outcome == done.retraining.PROMOTED
    assert (done.train.live_version, done.model.version) == (1, 2)
    assert site.serving("taste", "api") == 2


def test_a_released_model_is_retrained_with_its_own_recipe(database):
    dump = ROOT / "tests/released/a2b8026/maitre.dump"
    assert run(BIN / "maitre-server", "--database", database, "--restore", dump).returncode == 0
    with Server("--database", database) as server:
        [old] = server.json("models", "show", "taste")
        [done] = server.json("retrain", "taste", "--dataset", "demo")
        assert (
            "Promoted taste@2 in place of taste@1: it is no worse" in done["retraining"]["summary"]
        )
        # Parameters that are newer than the model get their defaults, so only the steps must agree.
        steps = [
            re.sub(r"\(.*?\)", "", str(each["recipe"]["slots"])) for each in (old, done["model"])
        ]
        assert steps[0] == steps[1] and "companions" in steps[0]
