"""What jobs over many files report."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Failure:
    path: Path | str
    cause: str


@dataclass(frozen=True)
class BatchReport:
    """Each video is in exactly one of the three lists, by its path or, as text, by its URL."""

    done: tuple[Path | str, ...]
    skipped: tuple[Path | str, ...]
    """Finished by an earlier run."""
    failures: tuple[Failure, ...]
    warnings: tuple[str, ...]
