"""Where the tiles of a strip go."""

import math

from filmstrip.results.summary import StripLayout
from triage_model.errors import LimitError, OptionError

MAX_STRIP_PIXELS = 160_000_000

_MAX_SINGLE_ROW_ASPECT = 12
_GRID_ASPECT = 16 / 9
_USUAL_WIDTH_PX = 2440
_USUAL_TILE_PIXELS = 640 * 360
_SMALL_TILE_PIXELS = 240 * 135
_USUAL_MAX_STRIP_PIXELS = 10_000_000
_MIN_TILE_WIDTH_PX = 8


def lay_out(
    tile_count: int,
    frame_size: tuple[int, int],
    width_px: int | None,
    column_count: int | None = None,
) -> StripLayout:
    """By default one row while that stays legible, and otherwise a screen-shaped grid."""
    aspect = frame_size[0] / frame_size[1]
    column_count = min(column_count or _column_count(tile_count, aspect), tile_count)
    row_count = math.ceil(tile_count / column_count)
    if width_px is None:
        tile_pixels = min((_USUAL_WIDTH_PX / column_count) ** 2 / aspect, _USUAL_TILE_PIXELS)
        tile_pixels = min(
            max(tile_pixels, _SMALL_TILE_PIXELS), _USUAL_MAX_STRIP_PIXELS / tile_count
        )
        width_px = column_count * min(
            round(math.sqrt(tile_pixels * aspect)), max(frame_size[0], 160)
        )
    gap_px = max(round(width_px / column_count / 60), 1)
    tile_width_px = (width_px - gap_px) // column_count - gap_px
    if tile_width_px < _MIN_TILE_WIDTH_PX:
        needed_px = column_count * (_MIN_TILE_WIDTH_PX + 1) + 1
        raise OptionError(
            f"width is {width_px}; {tile_count} frames need at least {needed_px} pixels"
        )
    tile_height_px = max(round(tile_width_px / aspect), 1)
    _check_size(width_px, row_count * tile_height_px)
    return StripLayout(column_count, (tile_width_px, tile_height_px), gap_px, width_px)


def lay_out_poster(frame_size: tuple[int, int], width_px: int | None) -> StripLayout:
    """The frame alone. With no gap, it is drawn with no label."""
    width_px = width_px or frame_size[0]
    height_px = max(round(width_px * frame_size[1] / frame_size[0]), 1)
    _check_size(width_px, height_px)
    return StripLayout(1, (width_px, height_px), 0, width_px)


def _check_size(width_px: int, height_px: int) -> None:
    if width_px * height_px > MAX_STRIP_PIXELS:
        raise LimitError(
            f"width is {width_px}; that strip is over the limit of {MAX_STRIP_PIXELS:,} pixels"
        )


def _column_count(tile_count: int, aspect: float) -> int:
    if tile_count <= 5 or tile_count * max(aspect, 1) <= _MAX_SINGLE_ROW_ASPECT:
        return tile_count
    ideal = math.sqrt(tile_count * _GRID_ASPECT / aspect)

    def untidiness(column_count: int) -> float:
        empty_share = -tile_count % column_count / column_count
        return abs(math.log(column_count / ideal / 1.1)) + 0.6 * empty_share

    return min(range(1, tile_count + 1), key=untidiness)
