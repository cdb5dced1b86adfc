"""Tokens, roles and TLS, on both ports and from the command line."""

import hashlib
import os
import queue
import re
import secrets
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from harness import BIN, PATIENCE_SECONDS, Server, run, wait_for
from wire import HEALTH, PING, REFLECTION, Wire, code_of, log_lines

MAY_PREDICT = {
    "Recommend",
    "BatchRecommend",
    "PredictHours",
    "BatchPredictHours",
    "PredictRecordHours",
    "Ping",
    "ServerReflectionInfo",
}
MAY_EDIT = MAY_PREDICT | {
    "AddEvents",
    "AddReviews",
    "AuditHours",
    "GetDataset",
    "GetModel",
    "ListBusinesses",
    "ListDatasets",
    "ListModels",
    "ListUsers",
    "RecordVerdicts",
    "RemoveRecords",
    "UpdateBusiness",
}
REFUSALS = {"UNAUTHENTICATED", "PERMISSION_DENIED"}
LIST = "/maitre.v1.DatasetService/ListDatasets"
STRONG = "0123456789abcdefghijklmnopqrstuvwxyz"


def add_token(file, name, role):
    result = run(BIN / "maitre-server", "--tokens", file, "--add-token", name, role)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def make_certificate(folder, days=30):
    cert, key = folder / "cert.pem", folder / "key.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = "subjectAltName=IP:127.0.0.1"
    made = run(*command.split(), "-addext", names, "-days", days, "-out", cert, "-keyout", key)
    assert made.returncode == 0, made.stderr
    return cert, key


def maitre(address, *words, **environment):
    return run(BIN / "maitre", "--server", address, *words, env=os.environ | environment)


@pytest.fixture(scope="module")
def guarded(stocked, tmp_path_factory):
    """A server on every address, with TLS and tokens."""
    folder = tmp_path_factory.mktemp("guarded")
    cert, key = make_certificate(folder)
    tokens = {
        role: add_token(folder / "tokens", f"the-{role}", role)
        for role in ("predict", "edit", "admin")
    }
    flags = ("--tls-cert", cert, "--tls-key", key, "--tokens", folder / "tokens", "--workers", 0)
    with Server("--database", stocked, "--http", "0.0.0.0:0", "--log-all-calls", *flags) as server:
        yield SimpleNamespace(
            server=server,
            cert=cert,
            key=key,
            wire=lambda token: Wire(server, cert, token),
            **tokens,
        )


def test_every_rpc_refuses_a_missing_wrong_or_too_low_token(guarded):
    methods = guarded.wire(guarded.predict).methods()
    assert {PING, LIST, REFLECTION} < methods.keys()
    wrong = guarded.admin[:-1] + ("0" if guarded.admin[-1] != "0" else "1")
    strangers = [guarded.wire(token) for token in ("", wrong, guarded.admin[:-1])]
    admin = guarded.wire(guarded.admin)
    lower = [(guarded.wire(guarded.predict), MAY_PREDICT), (guarded.wire(guarded.edit), MAY_EDIT)]
    assert {method.name for method in methods.values()} > MAY_EDIT
    for path, method in methods.items():
        if path.startswith(HEALTH):
            continue
        assert [wire.code(path) for wire in strangers] == ["UNAUTHENTICATED"] * 3, path
        for wire, allowed in lower:
            low = method.name not in allowed
            assert {wire.code(path)} & REFUSALS == ({"PERMISSION_DENIED"} if low else set()), path
            if path.startswith("/maitre."):
                assert (wire.post(path).status == 403) == low, path
        assert admin.code(path) not in REFUSALS | {"UNIMPLEMENTED"}, path
        if path.startswith("/maitre."):
            assert [wire.post(path).status for wire in strangers] == [401] * 3, path
            assert admin.post(path).status not in (401, 403), path


