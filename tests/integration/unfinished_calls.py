"""A gRPC client that begins calls and never finishes them, which no gRPC library can do."""

import contextlib
import socket
import struct

from harness import PATIENCE_SECONDS

DATA, HEADERS, SETTINGS, PING, WINDOW_UPDATE = 0, 1, 4, 6, 8
ACK, END_HEADERS = 1, 4
LARGEST_FRAME = 16384


class UnfinishedCalls(contextlib.AbstractContextManager):
    """One plain HTTP/2 connection. Its methods raise ConnectionError once the server closes it."""

    def __init__(self, address: str, path: str):
        host, _, port = address.rpartition(":")
        self._socket = socket.create_connection((host, int(port)), PATIENCE_SECONDS)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._input = self._socket.makefile("rb")
        self._window = 65535
        self._stream = -1
        fields = {":method": "POST", ":scheme": "http", ":path": path, ":authority": "localhost"}
        fields |= {"content-type": "application/grpc", "te": "trailers"}
        # The first call puts its headers in the compression table, and the others refer to it.
        self._headers = b"".join(
            bytes([0x40, len(name)]) + name.encode() + bytes([len(value)]) + value.encode()
            for name, value in fields.items()
        )
        self._known_headers = bytes(0x80 + 61 + place for place in range(len(fields), 0, -1))
        self._socket.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
        self._send(SETTINGS, 0, 0, b"")
        self.settle()

    def __exit__(self, *_: object) -> None:
        self._input.close()
        self._socket.close()

    def begin(self, size: int = 0) -> None:
        """Begins a call, and sends all but the last byte of a request of this size, if any."""
        self._stream += 2
        self._send(HEADERS, END_HEADERS, self._stream, self._headers)
        self._headers = self._known_headers
        rest = memoryview(struct.pack(">BI", 0, size) + bytes(size - 1) if size else b"")
        while rest:
            while self._window == 0:
                self._receive()
            length = min(len(rest), LARGEST_FRAME, self._window)
            self._send(DATA, 0, self._stream, bytes(rest[:length]))
            self._window -= length
            rest = rest[length:]

    def settle(self) -> None:
        """Waits until the server has read all that was sent."""
        self._send(PING, 0, 0, bytes(8))
        while self._receive() != (PING, ACK):
            pass

    def _send(self, kind: int, flags: int, stream: int, payload: bytes) -> None:
        head = len(payload).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, stream)
        self._socket.sendall(head + payload)

    def _receive(self) -> tuple[int, int]:
        head = self._input.read(9)
        if len(head) < 9:
            raise ConnectionResetError
        kind, flags, stream = struct.unpack(">BBI", head[3:])
        payload = self._input.read(int.from_bytes(head[:3], "big"))
        if kind == SETTINGS and not flags:
            self._send(SETTINGS, ACK, 0, b"")
        elif kind == WINDOW_UPDATE and stream == 0:
            self._window += int.from_bytes(payload, "big")
        return kind, flags
