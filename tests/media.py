"""Pictures and real encoded videos, made on the spot."""

import functools
from fractions import Fraction

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFilter

SIZE = (320, 180)
_BIT_COUNT = 12


def scene(seed=0, size=SIZE):
    return _draw_scene(seed, size).copy()


@functools.lru_cache(maxsize=32)
def _draw_scene(seed, size):
    """Overlapping discs of every size, which have the statistics of a natural picture."""
    random = np.random.default_rng(seed)
    width, height = 2 * size[0], 2 * size[1]
    picture = Image.new("RGB", (width, height), "grey")
    draw = ImageDraw.Draw(picture)
    for radius in np.sort(width / 70 / random.uniform(0.004, 1, 500) ** 0.6)[::-1]:
        x, y = random.random(2) * (width, height)
        colour = np.clip(random.uniform(30, 210) + random.normal(0, 20, 3), 0, 255).astype(int)
        draw.ellipse((x - radius, y - radius, x + radius, y + radius), tuple(colour))
    return picture.reduce(2)


def blurred(picture, radius_px=None):
    return picture.filter(ImageFilter.GaussianBlur(radius_px or picture.width / 120))


def noisy(picture, sigma_levels=14):
    noise = np.random.default_rng(0).normal(0, sigma_levels, (picture.height, picture.width, 1))
    return Image.fromarray(np.clip(np.asarray(picture) + noise, 0, 255).astype(np.uint8))


def smeared(picture):
    pixels = np.asarray(picture, np.float32)
    shifts = range(picture.width // 25)
    return Image.fromarray(np.mean([np.roll(pixels, s, 1) for s in shifts], 0).astype(np.uint8))


def blocked(picture):
    covered = picture.copy()
    ImageDraw.Draw(covered).ellipse(
        (-picture.width, -80, picture.width * 0.6, 2 * picture.height), (70, 35, 28)
    )
    return covered


FAULTS = {
    "defocus": blurred,
    "motion": smeared,
    "noise over blur": lambda picture: noisy(blurred(picture)),
    "dark": lambda picture: picture.point(lambda level: level // 4),
    "bright": lambda picture: picture.point(lambda level: level * 2 + 60),
    "blocked": blocked,
    "black": lambda picture: Image.new("RGB", picture.size),
}


def numbered(picture, number):
    """Stamp a number as bars along the top, to be read back from any still."""
    stamped = picture.copy()
    bar_px = picture.width / _BIT_COUNT
    for bit in range(_BIT_COUNT):
        box = (bit * bar_px, 0, (bit + 1) * bar_px, picture.height // 10)
        ImageDraw.Draw(stamped).rectangle(box, "white" if number >> bit & 1 else "black")
    return stamped


def read_number(picture):
    grey = picture.convert("L")
    centres = ((bit + 0.5) * picture.width / _BIT_COUNT for bit in range(_BIT_COUNT))
    return sum(
        (grey.getpixel((int(x), picture.height // 20)) > 128) << bit
        for bit, x in enumerate(centres)
    )


def numbered_frames(count, size=SIZE, first=0):
    return (numbered(scene(0, size), first + number) for number in range(count))


def write_video(
    path,
    pictures,
    *,
    rate=30,
    codec="libx264",
    times_s=None,
    options=None,
    muxer=None,
    configure=None,
    pixel_format="yuv420p",
):
    """Encode pictures at a fixed rate, or at `times_s`. `configure` may adjust the stream."""
    time_base = 1 / Fraction(rate) if times_s is None else Fraction(1, 1000)
    with av.open(str(path), "w", container_options=muxer or {}) as container:
        defaults = {"preset": "veryfast", "sc_threshold": "0"} if codec == "libx264" else {}
        stream = container.add_stream(codec, rate, defaults | (options or {}))
        encoder = stream.codec_context
        encoder.time_base = time_base
        for number, picture in enumerate(pictures):
            if number == 0:
                encoder.width, encoder.height = picture.width, picture.height
                encoder.pix_fmt = pixel_format
                if configure:
                    configure(stream)
            frame = (
                picture if isinstance(picture, av.VideoFrame) else av.VideoFrame.from_image(picture)
            )
            frame.pts = number if times_s is None else round(times_s[number] * 1000)
            frame.time_base = time_base
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def with_sound(video, path, *, layout="stereo", start_s=0):
    """A copy with a silent track, and with timestamps that start at `start_s`."""
    with av.open(str(video)) as source, av.open(str(path), "w") as copy:
        picture = copy.add_stream_from_template(source.streams.video[0])
        sound = copy.add_stream("aac", 48_000, layout=layout)
        shape = (sound.codec_context.channels, 48_000 * source.duration // av.time_base)
        silence = av.AudioFrame.from_ndarray(np.zeros(shape, np.float32), "fltp", layout)
        silence.sample_rate, silence.pts = 48_000, 48_000 * start_s
        for packet in source.demux():
            if packet.size:
                shift = int(start_s / packet.time_base)
                packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                packet.stream = picture
                copy.mux(packet)
        copy.mux([*sound.encode(silence), *sound.encode()])
    return path


def difference_levels(first, second):
    return np.abs(np.asarray(first, float) - np.asarray(second, float)).mean()


def as_frame(picture, matrix):
    """YUV by the given matrix, with no tag that says so."""
    planes = av.VideoFrame.from_image(picture).reformat(format="yuv420p", dst_colorspace=matrix)
    return av.VideoFrame.from_ndarray(planes.to_ndarray(), "yuv420p")
