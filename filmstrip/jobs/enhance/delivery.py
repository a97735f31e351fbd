"""Check an enhancement's options, and write its files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypedDict

from filmstrip.files import StrPath, real_path
from filmstrip.options import PHOTO_EXTENSIONS, EnhanceOptions, StillFormat, parse_aspect
from filmstrip.outputs import Outputs, check_extension
from filmstrip.results.enhancement import Enhancement
from filmstrip.sources.given import as_source
from filmstrip.sources.source import Source
from triage_model.errors import OptionError, OutputError

_COMPARISON_FORMATS: dict[str, StillFormat] = {".jpg": "jpg", ".jpeg": "jpg", ".png": "png"}


class EnhanceKeywords(TypedDict, total=False):
    """Those of `filmstrip.enhance` that also work on a server."""

    crop: bool
    color: bool
    strength: float
    aspect: str | float | None
    pad: bool
    keep: tuple[float, float] | None
    compare: StrPath | None
    quality: int
    force: bool


def make_options(aspect: str | float | None, **settings: Any) -> EnhanceOptions:
    return EnhanceOptions(aspect=None if aspect is None else parse_aspect(aspect), **settings)


def check_free(outputs: Outputs, path: Path, force: bool) -> None:
    """A photo may have been edited since, so not even an earlier result is replaced unasked."""
    outputs.check(path)
    if path.exists() and not force:
        raise OutputError(f"{path}: already exists; --force replaces it")


def deliver(
    edit: Callable[[EnhanceOptions], Enhancement],
    photo: Path | Source,
    output: StrPath | None,
    *,
    compare: StrPath | None = None,
    force: bool = False,
    aspect: str | float | None = None,
    **settings: Any,
) -> Enhancement:
    result_path, comparison_path = (None if p is None else Path(p) for p in (output, compare))
    if result_path:
        check_extension(result_path, PHOTO_EXTENSIONS)
    if comparison_path:
        check_extension(comparison_path, _COMPARISON_FORMATS)
        if result_path and real_path(result_path) == real_path(comparison_path):
            raise OptionError(f"{compare}: is named for both the result and the comparison")
    options = make_options(
        aspect,
        extension=result_path.suffix.lower() if result_path else None,
        comparison_format=_COMPARISON_FORMATS.get(Path(compare or "").suffix.lower()),
        **settings,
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
