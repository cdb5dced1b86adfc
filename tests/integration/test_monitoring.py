"""Metrics, the log and health."""

import json
import re

import pytest
from harness import QUICK, ROOT, Server, first_review, wait_for
from wire import PING, Wire, log_lines

HOURS = "/maitre.v1.PredictionService/PredictHours"
GET = "/maitre.v1.DatasetService/GetDataset"


@pytest.fixture
def joined(stocked):
    with Server("--database", stocked, "--workers", 0) as server:
        yield server


def calls(server):
    return [line for line in log_lines(server) if line["msg"] == "call"]


def test_metrics_count_calls_of_every_kind(joined, sample):
    wire = Wire(joined)
    for _ in range(3):  # The first is deferred, and the others are answered at once.
        assert wire.post(HOURS, {"businessId": first_review(sample)["business_id"]}).status == 200
    assert (wire.code(HOURS), wire.post(HOURS, b"{").status) == ("INVALID_ARGUMENT", 400)
    assert wire.code(HOURS, b"\xff") == "INVALID_ARGUMENT"
    assert wire.code(GET, b"\x0a\x06absent") == "NOT_FOUND"
    assert wire.code("/maitre.v1.DatasetService/Invented") == "UNIMPLEMENTED"
    joined.json("hours", "--missing")
    for method, code, count in (
        ("PredictHours", "OK", 3),
        ("PredictHours", "INVALID_ARGUMENT", 3),
        ("GetDataset", "NOT_FOUND", 1),
        ("BatchPredictHours", "OK", 1),
    ):
        assert wire.metric("maitre_calls_total", method=method, code=code) == count
    assert wire.metric("maitre_call_duration_seconds_bucket", method="PredictHours", le="+Inf") == 6
    wait_for(lambda: wire.metric("maitre_operations", state="SUCCEEDED") == 1)
    assert wire.metric("process_resident_memory_bytes") > 1e6

    text = wire.http("GET", "/metrics").text
    assert "Invented" not in text
    manual = (ROOT / "docs/monitoring.md").read_text()
    assert [name for name in re.findall(r"# TYPE (\w+)", text) if f"`{name}" not in manual] == []


def test_request_ids_are_returned_and_logged(joined):
    wire = Wire(joined)

    def by_grpc(*metadata):
        future = wire.channel.unary_unary(GET).future(b"", metadata=metadata)
        return dict(future.trailing_metadata())["x-request-id"]

    ids = [
        by_grpc(("x-request-id", "mine-1")),
        wire.post(GET, X_Request_Id="mine-2").headers["x-request-id"],
        by_grpc(),
        by_grpc(("x-request-id", 'a" level=error')),
        wire.post(GET, X_Request_Id="a%0d%0ab").headers["x-request-id"],
    ]
    assert ids[:2] == ["mine-1", "mine-2"] and len(set(ids)) == 5
    assert all(re.fullmatch("[0-9a-f]{16}", made) for made in ids[2:])
    assert [line["request_id"] for line in calls(joined)] == ids
    assert all("127.0.0.1" in line["peer"] for line in calls(joined))


def test_the_log_passes_over_predictions_and_floods(joined):
    wire = Wire(joined)
    assert wire.code(PING) == "OK" and joined.json("hours", "--missing") and joined.json("models")
    joined.json("export", "sample")
    assert [(line["method"], line["code"]) for line in calls(joined)] == [("ExportDataset", "OK")]
    wait_for(lambda: [wire.code(HOURS) for _ in range(30)] and "unlogged=" in joined.log())


def test_no_review_text_is_logged(sample, tmp_path):
    secret = "xyzzy ate here"
    review = first_review(sample) | {"text": secret, "review_id": "new"}
    with Server("--data-dir", tmp_path, "--log-all-calls") as server:
        wire = Wire(server)
        server.json("import", "d", sample)
        server.json("import", "d", "-", input=json.dumps(review))
        server.json("train", "hours", "--dataset", "d", "--pipeline", QUICK)
        assert wire.post(HOURS, {"reviews": [{"text": secret}]}).status == 200
        for fault in ({"stars": secret}, {"date": secret}, {"text": secret + "\0"}):
            server.run("import", "d", "-", input=json.dumps(review | fault))
        assert wire.post(HOURS, {"reviews": secret}).status == 400
        assert secret in wire.post(HOURS, {secret: 1}).text
        assert secret in wire.post(HOURS, {"businessId": secret}).text
        assert {"ImportDataset", "PredictHours"} <= {line["method"] for line in calls(server)}
        assert "xyzzy" not in server.log() + (tmp_path / "postgres.log").read_text()


def test_a_server_stays_ready_to_predict_without_its_database_if_it_has_a_model(
    sample, tmp_path_factory
):
    folder = tmp_path_factory.mktemp("down")
    url = f"host={folder}/postgres user=maitre dbname=postgres"
    question = {"businessId": first_review(sample)["business_id"]}
    with Server("--data-dir", folder) as owner, Server("--database", url) as server:
        owner.json("import", "d", sample)
        owner.json("train", "hours", "--dataset", "d", "--pipeline", QUICK)
        with Server("--database", url) as unused:
            warm, cold = Wire(server), Wire(unused)
            answer = warm.post(HOURS, question).json
            assert warm.metric("maitre_models_loaded") == warm.metric("maitre_database_up") == 1
            assert warm.metric("maitre_models_loaded_bytes") > 0
            owner.stop()
            wait_for(lambda: warm.metric("maitre_database_up") == 0 and not warm.serving())
            wait_for(lambda: not cold.serving("predictions"))
            assert warm.post(HOURS, question).json == answer
            assert warm.post(GET, {"name": "d"}).status == 503
            assert warm.serving("predictions") and cold.serving("liveness")
            checks = [
                each.http("GET", path)
                for each in (warm, cold)
                for path in ("/readyz", "/readyz/predictions", "/livez")
            ]
            assert [check.status for check in checks] == [503, 200, 200, 503, 503, 200]
            owner.start()
            wait_for(lambda: cold.serving() and cold.http("GET", "/readyz").status == 200)
