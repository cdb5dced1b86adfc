"""Writes that are acknowledged, repeated or kept waiting, and the answers that follow them."""

import contextlib
import json
import re
import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import maitre
import pytest
from deployment import WEAK, Deployment
from harness import BIN, PATIENCE_SECONDS, Server, first_review, run, wait_for
from maitre import v1
from postgres import Postgres, on_hosts
from wire import Wire

# What a call gets that must not wait for another client. Only a hang reaches it.
SOON = 30


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("writes")) as deployment:
        yield deployment


@pytest.fixture
def name(site, request):
    """Of a dataset and a model of tastes that are this test's own."""
    name = re.sub(r"\W", "-", request.node.name)[-50:].strip("-_")
    site.server.json("import", name, site.sample)
    site.train("taste", name, WEAK["taste"], dataset=name)
    return name


def failure(call, *arguments, **fields):
    with pytest.raises(maitre.Error) as caught:
        call(*arguments, **fields)
    return caught.value


def thumb(dataset, business, stars=5, request_id="", **fields):
    review = v1.Review(business_id=business, user_id="thumber", stars=stars, **fields)
    return v1.AddReviewsRequest(dataset=dataset, reviews=[review], request_id=request_id)


def thumbs_in(client, dataset):
    reviews = [each for part in client.export_dataset(dataset=dataset) for each in part.reviews]
    theirs = [review for review in reviews if review.user_id == "thumber"]
    return [review.stars for review in sorted(theirs, key=lambda review: review.date.seconds)]


def is_ready(server):
    return Wire(server).http("GET", "/readyz").status == 200


def test_a_server_that_cannot_catch_up_refuses_what_it_would_get_wrong(site, name):
    site.train("taste", "bystander", WEAK["taste"], dataset="d2")
    assert site.ask("taste", name).rating_count > 0
    untouched = site.ask("taste", "bystander")

    # The server reads this table to catch up, and the erasure does not.
    with site.without_table("promotions"):
        revision = site.client.erase_user(dataset=name, user_id=site.user).revision
        refused = failure(site.ask, "taste", name)
        assert refused.code == grpc.StatusCode.UNAVAILABLE
        assert "has not caught up" in refused.message and "promotions" in refused.message
        assert not is_ready(site.server)
        assert site.ask("taste", "bystander") == untouched

    answer = site.ask("taste", name)
    assert (answer.rating_count, answer.provenance.revision) == (0, revision)
    wait_for(lambda: is_ready(site.server))


