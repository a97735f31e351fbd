"""Stills, sheets, animated previews and chapters."""

import csv
import io
import itertools
import json
import random
import subprocess

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps, ImageSequence

import filmstrip
from filmstrip.jobs.summarize.framing import inside_bars
from filmstrip.video import footage, index_estimate
from tests import media
from tests.conftest import FILMSTRIP


def opened(data):
    return Image.open(io.BytesIO(data))


@pytest.fixture(scope="module")
def two_shots(tmp_path_factory):
    """The cut comes before frame 45."""
    frames = (media.numbered(media.scene(number // 45), number) for number in range(90))
    return media.write_video(tmp_path_factory.mktemp("shots") / "shots.mp4", frames)


def test_at_gives_the_frames_that_a_player_shows(clip):
    # 1.033 is how frame 31 is printed, and 2.03 falls late in frame 60.
    summary = filmstrip.summarize(clip, at_s=[2.03, 0, 1.033, 5, 2.01], stills=True)
    assert [media.read_number(opened(pick.still)) for pick in summary.frames] == [0, 31, 60, 149]
    assert [pick.time_s for pick in summary.frames] == [0, 31 / 30, 2, 149 / 30]
    with pytest.raises(filmstrip.InputError, match="no frame at 6 s; it ends at 5 s"):
        filmstrip.summarize(clip, at_s=6)


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv"])
@pytest.mark.parametrize("gaps_ms", [[40], [33, 34, 33], [5, 40, 40, 200]])
def test_at_is_exact_in_a_large_file_too(tmp_path, monkeypatch, name, gaps_ms):
    generator = random.Random(name)
    times_s = [ms / 1000 for ms in itertools.accumulate([0, *generator.choices(gaps_ms, k=59)])]
    options = {"x264-params": "keyint=12:open-gop=1:b-adapt=0"}
    video = media.write_video(
        tmp_path / name, media.numbered_frames(60), times_s=times_s, options=options
    )
    monkeypatch.setattr(index_estimate, "_ALWAYS_SCAN_BYTES", 0)
    if min(gaps_ms) > 30:
        monkeypatch.setattr(footage, "scan_index", lambda *_: pytest.fail("it was read whole"))
    numbers = sorted({0, 11, 12, 59, *generator.sample(range(60), 5)})
    at_s = [times_s[number] + generator.choice([0, 0.004]) for number in numbers]
    picks = filmstrip.summarize(video, at_s=at_s).frames
    assert [pick.time_s for pick in picks] == [times_s[number] for number in numbers]
    assert [media.read_number(pick.thumbnail) for pick in picks] == numbers


def test_a_preview_shows_each_frame_once_though_their_times_are_rounded(tmp_path):
    video = media.write_video(tmp_path / "v.mkv", media.numbered_frames(30))
    [pick] = filmstrip.summarize(video, at_s=1 / 30, clip_s=0.5, encode="p.gif").frames
    assert [media.read_number(opened(one)) for one in pick.clip] == list(range(1, 16))


@pytest.mark.parametrize("kind", ["jpg", "webp", "avif"])
def test_stills_come_in_each_width_and_quality(clip, tmp_path, kind):
    options = {"at_s": 1, "frame_format": kind, "frame_width_px": (160, 64)}
    [fine] = filmstrip.summarize(clip, frames_dir=tmp_path, **options).frames
    [coarse] = filmstrip.summarize(clip, stills=True, quality=20, **options).frames
    assert [path.name for path in fine.paths] == [
        f"clip.filmstrip-01-{width}w.{kind}" for width in (160, 64)
    ]
    pictures = [Image.open(path) for path in fine.paths]
    assert [(one.size, media.read_number(one)) for one in pictures] == [
        ((160, 90), 30),
        ((64, 36), 30),
    ]
    assert pictures[0].format == kind.upper().replace("JPG", "JPEG")
    assert len(coarse.still) < 0.7 * fine.path.stat().st_size


@pytest.mark.parametrize("left_px", [10, 240])
def test_a_new_shape_keeps_the_subject(tmp_path, left_px):
    picture = media.blurred(media.scene(1).convert("L"), 30).convert("RGB")
    subject = ImageOps.colorize(media.scene(2, (70, 90)).convert("L"), (120, 0, 0), (255, 90, 0))
    picture.paste(subject, (left_px, 45))
    video = media.write_video(tmp_path / "v.mp4", [picture] * 2)
    [pick] = filmstrip.summarize(video, 1, aspect="3:4", stills=True).frames
    still = np.asarray(opened(pick.still), int)
    assert still.shape == (180, 135, 3)
    assert (still[..., 0] - still[..., 2] > 80).sum() > 0.9 * 70 * 90
    assert pick.thumbnail.width / pick.thumbnail.height == pytest.approx(0.75, abs=0.01)


def test_a_poster_loses_its_bars_and_its_still_is_the_frame(tmp_path):
    boxed = ImageOps.expand(media.scene(1, (320, 132)), (0, 24))
    ImageDraw.Draw(boxed).text((120, 162), "A subtitle")
    video = media.write_video(tmp_path / "v.mp4", [boxed] * 2)
    summary = filmstrip.summarize(video, poster=True, stills=True, encode="p.png")
    poster = opened(summary.encoded["p.png"])
    assert poster.size == (320, 128)
    assert np.asarray(poster).mean(axis=(1, 2)).min() > 40
    assert opened(summary.frames[0].still).size == (320, 180)


@given(st.integers(0, 9), st.sampled_from([0, 8, 150]), st.sampled_from([0, 6, 40]), st.booleans())
def test_bars_are_found_on_any_side(seed, side_px, top_px, is_lifted):
    boxed = ImageOps.expand(media.scene(seed), (side_px, top_px), (16 * is_lifted,) * 3)
    size = inside_bars(boxed).size_px(boxed.size)
    assert size == (320 - 4 * bool(side_px), 180 - 4 * bool(top_px))


def test_a_dark_scene_has_no_bars():
    night, moon = media.scene(), Image.new("RGB", media.SIZE)
    night.paste("black", (0, 0, 320, 60))
    ImageDraw.Draw(moon).ellipse((100, 30, 220, 150), "white")
    for picture in (night, moon, Image.new("RGB", media.SIZE)):
        assert inside_bars(picture).size_px(media.SIZE) == media.SIZE


def test_a_sheet_takes_columns_a_header_and_no_timestamps(clip):
    def sheet(**options):
        summary = filmstrip.summarize(clip, at_s=[1, 2, 3], columns=2, encode="s.png", **options)
        return summary, np.asarray(opened(summary.encoded["s.png"]))

    (summary, bare), (_, timed), (_, headed) = sheet(timestamps=False), sheet(), sheet(header=True)
    (width, height), gap = summary.layout.tile_size, summary.layout.gap_px
    assert len(bare) == 2 * height + 3 * gap
    left = (bare.shape[1] - 2 * width - gap) // 2
    tile = np.s_[gap : gap + height, left : left + width]
    assert np.array_equal(bare[tile], summary.frames[0].thumbnail)
    assert not np.array_equal(timed[tile], bare[tile])
    assert np.array_equal(headed[-len(timed) :], timed)
    assert headed[: -len(timed)].max() > 200


def test_a_preview_moves_around_each_pick_and_stops_at_a_cut(two_shots):
    names = ("p.mp4", "p.gif", "p.anim.webp")
    # The cut lies inside the second window.
    summary = filmstrip.summarize(two_shots, at_s=[0, 1.2], clip_s=0.8, encode=names)
    with av.open(io.BytesIO(summary.encoded["p.mp4"])) as preview:
        frames = [frame.to_image() for frame in preview.decode(video=0)]
    expected = [*range(24), *range(36, 45)]
    assert list(map(media.read_number, frames)) == expected
    for name in names[1:]:
        pictures = [
            one.convert("RGB") for one in ImageSequence.Iterator(opened(summary.encoded[name]))
        ]
        assert list(map(media.read_number, pictures)) == expected[::2]


def test_a_preview_keeps_its_colours(tmp_path):
    video = media.write_video(tmp_path / "v.mp4", [Image.new("RGB", (64, 36), (200, 40, 60))] * 4)
    files = filmstrip.summarize(video, at_s=0, encode=("p.mp4", "p.gif", "p.anim.webp")).encoded
    with av.open(io.BytesIO(files.pop("p.mp4"))) as preview:
        pictures = [next(preview.decode(video=0)).to_image(), *map(opened, files.values())]
    for picture in pictures:
        assert picture.convert("RGB").getpixel((30, 20)) == pytest.approx((200, 40, 60), abs=5)


def test_a_clip_is_centred_on_its_pick(clip):
    [pick] = filmstrip.summarize(clip, 1, effort="fast", encode="p.gif").frames
    first = min(max(round(pick.time_s * 30) - 15, 0), 120)
    assert [media.read_number(opened(one)) for one in pick.clip] == list(range(first, first + 30))


def test_chapters_follow_the_shots(two_shots):
    names = ("c.txt", "c.chapters.vtt", "c.ffmetadata")
    files = filmstrip.summarize(two_shots, shots=True, effort="fast", encode=names).encoded
    assert files["c.txt"] == b"0:00 Shot 1\n0:02 Shot 2\n"
    with av.open(io.BytesIO(files["c.chapters.vtt"])) as cues:
        read = [(cue.pts, cue.duration, bytes(cue)) for cue in cues.demux() if cue.size]
    assert read == [(0, 1500, b"Shot 1"), (1500, 1500, b"Shot 2")]
    with av.open(io.BytesIO(files["c.ffmetadata"])) as metadata:
        spans = [(chapter["start"], chapter["end"]) for chapter in metadata.chapters()]
    assert spans == [(0, 1500), (1500, 3000)]


def test_outputs_need_no_disk(clip, workspace, monkeypatch):
    monkeypatch.chdir(workspace)
    summary = filmstrip.summarize(clip, at_s=1, output=(file := io.BytesIO()), encode="s.vtt")
    assert (Image.open(file).size, media.read_number(Image.open(file))) == (media.SIZE, 30)
    assert list(summary.encoded) == ["s-sheet0.jpg", "s.vtt"]
    with pytest.raises(filmstrip.OptionError, match="several files"):
        filmstrip.summarize(clip, at_s=1, output=io.BytesIO(), output_format="vtt")
    assert not list(workspace.iterdir())


def test_the_command_line_works_in_a_pipe(clip, workspace):
    command = [*FILMSTRIP, "-", "--at", "2", "-o", "-", "--format", "png"]
    picture = opened(subprocess.check_output(command, input=clip.read_bytes(), cwd=workspace))
    assert (picture.format, media.read_number(picture)) == ("PNG", 60)
    assert not list(workspace.iterdir())


def test_ranks_reach_the_json_and_the_csv(two_shots):
    summary = filmstrip.summarize(two_shots, best=2, effort="fast", encode=("r.json", "r.csv"))
    ranks = [pick.rank for pick in summary.frames]
    rows = csv.DictReader(summary.encoded["r.csv"].decode("utf-8-sig").splitlines())
    assert sorted(ranks) == [1, 2]
    assert [int(row["rank"]) for row in rows] == ranks
    assert [frame["rank"] for frame in json.loads(summary.encoded["r.json"])["frames"]] == ranks
