"""Writes the modules that follow from the protos: maitre.v1, and one method for each RPC.

Usage: generate.py FOLDER. PROTOC names a protoc to use in place of that of grpcio-tools.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from google.protobuf.descriptor_pb2 import ServiceDescriptorProto as ServiceProto
from google.protobuf.descriptor_pool import DescriptorPool

PROTOS = Path(__file__).resolve().parent / "protos"
PACKAGE = "maitre.v1"

SERVICES_HEAD = '''"""Generated from the protos."""

import functools

import grpc
from google.protobuf import empty_pb2

from maitre import _calls, v1


class Services:
    """One attribute for each RPC."""

    def __init__(self, channel: grpc.Channel, metadata: _calls.Metadata) -> None:
        route = functools.partial(_calls.Route, channel, metadata)
'''


def compile_protos(folder: Path) -> FileDescriptorSet:
    """Writes the messages' modules, and gives the description of all files."""
    protoc = os.environ.get("PROTOC")
    command = [protoc] if protoc else [sys.executable, "-m", "grpc_tools.protoc"]
    command += [f"-I{PROTOS}", f"--python_out={folder}", f"--pyi_out={folder}"]
    command += sorted(str(path) for path in PROTOS.glob("maitre/v1/*.proto"))
    with tempfile.TemporaryDirectory() as scratch:
        described = Path(scratch, "descriptors")
        command += [f"-o{described}", "--include_imports", "--include_source_info"]
        subprocess.run(command, check=True)
        files: FileDescriptorSet = FileDescriptorSet.FromString(described.read_bytes())
    return files


def exports(file: FileDescriptorProto) -> Iterator[str]:
    names = [message.name for message in file.message_type]
    for enum in file.enum_type:
        names += [enum.name, *(value.name for value in enum.value)]
    for name in names:
        yield f"from {PACKAGE}.{Path(file.name).stem}_pb2 import {name} as {name}\n"


def python_name(message: str) -> str:
    """The class of a message with this full name, as SERVICES_HEAD imports it."""
    return message.removeprefix("maitre.").replace("google.protobuf.Empty", "empty_pb2.Empty")


def attribute(method: MethodDescriptor, streams_in: bool, streams_out: bool) -> str:
    name = re.sub(r"(?<!^)(?=[A-Z])", "_", method.name).lower()
    answer = method.output_type
    types = [method.input_type, answer]
    if streams_in:
        shape = "Exchange" if streams_out else "Upload"
    elif streams_out:
        shape = "Stream"
    elif "next_page_token" in answer.fields_by_name and answer.fields[0].message_type:
        shape = "Pages"
        types.append(answer.fields[0].message_type)
    else:
        shape = "Unary"
    classes = ", ".join(python_name(message.full_name) for message in types)
    path = f"/{method.containing_service.full_name}/{method.name}"
    return f"self.{name} = _calls.{shape}(route({path!r}), {classes})"


def attributes(file: FileDescriptorProto, pool: DescriptorPool) -> Iterator[str]:
    comments = {tuple(at.path): at.leading_comments for at in file.source_code_info.location}
    for s, service in enumerate(file.service):
        methods = pool.FindServiceByName(f"{PACKAGE}.{service.name}").methods_by_name
        for m, method in enumerate(service.method):
            line = attribute(methods[method.name], method.client_streaming, method.server_streaming)
            path = FileDescriptorProto.SERVICE_FIELD_NUMBER, s, ServiceProto.METHOD_FIELD_NUMBER, m
            yield f"        {line}\n        {' '.join(comments[path].split())!r}\n"


def main(folder: Path) -> None:
    package = folder / "maitre"
    shutil.rmtree(package / "v1", ignore_errors=True)
    package.mkdir(parents=True, exist_ok=True)
    pool = DescriptorPool()
    messages = '"""The messages and enums of the API. Generated from the protos."""\n\n'
    services = SERVICES_HEAD
    for file in compile_protos(folder).file:
        pool.AddSerializedFile(file.SerializeToString())
        if file.package == PACKAGE:
            messages += "".join(exports(file))
            services += "".join(attributes(file, pool))
    (package / "v1/__init__.py").write_text(messages, encoding="utf-8")
    (package / "_services.py").write_text(services, encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
