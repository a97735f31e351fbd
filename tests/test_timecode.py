from fractions import Fraction

import pytest

import filmstrip
from filmstrip.video.timecode import source_timecode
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
    assert source_timecode(frame / rate, rate, start) == label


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
