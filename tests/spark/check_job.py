"""Runs clients/spark/job.py on two executors against two servers, and compares it with `maitre`.

Usage: check_job.py SPARK_ENVIRONMENT [BUSINESS_FILE REVIEW_FILE...]. scripts/test-spark.sh runs it.
"""

import json
import os
import signal
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cluster import Cluster, start_cluster
from harness import BIN, PYTHON_PATH, QUICK, ROOT, Json, run, wait_for
from postgres import Postgres


def parse(line: str) -> Json:
    """C++ and Python print a float with different digits, so this compares its 32 bits."""

    def bits(text: str) -> float:
        return struct.unpack("f", struct.pack("f", float(text)))[0]

    return json.loads(line, parse_float=bits)


def expect(cluster: Cluster, key: str, *arguments: object, **options: object) -> list[Json]:
    result = cluster.run("--json", *arguments, **options)
    assert result.returncode == 0, result.stderr
    return sorted(map(parse, result.stdout.splitlines()), key=lambda answer: answer[key])


def submit(spark: Path, cluster: Cluster, output: Path, *arguments: object) -> subprocess.Popen:
    environment = cluster.environment(cluster.predict_token) | {
        "PATH": f"{spark / 'bin'}:{os.environ['PATH']}",
        "PYTHONPATH": PYTHON_PATH,
        "PYSPARK_PYTHON": str(spark / "bin/python"),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.13",
    }
    command = [spark / "bin/spark-submit", "--master", "local-cluster[2,1,1024]"]
    # One try for each task, so that the job's own retries are what is tested.
    for setting in (
        "ui.enabled=false",
        "task.maxFailures=1",
        "log.level=WARN",
        "scheduler.minRegisteredResourcesRatio=1",
    ):
        command += ["--conf", f"spark.{setting}"]
    command += [ROOT / "clients/spark/job.py", *arguments, "--output", output, "--partitions", 12]
    return subprocess.Popen([str(word) for word in command], env=environment, cwd=output.parent)


def collect(job: subprocess.Popen, output: Path, key: str) -> list[Json]:
    assert job.wait() == 0, "the job failed"
    answers = [parse(line) for part in output.glob("part-*") for line in part.open()]
    return sorted(answers, key=lambda answer: answer[key])


def retries_logged(spark: Path) -> int:
    logs = spark.glob("lib/python*/site-packages/pyspark/work/*/*/stderr")
    return sum(log.read_bytes().count(b"Trying again") for log in logs)


def check_recommendations(spark: Path, cluster: Cluster, folder: Path, reviews: list[Path]) -> None:
    users = {json.loads(line).get("user_id") for file in reviews for line in file.open()} - {None}
    if not users:
        print("The reviews name no users, so there is nothing to recommend.")
        return
    cluster.json("train", "taste", "--dataset", "files")
    requests = "".join(json.dumps({"userId": user, "limit": 3}) + "\n" for user in users)
    expected = expect(cluster, "userId", "recommend", "--requests", "-", input=requests)
    output = folder / "lists"
    job = submit(
        spark, cluster, output, "recommend", "--users", *reviews, "--request", '{"limit": 3}'
    )
    assert collect(job, output, "userId") == expected
    print(f"All {len(expected)} lists equal those of `maitre recommend`.")


def check_hours(
    spark: Path, cluster: Cluster, folder: Path, businesses: Path, reviews: list[Path]
) -> None:
    cluster.json("train", "hours", "--dataset", "files", "--name", "shifting")
    expected = expect(cluster, "businessId", "hours", "--all", "--model", "shifting")
    for week in expected:
        week["provenance"] |= {"dataset": "", "revision": 0}
    output = folder / "hours"
    files = ("--businesses", businesses, "--reviews", *reviews)
    job = submit(spark, cluster, output, "hours", *files, "--model", "shifting")

    # Once the job has chosen its version, a newer one appears. Once it answers, a server dies.
    while job.poll() is None and not output.exists():
        time.sleep(0.05)
    job.send_signal(signal.SIGSTOP)
    cluster.json("train", "hours", "--dataset", "files", "--name", "shifting", "--pipeline", QUICK)
    job.send_signal(signal.SIGCONT)
    while job.poll() is None and not any(output.glob("_temporary/0/task*")):
        time.sleep(0.05)
    # Both are paused until a call has failed, so that the loss cannot fall between two calls.
    earlier = retries_logged(spark)
    for server in cluster.servers:
        server.process.send_signal(signal.SIGSTOP)
    try:
        wait_for(lambda: retries_logged(spark) > earlier)
    finally:
        cluster.servers[0].stop(signal.SIGKILL)
        cluster.servers[1].process.send_signal(signal.SIGCONT)

    assert collect(job, output, "businessId") == expected
    print(f"All {len(expected)} weeks equal those of `maitre hours --all`.")


def main(spark: Path, *files: Path) -> None:
    with tempfile.TemporaryDirectory() as name, Postgres() as postgres:
        folder = Path(name)
        if not files:
            assert run(BIN / "maitre-sample", folder).returncode == 0
        businesses, *reviews = files or (folder / "business.json", folder / "review.json")
        with start_cluster(postgres.new_database(), folder) as cluster:
            cluster.json("import", "files", businesses, *reviews)
            check_recommendations(spark, cluster, folder, reviews)
            check_hours(spark, cluster, folder, businesses, reviews)


if __name__ == "__main__":
    main(*(Path(word).resolve() for word in sys.argv[1:]))
