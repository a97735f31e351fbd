"""A library of clips, beside a loop over ffmpeg."""

from benchmarks.harness import FILMSTRIP, print_table, race, thumbnail_filter, versus
from benchmarks.inputs import Inputs


def report(inputs: Inputs, _: int, clip_count: int = 200) -> None:
    """One run, which is itself a sum of many."""
    library = inputs.library(clip_count)
    tools = {
        "ours": [[FILMSTRIP, "batch", library, "-o", "out"]],
        "peer": [thumbnail_filter(clip) for clip in sorted(library.iterdir())],
    }
    titles = ["Filmstrip", "A loop over ffmpeg `thumbnail`", "Peer over ours"]
    print_table(f"A batch of {clip_count} clips", [titles, versus(*race(tools, 1).values())])
