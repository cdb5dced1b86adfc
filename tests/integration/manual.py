"""Reads the fenced blocks of the manual, and turns a page into one shell script.

Blocks of `sh` and `python` run, in order. Others, such as `text` and `json`, are only shown.
A comment on the line above a block changes that:

    <!-- not run: REASON -->
    <!-- file: PATH -->        The block is saved there, for later ones to use.
"""

import re
import shlex
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

FENCED = re.compile(
    r"^(?: *<!-- (?P<mark>not run|file): (?P<note>.+) -->\n)?"
    r"(?P<indent> *)```(?P<language>.*)\n(?P<text>(?:.*\n)*?)(?P=indent)```$",
    re.MULTILINE,
)
RUN = {"sh", "python"}
SHOWN = {"cmake", "cpp", "csv", "haproxy", "ini", "json", "proto", "text", "yaml"}

# The page's own servers stop with it.
PROLOGUE = """\
set -Eeuo pipefail
trap 'echo "This failed: $BASH_COMMAND" >&2' ERR
trap 'for job in $(jobs -p); do kill $job || true; done; wait' EXIT
"""

# A reader waits for a server to say that it is listening.
AWAIT_SERVER = "until maitre datasets >/dev/null 2>&1; do kill -0 $!; sleep 0.1; done\n"
STARTS_SERVER = re.compile(r"^maitre-server (?:.*\\\n)*.*?&(?: +#.*)?\n", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    mark: str | None
    note: str | None

    @property
    def runs(self) -> bool:
        return self.language in RUN and self.mark is None

    def as_shell(self) -> str:
        if self.mark == "file":
            path = shlex.quote(self.note)
            return f"mkdir -p $(dirname {path})\nprintf %s {shlex.quote(self.text)} >{path}\n"
        if not self.runs:
            return ""
        if self.language == "python":
            return f"{shlex.join([sys.executable, '-c', self.text])}\n"
        return STARTS_SERVER.sub(lambda start: start[0] + AWAIT_SERVER, self.text)


def blocks(page: Path) -> list[Block]:
    text = page.read_text()
    found = [
        Block(match["language"], textwrap.dedent(match["text"]), match["mark"], match["note"])
        for match in FENCED.finditer(text)
    ]
    assert 2 * len(found) == len(re.findall(r"^ *```", text, re.MULTILINE)), (
        f"{page}: a stray fence"
    )
    return found


def script(page: Path) -> str:
    return "".join(block.as_shell() for block in blocks(page))
