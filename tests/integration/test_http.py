"""The RPCs as JSON, and what the HTTP port refuses."""

import contextlib
import gzip
import json
import random
from http.client import HTTPException

import pytest
from harness import BIN, Server, first_review, run
from wire import PING, Wire

HOURS = "/maitre.v1.PredictionService/PredictHours"
BATCH = "/maitre.v1.PredictionService/BatchPredictHours"
HEAD = f"POST {PING} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n".encode()


@pytest.fixture(scope="module")
def site(stocked):
    with Server("--database", stocked, "--workers", 0, "--http-name", "Maitre.Test") as server:
        yield server


@pytest.fixture
def wire(site):
    return Wire(site)


def converse(wire, request):
    """All that the server says until it closes the connection."""
    with wire.socket() as connection:
        connection.sendall(request)
        return connection.makefile("rb").read()


def test_answers_equal_those_of_the_command_line(site, wire, sample):
    business = first_review(sample)["business_id"]
    assert [wire.post(HOURS, {"businessId": business}).json] == site.json("hours", business)
    weeks = wire.post(BATCH, {"selection": "ALL"})
    assert weeks.headers["Content-Type"] == "application/x-ndjson"
    assert [json.loads(line) for line in weeks.text.splitlines()] == site.json("hours", "--all")


def test_a_stream_that_fails_midway_ends_with_its_error(wire):
    weeks = [json.loads(line) for line in wire.post(BATCH, {"selection": "ALL"}).text.splitlines()]
    ids = [week["businessId"] for week in weeks] * 4 + ["absent"]
    reply = wire.post(BATCH, {"businessIds": ids})
    lines = [json.loads(line) for line in reply.text.splitlines()]
    assert (reply.status, lines[0], lines[-1]["error"]["code"]) == (200, weeks[0], 5)


@pytest.mark.parametrize(
    ("path", "body", "headers", "status", "words"),
    [
        (HOURS, {"businessId": "absent"}, {}, 404, "absent"),
        (BATCH, {"model": "absent", "selection": "ALL"}, {}, 404, "absent"),
        (HOURS, {"busines": "x"}, {}, 400, "any of: model, dataset, businessId"),
        (HOURS, {"minRevision": "many"}, {}, 400, "many"),
        (HOURS, b'{"model": "\xff\x1b', {}, 400, "JSON object"),
        (HOURS, b'{"reviews":' + b"[" * 100_000, {}, 400, "nested"),
        (PING, b" " * (5 << 20), {}, 413, "4 MB"),
        (PING, [b" " * (1 << 20)] * 5, {}, 413, "4 MB"),
        (PING, gzip.compress(b" " * (64 << 20), 1), {"Content_Encoding": "gzip"}, 413, "4 MB"),
        (PING, b"{}", {"Content_Type": "text/plain"}, 415, "application/json"),
        (PING, b"{}", {"X_Timeout": "soon"}, 400, "250ms"),
        (PING, b"{}", {f"X_{i}": "x" * 4000 for i in range(10)}, 400, "too large"),
        ("/maitre.v1.DatasetService/ImportDataset", b"{}", {}, 501, "by gRPC"),
        ("/maitre.v1.PredictionService/Absent", b"{}", {}, 404, "nothing at this path"),
        ("/" + "a" * 8000, b"{}", {}, 404, "nothing at this path"),
    ],
    ids=lambda value: str(value)[-20:] if type(value) in (int, str) else "",
)
def test_errors_are_json_and_name_the_cause(wire, path, body, headers, status, words):
    reply = wire.post(path, body, **headers)
    assert (reply.status, words in reply.json["message"]) == (status, True), reply.text
    assert reply.json["code"] > 0


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost:1", "Host": "localhost:2"}, 403),
        ({"Origin": "http://maitre.test:1", "Host": "maitre.test:2"}, 403),
        ({"Origin": "http://127.0.0.1:1", "Host": "localhost:2"}, 403),
        ({"Origin": "http://other.test:8080", "Host": "maitre.test"}, 403),
        ({"Sec_Fetch_Site": "cross-site"}, 403),
        ({"Sec_Fetch_Site": "same-site"}, 403),
        # A name that its owner has pointed at the server.
        ({"Host": "other.test", "Origin": "http://other.test"}, 403),
        ({"Host": "localhost.other.test", "Sec_Fetch_Site": "same-origin"}, 403),
        ({"Host": "localhost:2", "Origin": "http://localhost:2"}, 200),
        ({"Host": "[::1]:2"}, 200),
        # Behind proxies that keep the Host, or rewrite it.
        ({"Host": "maitre.test", "Origin": "https://maitre.test"}, 200),
        ({"Host": "maitre.test", "Origin": "http://maitre.test:8080"}, 200),
        ({"Host": "maitre.test:8080", "Origin": "http://maitre.test:8080"}, 200),
        ({"Origin": "http://maitre.test:8080"}, 200),
        ({"Origin": "http://proxy.test:8080", "X_Forwarded_Host": "proxy.test"}, 200),
        ({"Origin": "http://proxy.test", "X_Forwarded_Host": "proxy.test"}, 200),
        ({"Origin": "https://proxy.test", "Sec_Fetch_Site": "same-origin"}, 200),
    ],
)
def test_only_the_servers_own_pages_may_call(wire, headers, status):
    assert wire.post(PING, **headers).status == status
    assert wire.http("GET", "/metrics", **headers).status == status
    assert wire.http("GET", "/readyz", **headers).status == 200


