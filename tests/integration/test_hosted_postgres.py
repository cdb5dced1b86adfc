"""A PostgreSQL that others run, with their limits, timeouts, encodings and versions."""

import contextlib
import json
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import BIN, PATIENCE_SECONDS, Server, first_review, run, wait_for
from postgres import PASSWORD, Postgres, locked, name_of, programs_of, sql

SERVER = BIN / "maitre-server"
PLACE = {"business_id": "b", "name": "Café", "latitude": 36.123456789012, "longitude": -115.5}


def succeed(*flags, **options):
    result = run(SERVER, *flags, **options)
    assert result.returncode == 0, result.stderr


def refusal(database, **options):
    """What a server says as it fails to start."""
    with pytest.raises(AssertionError, match="did not start") as failure:
        Server("--database", database, **options).stop()
    assert PASSWORD not in str(failure.value)
    return str(failure.value)


def add_place(server, dataset="d"):
    server.json("import", dataset, "-", input=json.dumps(PLACE))


def sessions(postgres, database, condition="true"):
    count = f"SELECT count(*) FROM pg_stat_activity WHERE usename = '{name_of(database)}'"
    return int(postgres.administer(f"{count} AND {condition}"))


@contextlib.contextmanager
def paused_import(server, dataset, sample):
    """An import that has been sent some reviews, and that ends with the block."""
    command = [BIN / "maitre", "--server", server.address, "import", dataset, "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as importing:
        importing.stdin.write((sample / "review.json").read_bytes())
        importing.stdin.flush()
        yield
    assert importing.returncode == 0


def test_a_roles_timeouts_and_defaults_do_not_apply(postgres, sample, tmp_path):
    source, target = (postgres.new_database(role_options="") for _ in range(2))
    settings = {
        "statement_timeout": "1s",
        "lock_timeout": "100ms",
        "idle_in_transaction_session_timeout": "1s",
        "idle_session_timeout": "2s",
        "transaction_timeout": "2s",  # Since PostgreSQL 17.
        "default_transaction_isolation": "serializable",
        "extra_float_digits": "-10",
        "standard_conforming_strings": "off",
        "client_encoding": "LATIN1",
    }
    longer_than_all = 2.5
    known = postgres.administer("SELECT name FROM pg_settings").split()
    for role in map(name_of, (source, target)):
        changes = (f"ALTER ROLE {role} SET {n} = '{v}'" for n, v in settings.items() if n in known)
        postgres.administer(";".join(changes))
    admin = postgres.admin_url(name_of(source))

    with Server("--database", source) as server, ThreadPoolExecutor() as pool:
        add_place(server)
        with paused_import(server, "paused", sample):
            time.sleep(longer_than_all)

        # A migration, a write and a backup each wait for a lock.
        with locked(admin, "migrations, maitre.revisions"):
            waiting = [
                pool.submit(lambda: Server("--database", source).stop()),
                pool.submit(server.json, "review", "d", "u", "b", 5),
                pool.submit(succeed, "--database", source, "--backup", tmp_path / "backup"),
            ]
            wait_for(
                lambda: (
                    sessions(postgres, source, "wait_event_type = 'Lock'") >= len(waiting)
                    or any(each.done() for each in waiting)
                )
            )
            time.sleep(longer_than_all)
        for each in waiting:
            each.result()
        [found] = server.json("businesses", "d", "café")
        assert found["business"]["latitude"] == PLACE["latitude"]

    whole = (tmp_path / "backup").read_bytes()
    command = [SERVER, "--database", target, "--restore", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as restore:
        restore.stdin.write(whole[: len(whole) // 2])
        time.sleep(longer_than_all)
        restore.stdin.write(whole[len(whole) // 2 :])
    assert restore.returncode == 0
    with Server("--database", target) as restored:
        assert restored.json("businesses", "d", "café")[0]["business"] == found["business"]


def test_clients_training_and_backups_share_a_limit_of_ten(postgres, sample, tmp_path):
    database = postgres.new_database(role_options="CONNECTION LIMIT 10")
    admin = postgres.admin_url(name_of(database))
    review = first_review(sample)
    with ThreadPoolExecutor(20) as pool, Server("--database", database) as server:
        # This takes half a minute of waiting, so it runs beside the rest.
        shut_out = pool.submit(refusal, postgres.new_database(role_options="CONNECTION LIMIT 0"))
        server.json("import", "sample", sample)

        # Sixteen calls need a connection at once, and a backup must still get one.
        with locked(admin, "evaluations IN ACCESS EXCLUSIVE MODE"):
            calls = [pool.submit(server.json, "evaluations") for _ in range(16)]
            wait_for(lambda: sessions(postgres, database, "wait_event_type = 'Lock'") >= 3)
            time.sleep(2)
            assert [call.exception() for call in calls if call.done()] == []
            backup = pool.submit(succeed, "--database", database, "--backup", tmp_path / "backup")
            wait_for(lambda: backup.done() or sessions(postgres, database, "query ~ '^LOCK'"))
        assert [call.result() for call in calls] == [[]] * 16
        backup.result()

        training = pool.submit(server.json, "train", "taste", "--dataset", "sample")

        def keep_busy(number):
            while True:
                server.json("review", "sample", f"user{number}", review["business_id"], "up")
                if training.done():
                    return

        list(pool.map(keep_busy, range(16)))
        assert training.result()[0]["version"] == 1
        assert server.json("operations")[0]["attempt"] == 1

        # What stays is the listener, and the connections that poll for changes and for work.
        wait_for(lambda: sessions(postgres, database) <= 4)
        assert "CONNECTION LIMIT" in shut_out.result()
        assert "too many connections for role" in shut_out.result()


def test_a_call_waits_while_others_hold_every_connection(postgres):
    database = postgres.new_database(role_options="")
    role = name_of(database)
    with Server("--database", database) as server, ThreadPoolExecutor() as pool:
        postgres.administer(f"ALTER ROLE {role} CONNECTION LIMIT 0")
        postgres.administer(
            f"SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename='{role}'"
        )
        call = pool.submit(server.json, "datasets")
        time.sleep(3)
        assert not call.done()
        postgres.administer(f"ALTER ROLE {role} CONNECTION LIMIT 10")
        assert call.result() == []


def test_the_flag_bounds_the_pool_and_imports_never_use_it_up(postgres, sample):
    database = postgres.new_database(role_options="")
    with (
        Server("--database", database, "--database-connections", 2, "--workers", 0) as server,
        ThreadPoolExecutor() as pool,
    ):
        with paused_import(server, "first", sample):
            wait_for(lambda: sessions(postgres, database, "query ~ '^COPY'"))
            others = [pool.submit(server.json, "import", f"d{n}", sample) for n in range(2)]
            for _ in range(10):
                assert server.json("datasets") == []
                assert sessions(postgres, database) <= 3  # With the listener.
                time.sleep(0.1)
        for each in others:
            each.result(PATIENCE_SECONDS)
        assert len(server.json("datasets")) == 3


def test_an_acknowledged_write_outlives_a_crash_with_synchronous_commit_off():
    with Postgres() as postgres:
        # Otherwise PostgreSQL would soon write the commits out by itself.
        postgres.administer("ALTER SYSTEM SET wal_writer_delay = '10s'")
        postgres.administer("SELECT pg_reload_conf()")
        postgres.administer("ALTER ROLE app SET synchronous_commit = off")
        with Server("--database", postgres.new_database()) as server:
            add_place(server)
            for user in "abc":
                server.json("review", "d", user, "b", 5)
            postgres.stop()
            postgres.start()
            assert [dataset["reviewCount"] for dataset in server.json("datasets")] == [3]


@pytest.mark.parametrize(("asked", "used"), [("off", "on"), ("remote_apply", "remote_apply")])
def test_synchronous_commit_is_raised_and_never_lowered(postgres, database, asked, used):
    sql(database, f"ALTER DATABASE {name_of(database)} SET synchronous_commit = {asked}")
    with Server("--database", database) as server:
        sql(
            database,
            """CREATE TABLE seen (setting text);
            CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
              INSERT INTO public.seen VALUES (current_setting('synchronous_commit')); RETURN NULL;
            END $$;
            CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON maitre.revisions
              INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note()""",
        )
        add_place(server)
        server.json("review", "d", "u", "b", 5)
    assert sql(database, "SELECT setting FROM seen").split() == [used, used]


@pytest.fixture(scope="module")
def backup(postgres, tmp_path_factory):
    """A backup of the dataset "d", and what it exports."""
    database, file = postgres.new_database(), tmp_path_factory.mktemp("hosted") / "backup"
    with Server("--database", database) as server:
        add_place(server)
        succeed("--database", database, "--backup", file)
        return file, server.json("export", "d")


def restored_export(postgres, file, **options):
    database = postgres.new_database()
    succeed("--database", database, "--restore", file, **options)
    with Server("--database", database) as server:
        return server.json("export", "d")


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_another_encoding_is_refused_and_its_data_can_move(postgres, backup, encoding, tmp_path):
    file, exported = backup
    database = postgres.new_database(f"TEMPLATE template0 LOCALE 'C' ENCODING '{encoding}'")
    assert f"encoding is {encoding}, and Maitre needs UTF8" in refusal(database)
    assert "needs UTF8" in run(SERVER, "--database", database, "--restore", file).stderr

    # Release 0.1.0 accepted such a database, so one may hold data.
    assert run("pg_restore", "--dbname", database, file).returncode == 0
    assert "--backup FILE" in refusal(database)
    succeed("--database", database, "--backup", tmp_path / "ours")
    assert run("pg_dump", "-Fc", "--file", tmp_path / "theirs", database).returncode == 0
    for each in ("ours", "theirs"):
        assert restored_export(postgres, tmp_path / each) == exported


def with_newer_programs(folder):
    """An environment whose PATH starts with imitations of a later pg_dump and pg_restore.

    Like those of version 17, they write a newer format and turn off a timeout that is new.
    """
    bodies = {
        "pg_dump": "printf 'PGDMP\\1\\143\\0'",
        "pg_restore": f"""[[ $* == *--dbname* ]] && exit 1
            echo 'SET newer_timeout = 0;'; exec {programs_of()}/pg_restore "$@" """,
    }
    for name, body in bodies.items():
        version = f'[[ $1 == --version ]] && exec echo "{name} (PostgreSQL) 99.1"'
        (folder / name).write_text(f"#!/bin/bash\n{version}\n{body}\n")
        (folder / name).chmod(0o755)
    return os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}


def test_a_backup_uses_the_pg_dump_of_the_servers_version(postgres, database, backup, tmp_path):
    succeed("--database", database, "--restore", backup[0])
    succeed("--database", database, "--backup", tmp_path / "b", env=with_newer_programs(tmp_path))
    assert restored_export(postgres, tmp_path / "b") == backup[1]


def test_a_newer_pg_restore_fills_an_older_server(postgres, backup, tmp_path):
    assert restored_export(postgres, backup[0], env=with_newer_programs(tmp_path)) == backup[1]


def test_a_backup_needs_no_tablespace_of_its_source(postgres, database, backup, tmp_path):
    succeed("--database", database, "--restore", backup[0])
    postgres.administer("ALTER ROLE admin SET allow_in_place_tablespaces = on")
    postgres.administer("CREATE TABLESPACE fast LOCATION ''")
    postgres.administer("ALTER TABLE maitre.datasets SET TABLESPACE fast", name_of(database))
    succeed("--database", database, "--backup", tmp_path / "backup")
    assert restored_export(postgres, tmp_path / "backup") == backup[1]


FOR_ANOTHER_DATABASE = {
    "PGCHANNELBINDING": "require",
    "PGSERVICE": "elsewhere",
    "PGTARGETSESSIONATTRS": "standby",
    "PGOPTIONS": "-c nonsense=1",
    "PGTZ": "Mars/Olympus",
    "PGDATESTYLE": "nonsense",
    "PGSSLMODE": "nonsense",
    "PGREQUIREPEER": "nobody-at-all",
    "PGCLIENTENCODING": "nonsense",
    "PGDATA": "/nonexistent",
    "PGPORT": "1",
}


def test_no_variable_of_libpq_reaches_the_private_postgres(sample, tmp_path):
    options = {"env": os.environ | FOR_ANOTHER_DATABASE}
    data, file = tmp_path / "data", tmp_path / "backup"
    with Server("--data-dir", data, **options) as server:
        server.json("import", "sample", sample)
        server.json("train", "taste", "--dataset", "sample", "--preset", "bias")
        succeed("--data-dir", data, "--backup", file, **options)
    succeed("--data-dir", data, "--backup", file, **options)
    succeed("--data-dir", tmp_path / "new", "--restore", file, **options)


def test_libpqs_variables_apply_to_a_database_of_your_own(postgres, sample, tmp_path):
    database = postgres.new_database(role_options="")
    name = name_of(database)
    assert "channel binding" in refusal(database, env=os.environ | {"PGCHANNELBINDING": "require"})

    (tmp_path / "services").write_text(f"[ours]\nhost=127.0.0.1\nport={postgres.port}\nuser={name}")
    environment = os.environ | {
        "PGSERVICEFILE": str(tmp_path / "services"),
        "PGSERVICE": "ours",
        "PGPASSWORD": PASSWORD,
        "PGAPPNAME": "front",
    }
    with Server("--database", f"dbname={name}", env=environment) as server:
        server.json("import", "sample", sample)
        server.json("train", "taste", "--dataset", "sample", "--preset", "bias")
        assert sessions(postgres, database, "application_name = 'front'") > 0
    succeed("--database", f"dbname={name}", "--backup", tmp_path / "backup", env=environment)


def test_a_missing_right_is_named(postgres, database):
    sql(database, f"REVOKE CREATE ON DATABASE {name_of(database)} FROM app")
    assert "needs more rights (42501: permission denied for database" in refusal(database)


def test_a_refused_login_is_not_called_unreachable(database):
    said = refusal(database.replace(PASSWORD, "other"))
    assert "refused the connection" in said and "28P01: password authentication failed" in said


def test_an_unknown_parameter_is_named_unless_it_may_be_a_password(database):
    assert 'the parameter "pgbouncer"' in refusal(f"{database}?sslmode=prefer&pgbouncer=true")
    assert 'the parameter "schema"' in refusal("host=127.0.0.1 schema=public")
    for url in (
        database.replace(PASSWORD, "1/left?right=1"),
        f"{database}?password=left&right=1",
        "password=left right=1",
    ):
        said = refusal(url)
        assert "malformed" in said and "left" not in said and "right" not in said


def test_no_error_quotes_a_row(database):
    with Server("--database", database) as server:
        sql(database, "ALTER TABLE maitre.datasets ADD CHECK (name::integer > 0)")
        said = server.run("import", "sesame", "-", input=json.dumps(PLACE)).stderr
    assert "22P02: invalid input syntax for type integer" in said and "sesame" not in said
