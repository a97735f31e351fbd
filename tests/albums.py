"""Albums made on the spot, and exiftool as the reader of what we write."""

import dataclasses
import json
import shutil
import subprocess
from datetime import datetime, timedelta

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw

from filmstrip.photos.identity import identify
from tests import media

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="needs exiftool")

_NOON = datetime(2026, 5, 1, 12)


def landscape(seed, size=(600, 400)):
    """Seeds 1 to 4 give scenes as unlike as different subjects are."""
    random, picture = np.random.default_rng(seed), media.scene(seed, size)
    draw = ImageDraw.Draw(picture)
    for _ in range(0 if seed % 4 == 1 else 500):
        (x, y), level = random.random(2) * size, int(random.integers(40, 220))
        reach = random.uniform(0.01, 0.08) * size[0]
        if seed % 4 == 2:
            box = (x - reach, y - reach, x + reach, y + reach / 2)
            draw.rectangle(box, (level, level * 2 // 3, level // 3), "black")
        elif seed % 4 == 3:
            blade = (x, y - 3 * reach, x + random.normal(0, reach), y + 3 * reach)
            draw.line(blade, (level // 2, level, level // 4), int(reach / 6) + 1)
        else:
            draw.regular_polygon((x, y, reach), 3, level, (level // 3, level // 2, level))
    return picture


def save_shot(path, picture, time_s=None, camera="A"):
    exif = Image.Exif()
    if time_s is not None:
        exif[ExifTags.Base.Model] = camera
        taken = (_NOON + timedelta(seconds=time_s)).strftime("%Y:%m:%d %H:%M:%S")
        exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: taken}
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path, quality=92, exif=exif)
    return path


def write_album(folder):
    """Series `a` of three photos, `b` of two, and the single `c`, each a second after the last."""
    a, b, c = (landscape(seed) for seed in (1, 2, 3))
    photos = {
        "a1_soft": media.blurred(a, 2),
        "a2_sharp": a,
        "a3_blurred": media.blurred(a, 5),
        "b1_sharp": b,
        "b2_blurred": media.blurred(b, 4),
        "c1": c,
    }
    for second, (name, photo) in enumerate(photos.items()):
        save_shot(folder / f"{name}.jpg", photo, second)
    return folder


def save_choices(album, others_by_keeper):
    """As the viewer saves them. Photos are named by stem, and a keeper of None drops a series."""
    choices = [
        {"keepers": [f"{keeper}.jpg"] if keeper else [], "others": [f"{x}.jpg" for x in others]}
        for keeper, others in others_by_keeper.items()
    ]
    seen = [name for choice in choices for name in choice["keepers"] + choice["others"]]
    photos = {name: dataclasses.asdict(identify(album / name)) for name in seen}
    saved = {"format_version": 2, "album": str(album), "choices": choices, "photos": photos}
    (path := album.with_name("choices.json")).write_text(json.dumps(saved))
    return path


def kept(culling):
    return [photo.path.stem for photo in culling.keepers]


def names(culling):
    return [[photo.path.stem for photo in series.photos] for series in culling.series]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def read_tags(path):
    command = ["exiftool", "-json", "-n", "-validate", "-warning", "-all", path]
    return json.loads(subprocess.check_output(command))[0]


def write_tags(path, *assignments):
    subprocess.run(["exiftool", "-q", "-overwrite_original", *assignments, path], check=True)
