from pathlib import Path

ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "tests" / "released"
"""Files that the first release wrote."""
