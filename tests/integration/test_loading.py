"""What a server holds in memory: swaps under load, its budget, damage, and plugins that arrive."""

import functools
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
import maitre
import pytest
from deployment import TASKS, WEAK, Deployment
from harness import BUILD, ROOT, wait_for

sys.path.append(str(ROOT / "bench"))
from swaps import resident_bytes, swap_under_load  # noqa: E402

ARRIVALS = BUILD / "tests/server/arrivals"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("plugins")


@pytest.fixture(scope="module")
def site(tmp_path_factory, folder):
    with Deployment(tmp_path_factory.mktemp("loading"), "--plugins", folder) as deployment:
        yield deployment


def failure(call, *arguments, **fields):
    with pytest.raises(maitre.Error) as caught:
        call(*arguments, **fields)
    return caught.value


@pytest.mark.parametrize("task", TASKS)
def test_two_hundred_swaps_under_load(site, task):
    name = f"swapped-{task}"
    site.train(task, name, WEAK[task])
    site.train(task, name)
    with site.another_server() as server, maitre.connect(server.address, retries=False) as client:
        # One kind of question is answered from memory alone, and the other reads the database.
        slow = {"known_opening_hours": "Su off"} if task == "hours" else {"reasons": True}
        questions = [
            functools.partial(site.ask, task, model, client, **more)
            for model, more in ((name, {}), (f"{name}@live", {}), (name, slow))
        ]

        def swap(count):
            return swap_under_load(
                lambda version: client.promote_model(name=f"{name}@{version}"), questions, count
            )

        swap(10)  # Starts the server's threads and connections.
        start = resident_bytes(server.process.pid)
        answers = swap(200)
        assert min(answers[1], answers[2]) >= 100
        wait_for(lambda: resident_bytes(server.process.pid) <= 1.1 * start)


@pytest.mark.parametrize("task", TASKS)
def test_a_damaged_version_is_refused_and_the_one_before_serves(site, task):
    name = f"damaged-{task}"
    for _ in range(3):
        site.train(task, name)
    site.server.json("models", "promote", f"{name}@1")
    before = site.ask(task, name)
    site.damage(name, 3)
    refused = failure(site.client.promote_model, name=f"{name}@3")
    assert (refused.code, f"{name}@3: " in str(refused)) == (grpc.StatusCode.DATA_LOSS, True)
    assert site.ask(task, name) == before

    # The damage reaches a running server by a move that no server checked, and then a new one.
    site.sql(
        "INSERT INTO promotions (alias, model_id) "
        f"SELECT 'live', id FROM models WHERE name = '{name}' AND version = 3"
    )
    site.server.json("update", "d2", site.other_business, "--closed")
    assert site.server.json("models", "show", name)[0]["version"] == 3
    assert site.ask(task, name) == before
    with site.another_server() as fresh, maitre.connect(fresh.address) as client:
        for _ in range(3):
            assert site.ask(task, name, client) == before
            assert "damaged" in str(failure(site.ask, task, f"{name}@3", client))
            revision = site.write_unannounced("d2")
            assert failure(site.ask, task, name, client, min_revision=revision + 1)
        assert fresh.log().count("is damaged") == 1

    site.damage(name, 3)
    site.server.json("models", "promote", f"{name}@3")
    assert site.serving(task, name) == 3


def test_with_no_alias_a_damaged_newest_version_gives_way_and_is_all_that_is_lost(site):
    for _ in range(3):
        site.train("hours", "unaliased")
    site.damage("unaliased", 3)
    assert site.serving("hours", "unaliased") == 2
    [pruned] = site.server.json("models", "prune", "unaliased", "--keep", 1)
    assert (pruned["deletedVersions"], pruned["sparedVersions"]) == ([1], [2])


def test_the_least_recently_used_model_is_evicted(site):
    names = ("first", "second", "third")
    for name in names:
        site.train("hours", name)
    size = int(site.server.json("models", "show", "first")[0]["sizeBytes"])
    with (
        site.another_server("--model-memory", int(2.5 * size)) as server,
        maitre.connect(server.address, retries=False) as client,
    ):
        ask = functools.partial(site.ask, "hours", client=client, known_opening_hours="Su off")
        expected = {name: ask(name) for name in names}
        with ThreadPoolExecutor(6) as pool:
            assert list(pool.map(ask, names * 20)) == [expected[name] for name in names * 20]

        for name in ("first", "second", "first", "third"):
            ask(name)
        # Only a model that has left memory is read again, and so shows damage.
        for name in names:
            site.damage(name, 1)
        assert [ask("first"), ask("third")] == [expected["first"], expected["third"]]
        assert failure(ask, "second").code == grpc.StatusCode.DATA_LOSS


def refusals(client):
    return {each.file.rpartition("/")[2]: each.reason for each in client.list_plugins().refusals}


def test_plugins_arrive_in_a_running_server(site, folder, tmp_path):
    whole = (ARRIVALS / "latecomer.so").read_bytes()
    target = folder / "latecomer.so"
    for part in (whole[:1000], whole[:-100], whole[:-4096].ljust(len(whole), b"\0")):
        target.write_bytes(part)
        assert "cut short" in refusals(site.client)["latecomer.so"]
    target.write_bytes(whole)
    site.train("hours", "late", "late | ridge")
    answer = site.ask("hours", "late")

    shutil.copy(target, folder / "twin.so")
    shutil.copy(ARRIVALS / "aborting.so", folder)
    shutil.copy(BUILD / "tests/engine/faulty/from_the_future.so", folder)
    (folder / "notes.so").write_text("Not a library.")
    target.write_bytes(b"")
    reasons = {
        "aborting.so": "ends the process, with signal 6",
        "from_the_future.so": "built for plugin ABI 99",
        "latecomer.so": "has changed since it was loaded",
        "notes.so": "not a shared library",
        "twin.so": f"also provided by {target}",
    }
    lines = [line for line in site.server.run("plugins").stdout.splitlines() if "Refused" in line]
    for line, (file, reason) in zip(lines, reasons.items(), strict=True):
        assert line.startswith(f"Refused {folder / file}: ")
        assert reason in line
    site.train("hours", "late", "late | ridge")
    assert site.ask("hours", "late").open_probability == answer.open_probability
    for reason in (*reasons.values(), "cut short"):
        assert site.server.log().count(reason) == 1

    site.train("hours", "plain")
    with (
        site.another_server("--plugins", tmp_path) as other,
        maitre.connect(other.address) as client,
    ):
        lacking = failure(site.ask, "hours", "late", client)
        assert lacking.code == grpc.StatusCode.FAILED_PRECONDITION
        assert 'late@2: it needs the plugin "latecomer" (version 1)' in str(lacking)
        assert "latecomer" in str(failure(client.promote_model, name="late@1"))
        assert site.serving("hours", "plain", client) == 1
        shutil.copy(ARRIVALS / "latecomer.so", tmp_path)
        wait_for(lambda: other.run("hours", "--model", "late", site.business).returncode == 0)

    shutil.copy(ARRIVALS / "latecomer_2.so", tmp_path / "latecomer.so")
    shutil.copy(ARRIVALS / "aborting.so", tmp_path)
    with site.another_server("--plugins", tmp_path) as other:
        message = other.run("hours", "--model", "late", site.business).stderr
        assert '"latecomer" (version 1), and this server has version 2' in message
        assert other.json("hours", "--model", "plain", site.business)
