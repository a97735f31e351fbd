"""Picks beside a rival's, judged by eye with the sides shuffled.

verdicts.csv holds model-labelled verdicts on pairs of frames. A pair that it lacks is drawn on a
sheet in the cache, with a row for it in unjudged.csv: write `left`, `right` or `tie` there, and
move the row over. earlier_picks.json holds the picks of version 0.1.0.
"""

import csv
import itertools
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from PIL import Image, ImageDraw, ImageOps

import filmstrip
from benchmarks.ablation import without
from benchmarks.harness import print_table
from benchmarks.inputs import Inputs
from filmstrip.jobs.summarize.finals import Final
from triage_model.ranking.policy import TERMS, rank_pictures
from triage_model.runtime.judge import load_judge

type Pair = tuple[str, str, str]

_TILE_PX = (300, 220)
_PAIRS_ACROSS, _PAIRS_DOWN = 3, 6


def report(inputs: Inputs, repeat_count: int) -> None:
    here, clips = Path(__file__).parent, (inputs.footage.parent / "faces/clips").iterdir()
    with (here / "verdicts.csv").open(newline="") as file:
        verdicts = {tuple(row[:3]): row[3] for row in csv.reader(file)}
    earlier_s = json.loads((here / "earlier_picks.json").read_text())
    videos = {video.name: video for video in [*inputs.clips(), *sorted(clips)]}
    tallies, unjudged = defaultdict[str, Counter[str | None]](Counter), dict[Pair, None]()
    for name, video in videos.items():
        for rival, *times_s in _duels(video, earlier_s[name]):
            ours, theirs = (f"{time_s:.4f}" for time_s in times_s)
            left, right = sorted((ours, theirs), key=lambda t: random.Random(t).random())
            verdict = "tie" if left == right else verdicts.get((name, left, right))
            if verdict is None:
                unjudged[name, left, right] = None
            sides = {"left": left == ours, "right": right == ours}
            tallies[rival][("losses", "wins")[sides[verdict]] if verdict in sides else verdict] += 1
    rows: list[list[object]] = [["Rival", "Wins", "Ties", "Losses", "Not judged"]]
    for rival, tally in tallies.items():
        counts = (tally[outcome] for outcome in ("wins", "tie", "losses", None))
        rows.append([rival, *(f"{n} ({n / tally.total():.0%})" for n in counts)])
    print_table("Five picks from each clip, model-labelled", rows)
    _draw_sheets(list(unjudged), videos, inputs.cache)


def _duels(video: Path, earlier_s: list[float]) -> Iterator[tuple[str, float, float]]:
    """A rival's name, the time of our frame, and that of the rival's."""
    with mock.patch.object(Final, "winner", autospec=True, side_effect=Final.winner) as spy:
        summary = filmstrip.summarize(video, compare=True)
    for pick, middle, time_s in zip(
        summary.frames, summary.uniform_samples, earlier_s, strict=True
    ):
        yield "The middle frame", pick.time_s, middle.time_s
        yield "Version 0.1.0", pick.time_s, time_s
    for final in sorted((call.args[0] for call in spy.call_args_list), key=_leader_s):
        for term in TERMS:
            with without(term):
                rival_s = _leader_s(final)
            yield f"The finals with no `{term}` term", _leader_s(final), rival_s


def _leader_s(final: Final) -> float:
    values = rank_pictures(load_judge(), list(map(final.evidence, final.field))).values
    return float(final.field[values.argmax()].time_s)


def _draw_sheets(pairs: list[Pair], videos: dict[str, Path], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "unjudged.csv").open("w", newline="") as file:
        csv.writer(file).writerows((*pair, "") for pair in pairs)
    tiles = {}
    for name, some in itertools.groupby(pairs, lambda pair: pair[0]):
        times_s = sorted({float(time) for pair in some for time in pair[1:]})
        summary = filmstrip.summarize(videos[name], at_s=times_s, width_px=3000)
        for time_s, pick in zip(times_s, summary.frames, strict=True):
            tiles[name, time_s] = ImageOps.pad(pick.thumbnail, _TILE_PX)
    cell = (2 * _TILE_PX[0] + 30, _TILE_PX[1] + 8)
    numbered = itertools.batched(enumerate(pairs, 1), _PAIRS_ACROSS * _PAIRS_DOWN, strict=False)
    for sheet_number, some in enumerate(numbered, 1):
        sheet = Image.new("RGB", (_PAIRS_ACROSS * cell[0], _PAIRS_DOWN * cell[1]), "white")
        for place, (number, (name, *times)) in enumerate(some):
            left, top = place % _PAIRS_ACROSS * cell[0], place // _PAIRS_ACROSS * cell[1]
            ImageDraw.Draw(sheet).text((left, top), str(number), "red", font_size=15)
            for side, time in enumerate(times):
                sheet.paste(tiles[name, float(time)], (left + 26 + side * (_TILE_PX[0] + 2), top))
        sheet.save(folder / f"unjudged-{sheet_number}.jpg", quality=90)
