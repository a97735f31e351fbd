"""Photos load as a viewer shows them."""

import io
import struct
import sys
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageOps, PngImagePlugin

import filmstrip
from filmstrip import InputError, LimitError
from filmstrip.photos.load import load_photo, open_photo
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


def test_a_200_megapixel_photo_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 89_478_485)
    Image.new("L", (16320, 12240), 90).save(tmp_path / "p.jpg")
    assert load_photo(tmp_path / "p.jpg", min_pixels=10**6).getpixel((0, 0)) == (90, 90, 90)


@pytest.mark.parametrize("name", ["p.jpg", "p.png", "p.avif", "p.tiff"])
def test_our_limit_counts_and_not_pillows(tmp_path, monkeypatch, name):
    media.scene(0, (96, 64)).save(tmp_path / name)
    for setting in (1000, 96 * 64):
        monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", setting)
        assert load_photo(tmp_path / name).size == (96, 64)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_jpeg_may_lack_its_end_marker_but_no_pixels(tmp_path, options):
    path = tmp_path / "p.jpg"
    media.scene().save(path, **options)
    data, whole = path.read_bytes(), load_photo(path)
    for missing in (1, 2):
        path.write_bytes(data[:-missing])
        assert load_photo(path).tobytes() == whole.tobytes()
    for missing in (40, 300, len(data) // 3, len(data) // 2):
        path.write_bytes(data[:-missing])
        with pytest.raises(InputError, match="cut off"):
            load_photo(path, min_pixels=100)


def write_hdr_still(path, signal, transfer):
    """Grey in BT.2020, at this share of the signal's range."""
    pixels = np.full((64, 64, 3), round(signal * 65535), np.uint16)
    if path.suffix == ".heic":
        tags = {"color_primaries": 9, "transfer_characteristics": transfer}
        pillow_heif.from_bytes("RGB;16", (64, 64), pixels.tobytes()).save(path, **tags)
    elif path.suffix == ".jxl":
        codecs = pytest.importorskip("imagecodecs", reason="needs the jxl extra")
        path.write_bytes(codecs.jpegxl_encode(pixels, primaries=9, transfer=transfer))
    elif path.suffix == ".png":
        chunks = PngImagePlugin.PngInfo()
        chunks.add(b"cICP", bytes([9, transfer, 0, 1]))
        Image.fromarray((pixels >> 8).astype(np.uint8)).save(path, pnginfo=chunks)
    else:
        encoded = io.BytesIO()
        Image.fromarray((pixels >> 8).astype(np.uint8)).save(encoded, "AVIF")
        start = encoded.getvalue().index(b"nclx") + 4
        encoded.getbuffer()[start : start + 4] = struct.pack(">HH", 9, transfer)
        path.write_bytes(encoded.getvalue())
    return path


@pytest.mark.parametrize("name", ["p.heic", "p.avif", "p.png", "p.jxl"])
@pytest.mark.parametrize(("transfer", "signal", "level"), [(16, 0.75, 255), (18, 0.25, 65)])
def test_hdr_stills_are_tone_mapped_and_so_are_their_edits(tmp_path, name, transfer, signal, level):
    """1,000 nits are white. The other is 10 nits."""
    photo = write_hdr_still(tmp_path / name, signal, transfer)
    filmstrip.enhance(photo, tmp_path / "out.png", color=False, crop=False, aspect=2)
    for picture in (load_photo(photo), Image.open(tmp_path / "out.png")):
        assert np.asarray(picture) == pytest.approx(level, abs=4)
    assert b"cICP" not in (tmp_path / "out.png").read_bytes()


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "LA"])
@pytest.mark.parametrize("bit_count", [8, 10, 16])
def test_jpeg_xl_is_read(tmp_path, mode, bit_count):
    codecs = pytest.importorskip("imagecodecs", reason="needs the jxl extra")
    photo = media.scene(0, (96, 64)).convert(mode)
    pixels = np.asarray(photo, "u1" if bit_count == 8 else "u2") << (bit_count - 8)
    (tmp_path / "p.jxl").write_bytes(codecs.jpegxl_encode(pixels, bitspersample=bit_count))
    assert media.difference_levels(load_photo(tmp_path / "p.jxl"), photo.convert("RGB")) < 1


def test_a_jpeg_repacked_as_jpeg_xl_keeps_its_turn_and_its_exif(tmp_path):
    codecs = pytest.importorskip("imagecodecs", reason="needs the jxl extra")
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x0110: "Model"})
    media.scene().save(tmp_path / "p.jpg", exif=exif, quality=95, subsampling=0)
    (tmp_path / "p.jxl").write_bytes(codecs.jpegxl_encode_jpeg((tmp_path / "p.jpg").read_bytes()))
    assert media.difference_levels(*(load_photo(tmp_path / n) for n in ("p.jxl", "p.jpg"))) < 2
    with open_photo(tmp_path / "p.jxl") as photo:
        assert photo.getexif()[0x0110] == "Model"


def test_without_its_extra_jpeg_xl_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "imagecodecs", None)
    (tmp_path / "p.jxl").write_bytes(b"\xff\x0a" + bytes(99))
    with pytest.raises(InputError, match=r"p.jxl: JPEG XL needs .*\[jxl\]"):
        load_photo(tmp_path / "p.jxl")
