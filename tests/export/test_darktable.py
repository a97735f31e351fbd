"""Sidecars, as darktable itself reads and writes them."""

import re
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing

import pytest

import filmstrip
from tests import media
from tests.albums import landscape, save_choices, save_shot

pytestmark = pytest.mark.skipif(not shutil.which("darktable-cli"), reason="needs darktable")

COLOURS = ("Red", "Yellow", "Green", "Blue", "Purple")
QUERY = """
    SELECT filename, flags & 7, (SELECT group_concat(color) FROM color_labels WHERE imgid = id),
        (SELECT group_concat(name) FROM tagged_images JOIN data.tags ON tagid = tags.id
            WHERE imgid = images.id AND name LIKE 'Filmstrip|%')
    FROM images
"""


def imported(album):
    """By file name: the stars, the label and the series in a new library."""
    with tempfile.TemporaryDirectory() as home:
        settings = ["--configdir", home, "--cachedir", home, "--library", f"{home}/library.db"]
        settings += ["--conf", "write_sidecar_files=on import"]
        export = [album, f"{home}/$(FILE_NAME).jpg", "--width", "16", "--height", "16"]
        subprocess.run(["darktable-cli", *export, "--core", *settings], check=True)
        with closing(sqlite3.connect(f"{home}/library.db")) as library:
            library.execute("ATTACH ? AS data", [f"{home}/data.db"])
            return {
                name: (stars, colour and COLOURS[int(colour)], series)
                for name, stars, colour, series in library.execute(QUERY)
            }


def give_colour(sidecar, colour):
    """As darktable's own window does it, which leaves `xmp:Label` alone."""
    text = re.sub("(?s)<darktable:colorlabels>.*</darktable:colorlabels>", "", sidecar.read_text())
    items = f"<rdf:Seq><rdf:li>{COLOURS.index(colour)}</rdf:li></rdf:Seq>"
    end = "</rdf:Description>"
    sidecar.write_text(
        text.replace(end, f"<darktable:colorlabels>{items}</darktable:colorlabels>{end}")
    )


def test_its_first_star_is_not_the_users_and_their_colours_are(tmp_path):
    album = tmp_path / "album"
    for number in range(3):
        save_shot(album / f"{number}.jpg", media.blurred(landscape(2), 4 * number + 0.1), number)
    assert imported(album)["0.jpg"] == (1, None, None)
    give_colour(album / "1.jpg.xmp", "Purple")
    [keeper] = filmstrip.cull(album, xmp=True).keepers
    seen = imported(album)
    assert seen["0.jpg"] == (keeper.stars, "Green", "Filmstrip|Series 0001")
    assert (seen["1.jpg"][1], seen["2.jpg"][1]) == ("Purple", "Red")
    give_colour(album / "0.jpg.xmp", "Yellow")
    filmstrip.cull(album, xmp=True, choices=save_choices(album, {"2": ["0", "1"]}))
    assert [label for _, (_, label, _) in sorted(imported(album).items())] == [
        *("Yellow", "Purple", "Green")
    ]
    assert [photo.path.stem for photo in filmstrip.cull(album).keepers] == ["2"]


def test_a_raw_file_gets_its_series_and_later_marks(shared_data, tmp_path):
    (album := tmp_path / "album").mkdir()
    shutil.copyfile(shared_data / "photo-formats" / "raw_canon_6d_reduced.dng", album / "r.dng")
    [keeper] = filmstrip.cull(album, xmp=True, copy_keepers=tmp_path / "keepers").keepers
    expected = {"r.dng": (keeper.stars, "Green", "Filmstrip|Series 0001")}
    assert imported(album) == expected
    (tmp_path / "keepers" / "r.xmp").unlink()
    assert imported(tmp_path / "keepers") == expected
    (tmp_path / "drop.json").write_text(
        '{"format_version": 1, "album": "", "choices": [{"keepers": [], "others": ["r.dng"]}]}'
    )
    filmstrip.cull(album, xmp=True, choices=tmp_path / "drop.json")
    assert imported(album)["r.dng"][:2] == (1, "Red")
