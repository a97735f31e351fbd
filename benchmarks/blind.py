"""Picks beside a rival's, judged by eye with the sides shuffled.

verdicts.csv holds model-labelled verdicts on pairs of frames. A pair that it lacks is drawn on a
sheet in the cache, with a row for it in unjudged.csv: write `left`, `right` or `tie` there, and
move the row over. earlier_picks.json holds the picks of version 0.1.0.
"""

import csv
import itertools
import json
import random
from collections import Counter
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

import filmstrip
from benchmarks.harness import print_table
from benchmarks.inputs import Inputs

type Pair = tuple[str, str, str]

_TILE_PX = (300, 200)
_PAIRS_ACROSS, _PAIRS_DOWN = 3, 7


def report(inputs: Inputs, repeat_count: int) -> None:
    here, clips = Path(__file__).parent, (inputs.footage.parent / "faces/clips").iterdir()
    with (here / "verdicts.csv").open(newline="") as file:
        verdicts = {tuple(row[:3]): row[3] for row in csv.reader(file)}
    earlier_s = json.loads((here / "earlier_picks.json").read_text())
    tallies = {rival: Counter[str]() for rival in ("The middle frame", "Version 0.1.0")}
    videos, unjudged = {}, dict[Pair, None]()
    for video in [*inputs.clips(), *sorted(clips)]:
        videos[video.name], summary = video, filmstrip.summarize(video, compare=True)
        rivals_s = ([sample.time_s for sample in summary.uniform_samples], earlier_s[video.name])
        for tally, times_s in zip(tallies.values(), rivals_s, strict=True):
            for pick, time_s in zip(summary.frames, times_s, strict=True):
                ours, theirs = f"{pick.time_s:.4f}", f"{time_s:.4f}"
                left, right = sorted((ours, theirs), key=lambda t: random.Random(t).random())
                verdict = "tie" if left == right else verdicts.get((video.name, left, right))
                if verdict is None:
                    unjudged[video.name, left, right] = None
                sides = {"left": left == ours, "right": right == ours}
                tally[("losses", "wins")[sides[verdict]] if verdict in sides else verdict] += 1
    rows: list[list[object]] = [["Rival", "Wins", "Ties", "Losses", "Not judged"]]
    for rival, tally in tallies.items():
        counts = (tally[outcome] for outcome in ("wins", "tie", "losses", None))
        rows.append([rival, *(f"{n} ({n / tally.total():.0%})" for n in counts)])
    print_table("Five picks from each clip, model-labelled", rows)
    _draw_sheets(list(unjudged), videos, inputs.cache)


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
