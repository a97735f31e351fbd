"""Search windows for their best frames, a few windows at a time, in time order."""

import itertools
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future

from filmstrip.jobs.summarize.contest import PART_COUNT, Contest
from filmstrip.jobs.summarize.scout import Finds, Scout
from filmstrip.options import Effort
from filmstrip.video.footage import Footage
from filmstrip.video.planner import Planner, PoorWindow
from filmstrip.video.windows import Window
from triage_model.pictures import FINE_AREA_PX, QUICK_AREA_PX
from triage_model.runtime.judge import Judge

# Only three batches of windows hold frames at a time, so memory does not grow with their number.
_MAX_BATCH_WINDOWS = 6
# In windows of 1080p. Memory fragments over many batches, so those are kept smaller.
_SHORT_JOB_BATCH_AREA, _LONG_JOB_BATCH_AREA = 20, 1.5
# Subtitles pause more often than this.
_BANNER_SHARE, _BANNER_FRAME_COUNT = 0.95, 16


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
        QUICK_AREA_PX if effort == "fast" else FINE_AREA_PX,
    )
    slot_count = None if effort == "thorough" else PART_COUNT * (2 if planner.is_even else 1)
    runs = deque(scout.runs_for(planner.first_look, slot_count=slot_count))

    def start_first_look(numbers: range) -> list[Future[Finds]]:
        until_pts = int(footage.index.pts[windows[numbers[-1]].frames[-1]]) + 1
        due = list(itertools.takewhile(lambda run: run.wanted_pts[0] < until_pts, runs))
        while runs and runs[0].wanted_pts[-1] < until_pts:
            runs.popleft()
        return scout.start(due, range(numbers.start, len(windows)), until_pts=until_pts)

    lettered = deque[bool](maxlen=_BANNER_FRAME_COUNT)
    batches = _batches(len(windows), footage.area)
    first_look = start_first_look(batches[0])
    for numbers, following in itertools.zip_longest(batches, batches[1:]):
        scout.finish(first_look)
        # Begun now, so that no core waits while a few windows get a harder look.
        first_look = start_first_look(following) if following else []
        _note_banner([scout.contests[number] for number in numbers], lettered)
        _look_harder(scout, planner, numbers)
        yield [scout.contests.pop(number) for number in numbers]


def _batches(window_count: int, frame_area: float) -> list[range]:
    area = _SHORT_JOB_BATCH_AREA if window_count <= _MAX_BATCH_WINDOWS else _LONG_JOB_BATCH_AREA
    size = min(max(int(area / frame_area), 1), _MAX_BATCH_WINDOWS)
    return [range(window_count)[first : first + size] for first in range(0, window_count, size)]


def _note_banner(contests: list[Contest], lettered: deque[bool]) -> None:
    """`lettered` tells of the latest candidates, and takes in those of these windows."""
    found = [one.is_lettered for contest in contests for one in contest.in_time_order()]
    recent = found if len(found) >= _BANNER_FRAME_COUNT else [*lettered, *found]
    lettered += found
    for contest in contests:
        contest.has_banner = sum(recent) >= _BANNER_SHARE * max(len(recent), _BANNER_FRAME_COUNT)


def _look_harder(scout: Scout, planner: Planner, numbers: range) -> None:
    while frames := planner.look_harder(_poor_windows(scout, numbers), numbers[-1]):
        scout.finish(scout.start(scout.runs_for(frames), numbers, stop_when_good=True))
    # A damaged frame is better than none.
    for takes_damaged in (False, True):
        empty = [number for number in numbers if not scout.contests[number].candidates]
        frames = [frame for number in empty for frame in planner.all_over(number)]
        scout.finish(scout.start(scout.runs_for(frames, takes_damaged=takes_damaged), numbers))


def _poor_windows(scout: Scout, numbers: range) -> list[PoorWindow]:
    contests = sorted(((n, scout.contests[n]) for n in numbers), key=lambda c: c[1].best_score)
    return [PoorWindow(n, contest.is_spoiled) for n, contest in contests if contest.is_poor]
