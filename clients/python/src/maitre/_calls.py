"""The shapes that an RPC can have. Calling one takes the fields of its request as keywords."""

import contextlib
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, TypeVar

import grpc
from google.protobuf.message import Message

Fields = ParamSpec("Fields")
Request = TypeVar("Request", bound=Message)
Response = TypeVar("Response", bound=Message)
Item = TypeVar("Item", bound=Message)
Metadata = tuple[tuple[str, str], ...]


class Error(Exception):
    """A call or an operation failed."""

    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code.name}: {self.message}"


@contextlib.contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        raise Error(error.code(), error.details()) from None


@dataclass(frozen=True)
class Route:
    """Where one RPC goes, and with which headers."""

    channel: grpc.Channel
    metadata: Metadata
    path: str

    def start(
        self, kind: str, request: object, response: type[Message], timeout: float | None
    ) -> Any:
        """Makes a call of a kind such as "unary_stream"."""
        call = getattr(self.channel, kind)(self.path, _serialise, response.FromString)
        return call(request, timeout=timeout, metadata=self.metadata)


def _serialise(message: Message) -> bytes:
    return message.SerializeToString()


def _read(call: Any) -> Iterator[Any]:
    """The answers of a streaming call, which is cancelled if the reader stops early."""
    try:
        with _plain_errors():
            yield from call
    finally:
        call.cancel()


class _Source(Generic[Request]):
    """Wraps the requests that gRPC sends, to keep any exception they raise, which gRPC hides."""

    def __init__(self, requests: Iterable[Request]) -> None:
        self._requests = requests
        self._failure: Exception | None = None

    def __iter__(self) -> Iterator[Request]:
        try:
            yield from self._requests
        except Exception as failure:
            self._failure = failure
            raise

    @contextlib.contextmanager
    def own_errors(self) -> Iterator[None]:
        try:
            yield
        except Error as error:
            raise self._failure or error from None


class _Rpc(Generic[Fields, Request, Response]):
    def __init__(
        self, route: Route, request: Callable[Fields, Request], response: type[Response]
    ) -> None:
        self._route = route
        self._request = request
        self._response = response


class Unary(_Rpc[Fields, Request, Response]):
    """One request, one answer."""

    def __call__(self, *args: Fields.args, **fields: Fields.kwargs) -> Response:
        return self.send(self._request(*args, **fields))

    def send(self, request: Request, timeout: float | None = None) -> Response:
        """Sends a whole request, and waits for at most `timeout` seconds."""
        if getattr(request, "request_id", None) == "":
            # With an id, a retry cannot start the same work twice.
            identified: Any = type(request)(request_id=str(uuid.uuid4()))
            identified.MergeFrom(request)
            request = identified
        with _plain_errors():
            answer: Response = self._route.start("unary_unary", request, self._response, timeout)
        return answer


class Pages(Generic[Fields, Request, Response, Item]):
    """A list. Calling it gives the items of every page, which are fetched as they are needed."""

    def __init__(
        self,
        route: Route,
        request: Callable[Fields, Request],
        response: type[Response],
        item: type[Item],
    ) -> None:
        self._request = request
        self.page = Unary(route, request, response)
        "Fetches a single page."

    def __call__(self, *args: Fields.args, **fields: Fields.kwargs) -> Iterator[Item]:
        request: Any = self._request(*args, **fields)
        while True:
            page: Any = self.page.send(request)
            yield from getattr(page, page.DESCRIPTOR.fields[0].name)
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token


class Stream(_Rpc[Fields, Request, Response]):
    """One request, many answers."""

    def __call__(self, *args: Fields.args, **fields: Fields.kwargs) -> Iterator[Response]:
        return self.send(self._request(*args, **fields))

    def send(self, request: Request, timeout: float | None = None) -> Iterator[Response]:
        """Sends a whole request. The last answer must come within `timeout` seconds."""
        return _read(self._route.start("unary_stream", request, self._response, timeout))


class Upload(_Rpc[Fields, Request, Response]):
    """Many requests, one answer."""

    def __call__(self, requests: Iterable[Request], timeout: float | None = None) -> Response:
        source = _Source(requests)
        with source.own_errors(), _plain_errors():
            answer: Response = self._route.start(
                "stream_unary", iter(source), self._response, timeout
            )
        return answer


class Exchange(_Rpc[Fields, Request, Response]):
    """Many requests, and their answers in the same order."""

    def __call__(
        self, requests: Iterable[Request], timeout: float | None = None
    ) -> Iterator[Response]:
        source = _Source(requests)
        with source.own_errors():
            yield from _read(
                self._route.start("stream_stream", iter(source), self._response, timeout)
            )
