"""What is made from a photo of an album is no more readable than the photo is there."""

from pathlib import Path


def guards_of(photo: Path, album: Path) -> list[Path]:
    """The file and the folders that lead to it from the album, any of which can keep people out."""
    return [photo, *(album / folder for folder in photo.relative_to(album).parents)]
