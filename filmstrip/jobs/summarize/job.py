"""The summarize job: pick frames, and write the files that were asked for."""

import threading
from collections.abc import Callable
from typing import Unpack

from filmstrip.disk.files import StrPath
from filmstrip.jobs.summarize.delivery import DeliveryKeywords, plan_delivery
from filmstrip.options import SUMMARY_OPTIONS
from filmstrip.results.summary import Summary
from filmstrip.sources.given import VideoInput, as_source
from triage_model.measure.faces.networks import begin_loading
from triage_model.runtime.judge import Device, load_judge


def summarize(
    video: VideoInput,
    n: int | None = None,
    *,
    bank: StrPath | None = None,
    model: StrPath | None = None,
    device: Device = "auto",
    on_progress: Callable[[float], None] | None = None,
    cancel: threading.Event | None = None,
    **keywords: Unpack[DeliveryKeywords],
) -> Summary:
    """Cut a video into windows and pick the best frame in each.

    Files are written only if asked for, and only if the whole job succeeds.

    Args:
        video: A path, a URL, the bytes of a file, or a binary file.
        output: One path or several: the strip, markers or sprites, by the ending of each name.
            An open binary file may stand for a path.
        output_format: The ending for an open file. The default is that of its name, or `jpg`.
        frames_dir: A folder for each pick as a still.
        stills: Keep each pick's encoded stills in its `still` and `stills`.
        encode: Names such as `sprites.vtt`, whose files are returned in `encoded`.
        force: Replace files that are not Filmstrip's own, or that were edited.
        {options}
        bank: For `enhance`, a bank to use in place of the shipped bank.
        model: A model folder to use in place of the shipped model.
        device: Where the model runs.
        on_progress: Called with the share done, 0 to 1, from any thread.
        cancel: Once it is set, the job raises `concurrent.futures.CancelledError`.

    Raises:
        FilmstripError: With a one-line message that names the cause.
    """
    with as_source(video, cancel=cancel) as source:
        delivery = plan_delivery(source, n, **keywords)
        judge = load_judge(model, device)
        begin_loading()
        # Imported only now, so that the networks load meanwhile on another core.
        from filmstrip.jobs.summarize.picking import Picker

        picker = Picker(source, delivery.options, judge, bank=bank, on_progress=on_progress)
        return delivery.carry_out(picker)


summarize.__doc__ = (summarize.__doc__ or "").format(
    options="\n    ".join(
        f"{option.keyword}: {option.help[0].upper()}{option.help[1:]}."
        for option in SUMMARY_OPTIONS.values()
    )
)
