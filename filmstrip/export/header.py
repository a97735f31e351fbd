"""The band above a strip that says which video it shows."""

import contextlib
import functools
import unicodedata
from collections.abc import Iterator

from PIL import Image, ImageDraw, ImageFont

from filmstrip.export.chapters import clock
from filmstrip.export.picture import BACKGROUND
from filmstrip.results.summary import VideoInfo

type Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

# Pillow's own font has little besides ASCII. These come with Linux, macOS or Windows.
_SYSTEM_FONTS = (
    *("DejaVuSans.ttf", "NotoSans-Regular.ttf", "LiberationSans-Regular.ttf"),
    *("NotoSansCJK-Regular.ttc", "Arial Unicode.ttf"),
    *("segoeui.ttf", "msyh.ttc", "malgun.ttf", "Nirmala.ttc"),
)
_FACTS_COLOUR = (165, 165, 172)
_FACTS_SCALE = 0.75


def draw_header(name: str, video: VideoInfo, width_px: int, margin_px: int) -> Image.Image:
    """The name, over the length and the sizes."""
    font_px = max(round(width_px**0.5 * 0.7), 11)
    band = Image.new("RGB", (width_px, round(2.7 * font_px)), BACKGROUND)
    draw, room_px = ImageDraw.Draw(band), width_px - 2 * margin_px
    for text, size_px, baseline, colour in (
        (name, font_px, 1.3, (255, 255, 255)),
        (_facts(video), round(_FACTS_SCALE * font_px), 2.4, _FACTS_COLOUR),
    ):
        font, legible = _font_for(text, size_px)
        line = _shortened(legible, font, room_px)
        draw.text((margin_px, round(baseline * font_px)), line, colour, font, "ls")
    return band


def _facts(video: VideoInfo) -> str:
    length_s = video.end_s - video.origin_s
    facts = [
        clock(round(length_s)) if length_s >= 10 else f"{length_s:.1f} s",
        "{}x{}".format(*video.size_px),
        f"{round(float(video.frame_rate), 3):.5g} fps",
    ]
    for unit, unit_bytes in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if video.size_bytes >= unit_bytes:
            facts.append(f"{video.size_bytes / unit_bytes:.1f} {unit}")
            break
    return "  ·  ".join(facts)


def _font_for(text: str, size_px: int) -> tuple[Font, str]:
    """The font that has most of its characters, and the text with stand-ins for the others."""
    text = "".join(c if c.isprintable() else "?" for c in unicodedata.normalize("NFC", text))
    lacking: dict[Font, set[str]] = {}
    for font in _fonts(size_px):
        lacking[font] = {c for c in set(text) if _shape(font, c) == _shape(font, "\uffff")} - {" "}
        if not lacking[font]:
            break
    font = min(lacking, key=lambda one: len(lacking[one]))
    return font, "".join(_plain(c) if c in lacking[font] else c for c in text)


def _fonts(size_px: int) -> Iterator[Font]:
    yield ImageFont.load_default(size_px)
    for name in _SYSTEM_FONTS:
        with contextlib.suppress(OSError):
            yield ImageFont.truetype(name, size_px)


@functools.lru_cache(maxsize=256)
def _shape(font: Font, character: str) -> bytes:
    return bytes(font.getmask(character))


def _plain(character: str) -> str:
    return unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode() or "?"


def _shortened(text: str, font: Font, room_px: int) -> str:
    """It loses its middle, since names often differ only at the end."""
    line, kept = text, len(text) // 2
    while kept and font.getlength(line) > room_px:
        line, kept = f"{text[:kept]}…{text[-kept:]}", kept - 1
    return line
