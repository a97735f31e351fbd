"""`filmstrip cull`."""

import argparse
from pathlib import Path

import filmstrip
from filmstrip.cli.common import add_json_option, add_model_options, printable, progress_bar, say
from filmstrip.export.json_report import result_json
from filmstrip.files import real_path
from filmstrip.options import DEFAULT_MAX_SERIES_SIZE


def describe(parser: argparse.ArgumentParser) -> None:
    parser.description = "Group an album into series, and choose the keepers. No photo is changed."
    add = parser.add_argument
    add("album", metavar="ALBUM", type=Path, help="a folder or a card, with its subfolders")
    add("--keep", metavar="N", type=int, default=1, help="keepers in each series (default: 1)")
    add(
        "-o",
        "--output",
        metavar="FILE",
        action="append",
        help="where to write the viewer (.html) or the result (.json, .csv); may be repeated "
        "(default: ALBUM.filmstrip.html in the current folder, unless --json is given)",
    )
    add("--choices", metavar="FILE", help="apply the choices that the viewer saved")
    add("--copy-keepers", metavar="DIR", help="copy the keepers and their RAW twins to DIR")
    add("--xmp", action="store_true", help="write stars, labels and series to sidecars in ALBUM")
    add(
        "--max-series",
        metavar="N",
        type=int,
        default=DEFAULT_MAX_SERIES_SIZE,
        help="split series of more photos than this (default: %(default)s)",
    )
    add("--no-cache", action="store_true", help="neither use nor keep earlier measurements")
    add_json_option(parser)
    add_model_options(parser)


def run(arguments: argparse.Namespace) -> None:
    outputs = arguments.output or ([] if arguments.json else [_default_viewer(arguments.album)])
    with progress_bar(str(arguments.album)) as on_progress:
        culling = filmstrip.cull(
            arguments.album,
            keep=arguments.keep,
            max_series_size=arguments.max_series,
            choices=arguments.choices,
            output=outputs,
            copy_keepers=arguments.copy_keepers,
            xmp=arguments.xmp,
            cache=not arguments.no_cache,
            model=arguments.model,
            device=arguments.device,
            on_progress=on_progress,
        )
    for warning in (*(f"{one.path}: {one.cause}" for one in culling.unreadable), *culling.warnings):
        say(f"warning: {warning}")
    if arguments.json:
        print(result_json(culling), end="")
        return
    print(
        f"Photos: {sum(len(series.photos) for series in culling.series)}  "
        f"Series: {len(culling.series)}  Keepers: {len(culling.keepers)}  "
        f"Poor series: {sum(series.is_poor for series in culling.series)}  "
        f"Unreadable: {len(culling.unreadable)}"
    )
    copies = [f"the keepers in {arguments.copy_keepers}"] if arguments.copy_keepers else []
    print(printable(f"Wrote {', '.join([*outputs, *copies, *['sidecars'] * arguments.xmp])}"))


def _default_viewer(album: Path) -> str:
    """In the current folder, unless that would be writing into the album."""
    name = f"{real_path(album).name or 'album'}.filmstrip.html"
    if not Path.cwd().is_relative_to(real_path(album)):
        return name
    from filmstrip.jobs.cull.cache import album_folder

    return str(album_folder(album) / name)
