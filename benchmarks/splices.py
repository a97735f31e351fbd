"""Videos of eight scenes, spliced at random from the footage, with the truth about each frame."""

import bisect
import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import av
import ffmpeg
import numpy as np

type Joint = Literal["cut", "dissolve", "fade"]

RATE = 30
SCENE_COUNT = 8
_SCENE_FRAMES = (4 * RATE, 8 * RATE)
# Each is one shot, and at least as long as the longest scene.
_CLIPS = (
    "action_dog_fetch.mp4",
    "action_football_juggle.mp4",
    "archive_chaplin_bw.mp4",
    "face_blink_closeup.mp4",
    "face_talking_expressions.mp4",
    "handheld_cockatoo.mp4",
    "handheld_crystal_defocus.mp4",
    "handheld_frog_ornament.mp4",
    "steady_puppy.mp4",
)


@dataclass(frozen=True)
class Scene:
    clip: str
    frames: range
    """Those of the splice that show this scene and nothing else."""


@dataclass(frozen=True)
class Splice:
    path: Path
    scenes: tuple[Scene, ...]

    @property
    def transitions(self) -> list[range]:
        """The mixed frames between scenes. A cut is an empty range at the next scene's first."""
        return [range(a.frames.stop, b.frames.start) for a, b in itertools.pairwise(self.scenes)]

    def scene_at(self, time_s: float) -> int | None:
        """The number of the scene on show, or None inside a transition."""
        frame = round(time_s * RATE)
        number = bisect.bisect_right([scene.frames.start for scene in self.scenes], frame) - 1
        return number if frame in self.scenes[number].frames else None

    @property
    def duration_s(self) -> float:
        return self.scenes[-1].frames.stop / RATE


def make_splice(
    footage: Path,
    cache: Path,
    seed: int,
    joint: Joint,
    *,
    joint_s: float = 1,
    height_px: int = 270,
) -> Splice:
    """Eight clips, each for 4 to 8 s with its joints. A `fade` dips to black. Kept in `cache`."""
    generator = random.Random(seed)
    overlap = 0 if joint == "cut" else round(joint_s * RATE)
    scenes, stretches, start = [], [], 0
    for number, clip in enumerate(generator.sample(_CLIPS, SCENE_COUNT)):
        length = generator.randint(*_SCENE_FRAMES)
        stretches.append(
            (_small_copy(footage / clip, cache, height_px), generator.random(), length)
        )
        head, tail = overlap * (number > 0), overlap * (number < SCENE_COUNT - 1)
        scenes.append(Scene(clip, range(start + head, start + length - tail)))
        start += length - overlap
    path = cache / f"splice-{joint}-{overlap}-{height_px}p-{seed}.mp4"
    if not path.exists():
        _encode(path, _joined([_stretch(*stretch) for stretch in stretches], scenes, joint))
    return Splice(path, tuple(scenes))


def _small_copy(clip: Path, cache: Path, height_px: int) -> Path:
    path, size = cache / f"{clip.stem}-{height_px}p.mp4", (height_px * 16 // 9, height_px)
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".part.mp4")
        (
            ffmpeg.input(str(clip))
            .video.filter("scale", *size, force_original_aspect_ratio="increase")
            .filter("crop", *size)
            .filter("fps", RATE)
            .output(str(unfinished), pix_fmt="yuv420p", preset="ultrafast", crf=14)
            .run(quiet=True, overwrite_output=True)
        )
        unfinished.replace(path)
    return path


def _stretch(path: Path, position: float, length: int) -> Iterator[np.ndarray]:
    with av.open(str(path)) as container:
        first = round(position * (container.streams.video[0].frames - length))
        for frame in itertools.islice(container.decode(video=0), first, first + length):
            yield frame.to_ndarray()


def _joined(
    stretches: list[Iterator[np.ndarray]], scenes: list[Scene], joint: Joint
) -> Iterator[np.ndarray]:
    for number, scene in enumerate(scenes):
        overlap = scene.frames.start - scenes[number - 1].frames.stop if number else 0
        for step in range(overlap):
            share = (step + 1) / (overlap + 1)
            old, new = next(stretches[number - 1]), next(stretches[number])
            if joint == "fade":
                black = np.full(old.shape, 128.0)
                black[: len(black) * 2 // 3] = 16
                old, new, share = black, old if share < 0.5 else new, abs(2 * share - 1)
            yield np.rint((1 - share) * old + share * new).astype(np.uint8)
        yield from itertools.islice(stretches[number], len(scene.frames))


def _encode(path: Path, pictures: Iterator[np.ndarray]) -> None:
    unfinished = path.with_suffix(".part.mp4")
    with av.open(str(unfinished), "w") as container:
        # With no scene-cut keyframes, which would point at the joints.
        stream = container.add_stream("libx264", RATE, {"preset": "veryfast", "sc_threshold": "0"})
        for planes in pictures:
            frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
            if not stream.codec_context.is_open:
                stream.width, stream.height = frame.width, frame.height
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    unfinished.replace(path)
