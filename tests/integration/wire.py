"""Plain HTTP and gRPC calls, for tests of what lies under the clients."""

import http.client
import json
import re
import socket
import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import grpc
from google.protobuf.descriptor_pb2 import FileDescriptorProto, MethodDescriptorProto
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet
from harness import PATIENCE_SECONDS, Server

PING = "/maitre.v1.PredictionService/Ping"
HEALTH = "/grpc.health.v1.Health/"
REFLECTION = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo"


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self) -> Any:
        return json.loads(self.text)


class Wire:
    """Both ports of a server, on 127.0.0.1 whatever else they listen on."""

    def __init__(self, server: Server, ca_file: Path | None = None, token: str = ""):
        self.token = token
        self.http_port = urlsplit(server.url).port or 0
        self.address = "127.0.0.1:" + server.address.rpartition(":")[2]
        self._tls = ssl.create_default_context(cafile=ca_file) if ca_file else None
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        if ca_file:
            roots = grpc.ssl_channel_credentials(ca_file.read_bytes())
            self.channel = grpc.secure_channel(self.address, roots, options)
        else:
            self.channel = grpc.insecure_channel(self.address, options)

    def socket(self) -> socket.socket:
        return socket.create_connection(("127.0.0.1", self.http_port), PATIENCE_SECONDS)

    def http(self, method: str, path: str, body: Any = None, **headers: str) -> Reply:
        """`headers` are spelled with _ for -."""
        if self.token:
            headers.setdefault("Authorization", f"Bearer {self.token}")
        connection = http.client.HTTPConnection("127.0.0.1", self.http_port)
        connection.sock = self.socket()
        if self._tls:
            connection.sock = self._tls.wrap_socket(connection.sock, server_hostname="127.0.0.1")
        try:
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request(method, path, body, named)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read().decode())
        finally:
            connection.close()

    def post(self, path: str, body: Any = b"{}", **headers: str) -> Reply:
        headers.setdefault("Content_Type", "application/json")
        return self.http("POST", path, json.dumps(body) if type(body) is dict else body, **headers)

    def start(self, path: str, request: bytes = b"", timeout: float = PATIENCE_SECONDS) -> Any:
        """Begins a gRPC call of any kind, with one request. Gives its stream of responses."""
        metadata = [("authorization", f"Bearer {self.token}")] if self.token else []
        return self.channel.unary_stream(path)(request, timeout, metadata)

    def code(self, path: str, request: bytes = b"", timeout: float = PATIENCE_SECONDS) -> str:
        return code_of(self.start(path, request, timeout))

    def serving(self, service: str = "") -> bool:
        """The verdict of gRPC's health service."""
        [answer] = self.start(HEALTH + "Check", _text_field(1, service))
        return _fields(answer, 1) == [1]

    def metric(self, name: str, **labels: str) -> float:
        """The sum of the samples that have these labels."""
        samples = re.findall(rf"^{name}({{.*}})? (\S+)$", self.http("GET", "/metrics").text, re.M)
        wanted = [f'{label}="{value}"' for label, value in labels.items()]
        return sum(float(value) for has, value in samples if all(each in has for each in wanted))

    def methods(self) -> dict[str, MethodDescriptorProto]:
        """Every RPC that reflection tells of, by its path."""
        found = {}
        [listing] = self.start(REFLECTION, _text_field(7, "*"))
        for entry in _fields(_fields(listing, 6)[0], 1):
            name = _fields(entry, 1)[0].decode()
            [answer] = self.start(REFLECTION, _text_field(4, name))
            file = FileDescriptorProto.FromString(_fields(_fields(answer, 4)[0], 1)[0])
            [service] = [each for each in file.service if f"{file.package}.{each.name}" == name]
            found |= {f"/{name}/{method.name}": method for method in service.method}
        return found


def code_of(responses: Any) -> str:
    """Waits for the end of a call, and gives the name of its status code."""
    try:
        list(responses)
    except grpc.RpcError as error:
        return str(error.code().name)
    return "OK"


def log_lines(server: Server) -> list[dict[str, str]]:
    """The fields of each line of the log, all of which must be logfmt."""
    field = r'(\w+)=("(?:[^"\\]|\\.)*"|[^\s"=]+)'
    lines = server.log().splitlines()
    assert [line for line in lines if not re.fullmatch(f"{field}(?: {field})*", line)] == []
    return [
        {
            name: json.loads(text) if text[0] == '"' else text
            for name, text in re.findall(field, line)
        }
        for line in lines
    ]


def _text_field(number: int, text: str) -> bytes:
    return bytes([number << 3 | 2, len(text)]) + text.encode()


def _fields(message: bytes, number: int) -> list[Any]:
    fields = UnknownFieldSet(Empty.FromString(message))
    return [field.data for field in fields if field.field_number == number]