def test_reflection_lists_every_rpc_of_the_proto_files(guarded):
    """So the test above misses none."""
    declared = set()
    for file in (Path(__file__).parents[2] / "protos/maitre/v1").glob("*_service.proto"):
        [service] = re.findall(r"^service (\w+)", file.read_text(), re.M)
        methods = re.findall(r"^ *rpc (\w+)", file.read_text(), re.M)
        declared |= {f"/maitre.v1.{service}/{method}" for method in methods}
    wire = guarded.wire(guarded.admin)
    assert {path for path in wire.methods() if path.startswith("/maitre.")} == declared
    assert wire.code("/maitre.v1.ResultService/Absent") == "UNIMPLEMENTED"


def test_only_health_and_the_dashboards_files_need_no_token(guarded):
    stranger = guarded.wire("")
    assert stranger.serving() and stranger.serving("liveness")
    assert next(stranger.start(HEALTH + "Watch")) == b"\x08\x01"  # SERVING
    statuses = [
        stranger.http("GET", path).status for path in ("/livez", "/readyz", "/", "/metrics")
    ]
    assert statuses == [200, 200, 200, 401]
    assert stranger.post(PING).headers["WWW-Authenticate"] == "Bearer"
    assert guarded.wire(guarded.predict).metric("maitre_tls_expiry_time_seconds") > 0


def test_a_refused_call_changes_nothing(guarded):
    delete, request = "/maitre.v1.ResultService/DeleteModel", b"\x0a\x05hours"
    for wire in map(guarded.wire, ("", guarded.predict, guarded.edit)):
        assert wire.code(delete, request) in REFUSALS
        assert wire.post(delete, {"name": "hours"}).status in (401, 403)
    assert guarded.wire(guarded.admin).code("/maitre.v1.ResultService/GetModel", request) == "OK"


def test_a_token_is_checked_before_the_request_is_parsed(guarded):
    for path in (PING, LIST):
        assert guarded.wire("").code(path, b"\xff") == "UNAUTHENTICATED"
        assert guarded.wire("").post(path, b"{").status == 401
        assert guarded.wire(guarded.admin).code(path, b"\xff") == "INVALID_ARGUMENT"


def test_neither_port_speaks_in_the_clear(guarded):
    assert guarded.server.url.startswith("https://")
    clear = Wire(guarded.server, token=guarded.admin)
    assert clear.code(PING) == "UNAVAILABLE"
    with pytest.raises(ConnectionError):
        clear.http("GET", "/livez")
    assert log_lines(guarded.server)


def test_the_log_names_callers_and_holds_no_token(guarded):
    guarded.wire(guarded.predict).post(LIST, X_Request_Id="low")
    guarded.wire(guarded.admin + "x").code(LIST)
    [line] = [line for line in log_lines(guarded.server) if line.get("request_id") == "low"]
    assert (line["caller"], line["code"]) == ("the-predict", "PERMISSION_DENIED")
    shown = guarded.server.log() + guarded.wire(guarded.admin).http("GET", "/metrics").text
    assert guarded.admin[7:23] not in shown and guarded.predict[7:23] not in shown


def test_the_command_line_uses_tls_and_a_token(guarded, tmp_path):
    address, trust = guarded.server.address, ("--ca-file", guarded.cert)
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbf" + guarded.admin.encode() + b"\r\n")
    assert (
        "sample" in maitre(address, *trust, "datasets", "--token-file", tmp_path / "token").stdout
    )
    low = {"MAITRE_TOKEN": guarded.predict, "MAITRE_CA_FILE": str(guarded.cert)}
    assert "answered in" in maitre(address, "ping", **low).stdout
    assert maitre(address, "hours", "--missing", **low).returncode == 0
    other_ca = ("--ca-file", make_certificate(tmp_path)[0])
    for result, code, advice in (
        (maitre(address, "datasets", **low), 5, "edit or admin token"),
        (maitre(address, *trust, "ping"), 5, "MAITRE_TOKEN"),
        (maitre(address, "ping"), 3, "--tls"),
        (maitre(guarded.server.url, "ping", **low), 2, "not as a URL"),
        (maitre(address, *other_ca, "ping", **low), 3, "certificate"),
        (maitre(address, "--ca-file", tmp_path / "token", "ping"), 2, "no PEM"),
        (maitre(address, *trust, "ping", MAITRE_TOKEN="two\nlines"), 2, "one token"),
    ):
        assert (result.returncode, advice in result.stderr) == (code, True), result.stderr


