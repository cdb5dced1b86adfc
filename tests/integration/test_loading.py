"""What a server holds in memory: swaps under load, its budget, damage, and plugins that arrive."""

import functools
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
import maitre
import pytest
from deployment import TASKS, WEAK, Deployment
from harness import BUILD, ROOT, children, has_ended, wait_for
from postgres import locked
from wire import Wire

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


@pytest.fixture
def own_site(tmp_path):
    """One with no damaged version, which a server would read again at any moment."""
    with Deployment(tmp_path) as deployment:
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
        slow = {"hours": {"known_opening_hours": "Su off"}, "taste": {"reasons": True, "limit": 1}}
        questions = [
            functools.partial(site.ask, task, model, client, **more)
            for model, more in ((name, {}), (f"{name}@live", {}), (name, slow[task]))
        ]

        def swap(count):
            return swap_under_load(
                lambda version: client.promote_model(name=f"{name}@{version}"),
                questions,
                count,
                pause_seconds=0.01,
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
    site.promote_unannounced(name, 3)
    site.server.json("update", "d2", site.other_business, "--closed")
    assert site.server.json("models", "show", name)[0]["version"] == 3
    assert site.ask(task, name) == before
    with site.another_server() as fresh, maitre.connect(fresh.address) as client:
        for _ in range(3):
            assert site.ask(task, name, client) == before
            assert "damaged" in str(failure(site.ask, task, f"{name}@3", client))
            revision = site.write_unannounced("d2")
            assert failure(site.ask, task, name, client, min_revision=revision + 1)
        assert fresh.log().count(f"refused {name}@3") == 1

        # A promotion has every server read the repaired artifact, however long it meant to wait.
        site.damage(name, 3)
        site.server.json("models", "promote", f"{name}@3")
        assert site.serving(task, name) == 3
        failure(site.ask, task, "absent", client)  # Sends it to the database now.
        assert site.serving(task, name, client) == 3


def test_a_version_that_a_fault_of_the_database_kept_out_is_tried_again(site):
    site.train("hours", "unlucky")
    with site.without_table("model_chunks"):
        assert "model_chunks" in str(failure(site.ask, "hours", "unlucky"))
    wait_for(lambda: site.server.run("hours", "--model", "unlucky", site.business).returncode == 0)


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


def test_a_version_that_was_tried_and_not_promoted_leaves_memory(site):
    for _ in range(2):
        site.train("hours", "tried", WEAK["hours"])
    site.sql("ALTER TABLE promotions ADD CONSTRAINT frozen CHECK (alias <> 'frozen')")
    with site.another_server() as server, maitre.connect(server.address) as client:
        assert site.serving("hours", "tried", client) == 2
        failure(client.promote_model, name="tried@1", alias="frozen")
        assert Wire(server).metric("maitre_model_loads_total") == 2
        wait_for(lambda: Wire(server).metric("maitre_models_loaded") == 1)
        assert site.serving("hours", "tried", client) == 2
        assert Wire(server).metric("maitre_model_loads_total") == 2


def test_first_requests_share_one_load_while_the_dataset_changes(own_site):
    site = own_site
    site.server.json("import", "busy", site.sample)
    site.train("taste", "busy", WEAK["taste"], dataset="busy")
    waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
    with (
        site.another_server() as server,
        maitre.connect(server.address) as client,
        ThreadPoolExecutor() as pool,
    ):
        answers = []
        with locked(site.url, "model_chunks"):
            for closed in ("--closed", "--reopened", "--closed"):
                site.server.json("update", "busy", site.business, closed)
                failure(site.ask, "taste", "absent", client)  # Sends it to the database now.
                answers.append(pool.submit(site.ask, "taste", "busy", client))
                wait_for(lambda: site.sql(waiting) != "0")
            assert site.sql(waiting) == "1"
        assert [answer.result().provenance.revision for answer in answers][::2] == [2, 4]
        wait_for(lambda: Wire(server).metric("maitre_models_loaded") == 1)


def test_to_have_no_model_of_hours_sends_no_request_to_the_database(site):
    site.train("taste", "alone", WEAK["taste"])
    noon = {"open_at_local_time": {"day": "FRIDAY", "clock": "12:00"}}
    answer = site.ask("taste", "alone", filter=noon)
    with site.without_table("models"):
        assert site.ask("taste", "alone", filter=noon) == answer


def refusals(client):
    return {each.file.rpartition("/")[2]: each.reason for each in client.list_plugins().refusals}


def test_a_plugin_that_hangs_holds_up_neither_a_promotion_nor_a_stop(site, tmp_path):
    for _ in range(2):
        site.train("hours", "unhindered", WEAK["hours"])
    with (
        site.another_server("--plugins", tmp_path) as other,
        maitre.connect(other.address) as client,
    ):
        assert site.serving("hours", "unhindered", client) == 2
        shutil.copy(ARRIVALS / "hanging.so", tmp_path)
        [trial] = wait_for(lambda: children(other.process.pid, "exe"))
        site.server.json("models", "promote", "unhindered@1")
        wait_for(lambda: site.serving("hours", "unhindered", client) == 1)
        assert not has_ended(trial)
        assert refusals(client) == {"hanging.so": "it hangs while it is loaded"}
        assert has_ended(trial)

        shutil.copy(ARRIVALS / "hanging.so", tmp_path / "second.so")
        [trial] = wait_for(lambda: children(other.process.pid, "exe"))
        assert other.stop() == 0
        assert "stopped during its trial" in other.log()
        assert has_ended(trial)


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
