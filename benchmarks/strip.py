"""How much of a spliced video a strip shows, and whether it avoids dissolves and subtitles."""

from pathlib import Path
from unittest import mock

import ffmpeg

import filmstrip
from benchmarks.ablation import without
from benchmarks.harness import print_table
from benchmarks.inputs import Inputs
from benchmarks.splices import SCENE_COUNT, Splice, make_splice
from filmstrip.jobs.summarize import highlights, offers, strip

_SEEDS = range(100, 106)
_LINES = ("We should have left an hour ago.", "Then why are you still here?")


def report(inputs: Inputs, repeat_count: int) -> None:
    cuts, dissolves = (
        [make_splice(inputs.footage, inputs.cache, seed, joint) for seed in _SEEDS]
        for joint in ("cut", "dissolve")
    )
    rows = [["Measure", "Filmstrip", "Uniform sampling", "With the feature off"]]
    for joint, splices in (("cuts", cuts), ("dissolves", dissolves)):
        uniform = _shown(splices, [_middles_s(one, SCENE_COUNT) for one in splices])
        for name, module, option in (("-n 8", strip, "n"), ("--best 8", highlights, "best")):
            shown = _shown(splices, _picks_s(splices, **{option: SCENE_COUNT}))
            with mock.patch.object(module, "_REPEAT_COST", 0):
                off = _shown(splices, _picks_s(splices, **{option: SCENE_COUNT}))
            rows.append([f"Scenes shown by `{name}`, with {joint}", shown, uniform, off])

    def in_dissolves(picks_s: list[list[float]]) -> str:
        scenes = [s.scene_at(t) for s, some in zip(dissolves, picks_s, strict=True) for t in some]
        return f"{scenes.count(None)} of {len(scenes)}"

    with without("dissolve"), mock.patch.object(offers, "mark_dissolves"):
        off = in_dissolves(_picks_s(dissolves, n=20))
    uniform = in_dissolves([_middles_s(one, 20) for one in dissolves])
    mixed = in_dissolves(_picks_s(dissolves, n=20))
    rows.append(["Picks inside a dissolve at `-n 20`", mixed, uniform, off])

    subtitled = [Splice(_subtitle(one.path), one.scenes) for one in cuts]

    def with_text(picks_s: list[list[float]]) -> str:
        shows = [(time_s + 1e-3) % 3 < 1.5 for some in picks_s for time_s in some]
        return f"{sum(shows)} of {len(shows)}"

    with without("lettering"):
        off = with_text(_picks_s(subtitled, n=8))
    uniform = with_text([_middles_s(one, 8) for one in subtitled])
    rows.append(["Picks with a subtitle", with_text(_picks_s(subtitled, n=8)), uniform, off])
    print_table("Spliced videos of eight scenes", rows)


def _picks_s(splices: list[Splice], **options: int) -> list[list[float]]:
    return [[p.time_s for p in filmstrip.summarize(s.path, **options).frames] for s in splices]


def _middles_s(splice: Splice, count: int) -> list[float]:
    return [(window + 0.5) * splice.duration_s / count for window in range(count)]


def _shown(splices: list[Splice], picks_s: list[list[float]]) -> str:
    scenes = (set(map(s.scene_at, some)) - {None} for s, some in zip(splices, picks_s, strict=True))
    return f"{sum(map(len, scenes))} of {SCENE_COUNT * len(splices)}"


def _subtitle(video: Path) -> Path:
    """Drawn by libass, as players and encoders draw them, for half of every three seconds."""
    path, cues = video.with_name(f"subtitled-{video.name}"), video.with_name("cues.srt")
    if not path.exists():
        cues.write_text(
            "".join(
                f"{n + 1}\n00:00:{3 * n:02},000 --> 00:00:{3 * n + 1:02},500\n{_LINES[n % 2]}\n\n"
                for n in range(20)
            )
        )
        drawn = ffmpeg.input(str(video)).filter("subtitles", str(cues))
        drawn.output(str(path), preset="veryfast", sc_threshold=0).run(quiet=True)
    return path
