"""Grouping, fine focus, and the cost of large photos and large albums."""

import itertools
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageFilter, ImageOps

import filmstrip
from benchmarks import albums
from benchmarks.harness import FILMSTRIP, print_table, race, run, versus
from benchmarks.inputs import Inputs
from filmstrip.jobs.model.datasets import load_for_model, read_judgements
from triage_model.training.faults import ellipse_mask

_STILLS_PER_CLIP = 8
_RANKED_COUNT = 40
_STRANGER_COUNT = 500
_ORIGINAL_COUNT = 25
# A copy's share of its original's side, its JPEG quality, and whether it keeps the EXIF.
_COPIES = ((0.8, 75, False), (0.4, 60, False), (0.5, 90, True), (1, 60, True))
_MIN_SIFT_INLIERS = 10
# The centre and the radii of the blurred subject, as shares of the picture.
_SUBJECTS = (((0.5, 0.5), 0.3), ((0.5, 0.5), 0.18), ((0.36, 0.45), 0.2), ((0.64, 0.55), 0.2))


def report(inputs: Inputs, repeat_count: int) -> None:
    _grouping(inputs)
    strangers(inputs.footage.parent)
    copies(inputs.footage.parent)
    with tempfile.TemporaryDirectory() as folder:
        outcomes = list(_focus_outcomes(inputs.photos, Path(folder)))
    print(f"\nThe sharp subject wins in {sum(outcomes)} of {len(outcomes)} pairs")
    sources = albums.camera_photos(inputs.photos, inputs.cache)
    photos = sorted(albums.linked_album(sources, inputs.cache / "ranked", _RANKED_COUNT).iterdir())
    tools = {"ours": [[FILMSTRIP, "rank", *photos]], "pillow": [albums.pillow_decoding(photos)]}
    header = ["Filmstrip", "Pillow, decoding only", "Ratio"]
    title = f"Ranking {_RANKED_COUNT} photos of 24 megapixels"
    print_table(title, [header, versus(*race(tools, repeat_count).values())])
    _scaling(inputs)


def _grouping(inputs: Inputs) -> None:
    clips = inputs.clips()
    rated = read_judgements(inputs.footage.parent / "rated-photos")

    def stills(chosen: Iterable[Path]) -> Iterator[Iterable[Image.Image]]:
        return (itertools.islice(albums.stills(clip), _STILLS_PER_CLIP) for clip in chosen)

    rows = [["Album", "Filmstrip", "SIFT matches between neighbours"]]
    for name, series in {
        "Stills from each clip": stills(clips),
        "The same, less the edited clips": stills(c for c in clips if "edited" not in c.name),
        "`val` series": (
            map(load_for_model, one.paths) for one in rated if one.split == "val" and one.paths[1:]
        ),
    }.items():
        with tempfile.TemporaryDirectory() as folder:
            numbers = itertools.count()
            truth = [
                [albums.write_timed(Path(folder), next(numbers), p) for p in s] for s in series
            ]
            culling = filmstrip.cull(folder, cache=False)
            found = [[photo.path for photo in one.photos] for one in culling.series]
            by_sift = _sift_series([path for one in truth for path in one])
        rows.append([name, albums.pair_f1(truth, found), albums.pair_f1(truth, by_sift)])
    print_table("Pair F1 of the series found", rows)


def strangers(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for path in sorted((data / "scored-crops" / "images").iterdir())[:_STRANGER_COUNT]:
            shutil.copy(path, folder)
        sizes = [len(series.photos) for series in filmstrip.cull(folder, cache=False).series]
    joined_count = sum(size for size in sizes if size > 1)
    print(f"\nOf {sum(sizes)} unrelated photos with no times, {joined_count} share a series")


def copies(data: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sources = sorted((data / "framing-votes" / "images").iterdir())[:_ORIGINAL_COUNT]
        originals = [
            albums.write_timed(folder, 600 * number, load_for_model(source))
            for number, source in enumerate(sources)
        ]
        for path, (share, quality, has_exif) in itertools.product(originals, _COPIES):
            with Image.open(path) as photo:
                copy = ImageOps.scale(photo, share, Image.Resampling.LANCZOS)
                target = folder / f"0-{share}-{path.name}"
                copy.save(target, quality=quality, exif=photo.getexif() if has_exif else b"")
        kept = {photo.path for photo in filmstrip.cull(folder, cache=False).keepers}
    print(
        f"\nOf {len(originals)} originals, each with {len(_COPIES)} copies, "
        f"{len(kept & set(originals))} are kept, and so are {len(kept - set(originals))} copies"
    )


def _sift_series(paths: list[Path]) -> list[list[Path]]:
    """Chang et al.'s test of a scene: neighbours belong together if a homography links them."""
    sift, series, previous = cv2.SIFT.create(800), [], None
    for path in paths:
        photo = load_for_model(path).convert("L")
        points, descriptors = sift.detectAndCompute(np.asarray(photo), None)
        inlier_count = 0
        if previous and min(len(points), len(previous[0])) >= _MIN_SIFT_INLIERS:
            nearest = cv2.BFMatcher().knnMatch(descriptors, previous[1], 2)
            good = [best for best, second in nearest if best.distance < 0.75 * second.distance]
            if len(good) >= _MIN_SIFT_INLIERS:
                ends = np.float32(
                    [(points[m.queryIdx].pt, previous[0][m.trainIdx].pt) for m in good]
                )
                inlier_count = np.sum(cv2.findHomography(ends[:, 0], ends[:, 1], cv2.RANSAC, 5)[1])
        if (inlier_count or 0) < _MIN_SIFT_INLIERS:
            series.append([])
        series[-1].append(path)
        previous = points, descriptors
    return series


def _focus_outcomes(source: Path, folder: Path) -> Iterator[bool]:
    for photo in albums.large_photos(source, (4000, 3000)):
        blurred = photo.filter(ImageFilter.GaussianBlur(2))
        # Named so that a tie goes the wrong way.
        photo.save(folder / "b_sharp.jpg", quality=92)
        for centre, radius in _SUBJECTS:
            subject = ellipse_mask(np.asarray(photo), centre, (radius, 1.3 * radius), 0.1)
            mask = Image.fromarray(np.uint8(255 * subject))
            Image.composite(blurred, photo, mask).save(folder / "a_soft.jpg", quality=92)
            yield filmstrip.rank_series(folder.iterdir()).photos[0].path.stem == "b_sharp"


def _scaling(inputs: Inputs) -> None:
    folder = inputs.cache / "stills"
    if not folder.exists():
        clips = (inputs.reference(name) for name in ("phone", "export"))
        for number, still in enumerate(itertools.chain(*map(albums.stills, clips))):
            albums.write_timed(folder, number, still)
    rows = [["Photos", "First run", "Second run", "Ratio"]]
    for count in (500, 5000):
        album = albums.timed_album(sorted(folder.iterdir()), inputs.cache / f"shoot-{count}", count)
        with tempfile.TemporaryDirectory() as scratch:
            command = ["env", f"XDG_CACHE_HOME={scratch}", FILMSTRIP, "cull", album]
            first, second = (run([*command, "-o", Path(scratch, "a.html")]) for _ in "12")
        rows.append(
            [
                f"{count:,}",
                *(f"{one.seconds:.1f} s, {one.peak_megabytes:.0f} MB" for one in (first, second)),
                f"{first.seconds / second.seconds:.0f}x",
            ]
        )
    print_table("Culling 2-megapixel photos, with the viewer", rows)
