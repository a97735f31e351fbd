import argparse
import compileall
import importlib
from pathlib import Path

from benchmarks.inputs import Inputs

_SUITES = (
    *("speed", "picks", "quality", "blind", "strip", "shots"),
    *("service", "soak", "sources", "cull", "enhance", "library", "batch", "jobs", "gpu"),
)

parser = argparse.ArgumentParser("python -m benchmarks", description="Filmstrip beside its peers.")
parser.add_argument("suites", nargs="*", default=_SUITES, help=f"any of {', '.join(_SUITES)}")
parser.add_argument(
    "--data", type=Path, default=Path("../shared/data"), help="holds footage/ and the photo sets"
)
parser.add_argument(
    "--cache", type=Path, default=Path("benchmarks/cache"), help="keeps the videos that are built"
)
parser.add_argument(
    "--photos", type=Path, default=Path("benchmarks/photos"), help="holds large camera photos"
)
parser.add_argument("--repeat", type=int, default=3, help="runs to take the median of")
arguments = parser.parse_args()
if unknown := set(arguments.suites) - set(_SUITES):
    parser.error(f"there is no suite {unknown.pop()}")
inputs = Inputs(
    arguments.data.resolve() / "footage", arguments.cache.resolve(), arguments.photos.resolve()
)
# As an installed package is. Where Python may not cache bytecode, each run would compile it anew.
for package in ("filmstrip", "triage_model"):
    compileall.compile_dir(package, quiet=1)
for suite in arguments.suites:
    importlib.import_module(f"benchmarks.{suite}").report(inputs, arguments.repeat)
