"""Aliases: promotion and its conditions, rollback, pruning, and reads of a given revision."""

import itertools
import json
import random
from concurrent.futures import ThreadPoolExecutor

import grpc
import maitre
import pytest
from deployment import TASKS, WEAK, Deployment
from harness import QUICK, wait_for

CROSS_FITTED = ("--pipeline", QUICK, "--set", "folds=2")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("versions")) as deployment:
        yield deployment


def refusal(site, *arguments, exit_code=4):
    result = site.server.run(*arguments)
    assert result.returncode == exit_code, result.stdout + result.stderr
    return result.stderr


def versions_of(site, name):
    models = site.server.json("models")
    return {model["version"]: model["aliases"] for model in models if model["name"] == name}


def test_an_alias_holds_back_new_versions_and_rolls_back_step_by_step(site):
    server = site.server
    site.train("hours", "a")
    site.train("hours", "a")
    assert site.serving("hours", "a") == 2
    assert "points at version 1, in place of 2" in server.run("models", "rollback", "a").stdout
    trained = server.run("train", "hours", "--dataset", "d", "--name", "a", "--pipeline", QUICK)
    assert "not live: a@1 is. To switch: maitre models promote a@3" in trained.stdout
    assert site.serving("hours", "a") == server.json("models", "show", "a")[0]["version"] == 1

    server.json("models", "promote", "a@3", "--alias", "canary")
    assert [site.serving("hours", name) for name in ("a", "a@live", "a@canary")] == [1, 1, 3]
    assert server.json("models", "show", "a@canary")[0]["aliases"] == ["canary"]
    for name in ("a@2", "a@canary", "a@canary"):
        server.json("models", "promote", name)
    assert versions_of(site, "a") == {1: [], 2: [], 3: ["canary", "live"]}
    assert "points at version 3" in refusal(
        site, "models", "rollback", "a", "--from", 2, exit_code=1
    )
    for version in (2, 1):
        server.json("models", "rollback", "a")
        assert site.serving("hours", "a") == version
    assert "no version before" in refusal(site, "models", "rollback", "a")
    # A call that is sent again learns that the alias has moved, before anything else.
    for again in (("rollback", "a"), ("promote", "a@3", "--if-better")):
        assert "points at version 1" in refusal(site, "models", *again, "--from", 2, exit_code=1)

    server.json("models", "unalias", "a@live")
    assert site.serving("hours", "a") == 3
    assert 'no model "a@live"' in refusal(site, "models", "show", "a@live", exit_code=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("promote", "a"), "name the version"),
        (("promote", "nothing@1"), "no model"),
        (("promote", "a@1", "--alias", "2"), "starts with a letter"),
        (("promote", "a@1", "--alias", "x y"), "cannot name"),
        (("show", "a@"), "number from 1"),
        (("rollback", "a@1"), "promote it"),
        (("rollback", "nothing"), "no model"),
        (("unalias", "a"), "name the alias"),
        (("prune", "nothing", "--keep", 1), "no model"),
        (("prune", "a"), "--keep"),
    ],
)
def test_a_bad_name_is_explained(site, arguments, message):
    assert message in refusal(site, "models", *arguments, exit_code=2)


def test_what_an_alias_needs_is_neither_deleted_nor_pruned(site):
    server = site.server
    server.json("import", "doomed", site.sample)
    for _ in range(6):
        site.train("hours", "b", WEAK["hours"], dataset="doomed")
    server.json("models", "promote", "b@1", "--alias", "canary")
    for version in (2, 4):
        server.json("models", "promote", f"b@{version}")
    assert 'b@4 has the alias "live"' in refusal(site, "models", "delete", "b@4")
    for deletion in (
        ("models", "delete", "b"),
        ("models", "delete", "b@live"),
        ("datasets", "delete", "doomed", "--force"),
    ):
        assert "maitre models unalias b@" in refusal(site, *deletion)

    [plan] = server.json("models", "prune", "b", "--keep", 1, "--dry-run")
    assert (plan["deletedVersions"], plan["sparedVersions"]) == ([3, 5], [1, 2, 4])
    assert len(versions_of(site, "b")) == 6
    assert server.json("models", "prune", "b", "--keep", 1) == [{**plan, "dryRun": False}]
    assert sorted(versions_of(site, "b")) == [1, 2, 4, 6]
    assert server.json("models", "rollback", "b")[0]["version"] == 2
    with pytest.raises(maitre.Error, match="at least 1"):
        site.client.prune_model(name="b")


