"""`filmstrip cull`."""

import argparse
import tempfile
from collections import Counter
from pathlib import Path
from typing import get_args

import filmstrip
from filmstrip.cli.common import (
    add_force_option,
    add_json_option,
    add_model_options,
    printable,
    progress_bar,
    say,
)
from filmstrip.disk.files import check_folder, real_path
from filmstrip.disk.outputs import writing
from filmstrip.export.json_report import result_json
from filmstrip.jobs.cull.settings import DEFAULT_MAX_GAP_S, Strictness
from filmstrip.options import DEFAULT_MAX_SERIES_SIZE


def describe(parser: argparse.ArgumentParser) -> None:
    parser.description = "Group an album into series, and choose the keepers. No photo is changed."
    add = parser.add_argument
    add("album", metavar="ALBUM", type=Path, help="a folder or a card, with its subfolders")
    add("--keep", metavar="N", type=int, default=1, help="keepers in each series (default: 1)")
    add("--best", metavar="N|N%", help="keep the best of the whole album instead, varied across it")
    add(
        "-o",
        "--output",
        metavar="FILE",
        action="append",
        help="where to write the viewer (.html) or the result (.json, .csv); may be repeated "
        "(default: ALBUM.filmstrip.html in the current folder, unless --json is given)",
    )
    add("--choices", metavar="FILE", help="apply the choices that the viewer saved")
    add("--copy-keepers", metavar="DIR", help="keep copies of the keepers and their twins in DIR")
    add("--xmp", action="store_true", help="write stars, labels and series to sidecars in ALBUM")
    add(
        "--gap",
        metavar="SECONDS",
        type=float,
        default=DEFAULT_MAX_GAP_S,
        help="a longer pause starts a new series (default: %(default)g)",
    )
    add(
        "--strictness",
        choices=get_args(Strictness),
        default="normal",
        help="how alike the photos of a series must be (default: %(default)s)",
    )
    add(
        "--max-series",
        metavar="N",
        type=int,
        default=DEFAULT_MAX_SERIES_SIZE,
        help="split series of more photos than this (default: %(default)s)",
    )
    add("--no-cache", action="store_true", help="neither use nor keep earlier measurements")
    add_force_option(parser)
    add_json_option(parser)
    add_model_options(parser)


def run(arguments: argparse.Namespace) -> None:
    outputs = arguments.output or ([] if arguments.json else [_default_viewer(arguments)])
    with progress_bar(str(arguments.album)) as on_progress:
        culling = filmstrip.cull(
            arguments.album,
            keep=arguments.keep,
            best=arguments.best,
            max_gap_s=arguments.gap,
            strictness=arguments.strictness,
            max_series_size=arguments.max_series,
            choices=arguments.choices,
            output=outputs,
            copy_keepers=arguments.copy_keepers,
            xmp=arguments.xmp,
            force=arguments.force,
            cache=not arguments.no_cache,
            model=arguments.model,
            device=arguments.device,
            on_progress=on_progress,
        )
    for warning in (*(f"{one.path}: {one.cause}" for one in culling.unreadable), *culling.warnings):
        say(f"warning: {warning}")
    if videos := culling.videos:
        say(f"warning: left out {len(videos)} videos, such as {videos[0]}; see `filmstrip batch`")
    if arguments.json:
        print(result_json(culling), end="")
        return
    verdicts = Counter(photo.verdict for series in culling.series for photo in series.photos)
    print(
        f"Photos: {verdicts.total()}  "
        f"Series: {len(culling.series)}  Keepers: {len(culling.keepers)}  "
        f"Repeats: {verdicts['repeat']}  Faulty: {verdicts['faulty']}  Copies: {verdicts['copy']}  "
        f"Poor series: {sum(series.is_poor for series in culling.series)}  "
        f"Unreadable: {len(culling.unreadable)}"
    )
    copies = [f"the keepers in {arguments.copy_keepers}"] if arguments.copy_keepers else []
    print(printable(f"Wrote {', '.join([*outputs, *copies, *['sidecars'] * arguments.xmp])}"))


def _default_viewer(arguments: argparse.Namespace) -> str:
    """In the current folder, unless that would be writing into the album."""
    check_folder(album := arguments.album)
    name = f"{real_path(album).name or 'album'}.filmstrip.html"
    if not Path.cwd().is_relative_to(real_path(album)):
        return name
    from filmstrip.jobs.cull.cache import make_album_folder

    with writing(Path(name)):
        folder = tempfile.mkdtemp(prefix="filmstrip-") if arguments.no_cache else None
        return str(Path(folder or make_album_folder(album), name))
