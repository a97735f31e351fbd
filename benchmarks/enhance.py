"""Enhancement, measured by what people made and rated and never by the model's own score."""

import io
import itertools
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

import filmstrip
from benchmarks import albums, crops
from benchmarks.harness import FILMSTRIP, print_table, race
from benchmarks.inputs import Inputs
from filmstrip.jobs.model.datasets import read_judgements
from filmstrip.photos.load import load_photo
from triage_model.colour import to_lab
from triage_model.enhance.crop import Crop
from triage_model.measure.faces.measure import examine_faces

# A photo is badly exposed if it is rated this far under its series' best, and L* is this far off.
_RATING_GAP, _LIGHTNESS_GAP = 0.1, 12
_ASPECTS = (9 / 16, 1, 16 / 9)
_PHOTOS_WITH_FACES = 60
# Of skin in CIELAB.
_ORANGE_CHROMA, _NATURAL_CHROMA, _ORANGE_YELLOWNESS = 40, 36, 30


def report(inputs: Inputs, repeat_count: int) -> None:
    data = inputs.footage.parent
    _retouching(data / "retouch")
    _lamplight(data / "faces" / "smiles")
    outcomes = list(_exposure_outcomes(data / "rated-photos"))
    rows = [
        [name, f"{sum(closer)} of {len(closer)} ({np.mean(closer):.0%})"]
        for name, closer in (
            ("L* is 12 from the best photo's", [closer for closer, _ in outcomes]),
            ("L* is 12 further from 50 than the best photo's", [c for c, far in outcomes if far]),
        )
    ]
    print_table("Badly exposed val photos", [["Chosen as", "Closer to the best photo"], *rows])
    crops.report(data)
    _faces(data, inputs.clips())
    _speed(inputs, repeat_count)


def _graded(path: Path) -> Image.Image:
    with tempfile.TemporaryDirectory() as folder:
        filmstrip.enhance(path, Path(folder, "out.tif"), crop=False)
        return load_photo(Path(folder, "out.tif"))


def _distance(first: Image.Image, second: Image.Image) -> float:
    """Mean CIE76. An expert's version can be a pixel larger."""
    gaps = to_lab(np.asarray(first)) - to_lab(np.asarray(second.resize(first.size)))
    return float(np.linalg.norm(gaps, axis=-1).mean())


def _retouching(folder: Path) -> None:
    def imagemagick(path: Path) -> Image.Image:
        command = ["convert", path, "-auto-level", "-auto-gamma", "bmp3:-"]
        return Image.open(io.BytesIO(subprocess.check_output(command))).convert("RGB")

    tools: dict[str, Callable[[Path], Image.Image]] = {
        "Untouched": load_photo,
        "Pillow `autocontrast`": lambda path: ImageOps.autocontrast(load_photo(path), 0.5),
        "ImageMagick `-auto-level -auto-gamma`": imagemagick,
        "Filmstrip": _graded,
    }
    inputs, experts = (sorted(folder.glob(f"*-{kind}.jpg")) for kind in ("input", "expert"))
    rows = [["Tool", "Distance to the expert's version", "Change to the expert's version"]]
    for name, tool in tools.items():
        distances = (
            np.mean(
                [_distance(tool(a), load_photo(b)) for a, b in zip(given, experts, strict=True)]
            )
            for given in (inputs, experts)
        )
        rows.append([name, *(f"{distance:.2f}" for distance in distances)])
    print_table("Mean CIE76 on the retouched photos", rows)


def _lamplight(folder: Path) -> None:
    """On head shots that the cast network was not fitted to. Some are tanned, and should stay."""

    def skin(photo: Image.Image) -> tuple[float, float]:
        middle = np.median(np.asarray(Crop(0.5, 0.55, 0.3, 0.3).apply(photo)), (0, 1))
        _, a, b = to_lab(middle.astype(np.uint8))
        return np.hypot(a, b), b

    skins = {path: skin(load_photo(path)) for path in sorted(folder.iterdir())[2::4]}
    orange = [p for p, (c, b) in skins.items() if c > _ORANGE_CHROMA and b > _ORANGE_YELLOWNESS]
    before = [skins[path][0] for path in orange]
    after = [skin(_graded(path))[0] for path in orange]
    rows = [
        [name, f"{np.mean(chromas):.1f}", str(np.less_equal(chromas, _NATURAL_CHROMA).sum())]
        for name, chromas in (("Untouched", before), ("Filmstrip", after))
    ]
    header = ["Tool", "Mean chroma of skin", f"At most {_NATURAL_CHROMA}"]
    print_table(f"{len(orange)} portraits with orange skin", [header, *rows])


