"""Which calls the command line repeats when a server says UNAVAILABLE."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from harness import BIN, run


class Unavailable(grpc.GenericRpcHandler):
    """Keeps the request of each call. It fails the first as UNAVAILABLE, and refuses the rest."""

    def __init__(self) -> None:
        self.requests: list[bytes] = []

    def service(self, _):
        return grpc.unary_stream_rpc_method_handler(self._fail)

    def _fail(self, request: bytes, context) -> None:
        self.requests.append(request)
        first = len(self.requests) == 1
        context.abort(grpc.StatusCode.UNAVAILABLE if first else grpc.StatusCode.NOT_FOUND, "no")


@pytest.mark.parametrize(
    ("command", "calls"),
    [
        ("ping", 2),
        ("evaluations html 1", 2),
        ("train hours --dataset d", 2),
        ("models rollback hours", 2),
        ("models promote hours@1", 2),
        ("models delete hours", 2),
        ("erase d someone", 2),
        ("update d b --closed", 2),
        ("operations delete 1", 1),
    ],
)
def test_only_safe_calls_are_repeated(command: str, calls: int) -> None:
    handler = Unavailable()
    server = grpc.server(ThreadPoolExecutor(1), [handler])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        result = run(BIN / "maitre", "--server", f"127.0.0.1:{port}", *command.split())
    finally:
        server.stop(None).wait()
    # Equal bytes mean that a repeated write has the same request_id.
    assert (len(handler.requests), len(set(handler.requests))) == (calls, 1), result.stderr
