"""The client: every RPC, and the two jobs that take more than one message."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import grpc

from maitre import v1
from maitre._calls import Error, Metadata
from maitre._channel import is_local, open_channel
from maitre._files import StrPath, find_uploads, import_requests
from maitre._frames import Frame
from maitre._services import Services

_CODES = {code.value[0]: code for code in grpc.StatusCode}


class Client(Services):
    """A connection, which threads may share. A failed call raises `maitre.Error`."""

    def __init__(self, channel: grpc.Channel, token: str | None = None) -> None:
        metadata: Metadata = (("authorization", f"Bearer {token.strip()}"),) if token else ()
        super().__init__(channel, metadata)
        self._channel = channel

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def import_files(
        self, dataset: str, *sources: StrPath | Frame, **options: Any
    ) -> v1.ImportSummary:
        """Imports files, folders, archives and data frames: all of them, or else nothing.

        A frame may be from pandas, Polars or Arrow. Reading a Parquet file needs pyarrow.

        `options` are fields of `ImportDatasetRequest.Start`, such as `columns={"stars": "rating"}`.
        """
        start = v1.ImportDatasetRequest.Start(dataset=dataset, **options)
        return self.import_dataset(import_requests(start, find_uploads(sources)))

    def wait(
        self,
        operation: v1.Operation,
        timeout: float | None = None,
        on_progress: Callable[[v1.Operation], object] = lambda _: None,
    ) -> v1.Operation:
        """Gives the operation once it has succeeded, and raises its error otherwise.

        After `timeout` seconds it raises DEADLINE_EXCEEDED, and the operation goes on.
        """
        deadline = None if timeout is None else time.monotonic() + timeout
        request = v1.WatchOperationRequest(id=operation.id)
        while not operation.done:
            left = None if deadline is None else deadline - time.monotonic()
            before = operation
            try:
                for operation in self.watch_operation.send(request, left):
                    on_progress(operation)
            except Error as error:
                # gRPC repeats only a stream that has not answered yet, and the operation
                # outlives its server.
                if error.code != grpc.StatusCode.UNAVAILABLE or operation is before:
                    raise
        if operation.state == v1.Operation.CANCELLED:
            raise Error(grpc.StatusCode.CANCELLED, f"operation {operation.id} was cancelled")
        if operation.state == v1.Operation.FAILED:
            raise Error(_CODES[operation.error.code], operation.error.message)
        return operation


def connect(
    address: str | None = None,
    *,
    token: str | None = None,
    ca_file: StrPath | None = None,
    tls: bool | None = None,
    retries: bool = True,
) -> Client:
    """Makes a client, which connects at its first call.

    address: HOST:PORT. By default $MAITRE_SERVER, or else 127.0.0.1:7470.
    token: By default $MAITRE_TOKEN.
    ca_file: PEM certificates to trust in place of the public ones. By default $MAITRE_CA_FILE.
    tls: By default on if there is a `ca_file`, or if a token would leave this machine.
    retries: Try a call that is safe to repeat up to five times, while the server is away or busy.
    """
    address = address or os.environ.get("MAITRE_SERVER") or "127.0.0.1:7470"
    token = os.environ.get("MAITRE_TOKEN") if token is None else token
    ca_file = os.environ.get("MAITRE_CA_FILE") if ca_file is None else ca_file
    if tls is None:
        tls = bool(ca_file or (token and not is_local(address)))
    credentials = None
    if tls:
        credentials = grpc.ssl_channel_credentials(Path(ca_file).read_bytes() if ca_file else None)
    return Client(open_channel(address, credentials, retries), token)
