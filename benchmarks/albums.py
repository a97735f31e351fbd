"""Albums and large photos, built from footage and from a folder of real photos."""

import io
import itertools
import sys
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path

import av
import numpy as np
from PIL import ExifTags, Image, ImageOps

from filmstrip.photos.load import load_photo

_START = datetime(2026, 1, 1)


def _taken(number: int) -> str:
    return f"{_START + timedelta(seconds=number):%Y:%m:%d %H:%M:%S}"


def write_timed(folder: Path, number: int, photo: Image.Image, quality: int = 92) -> Path:
    """Photos are a second apart, whatever they show, so that only pictures separate series."""
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: _taken(number)}
    folder.mkdir(parents=True, exist_ok=True)
    photo.save(folder / f"{number:05}.jpg", quality=quality, exif=exif)
    return folder / f"{number:05}.jpg"


def stills(clip: Path, start_s: float = 0) -> Iterator[Image.Image]:
    """A second apart."""
    with av.open(clip) as video:
        video.streams.video[0].thread_type = "AUTO"
        for frame in video.decode(video=0):
            if frame.time >= start_s:
                start_s += 1
                yield frame.to_image()


def pair_f1(truth: Sequence[Sequence[Path]], found: Sequence[Sequence[Path]]) -> str:
    true_pairs, found_pairs = (
        {pair for series in grouping for pair in itertools.combinations(sorted(series), 2)}
        for grouping in (truth, found)
    )
    right_count = len(true_pairs & found_pairs)
    precision, recall = right_count / max(len(found_pairs), 1), right_count / len(true_pairs)
    f1 = 2 * right_count / (len(true_pairs) + len(found_pairs))
    return f"{f1:.2f} (precision {precision:.2f}, recall {recall:.2f})"


def large_photos(folder: Path, size: tuple[int, int]) -> Iterator[Image.Image]:
    """Each photo of 8 megapixels or more, cut and resampled to `size`."""
    for path in sorted(folder.iterdir()):
        if (photo := load_photo(path)).width * photo.height >= 8_000_000:
            yield ImageOps.fit(photo, size, Image.Resampling.LANCZOS)


def as_from_a_camera(photo: Image.Image, seed: int) -> bytes:
    """With a sensor's noise, which makes the file as large as a camera's."""
    noise = np.random.default_rng(seed).normal(0, 2.5, (photo.height, photo.width, 1))
    noisy = np.clip(np.asarray(photo) + noise.astype(np.float32), 0, 255).astype(np.uint8)
    encoded = io.BytesIO()
    Image.fromarray(noisy).save(encoded, "JPEG", quality=95, subsampling="4:2:2")
    return encoded.getvalue()


def camera_photos(source: Path, cache: Path) -> list[Path]:
    """24-megapixel JPEG files, built once."""
    folder = cache / "24-megapixel"
    if not folder.exists():
        folder.mkdir(parents=True)
        for seed, photo in enumerate(large_photos(source, (6000, 4000))):
            (folder / f"{seed}.jpg").write_bytes(as_from_a_camera(photo, seed))
    return sorted(folder.iterdir())


def linked_album(photos: Sequence[Path], folder: Path, count: int) -> Path:
    """`count` names for these photos, over and over."""
    if not folder.exists():
        folder.mkdir(parents=True)
        for number, photo in zip(range(count), itertools.cycle(photos)):
            (folder / f"{number:05}.jpg").hardlink_to(photo)
    return folder


def timed_album(photos: Sequence[Path], folder: Path, count: int) -> Path:
    """Photos from `write_timed` over and over, each a second later, so that none is a copy."""
    if not folder.exists():
        folder.mkdir(parents=True)
        for number, photo in zip(range(count), itertools.cycle(photos)):
            old, new = (_taken(second).encode() for second in (int(photo.stem), number))
            (folder / f"{number:05}.jpg").write_bytes(photo.read_bytes().replace(old, new, 1))
    return folder


def pillow_decoding(photos: Sequence[Path]) -> list[str | Path]:
    """The command of the baseline, which only decodes."""
    code = "import sys, PIL.Image as I\nfor path in sys.argv[1:]: I.open(path).load()"
    return [sys.executable, "-c", code, *photos]


def pillow_saving(photo: Path) -> list[str | Path]:
    code = "import sys, PIL.Image as I; I.open(sys.argv[1]).save('out.jpg', quality=95)"
    return [sys.executable, "-c", code, photo]