def _exposure_outcomes(folder: Path) -> Iterator[tuple[bool, bool]]:
    """Whether each moves closer, and whether it is the one far from mid-grey and not the best."""
    for series in read_judgements(folder):
        if series.split == "val" and series.paths[1:]:
            best = load_photo(series.paths[series.ratings.argmax()])
            for path, rating in zip(series.paths, series.ratings, strict=True):
                photo = load_photo(path)
                own, wanted = (to_lab(np.asarray(p))[..., 0].mean() for p in (photo, best))
                is_worse = series.ratings.max() - rating >= _RATING_GAP
                if is_worse and abs(own - wanted) >= _LIGHTNESS_GAP:
                    is_closer = _distance(_graded(path), best) < _distance(photo, best)
                    yield is_closer, abs(own - 50) - abs(wanted - 50) >= _LIGHTNESS_GAP


def _faces(data: Path, clips: list[Path]) -> None:
    rated = (s.paths[0] for s in read_judgements(data / "rated-photos") if s.split == "val")
    stills = (s for clip in clips for s in itertools.islice(albums.stills(clip), 0, 30, 5))
    candidates = itertools.chain(stills, map(load_photo, rated))
    with_faces = ((photo, faces) for photo in candidates if (faces := examine_faces(photo)))
    cuts: dict[str, list[bool]] = {"Filmstrip": [], "smartcrop": []}
    for photo, faces in itertools.islice(with_faces, _PHOTOS_WITH_FACES):
        for aspect in _ASPECTS:
            for outcomes, tool in zip(
                cuts.values(), (crops.our_box, crops.smartcrop_box), strict=True
            ):
                box = tool(photo, aspect)
                shares = (_share_kept(f.box.centre, f.box.side_px, box, photo.size) for f in faces)
                outcomes.append(any(0.02 < share < 0.98 for share in shares))
    rows = [[name, f"{sum(outcomes)} of {len(outcomes)}"] for name, outcomes in cuts.items()]
    print_table("Crops to 9:16, 1:1 and 16:9", [["Tool", "Crops that cut a face"], *rows])


def _share_kept(
    centre: tuple[float, float], side_px: float, box: np.ndarray, size: tuple[int, int]
) -> float:
    low, high = (np.clip(np.add(centre, sign * side_px / 2), 0, size) for sign in (-1, 1))
    inside = np.minimum(high, box[2:]) - np.maximum(low, box[:2])
    return float(np.maximum(inside, 0).prod() / (high - low).prod())


def _speed(inputs: Inputs, repeat_count: int) -> None:
    """Darkened and given a shape, since a photo that stays as it is would only be copied."""
    path = inputs.cache / "dark-24-megapixel.jpg"
    photo = Image.open(albums.camera_photos(inputs.photos, inputs.cache)[0])
    photo.point(lambda level: level * 0.4).save(path, quality=95)
    ours, pillow = race(
        {
            "ours": [[FILMSTRIP, "enhance", path, "-o", "out.jpg", "--aspect", "5:4"]],
            "pillow": [albums.pillow_saving(path)],
        },
        3 * repeat_count,
    ).values()
    if "righter" not in ours.output:
        raise RuntimeError("the photo was not enhanced, so its time says nothing")
    times = [f"{timing.seconds:.2f} s" for timing in (ours, pillow)]
    rows = [["Filmstrip", "Pillow, loading and saving", "Ours over Pillow's"]]
    print_table(
        "24 megapixels, colour and crop", [*rows, [*times, f"{ours.seconds / pillow.seconds:.2f}x"]]
    )
