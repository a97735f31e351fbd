"""Starts the gRPC service, just as `filmstrip serve` does."""

import sys

from filmstrip.cli.main import run

if __name__ == "__main__":
    run(["serve", *sys.argv[1:]])
