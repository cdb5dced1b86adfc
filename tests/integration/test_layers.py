"""The build refuses an include that points against the layers in docs/architecture.md."""

import json
import shlex
import subprocess

import pytest
from harness import BUILD


def compiles_with(source, header):
    """Whether the preprocessor finds the header, given the flags that the source is built with."""
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    [command] = [entry["command"] for entry in commands if entry["file"].endswith("/" + source)]
    compiler, *flags = shlex.split(command)
    probe = f'#if !__has_include("{header}")\n#error not found\n#endif\n'
    includes = [flag for flag in flags if flag.startswith("-I")]
    result = subprocess.run(
        [compiler, *includes, "-E", "-x", "c++", "-"],
        input=probe.encode(),
        capture_output=True,
        cwd=BUILD,
    )
    return result.returncode == 0


ENGINE = "engine/learning.h"
RECORDS = "engine/records/week.h"
PLUGINS = "plugins/algebra/matrix.h"
STORAGE = "storage/postgres/database.h"
SERVER = "server/options.h"
CLIENTS = "clients/cli/console.h"


@pytest.mark.parametrize(
    ("source", "allowed"),
    [
        ("engine/learning.cc", {ENGINE, RECORDS}),
        ("engine/records/week.cc", {RECORDS}),
        ("plugins/features/plugin.cc", {PLUGINS}),
        ("storage/postgres/database.cc", {STORAGE, RECORDS}),
        ("server/serve.cc", {SERVER, ENGINE, RECORDS, STORAGE}),
        ("clients/cli/main.cc", {CLIENTS}),
    ],
)
def test_a_layer_sees_only_the_headers_that_it_may_use(source, allowed):
    headers = [ENGINE, RECORDS, PLUGINS, STORAGE, SERVER, CLIENTS]
    assert {header for header in headers if compiles_with(source, header)} == allowed
