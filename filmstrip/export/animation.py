"""A short, silent preview: each pick's clip, one after another."""

import io
import math
from collections.abc import Iterator
from fractions import Fraction

import av
from PIL import Image, ImageOps

from filmstrip.results.summary import Summary

# GIF and WebP pay nearly a whole picture for each frame, so they leave some out.
_MAX_PICTURE_RATE_HZ = 15
_MIN_RATE_HZ, _MAX_RATE_HZ = 10, 30
_PALETTE_SAMPLE_COUNT, _PALETTE_SAMPLE_PIXELS = 4, 12_000
_BT709 = 1


def clip_rate_hz(frame_rate: Fraction) -> Fraction:
    """Every frame of the video, or every second or third, so that motion stays even."""
    return max(frame_rate / math.ceil(frame_rate / _MAX_RATE_HZ), Fraction(_MIN_RATE_HZ))


def animation(summary: Summary, extension: str) -> bytes:
    """`extension` is `gif`, `webp` or `mp4`."""
    rate_hz = clip_rate_hz(summary.video.frame_rate)
    step = 1 if extension == "mp4" else math.ceil(rate_hz / _MAX_PICTURE_RATE_HZ)
    clips = [pick.clip[::step] for pick in summary.frames]
    size = _open(clips[0][0]).size
    file = io.BytesIO()
    if extension == "gif":
        _write_gif(file, clips, size, rate_hz / step)
    else:
        _write_video(file, extension, [one for clip in clips for one in clip], size, rate_hz / step)
    return file.getvalue()


def _write_gif(
    file: io.BytesIO, clips: list[tuple[bytes, ...]], size: tuple[int, int], rate_hz: Fraction
) -> None:
    pictures = (picture for clip in clips for picture in _in_one_palette(clip, size))
    # GIF counts in hundredths of a second.
    duration_ms = 10 * round(100 / rate_hz)
    next(pictures).save(
        file, "GIF", save_all=True, append_images=pictures, duration=duration_ms, loop=0
    )


def _in_one_palette(clip: tuple[bytes, ...], size: tuple[int, int]) -> Iterator[Image.Image]:
    """With a palette for each frame, still parts of the picture would flicker."""
    samples = clip[:: math.ceil(len(clip) / _PALETTE_SAMPLE_COUNT)]
    sheet = Image.new("RGB", (size[0], size[1] * len(samples)))
    for row, jpeg in enumerate(samples):
        sheet.paste(_open(jpeg, size), (0, row * size[1]))
    scale = min(math.sqrt(_PALETTE_SAMPLE_PIXELS / (sheet.width * sheet.height)), 1)
    sparse = ImageOps.scale(sheet, scale, Image.Resampling.NEAREST)
    palette = sparse.quantize(256, Image.Quantize.MEDIANCUT)
    return (_open(jpeg, size).quantize(palette=palette) for jpeg in clip)


def _write_video(
    file: io.BytesIO, extension: str, jpegs: list[bytes], size: tuple[int, int], rate_hz: Fraction
) -> None:
    is_mp4 = extension == "mp4"
    # Room for the index at the start lets a browser play the file while it loads.
    muxing = {"moov_size": str(2048 + 32 * len(jpegs))} if is_mp4 else {"loop": "0"}
    with av.open(file, "w", extension, container_options=muxing) as container:
        stream: av.VideoStream
        if is_mp4:
            stream = container.add_stream("libx264", rate_hz, {"crf": "21", "preset": "veryfast"})
            encoder = stream.cctx
            encoder.colorspace = encoder.color_primaries = encoder.color_trc = _BT709
            encoder.thread_count = 2  # The bytes would otherwise depend on the machine.
        else:
            stream = container.add_stream(
                "libwebp_anim", rate_hz, {"quality": "70", "compression_level": "2"}
            )
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = *size, "yuv420p"
        matrix = "ITU709" if is_mp4 else "ITU601"
        for number, jpeg in enumerate(jpegs):
            rgb = av.VideoFrame.from_image(_open(jpeg, size))
            frame = rgb.reformat(format="yuv420p", dst_colorspace=matrix, threads=1)
            frame.pts, frame.time_base = number, 1 / rate_hz
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def _open(jpeg: bytes, size: tuple[int, int] | None = None) -> Image.Image:
    picture = Image.open(io.BytesIO(jpeg), formats=["JPEG"])
    return picture if size in (None, picture.size) else ImageOps.pad(picture, size or picture.size)
