"""The enhance job."""

from typing import Unpack

from filmstrip.disk.files import StrPath
from filmstrip.jobs.enhance.delivery import EnhanceKeywords, deliver
from filmstrip.jobs.enhance.editing import edit_photo
from filmstrip.results.enhancement import Enhancement
from filmstrip.sources.given import PhotoInput, photo_source
from triage_model.enhance.bank import read_bank
from triage_model.runtime.judge import Device, load_judge


def enhance(
    photo: PhotoInput,
    output: StrPath | None = None,
    *,
    bank: StrPath | None = None,
    model: StrPath | None = None,
    device: Device = "auto",
    **keywords: Unpack[EnhanceKeywords],
) -> Enhancement:
    """Correct a photo's colour, level it and crop it. What needs no change gets none.

    Args:
        photo: The photo. It is never written to.
        output: Where to write the result. The extension chooses the format.
        crop: Whether the photo may be cropped and straightened. By default it may.
        color: Whether its colour may change. By default it may.
        strength: How much of the colour change to make, from 0 to 2. The default is 1.
        aspect: A shape that the result must have, such as "16:9".
        pad: Add bars where that shape would cut the subject or leave someone out.
        keep: A point that stays in the picture, in shares of its width and height.
        compare: Where to write a before and after picture.
        quality: For lossy formats, 1 to 100.
        force: Replace existing files.
        bank: A file made by `filmstrip model bank`, in place of the shipped bank.
        model: A model folder to use in place of the shipped model.
        device: Where the model runs.

    Raises:
        FilmstripError: With a one-line message that names the cause.
    """
    judge = load_judge(model, device)
    with photo_source(photo) as source:
        return deliver(
            lambda options: edit_photo(source, options, judge, read_bank(bank)),
            source,
            output,
            **keywords,
        )
