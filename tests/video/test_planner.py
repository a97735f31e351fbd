"""Properties of windows and plans, over frame rates, keyframe spacings, offsets and n."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from filmstrip.results.timecode import Timecode
from filmstrip.video.container import VideoFacts
from filmstrip.video.frame_index import FrameIndex, Keyframes
from filmstrip.video.planner import Planner, PoorWindow
from filmstrip.video.windows import split_windows
from filmstrip.video.work import WorkModel


def footage(
    frame_count,
    keyframe_interval,
    *,
    rate=30,
    offset=0,
    gaps=(),
    height_px=1080,
    frame_bytes=40_000,
):
    steps = np.full(frame_count, round(90_000 / rate))
    for frame in gaps:
        steps[frame % frame_count] *= 200
    pts = offset + np.cumsum(steps) - steps
    keys = pts[::keyframe_interval]
    index = FrameIndex(
        pts,
        np.full(frame_count, frame_bytes),
        offset + int(steps.sum()),
        Keyframes(keys, 0 * keys, 0 * keys),
    )
    time_base_s = Fraction(1, 90_000)
    facts = VideoFacts(
        height_px * 16 // 9,
        height_px,
        "h264",
        False,
        time_base_s,
        offset * time_base_s,
        Fraction(rate),
        Fraction(1),
        Timecode(Fraction(rate)),
        has_audio=False,
    )
    return index, facts


footages = st.builds(
    footage,
    st.integers(1, 6000),
    st.sampled_from([1, 12, 30, 250, 10_000]),
    rate=st.sampled_from([Fraction(24000, 1001), 25, Fraction(30000, 1001), 60, 240]),
    offset=st.integers(-9000, 10**9),
    gaps=st.lists(st.integers(0, 6000), max_size=3, unique=True),
    height_px=st.sampled_from([180, 1080, 2160]),
)
counts = st.integers(1, 60)


@given(footages, counts)
def test_windows_tile_the_footage_and_hold_their_frames(made, count):
    index, facts = made
    windows = split_windows(index, facts, count, None, None)
    assert len(windows) == min(count, len(index.pts))
    assert [frame for window in windows for frame in window.frames] == list(range(len(index.pts)))
    assert (windows[0].start_s, windows[-1].end_s) == (0, facts.time_s(index.end_pts))
    assert all(first.end_s == second.start_s for first, second in itertools.pairwise(windows))
    for window in windows:
        for frame in (window.frames[0], window.frames[-1]):
            assert window.start_s <= facts.time_s(int(index.pts[frame])) < window.end_s


@given(st.integers(60, 3000), counts)
def test_windows_are_equal_at_a_steady_rate(frame_count, count):
    windows = split_windows(*footage(frame_count, 30), count, None, None)
    assert {window.end_s - window.start_s for window in windows} == {
        Fraction(frame_count, 30 * count)
    }


@given(footages, counts, st.sampled_from(["fast", "balanced", "thorough"]))
def test_every_window_gets_candidates_and_none_twice(made, count, effort):
    windows = split_windows(*made, count, None, None)
    planner = Planner(*made, windows, effort)
    planned = list(planner.first_look)
    for window in windows:
        inside = sum(frame in window.frames for frame in planned)
        assert inside == min(30, len(window.frames)) if effort == "thorough" else inside >= 1
    poor = [PoorWindow(number, number % 2 == 0) for number in range(len(windows))]
    while more := planner.look_harder(poor, len(windows) - 1):
        planned += more
    assert len(planned) == len(set(planned))


def test_work_does_not_grow_with_length():
    def work(minutes):
        index, facts = footage(1800 * minutes, 60)
        plan = Planner(
            index, facts, split_windows(index, facts, 5, None, None), "balanced"
        ).first_look
        return WorkModel(index, facts).spend(plan, {})

    assert work(120) <= 1.1 * work(12)


def test_a_cut_that_has_no_keyframe_is_looked_at():
    index, facts = footage(2400, 480, frame_bytes=300)
    index.sizes_bytes[::480] = index.sizes_bytes[200] = 150_000
    plan = Planner(index, facts, split_windows(index, facts, 5, None, None), "balanced").first_look
    assert any(200 <= frame < 210 for frame in plan)


def test_a_busy_shot_that_starts_on_a_keyframe_is_no_change():
    index, facts = footage(2400, 120, frame_bytes=300)
    index.sizes_bytes[240:360], index.sizes_bytes[::120] = 50_000, 150_000
    plan = Planner(index, facts, split_windows(index, facts, 5, None, None), "balanced").first_look
    assert not any(240 < frame < 260 for frame in plan)


@pytest.mark.parametrize(("keyframe_interval", "is_filled"), [(120, False), (480, True)])
def test_frames_near_a_keyframe_are_taken_only_for_want_of_choice(keyframe_interval, is_filled):
    index, facts = footage(2400, keyframe_interval, frame_bytes=20_000)
    plan = Planner(index, facts, split_windows(index, facts, 5, None, None), "balanced").first_look
    assert any(0 < frame % keyframe_interval < 30 for frame in plan) == is_filled


def harder_looks(keyframe_interval, *, is_spoiled):
    index, facts = footage(2400, keyframe_interval)
    planner = Planner(index, facts, split_windows(index, facts, 5, None, None), "balanced")
    frames = []
    while more := planner.look_harder([PoorWindow(0, is_spoiled)], 4):
        frames += more
    return sorted(frame for frame in frames + planner.first_look if frame < 480)


def test_only_a_spoiled_window_is_searched_between_near_keyframes():
    assert harder_looks(60, is_spoiled=False) == list(range(0, 480, 60))
    assert any(frame % 60 for frame in harder_looks(60, is_spoiled=True))


def test_a_soft_window_is_searched_between_far_keyframes():
    assert max(np.diff(harder_looks(250, is_spoiled=False))) < 3 * 30


def test_frames_that_are_decoded_on_the_way_are_examined():
    index, facts = footage(2400, 240)
    windows = split_windows(index, facts, 80, None, None)
    plan = Planner(index, facts, windows, "balanced").first_look
    assert all(sum(frame in window.frames for frame in plan) >= 15 for window in windows[:7])