def test_the_command_line_sends_a_token_in_the_clear_only_to_loopback(stocked, tmp_path):
    token = add_token(tmp_path / "tokens", "me", "admin")
    with Server("--database", stocked, "--tokens", tmp_path / "tokens", "--workers", 0) as server:
        # This reaches the same server, by an address that is not loopback.
        elsewhere = server.address.replace("127.0.0.1", "0.0.0.0")
        environment = {"MAITRE_TOKEN": token, "no_grpc_proxy": "0.0.0.0"}
        assert "--plaintext" in maitre(elsewhere, "ping", **environment).stderr
        assert Wire(server, token=token).metric("maitre_calls_total", method="Ping") == 0
        assert maitre(elsewhere, "ping", "--plaintext", **environment).returncode == 0
        assert maitre(server.address, "ping", **environment).returncode == 0


def test_the_token_file_is_followed(stocked, tmp_path):
    file, first, second = tmp_path / "tokens", secrets.token_urlsafe(), secrets.token_hex(16)
    weak = "weak admin sha256:" + hashlib.sha256(b"secret").hexdigest()
    file.write_bytes(f"\ufeff# Ours\r\n\r\n{weak}\r\n  a\tadmin {first} # old".encode())
    with Server("--database", stocked, "--tokens", file, "--workers", 0) as server:

        def code(token):
            return Wire(server, token=token).code(LIST)

        assert (code(first), code("secret")) == ("OK", "UNAUTHENTICATED")
        added = add_token(file, "b", "admin")
        assert added not in file.read_text()
        wait_for(lambda: code(added) == "OK")
        assert code(first) == "OK"

        file.write_text(f"c admin {second}\n{first} admin a\nb predict {added}\n")
        wait_for(lambda: "line 2" in server.log())
        assert [code(each) for each in (first, second, added)] == [
            "UNAUTHENTICATED",
            "OK",
            "PERMISSION_DENIED",
        ]
        file.unlink()
        wait_for(lambda: "keeping the tokens" in server.log())
        assert code(second) == "OK"
        file.write_text("")
        wait_for(lambda: code(second) == "UNAUTHENTICATED")
        assert code("") == "UNAUTHENTICATED"
        assert first not in server.log()


def test_a_stream_ends_when_its_token_is_removed_or_demoted(stocked, tmp_path):
    file = tmp_path / "tokens"
    tokens = kept, _, demoted = [secrets.token_hex(16) for _ in range(3)]
    file.write_text("".join(f"app admin {token}\n" for token in tokens))
    with Server("--database", stocked, "--tokens", file, "--workers", 0) as server:
        wire, questions = Wire(server), [queue.Queue() for _ in tokens]
        start = wire.channel.stream_stream(REFLECTION)
        streams = [
            start(iter(asked.get, None), PATIENCE_SECONDS, [("authorization", f"Bearer {token}")])
            for token, asked in zip(tokens, questions, strict=True)
        ]
        try:
            wait_for(lambda: Wire(server, token=kept).metric("maitre_calls_running") == 3)
            file.write_text(f"renamed admin {kept}\napp predict {demoted}\n")
            assert [code_of(stream) for stream in streams[1:]] == ["CANCELLED"] * 2
            questions[0].put(b"")
            assert next(streams[0])
            file.write_text("")
            assert code_of(streams[0]) == "CANCELLED"
        finally:
            for asked in questions:
                asked.put(None)


