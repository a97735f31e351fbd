"""Write a culling's files."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from filmstrip.export.keepers import copy_keeper
from filmstrip.export.ratings import marks_for, write_sidecars
from filmstrip.photos.album import Shot
from filmstrip.results.culling import Culling
from triage_model.errors import InputError, OutputError


def hand_off(
    culling: Culling,
    shots: Mapping[Path, Shot],
    on_shot: Callable[[], None],
    *,
    xmp: bool,
    keepers_dir: Path | None,
) -> Iterator[str]:
    """Write sidecars and copies. Yields a problem for each shot that failed, and goes on."""
    for series in culling.series:
        for photo in series.photos:
            files, folder = (photo.path, *photo.twins), photo.path.parent
            try:
                if xmp:
                    write_sidecars(files, marks_for(photo, series.name))
                if keepers_dir is not None and photo.is_keeper:
                    copy_keeper(
                        files,
                        shots[photo.path].companions,
                        marks_for(photo, series.name),
                        keepers_dir / folder.relative_to(culling.album),
                    )
            except (InputError, OutputError) as error:
                yield str(error)
            on_shot()
