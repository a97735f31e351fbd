"""Copy a keeper with all its files. A different file of the same name is never replaced."""

import dataclasses
import filecmp
import itertools
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from filmstrip.export.jpeg_xmp import MAX_PACKET_BYTES, SplitJpeg, split_jpeg
from filmstrip.export.ratings import Marks, sidecars_of, write_sidecars
from filmstrip.files import read_bytes
from filmstrip.outputs import Outputs, writing
from filmstrip.photos.xmp import Packet


def copy_keeper(
    files: Sequence[Path], companions: Sequence[Path], marks: Marks, folder: Path
) -> None:
    """JPEG copies carry the marks inside, and other photos get them in a sidecar."""
    stem = files[0].stem
    for number in itertools.count(1):
        new_stem = stem if number == 1 else f"{stem}-{number}"
        copies = {
            source: folder / (new_stem + source.name[len(stem) :])
            for source in (*files, *companions, *sidecars_of(files))
        }
        if all(_can_hold(copies[source], source) for source in (*files, *companions)):
            break
    embedded = []
    with Outputs(copies) as outputs:
        for source, copy in copies.items():
            current = copy if copy.exists() else source
            if source in files and (marked := _marked_jpeg(current, marks)):
                embedded.append(source)
                if not (copy.exists() and marked == read_bytes(copy)):
                    outputs.write(copy, marked)
            elif not copy.exists():
                with outputs.open(copy) as target, source.open("rb") as original:
                    shutil.copyfileobj(original, target)
    for source in (*files, *companions):
        with writing(copies[source]):
            status = source.stat()
            os.utime(copies[source], ns=(status.st_atime_ns, status.st_mtime_ns))
    if len(embedded) < len(files) or sidecars_of(files):
        write_sidecars([copies[source] for source in files], marks)


def _can_hold(copy: Path, source: Path) -> bool:
    """Whether the name is free, or taken by an earlier copy of this very file."""
    if not copy.exists():
        return True
    ours, theirs = _split(source), _split(copy)
    if ours and theirs:
        return dataclasses.replace(theirs, packet=ours.packet) == ours
    return filecmp.cmp(source, copy, shallow=False)


def _split(path: Path) -> SplitJpeg | None:
    with writing(path), path.open("rb") as file:
        start = file.read(2)
        return split_jpeg(start + file.read()) if start == b"\xff\xd8" else None


def _marked_jpeg(path: Path, marks: Marks) -> bytes | None:
    """None if the file is no JPEG, or if its XMP cannot be changed without loss."""
    if (jpeg := _split(path)) is None:
        return None
    try:
        packet = marks.apply(Packet(jpeg.packet)).to_bytes()
    except ValueError:
        return None
    return jpeg.joined(packet) if len(packet) <= MAX_PACKET_BYTES else None