def test_a_renewed_certificate_is_taken_once_it_is_whole(stocked, tmp_path_factory):
    cert, key = make_certificate(tmp_path_factory.mktemp("served"))
    old_cert = Path(shutil.copy(cert, cert.with_name("old.pem")))
    new_cert, new_key = make_certificate(tmp_path_factory.mktemp("new"), days=90)
    flags = ("--tls-cert", cert, "--tls-key", key, "--workers", 0)
    with Server("--database", stocked, *flags) as server:
        connected = Wire(server, old_cert)
        assert connected.code(PING) == "OK"
        old_expiry = connected.metric("maitre_tls_expiry_time_seconds")

        shutil.copy(new_cert, cert)
        wait_for(lambda: "keeping the certificate" in server.log())
        assert (Wire(server, old_cert).code(PING), connected.post(PING).status) == ("OK", 200)

        new_key.replace(key)
        wait_for(lambda: Wire(server, new_cert).code(PING) == "OK")
        assert Wire(server, new_cert).metric("maitre_tls_expiry_time_seconds") > old_expiry
        assert (connected.code(PING), Wire(server, old_cert).code(PING)) == ("OK", "UNAVAILABLE")


def test_an_expired_certificate_is_named_in_the_log(stocked, tmp_path):
    cert, key = make_certificate(tmp_path)
    expired = run("openssl", "x509", "-in", cert, "-key", key, "-days", -1).stdout
    both = tmp_path / "both.pem"
    both.write_text(expired + key.read_text())
    flags = ("--tls-cert", both, "--tls-key", both, "--workers", 0)
    with Server("--database", stocked, *flags) as server:
        assert "the certificate has expired" in server.log()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("# Nobody\n", "holds no token"),
        (f"admin {STRONG}", "line 1: write it as NAME ROLE TOKEN"),
        (f"\n{STRONG} admin me", "line 2: the name comes first"),
        (f"me {STRONG} admin", "predict, edit or admin"),
        (f"me admin {STRONG[:31]}", "too weak"),
        ("me admin " + "abc" * 20, "too weak"),
        (f'me admin "{STRONG}"', "only letters"),
        ("me admin sha256:abcd", "64 hexadecimal"),
        (f"me admin {STRONG}\nyou predict {STRONG}", "line 2: an earlier line"),
    ],
)
def test_a_bad_token_file_is_refused_unquoted(tmp_path, text, complaint):
    (tmp_path / "tokens").write_text(text)
    result = run(BIN / "maitre-server", "--data-dir", tmp_path, "--tokens", tmp_path / "tokens")
    assert (result.returncode, complaint in result.stderr) == (1, True), result.stderr
    assert STRONG[:20] not in result.stderr


def test_a_new_token_file_is_private(tmp_path):
    assert add_token(tmp_path / "tokens", "a", "admin") != add_token(
        tmp_path / "tokens", "a", "admin"
    )
    assert (tmp_path / "tokens").stat().st_mode & 0o777 == 0o600


def test_a_remote_address_needs_both_tls_and_tokens(guarded, tmp_path):
    def start(*flags):
        return run(BIN / "maitre-server", "--data-dir", tmp_path, *flags)

    tls = ("--tls-cert", guarded.cert, "--tls-key", guarded.key)
    for port in ("--listen", "--http"):
        for half in ((), tls, ("--tokens", tmp_path / "tokens")):
            result = start(port, "0.0.0.0:0", *half)
            assert (result.returncode, "--allow-remote" in result.stderr) == (2, True)
    assert "requires --tls-key" in start(*tls[:2]).stderr
    assert "private key of" in start(*tls[:3], make_certificate(tmp_path)[1]).stderr
    assert "no usable PEM" in start("--tls-cert", guarded.key, *tls[2:]).stderr
    assert "cannot read" in start(*tls[:3], tmp_path / "absent").stderr


def test_a_database_password_is_shown_nowhere(stocked):
    url = stocked + " password=open-sesame"
    by_environment = Server("--workers", 0, env=os.environ | {"MAITRE_DATABASE": url})
    with by_environment, Server(f"--database={url}", "--workers", 0) as by_flag:
        for server in (by_environment, by_flag):
            assert server.json("datasets")
            assert "sesame" not in Path(f"/proc/{server.process.pid}/cmdline").read_text()
            assert "sesame" not in server.log()
    for bad in (url + " dbname=absent", url + " unknown=1", "postgresql://me:open-sesame@[/x"):
        result = run(BIN / "maitre-server", "--database", bad, "--listen", "127.0.0.1:0")
        assert (result.returncode, "sesame" in result.stderr) == (1, False)
