"""The small pictures that the viewer shows of a photo."""

from collections.abc import Sequence

from PIL import Image

from filmstrip.export.picture import encode_preview
from triage_model.measure.faces.measure import Face

THUMBNAIL = "thumbnail"
PREVIEW = "preview"
FACE = "face"

_THUMBNAIL_SIDE_PX = 480
_FACE_SIDE_PX = 160
_FACE_MARGIN = 1.25
_MAX_FACE_COUNT = 12


def draw_pictures(
    photo: Image.Image, small: Image.Image, faces: Sequence[Face], *, with_preview: bool
) -> dict[str, bytes]:
    """JPEG files by name. A preview stands in for a photo that browsers cannot show."""
    scale = min(_THUMBNAIL_SIDE_PX / max(small.size), 1)
    size = (max(round(small.width * scale), 1), max(round(small.height * scale), 1))
    pictures = {THUMBNAIL: small.resize(size, Image.Resampling.HAMMING)}
    if with_preview:
        pictures[PREVIEW] = photo
    for number, face in enumerate(faces[:_MAX_FACE_COUNT]):
        (x, y), reach = face.box.centre, _FACE_MARGIN * face.box.side_px / 2
        close_up = photo.crop((x - reach, y - reach, x + reach, y + reach))
        pictures[f"{FACE}{number}"] = close_up.resize((_FACE_SIDE_PX,) * 2, reducing_gap=2)
    return {name: encode_preview(picture) for name, picture in pictures.items()}
