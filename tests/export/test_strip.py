from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import filmstrip
from filmstrip.export.strip_layout import lay_out
from tests import media


def tile_numbers(path, layout, row):
    strip = Image.open(path)
    width, height = layout.tile_size
    first_left = (strip.width - layout.column_count * (width + layout.gap_px) + layout.gap_px) // 2
    top = layout.gap_px + row * (height + layout.gap_px)
    lefts = (first_left + column * (width + layout.gap_px) for column in range(layout.column_count))
    return [
        media.read_number(strip.crop((left, top, left + width, top + height))) for left in lefts
    ]


def test_many_picks_make_a_grid_in_reading_order(clip, tmp_path):
    summary = filmstrip.summarize(clip, 16, effort="fast", output=tmp_path / "strip.png")
    assert summary.layout.column_count == 4
    shown = [
        n for row in range(4) for n in tile_numbers(tmp_path / "strip.png", summary.layout, row)
    ]
    assert shown == [round(pick.time_s * 30) for pick in summary.frames]


def test_compare_draws_each_windows_middle_above_its_pick(clip, tmp_path):
    summary = filmstrip.summarize(clip, 5, compare=True, output=tmp_path / "strip.png")
    above, below = (tile_numbers(tmp_path / "strip.png", summary.layout, row) for row in (0, 1))
    # The first column's stamp lies under the row's title.
    assert above[1:] == [45, 75, 105, 135]
    assert below[1:] == [round(pick.time_s * 30) for pick in summary.frames[1:]]


@given(
    st.integers(1, 10_000), st.sampled_from([(1920, 1080), (1080, 1920), (3840, 1600), (64, 64)])
)
def test_a_default_strip_fits_its_tiles_and_stays_small(count, frame_size):
    layout = lay_out(count, frame_size, None)
    width, height = layout.tile_size
    assert layout.column_count * (width + layout.gap_px) < layout.width_px
    assert abs(width * frame_size[1] / frame_size[0] - height) <= 1
    assert count * width * height < 21_000_000
