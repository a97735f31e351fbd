"""Sidecars and copies, read back with exiftool."""

import random
import shutil
import subprocess
import time

import pillow_heif
import pytest
from PIL import Image, ImageFilter

import filmstrip
from filmstrip.export.ratings import embedded_packet
from filmstrip.photos.identity import identify
from filmstrip.photos.xmp import Packet
from tests.albums import (
    contents,
    landscape,
    needs_exiftool,
    read_tags,
    save_choices,
    save_shot,
    write_album,
    write_tags,
)
from tests.conftest import FILMSTRIP
from tests.serving import wait_for

pytestmark = needs_exiftool

LABELS = {"repeat": "Blue", "faulty": "Red"}
EDITED_SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:xap="http://ns.adobe.com/xap/1.0/"
 xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/"
 xmlns:dc="http://purl.org/dc/elements/1.1/" xap:Rating="1" crs:Exposure2012="+0.75">
<dc:subject><rdf:Bag><rdf:li>Café &amp; bar</rdf:li></rdf:Bag></dc:subject>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


@pytest.fixture
def album(tmp_path):
    """Its keeper `a2_sharp` has a RAW twin, which is never read."""
    folder = write_album(tmp_path / "album")
    (folder / "a2_sharp.NEF").write_bytes(b"raw data")
    return folder


def test_sidecars_hold_stars_label_and_series(album):
    before = contents(album)
    best, second, _ = filmstrip.cull(album, xmp=True).series[0].photos
    keeper, other = read_tags(album / "a2_sharp.xmp"), read_tags(album / "a1_soft.jpg.xmp")
    assert (keeper["Rating"], keeper["Label"], keeper["Validate"]) == (best.stars, "Green", "0 0 0")
    assert (other["Rating"], other["Label"]) == (second.stars, LABELS[second.verdict])
    assert keeper["Subject"] == other["Subject"] == "Series 0001"
    assert contents(album).items() >= before.items()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_existing_sidecar_keeps_its_edits_and_rating(album, encoding):
    (album / "a2_sharp.xmp").write_text(EDITED_SIDECAR, encoding)
    filmstrip.cull(album, xmp=True)
    tags = read_tags(album / "a2_sharp.xmp")
    assert (tags["Rating"], float(tags["Exposure2012"]), tags["Label"]) == (1, 0.75, "Green")
    assert tags["Subject"] == ["Café & bar", "Series 0001"]


def test_a_later_run_updates_our_marks_and_keeps_the_users(album):
    filmstrip.cull(album, xmp=True)
    write_tags(album / "b2_blurred.jpg.xmp", "-Rating=5")
    filmstrip.cull(album, xmp=True, keep=2)
    assert read_tags(album / "a1_soft.jpg.xmp")["Label"] in ("Green", "Yellow")
    assert read_tags(album / "b2_blurred.jpg.xmp")["Rating"] == 5


def test_a_rating_given_in_the_camera_stays(album):
    write_tags(album / "a3_blurred.jpg", "-XMP:Rating=4")
    filmstrip.cull(album, xmp=True)
    assert read_tags(album / "a3_blurred.jpg.xmp")["Rating"] == 4


def test_a_damaged_sidecar_is_named_and_left_alone(album):
    (album / "c1.jpg.xmp").write_text("<x:xmpmeta")
    with pytest.raises(filmstrip.OutputError, match=r"c1\.jpg\.xmp: is not well-formed"):
        filmstrip.cull(album, xmp=True)
    assert (album / "c1.jpg.xmp").read_text() == "<x:xmpmeta"
    assert len(list(album.glob("*.xmp"))) == 6


def test_copies_bring_twins_and_jpegs_carry_their_rating(album, tmp_path):
    before, folder = contents(album), tmp_path / "keepers"
    keepers = filmstrip.cull(album, copy_keepers=folder).keepers
    assert sorted(path.name for path in folder.glob("[!.]*")) == [
        *("a2_sharp.NEF", "a2_sharp.jpg", "a2_sharp.xmp", "b1_sharp.jpg", "c1.jpg")
    ]
    tags = read_tags(folder / "c1.jpg")
    assert (tags["Rating"], tags["DateTimeOriginal"]) == (keepers[2].stars, "2026:05:01 12:00:05")
    assert Image.open(folder / "c1.jpg").tobytes() == Image.open(album / "c1.jpg").tobytes()
    copies = contents(folder)
    filmstrip.cull(album, copy_keepers=folder)
    assert (contents(folder), contents(album)) == (copies, before)


def test_a_copy_never_replaces_another_file(album, tmp_path):
    (tmp_path / "keepers").mkdir()
    (tmp_path / "keepers" / "c1.jpg").write_text("from another card")
    filmstrip.cull(album, copy_keepers=tmp_path / "keepers")
    assert (tmp_path / "keepers" / "c1.jpg").read_text() == "from another card"
    assert Image.open(tmp_path / "keepers" / "c1-2.jpg").size == (600, 400)


def test_a_sidecar_that_two_photos_share_is_the_keepers(album):
    save_shot(album / "c1.png", landscape(3).filter(ImageFilter.GaussianBlur(4)), 6)
    (album / "c1.xmp").write_text(EDITED_SIDECAR.replace('xap:Rating="1"', ""), "utf-8")
    filmstrip.cull(album, xmp=True)
    tags = [read_tags(album / name) for name in ("c1.xmp", "c1.jpg.xmp", "c1.png.xmp")]
    assert [one["Label"] for one in tags] == ["Green", "Green", "Red"]
    assert {float(one["Exposure2012"]) for one in tags} == {0.75}


