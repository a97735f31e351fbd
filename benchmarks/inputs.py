"""Reference videos, built from a folder of footage with the `ffmpeg` program and kept for reuse."""

import random
from dataclasses import dataclass
from pathlib import Path

import ffmpeg

WINDOW_COUNT = 5
REFERENCE_CLIPS = (
    "action_dog_fetch.mp4",
    "handheld_cockatoo.mp4",
    "action_football_juggle.mp4",
    "edited_tears_of_steel.webm",
    "face_blink_closeup.mp4",
    "animation_bbb_opening.webm",
    "steady_puppy.mp4",
    "edited_street_bikes.mp4",
)
_SECONDS_PER_CLIP = 10
_ENCODINGS: dict[str, dict[str, object]] = {
    "phone": {"b:v": "12M", "g": 30, "bf": 0},
    "export": {"b:v": "5M"},
}
FAULTS = ("defocus", "motion", "dark", "bright", "noisy-blur")


@dataclass(frozen=True)
class SpoiledVideo:
    """A video that is spoiled everywhere except for one stretch in each window."""

    path: Path
    clean_spans_s: list[tuple[float, float]]

    def count_clean(self, times_s: list[float]) -> int:
        return sum(any(a <= time_s < b for a, b in self.clean_spans_s) for time_s in times_s)


@dataclass(frozen=True)
class Inputs:
    """Builds each video in `cache` the first time that it is asked for."""

    footage: Path
    cache: Path

    def reference(self, name: str) -> Path:
        """80 s of 1080p30 as a `phone` or an `export` has it, or the export looped to be `long`."""
        if name == "long":
            looped = ffmpeg.input(str(self.reference("export")), stream_loop=14)
            return self._write("long", looped, c="copy")
        return self._encode(name, _grain(self._montage()), **_ENCODINGS[name])

    def spoiled_reference(self, name: str, seed: int) -> SpoiledVideo:
        """`phone` or `export` with 3 clean seconds in each window."""
        spans_s, stream = _spoil(self._montage(), 16, 3, 1080, seed)
        path = self._encode(f"{name}-spoiled-{seed}", _grain(stream), **_ENCODINGS[name])
        return SpoiledVideo(path, spans_s)

    def spoiled_clip(self, clip: str, keyframe_interval: int, seed: int) -> SpoiledVideo:
        """20 s of one clip at 540p with one clean second in each window."""
        spans_s, stream = _spoil(self._clip(clip, 20, 540), 4, 1, 540, seed)
        name = f"{Path(clip).stem}-spoiled-{keyframe_interval}-{seed}"
        # Without scene-cut keyframes, which would point at the clean stretches.
        return SpoiledVideo(
            self._encode(name, stream, g=keyframe_interval, sc_threshold=0), spans_s
        )

    def _clip(self, clip: str, duration_s: int, height_px: int) -> ffmpeg.Stream:
        source = ffmpeg.input(str(self.footage / clip), stream_loop=-1).video
        return (
            source.filter("fps", 30)
            .trim(end_frame=30 * duration_s)
            .setpts("N/30/TB")
            .filter("scale", height_px * 16 // 9, height_px)
            .filter("setsar", 1)
            .filter("format", "yuv420p")
        )

    def _montage(self) -> ffmpeg.Stream:
        return ffmpeg.concat(*(self._clip(c, _SECONDS_PER_CLIP, 1080) for c in REFERENCE_CLIPS))

    def _encode(self, name: str, stream: ffmpeg.Stream, **options: object) -> Path:
        return self._write(name, stream, vcodec="libx264", preset="veryfast", r=30, **options)

    def _write(self, name: str, stream: ffmpeg.Stream, **options: object) -> Path:
        path = self.cache / f"{name}.mp4"
        if not path.exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            unfinished = path.with_suffix(".part.mp4")
            stream.output(str(unfinished), **options).run(quiet=True, overwrite_output=True)
            unfinished.rename(path)
        return path


def _grain(stream: ffmpeg.Stream) -> ffmpeg.Stream:
    return stream.filter("noise", alls=4, allf="t")


def _spoil(
    stream: ffmpeg.Stream, window_s: int, clean_s: int, height_px: int, seed: int
) -> tuple[list[tuple[float, float]], ffmpeg.Stream]:
    """Give each window one of the faults, except in a random stretch of whole frames."""
    generator = random.Random(seed)
    scale = height_px / 540
    spans_s = []
    for window, fault in enumerate(generator.sample(FAULTS, WINDOW_COUNT)):
        first, last = 30 * window_s * window, 30 * window_s * (window + 1) - 1
        clean_first = generator.randint(first, last + 1 - 30 * clean_s)
        clean_last = clean_first + 30 * clean_s - 1
        spans_s.append(((clean_first - 0.5) / 30, (clean_last + 0.5) / 30))
        enable = f"between(n,{first},{last})*not(between(n,{clean_first},{clean_last}))"
        if fault in ("defocus", "noisy-blur"):
            stream = stream.filter("gblur", sigma=3 * scale, enable=enable)
        if fault == "noisy-blur":
            stream = stream.filter("noise", alls=20, allf="t", enable=enable)
        if fault == "motion":
            stream = stream.filter("avgblur", sizeX=int(9 * scale), sizeY=1, enable=enable)
        if fault in ("dark", "bright"):
            stream = stream.filter("eq", brightness=-0.3 if fault == "dark" else 0.4, enable=enable)
    return spans_s, stream
