"""Search windows for their best frames, a few windows at a time, in time order."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor

from filmstrip.jobs.summarize.contest import PART_COUNT, Contest
from filmstrip.jobs.summarize.scout import Scout
from filmstrip.options import Effort
from filmstrip.video.footage import Footage
from filmstrip.video.planner import Planner, PoorWindow
from filmstrip.video.windows import Window
from triage_model.judge import Judge

# Only two batches of windows hold frames at a time, so memory does not grow with their number.
_MAX_BATCH_WINDOWS = 6
# In windows of 1080p. Memory fragments over many batches, so those are kept smaller.
_SHORT_JOB_BATCH_AREA, _LONG_JOB_BATCH_AREA = 20, 1.5


def search(
    footage: Footage,
    judge: Judge,
    windows: Sequence[Window],
    effort: Effort,
    pool: Executor,
    on_progress: Callable[[float], None],
) -> Iterator[list[Contest]]:
    """Yield each batch of windows once its candidates are all assessed."""
    planner = Planner(footage.index, footage.facts, windows, effort)
    seen = itertools.count(1)
    scout = Scout(
        footage,
        judge,
        windows,
        pool,
        lambda: on_progress(min(next(seen) / len(planner.first_look), 1)),
    )
    slot_count = None if effort == "thorough" else PART_COUNT * (2 if planner.is_even else 1)
    runs = scout.runs_for(planner.first_look, slot_count=slot_count)
    area = _SHORT_JOB_BATCH_AREA if len(windows) <= _MAX_BATCH_WINDOWS else _LONG_JOB_BATCH_AREA
    batch_size = min(max(int(area / footage.area), 1), _MAX_BATCH_WINDOWS)
    for first in range(0, len(windows), batch_size):
        numbers = range(first, min(first + batch_size, len(windows)))
        until_pts = int(footage.index.pts[windows[numbers[-1]].frames[-1]]) + 1
        scout.explore(runs, until_pts=until_pts)
        runs = [run for run in runs if run.wanted_pts[-1] >= until_pts]
        while frames := planner.look_harder(_poor_windows(scout, numbers), numbers[-1]):
            scout.explore(scout.runs_for(frames), stop_when_good=True)
        # A damaged frame is better than none.
        for takes_damaged in (False, True):
            empty = [number for number in numbers if not scout.contests[number].candidates]
            frames = [frame for number in empty for frame in planner.all_over(number)]
            scout.explore(scout.runs_for(frames, takes_damaged=takes_damaged))
        yield [scout.contests.pop(number) for number in numbers]


def _poor_windows(scout: Scout, numbers: range) -> list[PoorWindow]:
    contests = sorted(((n, scout.contests[n]) for n in numbers), key=lambda c: c[1].best_score)
    return [PoorWindow(n, contest.is_spoiled) for n, contest in contests if contest.is_poor]