def test_an_alias_behaves_as_a_stack_of_the_versions_that_exist(site):
    for _ in range(5):
        site.train("hours", "stack", WEAK["hours"])
    client, draw = site.client, random.Random(1)
    versions, stack = [1, 2, 3, 4, 5], [1, 2, 3, 4, 5]
    for step in range(1, 121):
        version = draw.choice(versions)
        if step % 40 == 0 and version != stack[-1]:
            client.delete_model(name=f"stack@{version}")
            versions.remove(version)
            stack = [each for each in stack if each != version]
        elif draw.random() < 0.45:
            client.promote_model(name=f"stack@{version}")
            stack.append(version)
        elif len(set(stack)) == 1:
            with pytest.raises(maitre.Error, match="no version before"):
                client.roll_back_model(name="stack")
        else:
            left = client.roll_back_model(name="stack").previous_version
            assert left == stack[-1]
            while stack[-1] == left:
                stack.pop()
        assert site.serving("hours", "stack") == client.get_model(name="stack").version == stack[-1]
    assert len(versions) < 5


def evaluate(site, task, dataset, *models, options=()):
    flags = [word for model in models for word in ("--model", model)]
    return site.server.json("evaluate", task, "--dataset", dataset, *flags, *options)[0]


def figures(evaluation, metric):
    rows = [row for row in evaluation["measurements"] if row["slice"] == "all"]
    return {row["candidate"]: row for row in rows if row["metric"] == metric}


def test_a_condition_takes_a_true_comparison_of_the_two_versions(site):
    promote = ("models", "promote", "c@2", "--if-better")
    site.train("hours", "c", WEAK["hours"])
    site.train("hours", "c")
    assert "nothing to beat" in refusal(site, *promote)
    site.server.json("models", "promote", "c@1")
    assert "--model c@1 --model c@2" in refusal(site, *promote)

    alone = evaluate(site, "hours", "d", "c@2")
    assert "c@1 is not among" in refusal(site, *promote, "--evaluation", alone["id"])
    evaluate(site, "hours", "d", "c@live", "c@2", options=("--set", "folds=2"))
    assert "not that version's recipe" in refusal(site, *promote)
    site.train("hours", "c", dataset="d2")
    evaluate(site, "hours", "d", "c@1", "c@3")
    assert "cannot tell c@3" in refusal(site, "models", "promote", "c@3", "--if-better")
    assert "error, false_open" in refusal(site, *promote, "--metric", "auc", exit_code=2)
    assert site.serving("hours", "c") == 1

    errors = figures(evaluate(site, "hours", "d", "c@live", "c@2"), "error")
    weak, good = errors["c@1"]["value"], errors["c@2"]["value"]
    comparison = site.server.json(*promote)[0]["comparison"]
    assert (comparison["value"], comparison["previousValue"]) == (good, weak)
    assert site.serving("hours", "c") == 2
    message = refusal(site, "models", "promote", "c@1", "--if-better")
    assert f"its error is {weak:.6g} against {good:.6g}, and lower is better" in message
    assert "higher is better" in refusal(site, "models", "promote", "c@1", "--metric", "exact_day")


@pytest.mark.parametrize("task", TASKS)
def test_versions_of_one_recipe_are_judged_on_rows_that_neither_has_seen(site, task):
    name, server = f"growing-{task}", site.server
    businesses, reviews = site.records("business"), site.records("review")
    rows = businesses if task == "hours" else reviews
    parts = [rows[::10], [row for i, row in enumerate(rows) if 0 < i % 10 < 7]]
    later = [row for i, row in enumerate(rows) if i % 10 >= 7]

    def add(records):
        server.json("import", name, "-", input="\n".join(map(json.dumps, records)))

    add(reviews if task == "hours" else businesses)
    for part in parts:
        add(part)
        site.train(task, name, dataset=name)
    server.json("models", "promote", f"{name}@1")
    both = ("--model", f"{name}@1", "--model", f"{name}@2")
    assert "trained on" in refusal(site, "evaluate", task, "--dataset", name, *both)

    add(later)
    evaluation = evaluate(site, task, name, f"{name}@1", f"{name}@2")
    tested = figures(evaluation, "log_loss")[f"{name}@2"]
    if task == "hours":
        assert 0 < tested["n"] <= sum(bool(row.get("hours")) for row in later)
    else:
        count = int(evaluation["protocol"].split(" ratings")[0].split()[-1])
        assert 0.8 * len(later) < count <= len(later)
    [move] = server.json("models", "promote", f"{name}@2", "--metric", "log_loss")
    assert move["comparison"]["testedAsStored"]
    assert move["comparison"]["value"] == tested["value"]


