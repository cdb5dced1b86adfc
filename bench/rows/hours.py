"""Models of hours, from stored reviews to a stored model and its answers for the test part."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from statistics import median

from comparison import Comparison, Inputs
from contest import on_cores, run_peer
from harness import Record, Server, read_records, scratch_server
from listings import HOURS, answered_hours, hide_test_hours

PEER_ROUNDS = 5
# One round's ratio of two cores to one has been anything from 1.5 to 2.1.
CORE_ROUNDS = 21


@dataclass
class Run:
    training_seconds: float
    seconds: float
    """With loading the model, and answering for the test restaurants."""
    peak_bytes: int
    error: float
    probabilities: list[list[float]]


def run(server: Server, preset: str, weeks: dict[str, set[int]]) -> Run:
    _, training = server.timed("train", "hours", "--dataset", "data", "--preset", preset)
    answers, answering = server.timed("hours", *weeks)
    wrong = sum(len(answered_hours(each) ^ weeks[each["businessId"]]) for each in answers)
    return Run(
        training,
        training + answering,
        server.last_worker_bytes(),
        100 * wrong / HOURS / len(weeks),
        [each["openProbability"] for each in answers],
    )


@contextmanager
def runner(inputs: Inputs, cores: int) -> Iterator[Callable[[str], Run]]:
    """Runs presets on a server of their own, with PostgreSQL on the same cores."""
    with ExitStack() as stack:
        with on_cores(cores):
            server = stack.enter_context(scratch_server())
        server.run("import", "data", inputs.hours)
        weeks = hide_test_hours(server, list(read_records(inputs.hours, "business")))

        def run_preset(preset: str) -> Run:
            with on_cores(cores):
                return run(server, preset, weeks)

        yield run_preset


def middle(runs: Sequence[Run]) -> Run:
    return sorted(runs, key=lambda each: each.seconds)[len(runs) // 2]


def compare_times(work: str, name: str, ours: Run, peer: Record, target: float) -> Comparison:
    error = peer["model"]["week_error"]
    quality = f"error {ours.error:.2f}% against {error:.2f}%"
    figures = ours.seconds, peer["seconds"]
    return Comparison(work, name, *figures, "s", "times less", target, quality, ours.error <= error)


def measure(inputs: Inputs) -> Iterator[Comparison]:
    def peer(*arguments: str) -> Record:
        with on_cores(1):
            return dict(run_peer(inputs, "hours_program", *arguments, inputs.hours))

    with runner(inputs, 1) as one, runner(inputs, 2) as two:
        plain, logistic = peer("hours_sklearn"), one("logistic")
        # They take turns, as the machine's speed drifts.
        rounds = [(peer("hours_best", "--metadata"), one("default")) for _ in range(PEER_ROUNDS)]
        pairs = [(one("default"), two("default")) for _ in range(CORE_ROUNDS)]
    peers, runs = zip(*rounds, strict=True)
    best = peers[0] | {"seconds": median(each["seconds"] for each in peers)}
    default = middle(runs)
    on_one, on_two = map(middle, zip(*pairs, strict=True))

    yield compare_times("Hours, tf-idf and logistic", "`hours_sklearn.py`", logistic, plain, 10)
    best_name = "`hours_best.py --metadata`"
    yield compare_times("Hours, default model", best_name, default, best, 4)
    yield Comparison(
        "Hours, default model, memory",
        best_name,
        default.peak_bytes / 2**20,
        best["peak_rss_mib"],
        "MiB",
        "times less",
        2,
        f"{on_two.peak_bytes / 2**20:.0f} MiB on two cores",
    )
    same = on_one.probabilities == on_two.probabilities
    yield Comparison(
        "Hours, training the default model on two cores",
        "one core",
        on_two.training_seconds,
        on_one.training_seconds,
        "s",
        "times less",
        1.7,
        f"{'the same' if same else 'different'} answers for {len(on_one.probabilities)} places",
        same,
    )
