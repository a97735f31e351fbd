"""Walk the folders that people keep, and tell pictures and videos from the rest by name."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from filmstrip.disk.files import real_path

VIEWER_PICTURES_SUFFIX = ".filmstrip-pictures"

# Each set includes formats that Filmstrip cannot read. Such a file is tried, and so is listed with
# the cause where it would otherwise be missed in silence.
PICTURE_EXTENSIONS = frozenset((
    ".afphoto", ".apng", ".avci", ".avif", ".bay", ".bmp", ".cap", ".cin", ".dcr", ".dpx", ".eip",
    ".exr", ".fff", ".fit", ".fits", ".gif", ".gpr", ".hdr", ".heic", ".heif", ".hif", ".insp",
    ".j2k", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpf", ".jpg", ".jps", ".jpx", ".jxl", ".jxr",
    ".k25", ".kdc", ".kra", ".lfp", ".lfr", ".mpo", ".ori", ".pam", ".pcd", ".pct", ".pcx", ".pgm",
    ".pict", ".png", ".pnm", ".ppm", ".psb", ".psd", ".qoi", ".raw", ".tga", ".tif", ".tiff",
    ".wdp", ".webp", ".x3f", ".xcf",
))  # fmt: skip
VIDEO_EXTENSIONS = frozenset((
    ".264", ".265", ".360", ".3g2", ".3gp", ".3gpp", ".amv", ".ari", ".arx", ".asf", ".av1", ".avc",
    ".avi", ".bik", ".braw", ".cine", ".crm", ".dav", ".dif", ".divx", ".dv", ".dvr-ms", ".evo",
    ".f4v", ".flv", ".gif", ".gxf", ".h264", ".h265", ".hevc", ".insv", ".ismv", ".ivf", ".m1v",
    ".m2t", ".m2ts", ".m2v", ".m4v", ".mcraw", ".mj2", ".mjpeg", ".mjpg", ".mk3d", ".mkv", ".mlv",
    ".mod", ".mov", ".mp4", ".mpe", ".mpeg", ".mpg", ".mpv", ".mts", ".mxf", ".nev", ".nut", ".obu",
    ".ogm", ".ogv", ".osv", ".qt", ".r3d", ".rm", ".rmvb", ".tod", ".trp", ".ts", ".vob", ".vro",
    ".webm", ".wmv", ".wtv", ".xvid", ".y4m",
))  # fmt: skip

# What systems, network drives, cameras and other programs leave among users' files. Those that
# start with a dot, such as `.Trashes` and `.zfs`, go with all hidden names.
_BINS = ("#recycle", "@recycle", "$recycle.bin", "recycler", "network trash folder", "lost+found")
_SNAPSHOTS = ("#snapshot", "@recently-snapshot", "~snapshot", "@sharesnap", "backups.backupdb")
_THUMBNAILS = ("thumbs.db", "@eadir", "@__thumb", "thmbnl", "avchdtn")
_CLUTTER_NAMES = {*_BINS, *_SNAPSHOTS, *_THUMBNAILS, "system volume information", "__macosx"}
_CLUTTER_SUFFIXES = (".lrdata", VIEWER_PICTURES_SUFFIX)


def walk_files(
    root: Path, skipped_folders: Collection[Path], unreadable: dict[Path, str]
) -> Iterator[Path]:
    """The files under `root` in a fixed order, less hidden ones, bins, snapshots and thumbnails.

    Links to folders are followed, each folder once, and by its own name where it has one under
    `root`. A folder that cannot be listed goes in `unreadable`.
    """

    def note(error: OSError) -> None:
        unreadable[Path(error.filename)] = f"cannot be listed: {error.strerror}"

    seen, tops = set(map(real_path, skipped_folders)), [root]
    for top in tops:
        for name, subfolders, files in os.walk(top, onerror=note):
            if (real := real_path(folder := Path(name))) in seen:
                subfolders.clear()
                continue
            seen.add(real)
            subfolders[:] = _without_clutter(subfolders)
            tops += filter(Path.is_symlink, map(folder.joinpath, subfolders))
            yield from map(folder.joinpath, _without_clutter(files))


def is_clutter(name: str) -> bool:
    return (
        name.startswith(".") or name.endswith(_CLUTTER_SUFFIXES) or name.lower() in _CLUTTER_NAMES
    )


def _without_clutter(names: list[str]) -> list[str]:
    return sorted(name for name in names if not is_clutter(name))