def test_the_grpc_port_takes_no_request_that_a_browser_can_send(site, wire):
    before = wire.metric("maitre_calls_total", method="Ping")
    misled = Wire(site)
    misled.http_port = int(site.address.rpartition(":")[2])
    for kind in ("text/plain", "application/grpc"):
        with pytest.raises((ConnectionError, HTTPException)):
            misled.post(PING, bytes(5), Content_Type=kind, TE="trailers")
    assert wire.metric("maitre_calls_total", method="Ping") == before


def test_no_response_opens_the_server_to_other_pages(wire):
    asking = {"Origin": "http://other.test", "Access_Control_Request_Method": "POST"}
    replies = [wire.http("OPTIONS", PING, **asking), wire.http("GET", PING)]
    assert [reply.status for reply in replies] == [405, 405]
    for reply in (*replies, wire.http("GET", "/"), wire.post(PING)):
        assert not [name for name in reply.headers if name.lower().startswith("access-control")]
        policy = reply.headers["Content-Security-Policy"]
        assert "frame-ancestors 'none'" in policy and "unsafe" not in policy
        assert reply.headers["X-Content-Type-Options"] == "nosniff"


def test_the_body_of_a_refused_request_is_not_taken_for_another(wire):
    inner = HEAD + b"Content-Length: 2\r\n\r\n{}"
    outer = HEAD + b"Origin: http://other.test\r\nContent-Length: %d\r\n\r\n" % len(inner)
    said = converse(wire, outer + inner)
    assert said.startswith(b"HTTP/1.1 403") and said.count(b"HTTP/1.1") == 1
    assert converse(wire, inner * 2 + HEAD + b"Connection: close\r\n\r\n").count(b"200 OK") == 3


def test_one_header_may_fill_the_head(wire):
    assert [wire.post(PING, Cookie="a=" + "x" * size).status for size in (9000, 32_000)] == [
        200
    ] * 2
    reply = wire.post(PING, Cookie="a=" + "x" * 33_000)
    assert (reply.status, "too large" in reply.json["message"]) == (400, True)


def test_an_http_1_0_client_is_sent_no_chunks(wire):
    body = b'{"selection": "ALL"}'
    request = (
        f"POST {BATCH} HTTP/1.0\r\nContent-Type: application/json\r\nConnection: keep-alive\r\n"
    )
    request += f"Content-Length: {len(body)}\r\n\r\n"
    head, _, lines = converse(wire, request.encode() + body).partition(b"\r\n\r\n")
    assert b"chunked" not in head and lines.decode() == wire.post(BATCH, body).text
    assert converse(wire, b"GET /livez HTTP/1.0\r\n\r\n").endswith(b"\r\n\r\nalive\n")


def test_head_queries_gzip_chunks_and_expect_work(wire):
    said = converse(wire, b"HEAD /livez HTTP/1.1\r\n\r\nGET /livez?a=b HTTP/1.0\r\n\r\n")
    assert [said.count(part) for part in (b"200 OK", b"Content-Length: 6", b"alive")] == [2, 2, 1]
    request = b'{"businessId": "absent"}'
    assert wire.post(HOURS, gzip.compress(request), Content_Encoding="gzip").status == 404
    assert wire.post(HOURS, [request[:5], request[5:]]).status == 404
    with wire.socket() as connection, connection.makefile("rb") as replies:
        connection.sendall(HEAD + b"Expect: 100-continue\r\nContent-Length: 2\r\n\r\n")
        assert replies.readline() + replies.readline() == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(b"{}")
        assert replies.readline() == b"HTTP/1.1 200 OK\r\n"


def test_a_body_of_unknown_length_is_not_taken_for_another_request(wire):
    said = converse(wire, HEAD + b"Transfer-Encoding: other\r\n\r\n" + HEAD + b"\r\n")
    assert said.startswith(b"HTTP/1.1 400") and said.count(b"HTTP/1.1 ") == 1


def test_a_head_that_stalls_is_refused_in_time(wire):
    assert b"too slow" in converse(wire, b"GET /readyz HT")


def test_slow_and_idle_clients_shut_nobody_out(wire):
    stalls = (b"", b"GET /readyz HT", HEAD + b"Content-Length: 9\r\n\r\n{")
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(wire.socket()) for _ in range(600)]
        for i, connection in enumerate(connections[100:]):
            connection.sendall(stalls[i % len(stalls)])
        assert (wire.http("GET", "/readyz").status, wire.post(PING).status) == (200, 200)
        connections[0].settimeout(30)  # Well short of the limit on idling.
        assert connections[0].recv(1) == b""


def test_mangled_requests_do_no_harm(wire):
    chance = random.Random(1)
    sound = HEAD + b"X-Request-Id: a%0d\r\nAuthorization: b%00\r\nRange: bytes=0-1\r\n"
    sound += b'Transfer-Encoding: chunked\r\n\r\ne\r\n{"padding":""}\r\n0\r\n\r\n'
    for _ in range(200):
        request = bytearray(sound)
        for _ in range(chance.randrange(3)):
            request[chance.randrange(len(request))] = chance.randrange(256)
        with wire.socket() as connection:
            connection.sendall(request)
            connection.shutdown(1)
            assert not connection.recv(12).startswith(b"HTTP/1.1 500")
    assert wire.post(PING).status == 200


def test_a_port_in_use_is_refused(wire, stocked):
    flags = ("--listen", "127.0.0.1:0", "--http", f"127.0.0.1:{wire.http_port}")
    result = run(BIN / "maitre-server", "--database", stocked, *flags)
    assert (result.returncode, "another --http" in result.stderr) == (1, True)
