"""Start a module of ours in a process of its own."""

import sys


def python_command(module: str) -> list[str]:
    """Calls the module's `main`, with the same modules as here and none from the current folder."""
    code = f"import sys; sys.path[:] = {sys.path!r}; from {module} import main; main()"
    return [sys.executable, "-P", "-c", code]
