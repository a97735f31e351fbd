"""The summarize job: pick frames, and write the files that were asked for."""

from collections.abc import Callable, Iterable
from pathlib import Path

from filmstrip.files import StrPath
from filmstrip.jobs.summarize.delivery import deliver
from filmstrip.jobs.summarize.picking import Picker
from filmstrip.options import DEFAULT_FRAME_COUNT, Effort, StillFormat, SummaryOptions
from filmstrip.results import Summary
from triage_model.judge import Device, load_judge


def summarize(
    video: StrPath,
    n: int = DEFAULT_FRAME_COUNT,
    *,
    output: StrPath | Iterable[StrPath] = (),
    frames_dir: StrPath | None = None,
    frame_format: StillFormat = "jpg",
    effort: Effort = "balanced",
    start_s: float | None = None,
    end_s: float | None = None,
    width_px: int | None = None,
    compare: bool = False,
    model: StrPath | None = None,
    device: Device = "auto",
    on_progress: Callable[[float], None] | None = None,
) -> Summary:
    """Cut a video into `n` equal windows and pick the best frame in each.

    Files are written only if asked for, and only if the whole job succeeds.

    Args:
        video: The video file.
        n: How many frames to pick.
        output: Where to write the strip. The extension chooses the format. Several paths are fine.
        frames_dir: A folder for each pick as a full-size still.
        frame_format: The format of those stills. PNG is lossless, larger and slower.
        effort: `thorough` sees 30 frames in each window. `balanced` does so where that is cheap,
            and otherwise starts from keyframes and looks harder in poor windows. `fast` does the
            same on a smaller budget.
        start_s: Ignore frames before this time.
        end_s: Ignore frames from this time on.
        width_px: The width of the strip, which also sets the size of each pick's `thumbnail`.
        compare: Draw each window's middle frame above its pick.
        model: A model folder to use in place of the shipped model.
        device: Where the model runs.
        on_progress: Called with the share done, 0 to 1, from any thread.

    Raises:
        FilmstripError: With a one-line message that names the cause.
    """
    options = SummaryOptions(
        frame_count=n,
        effort=effort,
        start_s=start_s,
        end_s=end_s,
        width_px=width_px,
        compare=compare,
        still_format=None if frames_dir is None else frame_format,
    )
    picker = Picker(Path(video), options, load_judge(model, device), on_progress=on_progress)
    return deliver(picker.picks(), picker.warnings, Path(video), options, output, frames_dir)