def test_the_longest_names_get_a_sidecar(album):
    photo = (album / "c1.jpg").rename(album / f"{'é' * 125}.jpg")
    for _ in range(2):
        filmstrip.cull(album, xmp=True)
    assert read_tags(photo.with_suffix(".xmp"))["Label"] == "Green"


@pytest.mark.parametrize(
    "name",
    [
        "made.tif",
        "big.tif",
        "made.heic",
        "made.avif",
        "raw_canon_6d_reduced.dng",
        "heic_iphone15_rotated.heic",
    ],
)
def test_other_formats_carry_their_rating_inside_too(request, tmp_path, name):
    (album := tmp_path / "album").mkdir()
    if "_" in name:
        shutil.copyfile(
            request.getfixturevalue("shared_data") / "photo-formats" / name, album / name
        )
    else:
        pillow_heif.register_heif_opener()
        landscape(2, (200, 150)).save(album / name, big_tiff=name == "big.tif")
    [keeper] = filmstrip.cull(album, copy_keepers=tmp_path / "keepers").keepers
    [copy] = (tmp_path / "keepers").glob("[!.]*")
    before, after = read_tags(album / name), read_tags(copy)
    assert (after["Rating"], "Series 0001" in after["Subject"]) == (keeper.stars, True)
    assert (after.get("Warning"), after.keys() >= before.keys()) == (before.get("Warning"), True)
    assert identify(copy).picture == identify(album / name).picture
    assert embedded_packet(copy).text("xmp:Rating") == str(keeper.stars)


def test_new_choices_take_dropped_copies_away_and_refresh_sidecars(album, tmp_path):
    folder = tmp_path / "keepers"
    (album / "c1.jpg.xmp").write_text(EDITED_SIDECAR, "utf-8")
    filmstrip.cull(album, copy_keepers=folder)
    (album / "c1.jpg.xmp").write_text(EDITED_SIDECAR.replace("0.75", "1.50"), "utf-8")
    choices = save_choices(album, {"a1_soft": ["a2_sharp", "a3_blurred"]})
    for options in ({"choices": choices}, {}):
        filmstrip.cull(album, copy_keepers=folder, **options)
        assert sorted(path.name for path in folder.glob("[!.]*")) == [
            *("a1_soft.jpg", "b1_sharp.jpg", "c1.jpg", "c1.jpg.xmp")
        ]
    assert float(read_tags(folder / "c1.jpg.xmp")["Exposure2012"]) == 1.5


@pytest.mark.parametrize(
    "change",
    [
        lambda album, folder: write_tags(folder / "a2_sharp.xmp", "-XMP-crs:Exposure2012=1"),
        lambda album, folder: write_tags(folder / "a2_sharp.jpg", "-XMP:Title=Dawn"),
        lambda album, folder: (folder / "a2_sharp.NEF.xmp").write_text(EDITED_SIDECAR, "utf-8"),
        lambda album, folder: (album / "a2_sharp.NEF").unlink(),
        lambda album, folder: (folder / ".filmstrip-keepers.json").unlink(),
    ],
)
def test_a_dropped_copy_that_may_hold_something_stays_and_is_marked(album, tmp_path, change):
    def theirs():
        tags = [read_tags(path) for path in sorted(folder.glob("a2*.[xj]*"))]
        return [(one.get("Exposure2012"), one.get("Title")) for one in tags]

    filmstrip.cull(album, copy_keepers=(folder := tmp_path / "keepers"))
    change(album, folder)
    before = theirs()
    choices = save_choices(album, {"a1_soft": ["a2_sharp", "a3_blurred"]})
    [warning] = filmstrip.cull(album, copy_keepers=folder, choices=choices).warnings
    assert ("a2_sharp" in warning, theirs()) == (True, before)
    assert (folder / "a2_sharp.NEF").read_bytes() == b"raw data"
    assert {read_tags(folder / f"a2_sharp.{x}")["Label"] for x in ("jpg", "xmp")} == {"Blue"}


def test_a_second_card_leaves_the_first_ones_copies(album, tmp_path):
    filmstrip.cull(album, copy_keepers=(folder := tmp_path / "keepers"))
    save_shot(tmp_path / "card" / "c1.jpg", landscape(4))
    for card in (tmp_path / "card", album, tmp_path / "card"):
        filmstrip.cull(card, copy_keepers=folder)
    assert sorted(path.stem for path in folder.glob("*.jpg")) == [
        "a2_sharp",
        "b1_sharp",
        "c1",
        "c1-2",
    ]


def test_no_kill_damages_a_sidecar(tmp_path):
    album = tmp_path / "album"
    album.mkdir()
    sidecars = [album / f"{number}.jpg.xmp" for number in range(60)]
    for sidecar in sidecars:
        Image.new("RGB", (32, 32), "olive").save(sidecar.with_suffix(""))
    generator, interrupted_count = random.Random(0), 0
    for _ in range(4):
        for sidecar in sidecars:
            sidecar.write_text(EDITED_SIDECAR, "utf-8")
        listed_ns = album.stat().st_mtime_ns
        with subprocess.Popen([*FILMSTRIP, "cull", album, "--xmp", "--json"]) as process:
            wait_for(lambda listed_ns=listed_ns: album.stat().st_mtime_ns != listed_ns)
            time.sleep(generator.uniform(0, 0.02))
            process.kill()
        packets = [Packet(sidecar.read_bytes()) for sidecar in sidecars]
        assert all(packet.items("dc:subject")[0] == "Café & bar" for packet in packets)
        interrupted_count += not all(packet.text("xmp:Label") for packet in packets)
    assert interrupted_count
