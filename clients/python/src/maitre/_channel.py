"""Opens a gRPC channel that repeats the calls which are safe to repeat."""

import ipaddress
import json
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor

from maitre import v1


def is_local(address: str) -> bool:
    """Whether calls to HOST:PORT stay on this machine."""
    host = address.rpartition(":")[0].strip("[]")
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _is_repeatable(method: MethodDescriptor) -> bool:
    return (
        method.containing_service.name == "PredictionService"
        or method.name.startswith(("Get", "List", "Watch", "Export"))
        or "request_id" in method.input_type.fields_by_name
    )


def _service_config() -> str:
    files = {value.DESCRIPTOR for name, value in vars(v1).items() if name.endswith("_pb2")}
    names = [
        {"service": service.full_name, "method": method.name}
        for file in files
        for service in file.services_by_name.values()
        for method in service.methods
        if _is_repeatable(method)
    ]
    policy = {
        "maxAttempts": 5,  # The most that gRPC allows.
        "initialBackoff": "0.2s",
        "maxBackoff": "5s",
        "backoffMultiplier": 3,
        "retryableStatusCodes": ["UNAVAILABLE", "RESOURCE_EXHAUSTED"],
    }
    return json.dumps({"methodConfig": [{"name": names, "retryPolicy": policy}]})


def open_channel(
    address: str, credentials: grpc.ChannelCredentials | None, retries: bool
) -> grpc.Channel:
    """A channel, which is not encrypted if there are no credentials."""
    options: list[tuple[str, Any]] = [
        ("grpc.enable_retries", retries),
        ("grpc.service_config", _service_config()),
        # A retry is of use only if the connection has been tried again by then.
        ("grpc.initial_reconnect_backoff_ms", 100),
        ("grpc.max_reconnect_backoff_ms", 1000),
        # Despite its name, this is how long gRPC waits for a host that does not answer. Each of a
        # call's five attempts may wait that long.
        ("grpc.min_reconnect_backoff_ms", 5000),
        # A call to a server that has frozen or vanished fails within half a minute, however long
        # it has been quiet.
        ("grpc.keepalive_time_ms", 10_000),
        ("grpc.keepalive_timeout_ms", 20_000),
        ("grpc.http2.max_pings_without_data", 0),
        ("grpc.enable_http_proxy", not is_local(address)),
        # A page of recipes with word lists can pass the usual 4 MB.
        ("grpc.max_receive_message_length", -1),
    ]
    if credentials is None:
        return grpc.insecure_channel(address, options)
    return grpc.secure_channel(address, credentials, options)
