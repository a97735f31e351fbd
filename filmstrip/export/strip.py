"""Draw the strip."""

import math
from collections.abc import Callable, Sequence

from PIL import Image, ImageDraw, ImageFont, ImageOps

from filmstrip.export.picture import BACKGROUND
from filmstrip.options import ExportOptions
from filmstrip.results.summary import StripLayout, Summary, Thumbnail

_BADGE = (0, 0, 0, 165)
_PICK_BADGE = (16, 112, 72, 225)
_MIN_LABELLED_WIDTH_PX = 72


def draw_strip(summary: Summary, options: ExportOptions) -> Image.Image:
    """A poster alone, or the tiles under any header."""
    layout = summary.layout
    if not layout.gap_px:
        return summary.frames[0].thumbnail
    tiles = _draw_tiles(summary, has_times=options.asked.timestamps)
    if not options.asked.header:
        return tiles
    from filmstrip.export.header import draw_header

    header = draw_header(options.video_name, summary.video, tiles.width, _first_left_px(layout))
    sheet = Image.new("RGB", (tiles.width, header.height + tiles.height))
    sheet.paste(header)
    sheet.paste(tiles, (0, header.height))
    return sheet


def _first_left_px(layout: StripLayout) -> int:
    """Tiles are centred in whatever width their rounding leaves over."""
    pitch_px = layout.tile_size[0] + layout.gap_px
    return (layout.width_px - layout.column_count * pitch_px + layout.gap_px) // 2


def _draw_tiles(summary: Summary, *, has_times: bool) -> Image.Image:
    """The picks with their times and ranks. Any uniform samples stand above their picks."""
    layout = summary.layout
    tile_width_px, tile_height_px = layout.tile_size
    is_comparison = bool(summary.uniform_samples)
    line_px = tile_height_px + layout.gap_px
    row_px = 2 * line_px + 2 * layout.gap_px if is_comparison else line_px
    height_px = (
        math.ceil(len(summary.frames) / layout.column_count) * row_px
        + (-1 if is_comparison else 1) * layout.gap_px
    )
    strip = Image.new("RGB", (layout.width_px, height_px), BACKGROUND)
    draw = ImageDraw.Draw(strip, "RGBA")
    font_px = max(round((tile_width_px * tile_height_px) ** 0.5 / 20), 10)
    font = ImageFont.load_default(font_px)
    label_time = _clock_format([pick.time_s for pick in summary.frames])
    margin_px = font_px // 3

    def badge(text: str, corner: tuple[int, int], anchor: str, colour: tuple[int, ...]) -> None:
        left, _, right, _ = draw.textbbox(corner, text, font, anchor)
        top, bottom = corner[1] - 0.72 * font_px, corner[1]
        box = (left - margin_px, top - margin_px, right + margin_px, bottom + margin_px)
        draw.rounded_rectangle(box, margin_px, colour)
        draw.text(corner, text, "white", font, anchor)

    def tile(
        thumbnail: Thumbnail, left: int, top: int, title: str | None, colour: tuple[int, ...]
    ) -> None:
        picture = thumbnail.picture
        if picture.size != layout.tile_size:
            picture = ImageOps.pad(picture, layout.tile_size)
        strip.paste(picture, (left, top))
        if tile_width_px >= _MIN_LABELLED_WIDTH_PX:
            corner = (left + tile_width_px - 2 * margin_px, top + tile_height_px - 2 * margin_px)
            if has_times:
                badge(label_time(thumbnail.time_s), corner, "rs", _BADGE)
            if title:
                badge(title, (left + 2 * margin_px, top + margin_px + font_px), "ls", colour)

    pitch_px, first_left_px = tile_width_px + layout.gap_px, _first_left_px(layout)
    samples = iter(summary.uniform_samples)
    sample = next(samples, None)
    for number, pick in enumerate(summary.frames):
        row, column = divmod(number, layout.column_count)
        left, top = first_left_px + column * pitch_px, layout.gap_px + row * row_px
        is_titled = is_comparison and column == 0
        if sample is not None and sample.time_s < pick.window_end_s:
            tile(sample, left, top, "Uniform" if is_titled else None, _BADGE)
            sample = next(samples, None)
        thumbnail = Thumbnail(pick.time_s, pick.thumbnail)
        titles = (
            "Filmstrip" if is_titled else "",
            f"#{pick.rank}" if pick.rank and has_times else "",
        )
        tile(thumbnail, left, top + line_px * is_comparison, " ".join(titles).strip(), _PICK_BADGE)
    return strip


def _clock_format(times_s: Sequence[float]) -> Callable[[float], str]:
    """One format for the whole strip, with as many decimals as it takes to tell its times apart."""
    has_hours = max(times_s) >= 3600
    decimals = 1 if max(times_s) < 600 else 0
    while decimals < 3 and len({int(time_s * 10**decimals + 1e-6) for time_s in times_s}) < len(
        times_s
    ):
        decimals += 1

    def label(time_s: float) -> str:
        seconds, fraction = divmod(int(max(time_s, 0) * 10**decimals + 1e-6), 10**decimals)
        minutes = f"{seconds // 3600}:{seconds // 60 % 60:02}" if has_hours else f"{seconds // 60}"
        return f"{minutes}:{seconds % 60:02}" + (f".{fraction:0{decimals}}" if decimals else "")

    return label
