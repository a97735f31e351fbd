"""Crops and levelling, on photos that nothing was fitted to. Part of the `enhance` suite."""

from pathlib import Path

import numpy as np
import smartcrop
from PIL import Image
from scipy.stats import spearmanr

import filmstrip
from benchmarks.harness import print_table
from filmstrip.disk.table import read_table
from filmstrip.jobs.model.rated_crops import read_box, read_rated_crops
from filmstrip.photos.load import load_photo
from triage_model.enhance.jury import CropJury
from triage_model.enhance.subject import areas
from triage_model.runtime.judge import load_judge

_TILTS_DEGREES = (4, -7, -4, 7)
_LEVEL_TOLERANCE_DEGREES = 1.5
# The subject mask was trained on the others.
_HELD_OUT_STEP = 5


def report(data: Path) -> None:
    for table in (ratings, overlaps, subjects, tilts):
        table(data)


def ratings(data: Path) -> None:
    correlations = []
    for rated in read_rated_crops(data / "scored-crops" / "crops.csv", "val"):
        ours = CropJury(load_photo(rated.path), load_judge()).rate(rated.boxes)
        correlations.append([spearmanr(g, rated.ratings)[0] for g in (ours, areas(rated.boxes))])
    rows = zip(("Filmstrip", "The larger crop"), np.mean(correlations, axis=0), strict=True)
    title = f"The rated crops of {len(correlations)} val photos"
    print_table(title, [["Method", "Rank correlation"], *([n, f"{r:.3f}"] for n, r in rows)])


def overlaps(data: Path) -> None:
    shares = {"Filmstrip": [], "The centre crop": [], "smartcrop": []}
    for row in read_table(data / "framing-votes" / "crops.csv", {}).rows:
        photo = load_photo(row.photo("file"))
        theirs = np.multiply(read_box(row), np.tile(photo.size, 2))
        aspect = np.divide(*(theirs[2:] - theirs[:2]))
        for kept, tool in zip(shares.values(), (our_box, centre_box, smartcrop_box), strict=True):
            box = tool(photo, aspect)
            both = np.maximum(np.minimum(box, theirs)[2:] - np.maximum(box, theirs)[:2], 0).prod()
            kept.append(both / (areas(np.stack([box, theirs])).sum() - both))
    rows = [[name, f"{np.mean(values):.3f}"] for name, values in shares.items()]
    print_table("One person's crop of each photo, given its shape", [["Tool", "IoU"], *rows])


def subjects(data: Path) -> None:
    shares = []
    for path in sorted((data / "subjects" / "images").iterdir())[::_HELD_OUT_STEP]:
        photo = load_photo(path)
        mask = np.asarray(Image.open(data / "subjects/masks" / f"{path.stem}.png").convert("L"))
        mask = mask / mask.sum()
        ours, centre = (np.rint(t(photo, 9 / 16)).astype(int) for t in (our_box, centre_box))
        axis = int(centre[0] == 0)
        best = np.convolve(mask.sum(axis=axis), np.ones(centre[2 + axis] - centre[axis])).max()
        kept = (mask[top:bottom, left:right].sum() for left, top, right, bottom in
                (ours.clip(0), centre))  # fmt: skip
        shares.append([*kept, best])
    ours, centre, best = np.mean(shares, axis=0)
    figures = [f"{share:.1%}" for share in (ours, centre, best, (ours - centre) / (best - centre))]
    names = ["Filmstrip", "The centre crop", "The best window", "Gap closed"]
    print_table(f"Subject kept by a 9:16 crop of {len(shares)} photos", [names, figures])


def tilts(data: Path) -> None:
    errors, untouched, slants = [], [], []
    for number, rated in enumerate(read_rated_crops(data / "scored-crops" / "crops.csv", "val")):
        photo = load_photo(rated.path)
        untouched.append(_turn_degrees(photo))
        for degrees in _TILTS_DEGREES[2 * (number % 2) :][:2]:
            # Pillow turns the other way. The border takes the empty corners off.
            reach = 0.5 - 0.5 / (1 + np.radians(abs(degrees)) * max(photo.size) / min(photo.size))
            box = np.multiply((reach, reach, 1 - reach, 1 - reach), np.tile(photo.size, 2))
            turn = _turn_degrees(photo.rotate(-degrees, Image.Resampling.BICUBIC).crop(tuple(box)))
            slants.append(abs(degrees))
            errors.append(abs(turn - degrees) if turn else np.nan)
    errors = np.array(errors)
    outcomes = {
        "Tilted by 4 or 7 degrees, and levelled within 1.5": errors <= _LEVEL_TOLERANCE_DEGREES,
        "The same, and turned by another angle": errors > _LEVEL_TOLERANCE_DEGREES,
        "The same, and left further from level": errors > slants,
        "Untouched, and turned": np.array(untouched) != 0,
    }
    rows = [[name, f"{o.sum()} of {len(o)} ({o.mean():.0%})"] for name, o in outcomes.items()]
    print_table("Levelling val photos", [["Photos", "Count"], *rows])


def _turn_degrees(photo: Image.Image) -> float:
    crop = filmstrip.enhance(photo, color=False).crop
    return crop.rotation_degrees if crop else 0


def our_box(photo: Image.Image, aspect: float) -> np.ndarray:
    """Left, top, right and bottom in pixels, before any rotation."""
    if not (crop := filmstrip.enhance(photo, color=False, aspect=aspect).crop):
        return np.array([0, 0, *photo.size])
    corner = np.array([crop.left_px, crop.top_px])
    return np.concatenate([corner, corner + np.array([crop.width_px, crop.height_px])])


def centre_box(photo: Image.Image, aspect: float) -> np.ndarray:
    sides = np.minimum(photo.size, (photo.height * aspect, photo.width / aspect))
    return np.concatenate([photo.size - sides, photo.size + sides]) / 2


def smartcrop_box(photo: Image.Image, aspect: float) -> np.ndarray:
    top = smartcrop.SmartCrop().crop(photo, round(100 * aspect), 100)["top_crop"]
    return np.array([top["x"], top["y"], top["x"] + top["width"], top["y"] + top["height"]])
