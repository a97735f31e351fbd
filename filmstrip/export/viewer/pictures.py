"""The small pictures that the viewer shows of a photo."""

from collections.abc import Sequence

from PIL import Image

from filmstrip.export.picture import encode_preview
from triage_model.measure.faces.crowd import Crowd
from triage_model.measure.faces.measure import Face

THUMBNAIL = "thumbnail"
PREVIEW = "preview"
FACES = "faces"
"""All the close-ups of a photo, in one row."""

_THUMBNAIL_SIDE_PX = 480
_FACE_SIDE_PX = 160
_FACE_MARGIN = 1.25


def draw_pictures(
    photo: Image.Image, small: Image.Image, crowd: Crowd, *, with_preview: bool
) -> dict[str, bytes]:
    """JPEG files by name. A preview stands in for a photo that browsers cannot show."""
    scale = min(_THUMBNAIL_SIDE_PX / max(small.size), 1)
    size = (max(round(small.width * scale), 1), max(round(small.height * scale), 1))
    pictures = {THUMBNAIL: small.resize(size, Image.Resampling.HAMMING)}
    if with_preview:
        pictures[PREVIEW] = photo
    if crowd.faces:
        pictures[FACES] = _close_ups(crowd.picture, crowd.faces)
    return {name: encode_preview(picture) for name, picture in pictures.items()}


def _close_ups(photo: Image.Image, faces: Sequence[Face]) -> Image.Image:
    row = Image.new("RGB", (len(faces) * _FACE_SIDE_PX, _FACE_SIDE_PX))
    for number, box in enumerate(face.box_in(photo.size) for face in faces):
        (x, y), reach = box.centre, _FACE_MARGIN * box.side_px / 2
        close_up = photo.crop((x - reach, y - reach, x + reach, y + reach))
        row.paste(close_up.resize((row.height,) * 2, reducing_gap=2), (number * row.height, 0))
    return row
