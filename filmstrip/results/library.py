"""What jobs over many files report."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Failure:
    path: Path
    cause: str


@dataclass(frozen=True)
class BatchReport:
    """Each video is in exactly one of the three lists."""

    done: tuple[Path, ...]
    skipped: tuple[Path, ...]
    """Finished by an earlier run."""
    failures: tuple[Failure, ...]
    warnings: tuple[str, ...]
