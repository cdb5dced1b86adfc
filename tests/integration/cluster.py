"""Two servers on one database behind HAProxy, as docs/cluster.md sets them up."""

import contextlib
import os
import re
import secrets
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import BIN, ROOT, Server, run, wait_for
from postgres import free_port


def documented(language: str) -> str:
    """The one block of this language in docs/cluster.md."""
    [block] = re.findall(
        f"```{language}\n(.*?)```", (ROOT / "docs/cluster.md").read_text(), re.DOTALL
    )
    return str(block)


@dataclass
class Cluster:
    """Its commands go through HAProxy, with the admin token."""

    address: str
    servers: list[Server]
    certificate: Path
    admin_token: str
    predict_token: str

    def run(self, *arguments: object, **options: object) -> subprocess.CompletedProcess[str]:
        return run(BIN / "maitre", *arguments, env=self.environment(self.admin_token), **options)

    json = Server.json

    def environment(self, token: str) -> dict[str, str]:
        return os.environ | {
            "MAITRE_SERVER": self.address,
            "MAITRE_CA_FILE": str(self.certificate),
            "MAITRE_TOKEN": token,
        }


def haproxy_configuration(address: str, servers: list[Server]) -> str:
    addresses = {"0.0.0.0:7470": address}
    for number, server in enumerate(servers, 1):
        http_port = server.url.rpartition(":")[2]
        addresses[f"10.0.0.{number}:7470 port 7471"] = f"{server.address} port {http_port}"
    text = documented("haproxy")
    for shown, real in addresses.items():
        assert shown in text
        text = text.replace(shown, real)
    return text


@contextlib.contextmanager
def start_cluster(
    database: str, folder: Path, *flags: object, **options: object
) -> Iterator[Cluster]:
    """`flags` and `options` go to each Server."""
    certificate, key, tokens = folder / "cert.pem", folder / "key.pem", folder / "tokens"
    made = run(
        *("openssl", "req", "-x509", "-nodes", "-subj", "/CN=maitre", "-days", 1),
        *("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"),
        *("-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate),
    )
    assert made.returncode == 0, made.stderr
    admin, predict = secrets.token_hex(32), secrets.token_hex(32)
    tokens.touch(0o600)
    tokens.write_text(f"operator admin {admin}\napp predict {predict}\n")
    flags += (
        "--database",
        database,
        "--tls-cert",
        certificate,
        "--tls-key",
        key,
        "--tokens",
        tokens,
    )

    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(Server(*flags, **options)) for _ in range(2)]
        cluster = Cluster(f"127.0.0.1:{free_port()}", servers, certificate, admin, predict)
        (folder / "haproxy.cfg").write_text(haproxy_configuration(cluster.address, servers))
        command = ["/usr/sbin/haproxy", "-db", "-f", str(folder / "haproxy.cfg")]
        stack.callback(stack.enter_context(subprocess.Popen(command)).terminate)
        wait_for(lambda: cluster.run("datasets").returncode == 0)
        yield cluster
