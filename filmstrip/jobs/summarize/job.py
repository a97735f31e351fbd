"""The summarize job: pick frames, and write the files that were asked for."""

from collections.abc import Callable, Iterable
from pathlib import Path

from filmstrip.files import StrPath
from filmstrip.jobs.summarize.delivery import plan_delivery
from filmstrip.jobs.summarize.picking import Picker
from filmstrip.options import DecoderName, EdlDialect, Effort, StillFormat
from filmstrip.results.summary import Summary
from triage_model.runtime.judge import Device, load_judge


def summarize(
    video: StrPath,
    n: int | None = None,
    *,
    every_s: float | None = None,
    shots: bool = False,
    poster: bool = False,
    output: StrPath | Iterable[StrPath] = (),
    frames_dir: StrPath | None = None,
    frame_format: StillFormat = "jpg",
    effort: Effort = "balanced",
    start_s: float | None = None,
    end_s: float | None = None,
    width_px: int | None = None,
    compare: bool = False,
    lut: StrPath | None = None,
    enhance: bool = False,
    sprite_width_px: int | None = None,
    edl_dialect: EdlDialect = "avid",
    timeline_start: str | None = None,
    decoder: DecoderName = "pyav",
    force: bool = False,
    bank: StrPath | None = None,
    model: StrPath | None = None,
    device: Device = "auto",
    on_progress: Callable[[float], None] | None = None,
) -> Summary:
    """Cut a video into windows and pick the best frame in each.

    Files are written only if asked for, and only if the whole job succeeds.

    Args:
        video: The video file.
        n: How many equal windows. The default is 5.
        every_s: In place of `n`, windows of this length.
        shots: In place of `n`, a window for each shot. This decodes every frame.
        poster: In place of `n`, the single best frame, drawn alone at full size.
        output: One path or several: the strip, markers or sprites, by extension.
        frames_dir: A folder for each pick as a full-size still.
        frame_format: The format of those stills. PNG is lossless, larger and slower.
        effort: `thorough` shows the model 30 frames in each window. `balanced` examines 30 where
            that is cheap, and shows it the sharpest of those that look alike. Otherwise it starts
            from keyframes and looks harder in poor windows. `fast` has a smaller budget.
        start_s: Ignore frames before this time.
        end_s: Ignore frames from this time on.
        width_px: The width of the strip, which also sets the size of each pick's `thumbnail`.
        compare: Draw each window's middle frame above its pick.
        lut: A .cube table for log footage, applied before frames are judged.
        enhance: Improve each pick's colour, where the model clearly prefers that.
        sprite_width_px: Of each picture in `.vtt`, `.bif` and `.html`. The default is 320.
        edl_dialect: Whose kind of markers an `.edl` holds.
        timeline_start: The timecode at which timelines start. The default is the source's own.
        decoder: `decord` needs its extra, and refuses files that it would get wrong.
        force: Replace files that are not Filmstrip's own, or that were edited.
        bank: For `enhance`, a bank to use in place of the shipped bank.
        model: A model folder to use in place of the shipped model.
        device: Where the model runs.
        on_progress: Called with the share done, 0 to 1, from any thread.

    Raises:
        FilmstripError: With a one-line message that names the cause.
    """
    delivery = plan_delivery(
        Path(video),
        n,
        every_s=every_s,
        shots=shots,
        poster=poster,
        output=output,
        frames_dir=frames_dir,
        frame_format=frame_format,
        effort=effort,
        start_s=start_s,
        end_s=end_s,
        width_px=width_px,
        compare=compare,
        lut=lut,
        enhance=enhance,
        sprite_width_px=sprite_width_px,
        edl_dialect=edl_dialect,
        timeline_start=timeline_start,
        decoder=decoder,
        force=force,
    )
    judge = load_judge(model, device)
    picker = Picker(Path(video), delivery.options, judge, bank=bank, on_progress=on_progress)
    return delivery.carry_out(picker)
