"""Know a photo again by its content, whatever its name and place have become."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from filmstrip.photos.examine import WORKING_PIXELS
from filmstrip.photos.load import load_photo
from triage_model.errors import InputError

_DIGEST_LENGTH = 20


@dataclass(frozen=True)
class Identity:
    """Either digest is enough."""

    file: str
    """Of the bytes, which no change of decoder affects."""
    picture: str
    """Of the pixels, which no change of rating or keywords affects."""

    def matches(self, other: Identity) -> bool:
        return self.file == other.file or self.picture == other.picture


# The surest first.
_LIKENESSES: Sequence[Callable[[Path, Identity], object]] = (
    lambda path, identity: (identity.file, path),
    lambda path, identity: (identity.picture, path),
    lambda _, identity: identity.file,
    lambda _, identity: identity.picture,
)


def identify(path: Path, photo: Image.Image | None = None) -> Identity:
    """`photo` is the file's picture at the working size, if that is at hand."""
    photo = photo or load_photo(path, min_pixels=WORKING_PIXELS)
    return Identity(file_digest(path), digest(photo.tobytes()))


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_DIGEST_LENGTH]


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGEST_LENGTH]
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from error


def find_again(
    sought: Sequence[tuple[Path, Identity]], present: Mapping[Path, Identity]
) -> list[Path | None]:
    """Where each photo is now. No path is given twice, and names decide only among equals."""
    found: list[Path | None] = [None] * len(sought)
    free = dict(present)
    for likeness in _LIKENESSES:
        alike: dict[object, list[Path]] = defaultdict(list)
        for path, identity in reversed(free.items()):
            alike[likeness(path, identity)].append(path)
        for number, photo in enumerate(sought):
            if found[number] is None and (paths := alike[likeness(*photo)]):
                found[number] = path = paths.pop()
                del free[path]
    return found
