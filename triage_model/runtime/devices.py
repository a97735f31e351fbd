"""The cores and the card that this process can really use."""

import contextlib
import ctypes
import functools
import math
import os
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path, PurePosixPath


@functools.cache
def core_count() -> int:
    """The cores that this process may run on, or its container's CPU quota if that is less."""
    return min([os.process_cpu_count() or 1, *map(math.ceil, cpu_quotas(Path("/")))])


def default_worker_count() -> int:
    """A job spreads over several cores by itself, so there are fewer workers than cores."""
    return max(core_count() // 2, 2)


def cpu_quotas(root: Path) -> Iterator[float]:
    """In cores, of this process's Linux control group and of each above it, version 2 or 1."""
    try:
        lines = os.fsdecode((root / "proc/self/cgroup").read_bytes()).splitlines()
    except OSError:
        return
    for _, controllers, group in (line.split(":", 2) for line in lines):
        if controllers and "cpu" not in controllers.split(","):
            continue
        names = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
        own = PurePosixPath(group.lstrip("/"))
        for level in (own, *own.parents):
            folder = root / "sys/fs/cgroup" / controllers / level
            # No quota reads as "max" or -1.
            with contextlib.suppress(OSError, ValueError):
                quota, period = " ".join((folder / name).read_text() for name in names).split()
                if int(quota) > 0:
                    yield int(quota) / int(period)


def has_cuda_card() -> bool:
    """Asks the driver, since importing torch to find out takes seconds."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    count = ctypes.c_int()
    return (
        driver.cuInit(0) == 0
        and driver.cuDeviceGetCount(ctypes.byref(count)) == 0
        and count.value > 0
    )


def card_problem() -> str | None:
    """Why the installed torch cannot run the model on a card, if it cannot. It imports torch."""
    import torch

    if not has_cuda_card():
        return "there is no CUDA card"
    if torch.version.cuda is None:
        return f"torch {torch.__version__} was built without CUDA; install a build with it"
    build = f"torch {torch.__version__}, built for CUDA {torch.version.cuda}"
    with warnings.catch_warnings(action="ignore"):
        if not torch.cuda.is_available():
            return (
                f"the card's driver does not work with {build}; "
                "update the driver, or install a torch for an older CUDA"
            )
        # torch also calls a card available when it has no code for the card's generation.
        try:
            ones = torch.ones((1, 1, 4, 4), dtype=torch.float16, device="cuda")
            torch.nn.functional.conv2d(ones, ones).item()
        except RuntimeError as error:
            cause = str(error).partition("\n")[0]
            return f"{build}, cannot run on this card: {cause}"
    return None
