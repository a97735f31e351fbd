"""Trace the training faces, each as it is and again mirrored and degraded."""

import io
import itertools
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageOps

from scripts.judge import data as sets
from triage_model.measure.faces.detect import FaceBox
from triage_model.measure.faces.mesh import Features, trace_mesh


def degrade(picture: Image.Image, random: Generator) -> Image.Image:
    """The closed-eyed faces are the smaller and softer ones, which must not give them away."""
    width_px = min(int(random.integers(55, 130)), picture.width)
    small = picture.resize((width_px, width_px * picture.height // picture.width))
    encoded = io.BytesIO()
    ImageOps.mirror(small).save(encoded, "WEBP", quality=int(random.integers(40, 90)), method=0)
    return Image.open(encoded).convert("RGB")


def features_of(picture: Image.Image) -> Features | None:
    """Of a head shot, whose face is known to lie about the middle."""
    for share in (0.65, 0.9):
        box = FaceBox((picture.width / 2, picture.height * 0.53), share * min(picture.size), 0)
        if (rough := trace_mesh(picture, box)) and (mesh := trace_mesh(picture, rough.box)):
            return mesh.features()
    return None


def main() -> None:
    data, work = sets.parse_folders(__doc__)
    random = np.random.default_rng(0)
    shots = [data / "faces" / r["file"] for r in sets.read_rows(data / "faces/smiles.csv", "train")]
    rows: list[tuple[Path, bool, Features]] = []
    for path in itertools.chain(shots, sets.closed_eyed_faces(data, "train")):
        picture = sets.read_picture(path)
        for is_mirrored, view in ((False, picture), (True, degrade(picture, random))):
            if features := features_of(view):
                rows.append((path, is_mirrored, features))
    paths, mirrored, features = zip(*rows, strict=True)
    np.savez(
        work / "faces.npz",
        files=[f"{path.parent.name}/{path.name}" for path in paths],
        is_mirrored=mirrored,
        **dict(zip(Features._fields, map(np.stack, zip(*features, strict=True)), strict=True)),
    )


if __name__ == "__main__":
    main()
