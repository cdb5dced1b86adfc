"""With no tokens, a server admits only its own user, its group and root."""

import grp
import os
import pwd
import secrets
import shutil
import socket
import tempfile
from pathlib import Path
from signal import SIGCONT, SIGSTOP

import pytest
from harness import BIN, BUILD, Server, run, wait_for
from wire import PING, log_lines

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other users")

OWNER, STRANGER = "daemon", "nobody"


def as_user(name, group=None):
    group = group or pwd.getpwnam(name).pw_gid
    return {"user": name, "group": group, "extra_groups": [], "cwd": "/"}


@pytest.fixture(scope="module")
def programs():
    """A copy of the programs that every user can run, wherever the build is."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "bin").mkdir()
        for program in ("maitre", "maitre-server"):
            shutil.copy(BIN / program, folder / "bin")
        shutil.copytree(BUILD / "lib/maitre", folder / "lib/maitre")
        assert run("chmod", "-R", "a+rX", folder).returncode == 0
        yield folder / "bin"


@pytest.fixture
def start(programs, database):
    def start(*flags, group=None):
        flags = ("--database", database, "--workers", 0, *flags)
        return Server(*flags, program=programs / "maitre-server", **as_user(OWNER, group))

    return start


def curl(user, server, path, *flags):
    """The HTTP status and the body."""
    command = ("curl", "-qsg", "--noproxy", "*", "-w", "%{http_code}", *flags, server.url + path)
    printed = run(*command, **as_user(user)).stdout
    return int(printed[-3:]), printed[:-3]


def admitted(programs, user, server, token=""):
    """Whether a user may call. The two ports must agree."""
    environment = os.environ | {"MAITRE_TOKEN": token, "MAITRE_SERVER": server.address}
    by_grpc = run(programs / "maitre", "datasets", env=environment, **as_user(user))
    header = ("-H", f"Authorization: Bearer {token}")
    by_http, _ = curl(user, server, PING, "--json", "{}", *header)
    assert (by_grpc.returncode, by_http) in ((0, 200), (5, 403)), by_grpc.stderr
    return by_http == 200


@pytest.mark.parametrize("host", ["127.0.0.1", "[::1]", "localhost"])
def test_another_user_is_refused_on_both_ports(programs, start, host):
    flags = ("--http", f"{host}:0")
    with start(*flags, "--listen", f"{host}:0") as server:
        verdicts = [admitted(programs, user, server) for user in (OWNER, "root", STRANGER)]
        assert verdicts == [True, True, False]


def test_a_refusal_says_what_to_do_and_probes_stay_open(programs, start):
    with start() as server:
        advice = f"--tokens, or run: sudo usermod --append --groups {OWNER} {STRANGER}"
        refused = run(programs / "maitre", "--server", server.address, "ping", **as_user(STRANGER))
        assert advice in refused.stderr
        status, body = curl(STRANGER, server, "/metrics")
        assert (status, advice in body) == (403, True)
        for path in ("/livez", "/readyz", "/readyz/predictions", "/"):
            assert curl(STRANGER, server, path)[0] == 200
        check = (
            "import grpc, sys; channel = grpc.insecure_channel(sys.argv[1], "
            "[('grpc.enable_http_proxy', 0)]); "
            "print(channel.unary_unary('/grpc.health.v1.Health/Check')(b'').hex())"
        )
        probe = run("/usr/bin/python3", "-c", check, server.address, **as_user(STRANGER))
        assert probe.stdout == "0801\n", probe.stderr


def test_members_of_the_servers_group_are_admitted(programs, start):
    listed = next(group for group in grp.getgrall() if "postgres" in group.gr_mem)
    for group, member in ((pwd.getpwnam(STRANGER).pw_gid, STRANGER), (listed.gr_gid, "postgres")):
        with start(group=group) as server:
            assert admitted(programs, member, server) and not admitted(programs, "bin", server)


def test_tokens_or_allow_remote_admit_other_users(programs, start):
    token, file = secrets.token_hex(16), programs / "tokens"
    file.write_text(f"me admin {token}\n")
    shutil.chown(file, OWNER)
    with start("--tokens", file) as server:
        assert admitted(programs, STRANGER, server, token)
    with start("--allow-remote") as server:
        assert admitted(programs, STRANGER, server)
        assert "every user of this machine" in server.log()


def test_a_client_that_has_closed_its_socket_is_not_taken_for_root(start):
    with start() as server:
        request = f"POST {PING} HTTP/1.1\r\nContent-Type: application/json\r\n\r\n".encode()
        server.process.send_signal(SIGSTOP)
        try:
            with socket.create_connection(("127.0.0.1", int(server.url.split(":")[2]))) as client:
                client.sendall(request)
        finally:
            server.process.send_signal(SIGCONT)
        [line] = wait_for(lambda: [each for each in log_lines(server) if each["msg"] == "call"])
        assert line["code"] == "PERMISSION_DENIED"