def test_of_racing_promotions_from_one_version_exactly_one_wins(site):
    for _ in range(4):
        site.train("hours", "e", WEAK["hours"])

    def promote(client, version):
        try:
            return client.promote_model(name=f"e@{version}", from_version=1).version
        except maitre.Error as error:
            assert error.code == grpc.StatusCode.ABORTED
            return None

    with site.another_server() as other, maitre.connect(other.address, retries=False) as second:
        clients = (site.client, second, site.client)
        for _ in range(10):
            site.client.promote_model(name="e@1")
            with ThreadPoolExecutor() as pool:
                [winner] = filter(None, pool.map(promote, clients, (2, 3, 4)))
            for client in clients:
                wait_for(lambda: site.serving("hours", "e", client) == winner)  # noqa: B023


def test_a_server_follows_an_alias_with_no_notification_or_no_listener(site):
    for _ in range(3):
        site.train("hours", "unheard", WEAK["hours"])
    site.client.promote_model(name="unheard@1")
    site.promote_unannounced("unheard", 2)
    wait_for(lambda: site.serving("hours", "unheard") == 2)
    cut = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query LIKE 'LISTEN%'"
    assert site.sql(cut) == "t"
    site.promote_unannounced("unheard", 3)
    wait_for(lambda: site.serving("hours", "unheard") == 3)


def test_no_older_version_brings_back_an_erased_user(site):
    site.server.json("import", "forgetful", site.sample)
    for _ in range(3):
        site.train("taste", "g", WEAK["taste"], dataset="forgetful")
    with site.another_server() as other, maitre.connect(other.address) as second:
        for client in (site.client, second):
            assert all(site.ask("taste", name, client).rating_count for name in ("g", "g@1"))
        revision = site.client.erase_user(dataset="forgetful", user_id=site.user).revision
        for version in (2, 1):
            assert site.client.roll_back_model(name="g").version == version
            for client, name in itertools.product((site.client, second), ("g", "g@1", "g@3")):
                answer = site.ask("taste", name, client, min_revision=revision)
                assert (answer.rating_count, answer.basis) == (0, answer.POPULARITY)


def test_another_server_follows_an_alias_and_a_minimum_revision(site):
    site.server.json("import", "shared", site.sample)
    for task in TASKS:
        for _ in range(2):
            site.train(task, f"f-{task}", dataset="shared")
    site.server.json("train", "hours", "--dataset", "shared", "--name", "audited", *CROSS_FITTED)
    with site.another_server() as other, maitre.connect(other.address) as client:
        assert site.serving("taste", "f-taste", client) == 2
        site.server.json("models", "promote", "f-taste@1")
        wait_for(lambda: site.serving("taste", "f-taste", client) == 1)

        # With no announcement, only the request can send a server to the database in time.
        for task in TASKS * 3:
            revision = site.write_unannounced("shared")
            answer = site.ask(task, f"f-{task}", client, min_revision=revision)
            assert answer.provenance.revision == revision

        for command in (
            ("hours", "--model", "f-hours", site.business),
            ("hours", "--model", "f-hours", "--all"),
            ("audit", "--model", "audited"),
            ("recommend", "--model", "f-taste", site.user),
            ("recommend", "--model", "f-taste", "--requests", "-"),
        ):
            assert other.json(*command, "--min-revision", revision, input="{}")
            ahead = other.run(*command, "--min-revision", revision + 1, input="{}")
            assert (ahead.returncode, f"is at revision {revision}" in ahead.stderr) == (2, True)
