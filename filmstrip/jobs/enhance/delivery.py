"""Check an enhancement's options, and write its files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypedDict, Unpack

from filmstrip.disk.files import StrPath, real_path
from filmstrip.disk.outputs import Outputs, check_extension, name_taken
from filmstrip.options import PHOTO_EXTENSIONS, EnhanceOptions, StillFormat, parse_aspect
from filmstrip.results.enhancement import Enhancement
from filmstrip.sources.given import as_source
from filmstrip.sources.source import Source
from triage_model.errors import OptionError

_COMPARISON_FORMATS: dict[str, StillFormat] = {".jpg": "jpg", ".jpeg": "jpg", ".png": "png"}


class EditKeywords(TypedDict, total=False):
    """What to do to a photo, be it one or one of many. `EnhanceOptions` has the defaults."""

    crop: bool
    color: bool
    strength: float
    aspect: str | float | None
    pad: bool
    keep: tuple[float, float] | None
    quality: int


class EnhanceKeywords(EditKeywords, total=False):
    """Those of `filmstrip.enhance` that also work on a server."""

    compare: StrPath | None
    force: bool


def make_options(keywords: EditKeywords, **formats: Any) -> EnhanceOptions:
    if unknown := keywords.keys() - EditKeywords.__optional_keys__:
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
    settings: dict[str, Any] = {**keywords, **formats}
    if (aspect := keywords.get("aspect")) is not None:
        settings["aspect"] = parse_aspect(aspect)
    return EnhanceOptions(**settings)


def check_free(outputs: Outputs, path: Path, force: bool) -> None:
    """A photo may have been edited since, so not even an earlier result is replaced unasked."""
    outputs.check(path)
    if path.exists() and not force:
        raise name_taken(path)


def deliver(
    edit: Callable[[EnhanceOptions], Enhancement],
    photo: Path | Source,
    output: StrPath | None,
    *,
    compare: StrPath | None = None,
    force: bool = False,
    **keywords: Unpack[EditKeywords],
) -> Enhancement:
    if any(hasattr(target, "write") for target in (output, compare)):
        raise OptionError("enhance writes to paths; for an open file, use the result's `data`")
    result_path, comparison_path = (None if p is None else Path(p) for p in (output, compare))
    if result_path:
        check_extension(result_path, PHOTO_EXTENSIONS)
    if comparison_path:
        check_extension(comparison_path, _COMPARISON_FORMATS)
        if result_path and real_path(result_path) == real_path(comparison_path):
            raise OptionError(f"{compare}: is named for both the result and the comparison")
    options = make_options(
        keywords,
        extension=result_path.suffix.lower() if result_path else None,
        comparison_format=_COMPARISON_FORMATS.get(Path(compare or "").suffix.lower()),
    )
    inputs = filter(None, [as_source(photo).path])
    with Outputs(inputs, force=force, disposable=False) as outputs:
        for path in filter(None, (result_path, comparison_path)):
            check_free(outputs, path, force)
            outputs.prepare(path)
        enhancement = edit(options)
        for target, data in (
            (result_path, enhancement.data),
            (comparison_path, enhancement.comparison),
        ):
            if target and data:
                outputs.write(target, data)
    return enhancement
