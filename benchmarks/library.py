"""HDR, 4K AV1, decord and sprites."""

from pathlib import Path

import ffmpeg

from benchmarks.harness import FILMSTRIP, Command, print_table, race, versus
from benchmarks.inputs import WINDOW_COUNT, Inputs


def report(inputs: Inputs, repeat_count: int) -> None:
    av1 = inputs.footage.parent / "video-formats" / "av1_4k60_6min.mp4"
    long = inputs.reference("long")
    # Each job's name, its peer's, and their commands. The slowest are run once.
    contests: list[tuple[str, str, Command, list[Command], int]] = [
        *(
            (
                name,
                "The same tagged SDR",
                [FILMSTRIP, inputs.tagged(name)],
                [[FILMSTRIP, inputs.tagged("SDR")]],
                repeat_count,
            )
            for name in ("HLG", "PQ")
        ),
        (
            "4K60 AV1, 6 minutes",
            "Five exact ffmpeg seeks",
            [FILMSTRIP, av1],
            [_seeks(av1)],
            repeat_count,
        ),
        *(
            (
                f"{name} with decord",
                "PyAV",
                [FILMSTRIP, inputs.reference(name), "--decoder", "decord"],
                [[FILMSTRIP, inputs.reference(name)]],
                repeat_count,
            )
            for name in ("phone", "export")
        ),
        *(
            (
                f"Sprites of long, every {every_s} s",
                "ffmpeg `fps` and `tile`",
                [FILMSTRIP, long, "--every", f"{every_s}s", "-o", "sprites.vtt"],
                [_sprites(long, every_s)],
                1,
            )
            for every_s in (10, 1)
        ),
    ]
    rows = [["Job", "Peer", "Filmstrip", "The peer", "Peer over ours"]]
    for job, peer, ours, theirs, count in contests:
        rows.append([job, peer, *versus(*race({"ours": [ours], "peer": theirs}, count).values())])
    print_table("Whole process", rows)


def _sprites(video: Path, every_s: int) -> Command:
    frames = ffmpeg.input(str(video)).filter("fps", f"1/{every_s}").filter("scale", 320, -2)
    return frames.filter("tile", "10x10").output("sheet%d.jpg").compile()


def _seeks(video: Path) -> Command:
    duration_s = float(ffmpeg.probe(str(video))["format"]["duration"])
    frames = [
        ffmpeg.input(str(video), ss=(window + 0.5) * duration_s / WINDOW_COUNT).filter(
            "scale", 480, -2
        )
        for window in range(WINDOW_COUNT)
    ]
    return ffmpeg.filter(frames, "hstack", WINDOW_COUNT).output("strip.jpg", vframes=1).compile()
