"""The sample clips' picks are pinned, so that no change moves them unseen.

After looking at the new picks, pin them with `python -m tests.jobs.summarize.test_golden_picks`.
"""

import json
from pathlib import Path

import filmstrip

GOLDEN = Path(__file__).with_name("golden_picks.json")
CLIPS = (
    "action_dog_fetch.mp4",
    "archive_chaplin_bw.mp4",
    "edited_street_bikes.mp4",
    "face_talking_expressions.mp4",
    "handheld_crystal_defocus.mp4",
    "steady_puppy.mp4",
)


def picks_ms(footage):
    summaries = {clip: filmstrip.summarize(footage / clip) for clip in CLIPS}
    return {clip: [round(1000 * p.time_s) for p in one.frames] for clip, one in summaries.items()}


def test_the_picks_are_the_pinned_ones(shared_data):
    pinned, found = json.loads(GOLDEN.read_text()), picks_ms(shared_data / "footage")
    moved = [(clip, ms) for clip in CLIPS for ms in found[clip] if ms not in pinned[clip]]
    # Processors round differently in scaling, which can turn a near tie.
    assert len(moved) <= 3, moved


if __name__ == "__main__":
    rows = picks_ms(Path("../shared/data/footage")).items()
    GOLDEN.write_text("{\n" + ",\n".join(f'  "{clip}": {ms}' for clip, ms in rows) + "\n}\n")
