"""Chang et al.'s hand-tuned features: colour, clarity, faces and composition.

Their tools cannot all be had. Laplacian variance and our sharpness stand in for CORNIA,
spectral-residual saliency (Hou and Zhang) for Judd's, and MediaPipe's mesh for their face models.
The foreground is each photo's own salient region, not one matched across the pair with NRDC.
"""

import cv2
import numpy as np
from PIL import Image

from triage_model.colour import lab_histogram
from triage_model.measure.faces.measure import examine_faces
from triage_model.measure.saliency import saliency_map
from triage_model.measure.signals import measure
from triage_model.pictures import Floats, resize_for_model

_COMPOSITION_SIDE = 30
_FACE_FEATURE_COUNT = 10


def laplacian_variance(photo: Image.Image) -> float:
    return float(_laplacian(photo).var())


def hand_features(photo: Image.Image) -> Floats:
    pixels = resize_for_model(photo)
    saliency = Image.fromarray(saliency_map(photo))
    foreground = np.asarray(saliency.resize(photo.size)) >= np.quantile(np.asarray(saliency), 0.75)
    laplacian = _laplacian(photo)
    clarity = [
        np.log1p(laplacian.var()),
        np.log1p(laplacian[foreground].var()),
        measure(pixels).sharpness,
    ]
    composition = np.asarray(saliency.resize((_COMPOSITION_SIDE,) * 2))
    return np.concatenate(
        [lab_histogram(pixels).ravel(), clarity, _face_features(photo), composition.ravel()],
        dtype=np.float32,
    )


def _laplacian(photo: Image.Image) -> np.ndarray:
    return cv2.Laplacian(np.asarray(photo.convert("L"), np.float32), -1)


def _face_features(photo: Image.Image) -> np.ndarray:
    """The median position, then the median and the greatest area, angle, smile and eye opening."""
    faces = examine_faces(photo)
    if not faces:
        return np.zeros(_FACE_FEATURE_COUNT)
    positions = np.array([face.box.centre for face in faces]) / photo.size
    area_px = photo.width * photo.height
    traits = [
        (f.box.side_px**2 / area_px, abs(f.box.roll_radians) / np.pi, f.smiling, f.eye_opening)
        for f in faces
    ]
    return np.concatenate(
        [np.median(positions, axis=0), np.median(traits, axis=0), np.max(traits, axis=0)]
    )
