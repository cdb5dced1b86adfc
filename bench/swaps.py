"""Moves aliases back and forth while gRPC clients ask, and checks every answer."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

# Gives an answer that has a provenance.
Question = Callable[[], Any]


def swap_under_load(
    promote: Callable[[int], object],
    questions: Sequence[Question],
    swaps: int,
    pause_seconds: float = 0.002,
) -> Counter[int]:
    """Promotes versions 1 and 2 in turn, with a thread that repeats each question.

    The pause between a thread's questions leaves the server time for loading on a small machine.
    Every answer must equal what the version that it names gives at rest. Counts them by version.
    """
    expected = {}
    for version in (1, 2):
        promote(version)
        expected[version] = [question() for question in questions]
        assert {answer.provenance.model_version for answer in expected[version]} == {version}
    for first, second in zip(expected[1], expected[2], strict=True):
        relabelled = type(first)()
        relabelled.CopyFrom(first)
        relabelled.provenance.CopyFrom(second.provenance)
        assert relabelled != second, "a mix of these versions would go unseen"

    done = threading.Event()

    def repeat(index: int) -> Counter[int]:
        counts: Counter[int] = Counter()
        while not done.wait(pause_seconds):
            answer = questions[index]()
            version = answer.provenance.model_version
            assert answer == expected[version][index]
            counts[version] += 1
        return counts

    with ThreadPoolExecutor(len(questions)) as pool:
        askers = [pool.submit(repeat, index) for index in range(len(questions))]
        try:
            for swap in range(swaps):
                version = 1 + swap % 2
                promote(version)
                assert questions[0]() == expected[version][0]
        finally:
            done.set()
    return sum((asker.result() for asker in askers), Counter())


def resident_bytes(pid: int) -> int:
    return 1024 * int(Path(f"/proc/{pid}/status").read_text().partition("VmRSS:")[2].split()[0])
