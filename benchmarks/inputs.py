"""Reference videos, built from a folder of footage with the `ffmpeg` program and kept for reuse."""

import random
import shutil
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
    "phone": {"b:v": "12M", "g": 30, "bf": 0, "sc_threshold": 0},
    "export": {"b:v": "5M"},
}
_OTHER_CLIPS = ("handheld_frog_ornament.mp4", "archive_chaplin_bw.mp4")
_X264 = {"vcodec": "libx264", "preset": "veryfast"}
_X265 = {"vcodec": "libx265", "preset": "ultrafast", "pix_fmt": "yuv420p10le"}
_IPHONE = {
    "b:v": "25M",
    "x265-params": "keyint=30:min-keyint=30:scenecut=0",
    "color_primaries": "bt2020",
    "color_trc": "arib-std-b67",
    "colorspace": "bt2020nc",
}
_VP9 = {"vcodec": "libvpx-vp9", "deadline": "realtime", "cpu-used": 8}
# Seconds, height in pixels, extension and encoder options.
_VARIED_ENCODINGS: dict[str, tuple[int, int, str, dict[str, object]]] = {
    "2 s clip": (2, 1080, "mp4", _X264 | {"b:v": "10M"}),
    "4K HEVC 10-bit": (12, 2160, "mp4", _X265 | {"b:v": "35M", "g": 30}),
    "ProRes": (20, 1080, "mov", {"vcodec": "prores", "profile:v": 1}),
    "VP9": (60, 720, "webm", _VP9 | {"b:v": "2M", "g": 128}),
    "MPEG-TS": (60, 720, "ts", _X264 | {"b:v": "2M", "g": 60}),
}
VARIED = (*_VARIED_ENCODINGS, "12 minutes", "2 hours")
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
    photos: Path
    """Real photos of 8 megapixels or more."""

    def clips(self) -> list[Path]:
        return sorted(path for path in self.footage.iterdir() if path.suffix in (".mp4", ".webm"))

    def reference(self, name: str) -> Path:
        """80 s of 1080p30 as a `phone` or an `export` has it, looped `long` or cut `short`.

        `iphone` is 60 s of 4K HDR.
        """
        if name == "iphone":
            clips = (self._clip(clip, _SECONDS_PER_CLIP, 1080) for clip in REFERENCE_CLIPS[:6])
            stream = _grain(ffmpeg.concat(*clips).filter("scale", 3840, 2160))
            return self._write(name, stream, r=30, **_X265, **_IPHONE)
        if name == "short":
            return self._write(name, ffmpeg.input(str(self.reference("phone")), t=3), c="copy")
        if name == "long":
            looped = ffmpeg.input(str(self.reference("export")), stream_loop=14)
            return self._write("long", looped, c="copy")
        return self._encode(name, _grain(self._montage()), **_ENCODINGS[name])

    def varied(self, name: str) -> Path:
        """One of `VARIED`: other lengths, sizes, codecs and containers than the references'."""
        if name == "2 hours":
            looped = ffmpeg.input(str(self.varied("12 minutes")), stream_loop=9)
            return self._write(name, looped, c="copy")
        if name == "12 minutes":
            looped = ffmpeg.input(str(self.varied("MPEG-TS")), stream_loop=11)
            return self._write(name, looped, c="copy")
        duration_s, height_px, extension, options = _VARIED_ENCODINGS[name]
        clips = (self._clip(clip, duration_s // 2, height_px) for clip in _OTHER_CLIPS)
        return self._write(name, _grain(ffmpeg.concat(*clips)), extension, r=30, **options)

    def tagged(self, transfer: str) -> Path:
        """The same 10-bit 4K stream, marked with this transfer function."""
        number = {"SDR": 1, "PQ": 16, "HLG": 18}[transfer]
        source = ffmpeg.input(str(self.varied("4K HEVC 10-bit")))
        retag = {"bsf:v": f"hevc_metadata=transfer_characteristics={number}"}
        return self._write(transfer, source, c="copy", color_trc=number, **retag)

    def library(self, clip_count: int) -> Path:
        """Copies of the footage as it is, and of 10 s of `phone` and of `export`."""
        clips = self.clips()
        for name in ("phone", "export"):
            clips.append(
                self._write(f"{name}-10s", ffmpeg.input(str(self.reference(name)), t=10), c="copy")
            )
        folder = self.cache / f"library-{clip_count}"
        if not folder.exists():
            folder.mkdir()
            for number in range(clip_count):
                clip = clips[number % len(clips)]
                shutil.copyfile(clip, folder / f"{number:03}{clip.suffix}")
        return folder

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

    def _clip(
        self, clip: str, duration_s: int, height_px: int, start_s: float = 0
    ) -> ffmpeg.Stream:
        seek = {"ss": start_s} if start_s else {}
        source = ffmpeg.input(str(self.footage / clip), stream_loop=-1, **seek).video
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

    def _write(
        self, name: str, stream: ffmpeg.Stream, extension: str = "mp4", **options: object
    ) -> Path:
        path = self.cache / f"{name}.{extension}"
        if not path.exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            unfinished = path.with_suffix(f".part.{extension}")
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
