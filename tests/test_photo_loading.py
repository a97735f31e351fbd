"""Photos load as a viewer shows them."""

import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageOps

from filmstrip import InputError, LimitError
from filmstrip.photos.load import load_photo
from tests import media


@pytest.mark.parametrize("name", ["p.jpg", "p.png", "p.webp", "p.avif", "p.tiff", "p.heic"])
@pytest.mark.parametrize("orientation", [1, 3, 5, 6, 8])
def test_orientation_is_applied_once(tmp_path, name, orientation):
    pillow_heif.register_heif_opener()
    stored = media.scene(0, (96, 64)).copy()
    stored.getexif()[0x0112] = orientation
    stored.save(
        tmp_path / name,
        exif=stored.getexif().tobytes(),
        **({} if name == "p.tiff" else {"quality": 95}),
    )
    assert media.difference_levels(load_photo(tmp_path / name), ImageOps.exif_transpose(stored)) < 9


def test_sixteen_bit_grey_is_scaled(tmp_path):
    Image.fromarray(np.full((8, 8), 16384, np.uint16)).save(tmp_path / "p.png")
    assert load_photo(tmp_path / "p.png").getpixel((0, 0)) == (64, 64, 64)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_lies_on_white(tmp_path, mode):
    Image.new("RGBA", (8, 8)).convert(mode).save(tmp_path / "p.png")
    assert load_photo(tmp_path / "p.png").getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize("kind", ["MPO", "WEBP", "TIFF"])
def test_the_first_of_several_pictures_is_taken_whatever_the_extension(tmp_path, kind):
    media.scene(0).save(tmp_path / "p.NEF.PNG", kind, save_all=True, append_images=[media.scene(1)])
    assert media.difference_levels(load_photo(tmp_path / "p.NEF.PNG"), media.scene(0)) < 9


def test_a_broken_profile_is_ignored(tmp_path):
    media.scene().save(tmp_path / "p.png", icc_profile=b"junk")
    assert media.difference_levels(load_photo(tmp_path / "p.png"), media.scene()) == 0


def test_a_huge_photo_is_refused_from_its_header(tmp_path):
    Image.new("L", (1, 1)).save(tmp_path / "p.png")
    data = (tmp_path / "p.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", 40_000, 40_000) + data[24:29]
    (tmp_path / "p.png").write_bytes(
        data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]
    )
    with pytest.raises(LimitError, match="limit of"):
        load_photo(tmp_path / "p.png")


@pytest.mark.parametrize("name", ["p.jpg", "p.cr2", "p.eps"])
def test_other_files_are_refused(tmp_path, name):
    (tmp_path / name).write_text("%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n" * 99)
    with pytest.raises(InputError, match=name):
        load_photo(tmp_path / name)


def test_sample_files_load(shared_data):
    folder = shared_data / "photo-formats"
    photos = {path.name: load_photo(path) for path in folder.iterdir() if path.suffix != ".tsv"}
    assert {photo.mode for photo in photos.values()} == {"RGB"}
    assert photos["heic_iphone15_rotated.heic"].size == (3024, 4032)
    assert media.difference_levels(photos["orientation_1.jpg"], photos["orientation_5.jpg"]) < 5
    for name in ("display_p3.jpg", "adobe_rgb.jpg"):
        converted, raw = (
            np.asarray(p.convert("HSV"))[..., 1].mean()
            for p in (photos[name], Image.open(folder / name))
        )
        assert converted > 1.05 * raw
