"""Enhance many photos into a folder."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Unpack

from filmstrip.disk.files import StrPath, real_path
from filmstrip.disk.outputs import Outputs, check_can_fill
from filmstrip.jobs.enhance.delivery import EditKeywords, check_free, make_options
from filmstrip.jobs.enhance.editing import edit_photo
from filmstrip.jobs.enhance.series import find_looks
from filmstrip.options import PHOTO_EXTENSIONS
from filmstrip.options.limits import MAX_ALBUM_SIZE
from filmstrip.photos.album import find_shots
from filmstrip.photos.parallel import map_photos
from filmstrip.results.enhancement import EnhancedPhoto, Enhancements
from filmstrip.sources.given import PhotoInput, photo_source
from filmstrip.sources.source import Source
from triage_model.enhance.bank import read_bank
from triage_model.errors import InputError, LimitError, OptionError
from triage_model.runtime.judge import Device, load_judge

# Of the time for a photo, this much goes into finding its series.
_GLIMPSE_SHARE = 0.2


def enhance_all(
    photos: StrPath | Iterable[PhotoInput],
    output_dir: StrPath,
    *,
    format: str | None = None,
    force: bool = False,
    on_progress: Callable[[float], None] | None = None,
    bank: StrPath | None = None,
    model: StrPath | None = None,
    device: Device = "auto",
    **keywords: Unpack[EditKeywords],
) -> Enhancements:
    """As `enhance`, for photos and folders of them. The shots of one series get one look.

    Args:
        photos: Photos and folders, or one folder. A photo that cannot be read is skipped.
        output_dir: The results go here, under their own names and in their own subfolders.
        format: Such as "jpg". By default it is each photo's own, or else JPEG.
        on_progress: Is given the share done, 0 to 1, from any thread.

    Raises:
        FilmstripError: With a one-line message that names the cause.
    """
    extension = format and f".{format.lower().removeprefix('.')}"
    options = make_options(keywords, extension=extension)
    judge, analogies, folder = load_judge(model, device), read_bank(bank), Path(output_dir)
    unlisted: dict[Path, str] = {}
    with ExitStack() as stack:
        names = {stack.enter_context(s): name for s, name in _find(photos, folder, unlisted)}
        if not names:
            raise InputError("there are no photos to enhance")
        if len(names) > MAX_ALBUM_SIZE:
            raise LimitError(f"there are more than the limit of {MAX_ALBUM_SIZE:,} photos")
        targets = dict(zip(names, _targets(names.values(), folder, extension), strict=True))
        check_can_fill(folder)
        guard = Outputs(filter(None, (source.path for source in names)), force=True)
        for target in targets.values():
            check_free(guard, target, force)
        glimpses, edits = itertools.count(1), itertools.count(1)

        def report(share: float) -> None:
            if on_progress:
                on_progress(share)

        def on_glimpse() -> None:
            report(_GLIMPSE_SHARE * next(glimpses) / len(names))

        has_looks = options.color and options.strength and len(names) > 1
        looks = find_looks(list(names), judge, analogies, on_glimpse) if has_looks else {}

        def edit(source: Source, target: Path) -> EnhancedPhoto | str:
            own = replace(options, extension=target.suffix.lower())
            try:
                result = edit_photo(source, own, judge, analogies, look=looks.get(source))
            except InputError as error:
                return str(error)
            finally:
                report(_GLIMPSE_SHARE + (1 - _GLIMPSE_SHARE) * next(edits) / len(names))
            with Outputs(filter(None, [source.path]), force=force, disposable=False) as outputs:
                outputs.write(target, result.data)
            return EnhancedPhoto(source.identity, target, replace(result, data=b""))

        folder.mkdir(parents=True, exist_ok=True)
        results = map_photos(edit, targets, targets.values())
    skipped = [f"{path}: {cause}" for path, cause in unlisted.items()]
    return Enhancements(
        tuple(result for result in results if isinstance(result, EnhancedPhoto)),
        (*skipped, *(result for result in results if isinstance(result, str))),
    )


def _find(
    photos: StrPath | Iterable[PhotoInput], output_dir: Path, unlisted: dict[Path, str]
) -> Iterator[tuple[Source, PurePath]]:
    """Each photo once, with the name that it has under what was given."""
    seen = set()
    for given in [photos] if isinstance(photos, str | os.PathLike) else photos:
        source = photo_source(given)
        found = [(source, PurePath(source.name))]
        if (album := source.path) and album.is_dir():
            if real_path(album) == real_path(output_dir):
                raise OptionError(f"{output_dir}: holds the originals; name another folder")
            paths = (shot.files[0] for shot in find_shots(album, [output_dir], unlisted))
            found = [(photo_source(path), path.relative_to(album)) for path in paths]
        for source, name in found:
            if (key := real_path(source.path) if source.path else source) not in seen:
                seen.add(key)
                yield source, name


def _targets(names: Iterable[PurePath], folder: Path, extension: str | None) -> Iterator[Path]:
    """Namesakes are numbered, even where only their case differs."""
    counts: dict[str, int] = {}
    for name in names:
        suffix = extension or (name.suffix if name.suffix.lower() in PHOTO_EXTENSIONS else ".jpg")
        stem = name.stem or "photo"
        while (key := str(name.parent / f"{stem}{suffix}").casefold()) in counts:
            counts[key] += 1
            stem = f"{stem}-{counts[key]}"
        counts[key] = 1
        yield folder / name.parent / f"{stem}{suffix}"
