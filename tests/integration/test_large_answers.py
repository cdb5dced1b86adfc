"""A client with gRPC's default limit of 4 MB can read every list and every operation."""

import json

import grpc
import maitre
import pytest
from harness import Server
from maitre import v1

WORDS = " ".join(f"word{number}" for number in range(7000))


@pytest.fixture(scope="module")
def site(tmp_path_factory, sample):
    with Server("--data-dir", tmp_path_factory.mktemp("large"), "--workers", 0) as server:
        server.json("import", "d", sample)
        yield server


@pytest.fixture
def client(site):
    with maitre.Client(grpc.insecure_channel(site.address)) as plain:
        yield plain


def paper(name=""):
    return v1.Candidate(name=name, preset="paper", settings={"positive_words": WORDS})


def test_operations_with_word_lists_come_in_pages(client):
    ids = [client.train(task="TASTE", dataset="d", candidate=paper()).id for _ in range(80)]
    for size in (0, 1000):
        listed = list(client.list_operations(page_size=size))
        assert [operation.id for operation in listed][-80:] == ids[::-1]
        assert sum(operation.ByteSize() for operation in listed) > 4 << 20
    for each in ids:
        client.cancel_operation(id=each)


def test_large_businesses_come_in_pages(site, client):
    ids = [f"b{number:03}" for number in range(100)]
    lines = [
        json.dumps({"business_id": id_, "name": "Nook", "address": "x" * 60_000}) for id_ in ids
    ]
    site.json("import", "wordy", "-", input="\n".join(lines))
    assert [each.business.business_id for each in client.list_businesses(dataset="wordy")] == ids


def test_work_whose_operation_could_not_be_read_is_refused(client):
    candidates = [paper(f"candidate {number}") for number in range(40)]
    with pytest.raises(maitre.Error, match="fewer candidates") as caught:
        client.evaluate(task="TASTE", dataset="d", candidates=candidates)
    assert caught.value.code == grpc.StatusCode.INVALID_ARGUMENT
    taken = client.evaluate(task="TASTE", dataset="d", candidates=candidates[:15])
    client.cancel_operation(id=taken.id)
