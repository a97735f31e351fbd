"""An edit keeps what is still true of the photo, and nothing that was cropped away."""

import io
import os
import stat
import subprocess

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import filmstrip
from filmstrip.photos.load import load_photo
from tests import media
from tests.albums import needs_exiftool, read_tags, write_tags

PHOTO = media.scene(3, (192, 128))
EXTENSIONS = [".jpg", ".png", ".tif", ".webp", ".avif", ".heic"]


@pytest.fixture
def photo(tmp_path):
    PHOTO.save(tmp_path / "in.jpg", quality=95)
    return tmp_path / "in.jpg"


def square(photo, output):
    return filmstrip.enhance(photo, output, crop=False, color=False, aspect=1)


@needs_exiftool
def test_nothing_shows_or_names_what_was_cropped_away(photo, tmp_path, subtests):
    PHOTO.reduce(4).save(thumbnail := tmp_path / "thumbnail.jpg")
    region = "{RegionList=[{Name=Someone,Type=Face,Area={X=0.1,Y=0.5,W=0.1,H=0.1}}]}"
    write_tags(
        photo,
        *(f"-{tag}<={thumbnail}" for tag in ("XMP-xmp:ThumbnailImage", "IFD1:ThumbnailImage")),
        *(f"-XMP-mwg-rs:RegionInfo={region}", "-XMP-crs:Exposure2012=1", "-SubjectArea=9 9"),
        *("-XMP-GCamera:MicroVideo=1", "-XMP-GCamera:MicroVideoOffset=99", "-XMP:Rating=4"),
    )
    stale = {"ThumbnailImage", "RegionName", "Exposure2012", "MicroVideoOffset", "SubjectArea"}
    assert stale <= read_tags(photo).keys()
    for extension in EXTENSIONS:
        with subtests.test(extension):
            result = square(photo, output := tmp_path / f"out{extension}")
            tags = read_tags(output)
            assert (stale & tags.keys(), tags["Rating"]) == (set(), 4)
            assert {warning.removeprefix("not carried over: ") for warning in result.warnings} >= {
                "face regions",
                "develop settings",
                "the Motion Photo's video",
            }
    filmstrip.enhance(photo, tmp_path / "whole.png", crop=False, color=False)
    assert read_tags(tmp_path / "whole.png")["RegionName"] == "Someone"


def test_a_maker_note_goes_only_if_it_holds_a_preview(tmp_path):
    for name, note in (("plain", b"lens data"), ("preview", b"data\xff\xd8\xff\xdb")):
        exif = Image.Exif()
        exif[0x8769] = {0x927C: note}
        PHOTO.save(tmp_path / f"{name}.jpg", exif=exif)
        assert (note in square(tmp_path / f"{name}.jpg", None).data[2:]) == (name == "plain")


@needs_exiftool
@pytest.mark.parametrize("given", [".jpg", ".tif"])
def test_iptc_and_the_adobe_rgb_marker_stay(tmp_path, given, subtests):
    PHOTO.save(photo := tmp_path / f"in{given}")
    write_tags(
        photo,
        *("-IPTC:CodedCharacterSet=UTF8", "-IPTC:CopyrightNotice=© A & B", "-IPTC:City=Oslo"),
        *("-IPTC:Caption-Abstract=Boats", "-IPTC:Keywords=sea", "-IPTC:Keywords=sky"),
        *("-ColorSpace#=65535", "-InteropIndex#=R03"),
    )
    for extension in EXTENSIONS:
        with subtests.test(extension):
            result = square(photo, output := tmp_path / f"out{extension}")
            tags, holds_iptc = read_tags(output), extension in (".jpg", ".tif")
            names = (
                "CopyrightNotice Caption-Abstract Keywords"
                if holds_iptc
                else "Rights Description Subject"
            )
            assert [tags[name] for name in names.split()] == ["© A & B", "Boats", ["sea", "sky"]]
            assert (tags["ColorSpace"], tags["InteropIndex"]) == (65535, "R03")
            assert ("City" in tags) == holds_iptc == ("IPTC" not in str(result.warnings))


def test_texts_stay_or_are_missed(tmp_path):
    texts = PngImagePlugin.PngInfo()
    texts.add_text("Copyright", "Someone")
    PHOTO.save(tmp_path / "in.png", pnginfo=texts)
    square(tmp_path / "in.png", tmp_path / "out.png")
    assert Image.open(tmp_path / "out.png").text == {"Copyright": "Someone"}
    assert "not carried over: comments" in square(tmp_path / "in.png", tmp_path / "o.webp").warnings


@pytest.mark.parametrize("orientation", [1, 6])
def test_a_gain_map_is_turned_and_cropped_with_its_photo(tmp_path, orientation):
    codecs = pytest.importorskip("imagecodecs", reason="needs the jxl extra")
    exif, base, gains = Image.Exif(), io.BytesIO(), io.BytesIO()
    exif[0x0112] = orientation
    PHOTO.save(base, "JPEG", quality=95, exif=exif)
    PHOTO.reduce(2).convert("L").save(gains, "JPEG", quality=95)
    data = codecs.ultrahdr_encode_jpeg(
        base.getvalue(), gains.getvalue(), gamut=0, boostmin=1.0, boostmax=3.0, hdr_capacity_max=3.0
    )
    (tmp_path / "in.jpg").write_bytes(data)
    result = square(tmp_path / "in.jpg", tmp_path / "out.jpg")
    _, kept, facts = codecs.ultrahdr_decode_jpeg(result.data)
    assert facts == codecs.ultrahdr_decode_jpeg(data)[2]
    expected = load_photo(tmp_path / "out.jpg").reduce(16).convert("L")
    # The map is cut at its own pixels, so it may lie half of one aside.
    assert media.difference_levels(Image.open(io.BytesIO(kept)).reduce(8), expected) < 4
    assert "gain map" not in str(result.warnings)
    assert "gain map" in str(square(tmp_path / "in.jpg", tmp_path / "out.png").warnings)


@needs_exiftool
def test_an_iphones_gain_map_becomes_ultra_hdr(shared_data, tmp_path):
    codecs = pytest.importorskip("imagecodecs", reason="needs the jxl extra")
    photo = shared_data / "photo-formats" / "heic_iphone15_rotated.heic"
    _, kept, facts = codecs.ultrahdr_decode_jpeg(square(photo, tmp_path / "out.jpg").data)
    headroom = read_tags(photo)["HDRGainMapHeadroom"]
    assert np.max(facts["boostmax"]) == pytest.approx(headroom, rel=0.01)
    assert subprocess.check_output(["exiftool", "-b", "-MPImage2", tmp_path / "out.jpg"]) == kept
    pictures = (Image.open(io.BytesIO(kept)), Image.open(tmp_path / "out.jpg"))
    greys = [np.ravel(p.convert("L").resize((48, 48))) for p in pictures]
    assert abs(np.corrcoef(greys)[0, 1]) > 0.8


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_the_edits_of_a_private_photo_are_private(photo, tmp_path):
    photo.chmod(0o600)
    outputs = [tmp_path / "out.jpg", tmp_path / "both.jpg"]
    filmstrip.enhance(photo, outputs[0], compare=outputs[1], crop=False, color=False)
    assert [stat.S_IMODE(path.stat().st_mode) for path in outputs] == [0o600, 0o600]
