"""One row of the speed table, and the inputs that rows are measured on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Inputs:
    hours: Path
    """A folder of businesses with hours, and their reviews."""
    taste: Path
    """A folder of businesses, and reviews with users."""
    lexicon: Path
    """A folder with positive-words.txt and negative-words.txt."""
    reference: Path
    """The folder of the Python peers."""


@dataclass(frozen=True)
class Comparison:
    """A figure of Maitre's beside a peer's from the same run, and the ratio asked of them."""

    work: str
    peer: str
    ours: float
    theirs: float
    unit: str
    goal: Literal["times less", "times more", "at most times"]
    target: float
    quality: str = ""
    """What shows that the two did equal work, such as the error of each."""
    quality_holds: bool = True

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours if self.goal == "times less" else self.ours / self.theirs

    @property
    def met(self) -> bool:
        capped = self.goal == "at most times"
        within = self.ratio <= self.target if capped else self.ratio >= self.target
        return within and self.quality_holds

    def cells(self) -> list[str]:
        bound = "at most" if self.goal == "at most times" else "at least"
        return [
            self.work,
            self.peer,
            *(f"{rounded(figure)} {self.unit}" for figure in (self.ours, self.theirs)),
            f"{rounded(self.ratio)}x",
            f"{bound} {self.target:g}x",
            "met" if self.met else "**missed**",
            self.quality,
        ]


HEADINGS = ["Work", "Beside", "Maitre", "Peer", "Ratio", "Target", "Result", "Quality"]


def rounded(figure: float) -> str:
    """At least three significant digits, with no exponent."""
    return f"{figure:,.0f}" if figure >= 100 else f"{figure:#.3g}".rstrip(".")