def test_an_erased_user_is_not_served_for_want_of_memory(tmp_path):
    run(BIN / "maitre-sample", tmp_path / "sample", "--restaurants", 4000)
    user = first_review(tmp_path / "sample")["user_id"]
    with (
        Server("--data-dir", tmp_path / "data") as server,
        maitre.connect(server.address, retries=False) as client,
    ):
        server.json("import", "d", tmp_path / "sample")
        server.json("train", "taste", "--dataset", "d", "--pipeline", WEAK["taste"])
        assert client.recommend(user_id=user).rating_count > 0
        client.erase_user(dataset="d", user_id="nobody")  # Starts the threads that it needs.
        assert is_ready(server)

        pid = server.process.pid
        used = int(re.search(r"VmData:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) << 10
        resource.prlimit(pid, resource.RLIMIT_DATA, (used + (4 << 20), resource.RLIM_INFINITY))
        client.erase_user(dataset="d", user_id=user)
        assert "out of memory" in failure(client.recommend, user_id=user).message
        # With no memory for a thread, it closes the connection, which a probe takes as a no too.
        with contextlib.suppress(ConnectionResetError):
            assert not is_ready(server)

        resource.prlimit(pid, resource.RLIMIT_DATA, (resource.RLIM_INFINITY,) * 2)
        wait_for(lambda: is_ready(server))
        assert client.recommend(user_id=user).rating_count == 0


def test_revisions_that_a_failover_lost_are_not_served(site):
    ids = [each["business_id"] for each in site.records("business")]
    another = next(each for each in ids if each != site.business)
    with Postgres() as primary:
        database = primary.new_database()
        with Server("--database", database) as first:
            first.json("import", "d", site.sample)
            first.json("train", "taste", "--dataset", "d", "--pipeline", WEAK["taste"])
        with primary.standby() as standby:
            standby.stop()
            with (
                Server("--database", on_hosts(database, primary, standby)) as server,
                maitre.connect(server.address) as client,
            ):
                assert client.add_reviews.send(thumb("d", site.business)).revision == 2
                assert client.recommend(user_id="thumber").rating_count == 1

                # While this server is paused, another makes a second revision 2.
                with paused(server):
                    primary.stop()
                    standby.start()
                    standby.promote()
                    with Server("--database", on_hosts(database, standby)) as other:
                        [update] = other.json("update", "d", "--closed", "--", another)
                        assert update["revision"] == 2
                assert client.update_business.send(renaming("d", another)).revision == 3
                assert client.recommend(user_id="thumber").rating_count == 0


@contextlib.contextmanager
def paused(server):
    run("kill", "-STOP", server.process.pid)
    try:
        yield
    finally:
        run("kill", "-CONT", server.process.pid)


def renaming(dataset, business, to="Renamed", request_id=""):
    return v1.UpdateBusinessRequest(
        dataset=dataset,
        business={"business_id": business, "name": to},
        update_mask={"paths": ["name"]},
        request_id=request_id,
    )


def test_a_retried_thumb_is_neither_doubled_nor_put_after_a_later_one(site, name):
    send = site.client.add_reviews.send
    bare = thumb(name, site.business, request_id="bare")
    with ThreadPoolExecutor(6) as pool:
        first, *retries = pool.map(send, [bare] * 6)
    assert retries == [first] * 5
    assert thumbs_in(site.client, name) == [5]

    up = thumb(name, site.business, 5, "up", review_id="theirs")
    answer = send(up)
    send(thumb(name, site.business, 1, "down", review_id="theirs"))
    with site.another_server() as other, maitre.connect(other.address) as client:
        assert client.add_reviews.send(up) == answer
    assert thumbs_in(site.client, name) == [5, 1]

    refused = failure(send, thumb(name, site.business, 2, "up"))
    assert refused.code == grpc.StatusCode.INVALID_ARGUMENT
    assert "used for a different request" in refused.message
    assert "128 bytes" in failure(send, thumb(name, site.business, 2, "x" * 129)).message


def test_every_other_write_is_safe_to_retry(site, name, tmp_path):
    client = site.client
    for _ in range(3):
        site.train("taste", name, WEAK["taste"], dataset=name)
    file = tmp_path / "name.json"

    def import_name(to, request_id):
        file.write_text(json.dumps({"business_id": site.business, "name": to}))
        return client.import_files(name, file, request_id=request_id)

    def verdict(kind, request_id):
        check = {"business_id": site.business, "verdict": kind, "opening_hours": "Mo 09:00-17:00"}
        return client.record_verdicts(dataset=name, checks=[check], request_id=request_id)

    writes = [
        lambda key: import_name("First", key),
        lambda key: client.update_business.send(renaming(name, site.business, "Second", key)),
        lambda key: verdict("CLOSED_FOR_GOOD", key),
        lambda key: verdict("CORRECTED", key),
        lambda key: import_name("Third", key),
        lambda key: client.erase_user(dataset=name, user_id=site.user, request_id=key),
        lambda key: client.promote_model(name=f"{name}@4", alias="trial", request_id=key),
        lambda key: client.delete_alias(name=f"{name}@trial", request_id=key),
        lambda key: client.promote_model(name=f"{name}@4", request_id=key),
        lambda key: client.roll_back_model(name=name, request_id=key),
        lambda key: client.delete_model(name=f"{name}@4", request_id=key),
        lambda key: client.prune_model(name=name, keep=1, request_id=key),
    ]

    def state():
        models = [each for each in client.list_models() if each.name == name]
        return client.get_dataset(name=name), models

    answers = [write(f"id-{n}") for n, write in enumerate(writes)]
    after = state()
    for n, write in enumerate(writes):
        assert write(f"id-{n}") == answers[n], n
        assert state() == after, n
    assert "different request" in failure(import_name, "Other", "id-0").message

    # A new dataset of the same name has had none of the old one's writes, but for its deletion.
    client.import_files("doomed", file, request_id="nightly")
    client.delete_dataset(name="doomed", request_id="once")
    client.import_files("doomed", file, request_id="nightly")
    client.delete_dataset(name="doomed", request_id="once")
    assert client.get_dataset(name="doomed").business_count == 1


def test_old_receipts_are_forgotten(site, name):
    for request_id in ("old", "young"):
        site.client.add_reviews.send(thumb(name, site.business, request_id=request_id))
    site.sql("UPDATE receipts SET create_time = now() - interval '25h' WHERE request_id = 'old'")
    left = f"SELECT request_id FROM receipts WHERE target = 'dataset {name}'"
    wait_for(lambda: site.sql(left) == "young")


@pytest.mark.parametrize("flags", [(), ("--dry-run",)], ids=["real", "dry"])
def test_a_paused_import_holds_up_no_other_write(site, name, flags):
    lines = [{"business_id": site.business, "text": f"{n} " * 300} for n in range(3000)]
    lines.append({"business_id": site.business, "user_id": site.user, "text": "Erased meanwhile."})
    command = [BIN / "maitre", "--server", site.server.address, "--json", "import", name, "-"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, *flags], **pipes) as importer:
        print(*map(json.dumps, lines), sep="\n", file=importer.stdin, flush=True)
        wait_for(lambda: site.sql("SELECT count(*) FROM pg_stat_progress_copy") == "1")

        assert site.client.add_reviews.send(thumb(name, site.business), SOON).revision == 2
        erasure = v1.EraseUserRequest(dataset=name, user_id=site.user)
        assert site.client.erase_user.send(erasure, SOON).revision == 3
        before = site.client.get_dataset(name=name).review_count

        summary = json.loads(importer.communicate("", PATIENCE_SECONDS)[0])
    assert (summary["reviewCount"], summary["reviewsOfErasedUsers"]) == (before + 3000, 1)
    assert site.client.get_dataset(name=name).revision == (3 if flags else 4)


def test_writes_that_wait_for_one_dataset_leave_room_for_all_else(site, name):
    site.train("taste", name, WEAK["taste"], dataset=name)
    add = Wire(site.server).channel.unary_unary("/maitre.v1.DatasetService/AddReviews")
    pipe = subprocess.PIPE
    with subprocess.Popen(["psql", "-XqAt", site.url], stdin=pipe, stdout=pipe, text=True) as psql:
        turn = f"SELECT pg_advisory_lock(hashtextextended('maitre dataset {name}', 0));"
        print(turn, file=psql.stdin, flush=True)
        psql.stdout.readline()
        calls = [add.future(thumb(name, site.business).SerializeToString()) for _ in range(260)]
        wait_for(lambda: any(call.done() for call in calls))
        wait_for(lambda: Wire(site.server).metric("maitre_calls_running") >= 128)

        assert site.client.roll_back_model(name=name).version == 1
        site.client.add_reviews.send(thumb("d2", site.other_business), SOON)
    codes = [call.code() for call in calls]
    assert set(codes) == {grpc.StatusCode.OK, grpc.StatusCode.RESOURCE_EXHAUSTED}
    assert len(thumbs_in(site.client, name)) == codes.count(grpc.StatusCode.OK) >= 128
    assert site.client.get_dataset(name=name).revision < 10  # They shared their revisions.


def test_paused_exports_hold_no_connection(site):
    lines = [{"business_id": "b", "text": f"{n} " * 1500} for n in range(4000)]
    site.server.json("import", "bulky", "-", input="\n".join(map(json.dumps, lines)))
    command = [BIN / "maitre", "--server", site.server.address, "export", "bulky"]
    with contextlib.ExitStack() as stack:
        for _ in range(17):
            exporter = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            stack.callback(exporter.kill)
            assert exporter.stdout.read(1) == b"{"
        site.client.add_reviews.send(thumb("bulky", "b"), SOON)
        site.client.delete_dataset.send(v1.DeleteDatasetRequest(name="bulky"), SOON)
    assert "bulky" not in [dataset.name for dataset in site.client.list_datasets()]
