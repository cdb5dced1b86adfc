"""The Python package, from the build tree and from pip."""

import os
import pickle
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
import maitre
import pytest
from harness import PYTHON_PATH, ROOT, Server, first_review, run
from maitre import v1
from test_access import add_token, make_certificate


@pytest.fixture
def client(trained):
    with maitre.connect(trained.address) as connected:
        yield connected


def failure(call, *arguments, **fields):
    with pytest.raises(maitre.Error) as caught:
        call(*arguments, **fields)
    return caught.value


def test_the_example_does_the_whole_job(server, sample):
    user = first_review(sample)["user_id"]
    environment = {**os.environ, "MAITRE_SERVER": server.address, "PYTHONPATH": PYTHON_PATH}
    script = ROOT / "clients/examples/python/main_job.py"
    result = run(sys.executable, script, sample, user, env=environment)
    assert result.returncode == 0, result.stderr
    weeks = server.json("hours", "--missing")
    assert weeks
    for week in weeks:
        assert f"{week['name']} is open {week.get('openingHours', '')}\n" in result.stdout
    picks = server.json("recommend", "--limit", 5, "--", user)[0]["recommendations"]
    assert re.findall("likely to like (.*)", result.stdout) == [pick["name"] for pick in picks]


def test_a_folder_is_imported_as_the_command_line_would(client, trained, tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "business.json").write_text('{"business_id": "b", "name": "Café"}\n')
    (tmp_path / "deep/r.csv").write_text("business_id,user_id,marks,text\nb,u,4,Fine.\n")
    (tmp_path / ".hidden.json").write_text("{broken")
    summary = client.import_files("py-folder", tmp_path, columns={"stars": "marks"})
    assert (summary.business_count, summary.review_count) == (1, 1)
    trained.json("import", "py-folder", tmp_path, "--column", "stars=marks")
    assert client.get_dataset(name="py-folder").revision == 1

    with pytest.raises(FileNotFoundError, match="absent"):
        client.import_files("py-absent", tmp_path, tmp_path / "absent")


def test_an_exception_among_the_requests_reaches_the_caller_and_stores_nothing(client):
    def requests():
        yield v1.ImportDatasetRequest(start={"dataset": "py-broken"})
        yield v1.ImportDatasetRequest(records={"businesses": [{"business_id": "b"}]})
        raise OSError("the disk failed")

    with pytest.raises(OSError, match="the disk failed"):
        client.import_dataset(requests())
    assert failure(client.get_dataset, name="py-broken").code == grpc.StatusCode.NOT_FOUND


def test_lists_and_streams_give_every_item_in_order(client, sample):
    models = list(client.list_models(page_size=1))
    assert len(models) >= 2
    assert models == list(client.list_models.page().models)

    user = first_review(sample)["user_id"]
    answers = client.batch_recommend(v1.RecommendRequest(user_id=user, limit=n) for n in (3, 1, 2))
    assert [len(answer.recommendations) for answer in answers] == [3, 1, 2]


def test_errors_are_plain_and_can_cross_processes(client):
    error = pickle.loads(pickle.dumps(failure(client.predict_hours, business_id="nowhere")))
    assert error.code == grpc.StatusCode.NOT_FOUND
    assert str(error).startswith("NOT_FOUND: ") and "nowhere" in error.message


def test_waiting_raises_unless_the_operation_succeeds(client, tmp_path):
    slow = client.evaluate(task="HOURS", dataset="sample")
    assert failure(client.wait, slow, timeout=0.01).code == grpc.StatusCode.DEADLINE_EXCEEDED
    client.cancel_operation(id=slow.id)
    assert failure(client.wait, slow).code == grpc.StatusCode.CANCELLED

    (tmp_path / "business.json").write_text('{"business_id": "b", "categories": "Restaurants"}\n')
    client.import_files("py-bare", tmp_path)
    doomed = client.train(task="HOURS", dataset="py-bare", name="py-bare")
    assert failure(client.wait, doomed).message == client.get_operation(id=doomed.id).error.message


def test_waiting_outlasts_a_lost_connection():
    """A stand-in server, since a real one cannot be made to fail at an exact message."""
    calls = []

    def watch(request, context):
        calls.append(dict(context.invocation_metadata())["authorization"])
        if len(calls) != 2:
            yield v1.Operation(id=1, done=len(calls) == 3, progress=len(calls) / 3)
        if len(calls) < 3:
            context.abort(grpc.StatusCode.UNAVAILABLE, "stopping")

    handler = grpc.unary_stream_rpc_method_handler(watch, None, v1.Operation.SerializeToString)
    service = {"WatchOperation": handler}
    handlers = [grpc.method_handlers_generic_handler("maitre.v1.LearningService", service)]
    stand_in = grpc.server(ThreadPoolExecutor(1), handlers)
    port = stand_in.add_insecure_port("127.0.0.1:0")
    stand_in.start()
    with maitre.connect(f"127.0.0.1:{port}", token="secret") as client:
        assert client.wait(v1.Operation(id=1)).progress == 1
    stand_in.stop(None).wait()
    assert calls == ["Bearer secret"] * 3


def test_it_speaks_tls_with_a_token_from_the_environment(tmp_path, monkeypatch):
    cert, key = make_certificate(tmp_path)
    token = add_token(tmp_path / "tokens", "app", "predict")
    flags = ("--tls-cert", cert, "--tls-key", key, "--tokens", tmp_path / "tokens")
    monkeypatch.setenv("MAITRE_TOKEN", token)
    monkeypatch.setenv("MAITRE_CA_FILE", str(cert))
    with Server("--data-dir", tmp_path / "data", *flags) as server:
        with maitre.connect(server.address) as client:
            client.ping()
            assert failure(client.delete_dataset, name="a").code.name == "PERMISSION_DENIED"
        with maitre.connect(server.address, token="") as client:
            assert failure(client.ping).code.name == "UNAUTHENTICATED"
        with maitre.connect(server.address, ca_file="", tls=True, retries=False) as client:
            assert failure(client.ping).code.name == "UNAVAILABLE"


def test_pip_installs_it_from_a_git_url(trained, tmp_path):
    source = tmp_path / "source"
    for folder in ("clients/python", "protos"):
        shutil.copytree(ROOT / folder, source / folder, symlinks=True)
    git = ("git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@localhost")
    for step in (["init"], ["add", "."], ["commit", "--message=Test"]):
        assert run(*git, *step).returncode == 0
    installed = run(
        *(
            sys.executable,
            "-m",
            "pip",
            "install",
            "--no-index",
            "--no-build-isolation",
            "--no-deps",
        ),
        *("--target", tmp_path / "site", f"git+file://{source}#subdirectory=clients/python"),
        env={**os.environ, "PROTOC": "protoc"},
    )
    assert installed.returncode == 0, installed.stderr
    shutil.rmtree(source)

    assert (tmp_path / "site/maitre/py.typed").exists()
    script = (
        f"import maitre; print(maitre.connect('{trained.address}').get_model(name='hours').name)"
    )
    assert run(sys.executable, "-c", script, cwd=tmp_path / "site").stdout == "hours\n"
