from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import filmstrip
from filmstrip.results.timecode import Timecode
from tests import media

NTSC = Fraction(30000, 1001)


@pytest.mark.parametrize(
    ("rate", "start", "frame", "label"),
    [
        (NTSC, "00:00:00;00", 1799, "00:00:59;29"),
        (NTSC, "00:00:00;00", 1800, "00:01:00;02"),
        (NTSC, "00:00:00;00", 17982, "00:10:00;00"),
        (NTSC, "00:00:00;00", 107892, "01:00:00;00"),
        (NTSC, None, 107892, "00:59:56:12"),
        (2 * NTSC, "00:00:00;00", 3600, "00:01:00;04"),
        (Fraction(24000, 1001), None, 86400, "01:00:00:00"),
        (NTSC, "10:08:59;29", 1, "10:09:00;02"),
        (Fraction(25), "23:59:59:24", 2, "00:00:00:01"),
    ],
)
def test_labels(rate, start, frame, label):
    timecode = Timecode.starting_at(start, rate)
    assert timecode.label(timecode.start_frame + frame) == label


@given(
    st.sampled_from([(NTSC, True), (2 * NTSC, True), (NTSC, False), (24, False), (50, False)]),
    st.integers(0, 2_000_000),
)
def test_labels_agree_with_opentimelineio(otio, counting, frame):
    rate, is_drop_frame = counting
    timecode = Timecode(Fraction(rate), is_drop_frame)
    assert timecode.label(frame) == otio("label", frame, float(rate), is_drop_frame)
    assert timecode.frame_of(timecode.label(frame)) == frame


def test_at_a_variable_rate_timecode_follows_the_clock(tmp_path):
    times_s = [n / 25 for n in range(50)] + [4, 4.04, 7.01]
    video = media.write_video(
        tmp_path / "v.mkv", media.numbered_frames(53), rate=25, times_s=times_s
    )
    summary = filmstrip.summarize(video, 3, start_s=3)
    assert [p.timecode for p in summary.frames] == ["00:00:04:00", "00:00:04:01", "00:00:07:00"]


def test_picks_count_from_the_files_start_timecode(tmp_path):
    video = media.write_video(
        tmp_path / "v.mov",
        media.numbered_frames(3),
        rate=25,
        configure=lambda s: s.metadata.update(timecode="09:59:59:24"),
    )
    assert [p.timecode for p in filmstrip.summarize(video, 3).frames] == [
        "09:59:59:24",
        "10:00:00:00",
        "10:00:00:01",
    ]
