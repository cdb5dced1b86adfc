"""The write-up's classifiers for each user, from reviews in memory to votes, on one core."""

from collections.abc import Iterator
from statistics import correlation, mean
from typing import Any

from comparison import Comparison, Inputs
from contest import on_cores, run_peer, typical_run

USERS = 20
RESTAURANTS = 1000
PEER = "`taste_sklearn.py`"
# A third of the 95% interval of one AUC on these users' ratings.
AUC_TOLERANCE = 0.02
# The two sides' topic models differ, and so do the votes that rest on them.
LEAST_CORRELATION = 0.8


def time_taste(inputs: Inputs, command: str, *arguments: object) -> list[list[float]]:
    files = (inputs.lexicon / f"{side}-words.txt" for side in ("positive", "negative"))
    lists = (
        " ".join(line for line in file.read_text("latin-1").splitlines() if line[:1] != ";")
        for file in files
    )
    return typical_run("time-taste", command, inputs.taste, *lists, *arguments)


def compare_grids(inputs: Inputs, peer: Any, forests: bool) -> Comparison:
    ((seconds, users, *aucs),) = time_taste(inputs, "grid", USERS, *([] if forests else ["forest"]))
    their_aucs = [auc for name, auc in peer["auc"].items() if forests or not name.endswith("/rf")]
    assert users == USERS and len(aucs) == len(their_aucs)
    return Comparison(
        "The twelve-combination grid, per user" if forests else "The same outside the forests",
        PEER,
        1000 * seconds / USERS,
        1000 * (peer["seconds"] - (0 if forests else peer["forest_seconds"])) / USERS,
        "ms",
        "times less",
        5 if forests else 20,
        f"mean AUC {mean(aucs):.3f} against {mean(their_aucs):.3f}",
        mean(aucs) >= mean(their_aucs) - AUC_TOLERANCE,
    )


def agreement_of(ours: list[float], theirs: list[float]) -> float:
    """The correlation of two lists of shares. A constant list has none, so both must be close."""
    if len(set(ours)) > 1 and len(set(theirs)) > 1:
        return correlation(ours, theirs)
    return float(mean(abs(a - b) for a, b in zip(ours, theirs, strict=True)) < 0.01)


def compare_votes(inputs: Inputs, peer: Any) -> Comparison:
    assert len(peer["business_ids"]) == RESTAURANTS
    models = time_taste(inputs, "vote", peer["user_id"], *peer["business_ids"])
    pairs = list(zip(models, peer["models"], strict=True))
    ratios = [theirs["seconds"] / ours[0] for ours, theirs in pairs]
    agreement = mean(agreement_of(ours[1:], theirs["shares"]) for ours, theirs in pairs)
    return Comparison(
        f"A per-user model scoring {RESTAURANTS:,} restaurants",
        PEER,
        mean(ours[0] for ours in models),
        mean(theirs["seconds"] for theirs in peer["models"]),
        "s",
        "times less",
        25,
        f"mean of four feature sets, from {min(ratios):.0f}x to {max(ratios):.0f}x; "
        f"shares correlate at {agreement:.2f}",
        agreement >= LEAST_CORRELATION,
    )


def measure(inputs: Inputs) -> Iterator[Comparison]:
    with on_cores(1):
        peer = run_peer(inputs, "taste_per_user", inputs.taste, inputs.lexicon, USERS, RESTAURANTS)
        rows = [compare_grids(inputs, peer["grids"], forests) for forests in (True, False)]
        rows.append(compare_votes(inputs, peer["votes"]))
    yield from rows
